"""Training data for a network with memory: a pool of clips, each played a few looks at a time."""

from dataclasses import dataclass

import numpy as np

from radarlib.base import Array
from radarlib.core.recording import Recording
from radarlib.detection.neural.config import TrainingConfig
from radarlib.detection.neural.maps import CELL_M, COLUMNS, OFFSET, ROWS, MapMaker
from radarlib.detection.neural.network import sensor_hints
from radarlib.simulate.config import SimulatorConfig
from radarlib.training.clips import HEAD_COUNTS, log_uniform, random_clip

SLOTS = len(HEAD_COUNTS) - 1
ABSENT = -100.0  # the row of a person who is not there
CLIP_LOOKS = (30, 300)  # log-uniform


def targets(recording: Recording) -> Array:
    """(frame, SLOTS, 3): each person's row and column on the maps, and radial speed."""
    assert recording.labels is not None
    x_m, y_m = recording.labels.transpose(2, 0, 1)
    range_m = np.hypot(x_m, y_m)
    sine = x_m / range_m * recording.sensor.has_azimuth
    change_m = np.pad(np.diff(range_m, axis=0), [(1, 1), (0, 0)], constant_values=np.nan)
    sides_m = np.ma.masked_invalid([change_m[1:], change_m[:-1]])
    speed_mps = sides_m.mean(axis=0).filled(0) / recording.sensor.frame_period_s
    table = np.full((len(range_m), SLOTS, 3), ABSENT, np.float32)
    columns = [range_m / CELL_M - 0.5, (sine + 1) * COLUMNS / 2 - 0.5, speed_mps]
    table[:, : range_m.shape[1]] = np.nan_to_num(np.stack(columns, axis=2), nan=ABSENT)
    return table


@dataclass
class Clip:
    """A clip that is being played, with the network's memory of it so far."""

    maps: Array
    hints: Array
    people: Array
    memory: Array
    look: int = 0
    plays: int = 0

    def rewind(self) -> None:
        """Start again, with left and right swapped."""
        self.maps = self.maps[:, :, ::-1]
        self.maps[..., OFFSET] *= -1
        self.people[..., 1] = COLUMNS - 1 - self.people[..., 1]
        self.memory, self.look, self.plays = np.zeros_like(self.memory), 0, self.plays + 1


class ClipPool:
    """Lessons on one grid. A lesson that has been played often enough makes way for a new one."""

    def __init__(
        self,
        far: bool,
        size: int,
        width: int,
        config: TrainingConfig,
        simulator: SimulatorConfig,
        rng: np.random.Generator,
    ) -> None:
        self._far, self._width, self._config = far, width, config
        self._simulator, self._rng = simulator, rng
        self._clips = [self._new() for _ in range(max(size, config.clips))]
        for clip in self._clips:  # so that they do not all end at once
            clip.plays = int(rng.integers(config.replays))

    def _new(self) -> Clip:
        rng, rows, looks = self._rng, ROWS[self._far], self._config.looks
        frames = looks * (1 + int(log_uniform(*CLIP_LOOKS, rng)) // looks)
        recording = random_clip(self._far, frames, self._simulator, rng)
        maker, period_s = MapMaker(recording.sensor, rows), recording.sensor.frame_period_s
        maps = [maker(codes, np.full(len(codes), period_s)) for codes, _ in recording.blocks()]
        memory = np.zeros((rows // 2, COLUMNS // 2, self._width), np.float32)
        hints = sensor_hints(recording.sensor, period_s, rows)
        return Clip(np.concatenate(maps), hints, targets(recording), memory)

    def draw(self) -> tuple[list[Clip], tuple[Array, ...]]:
        """Some lessons, and their next maps and people (look, clip, ...), hints and memories."""
        config, chosen, maps, people = self._config, [], [], []
        for index in self._rng.choice(len(self._clips), config.clips, replace=False):
            if self._clips[index].look == len(self._clips[index].maps):
                self._clips[index].rewind()
            if self._clips[index].plays >= config.replays:
                self._clips[index] = self._new()
            clip = self._clips[index]
            looks = slice(clip.look, clip.look + config.looks)
            clip.look = looks.stop
            chosen.append(clip)
            maps.append(clip.maps[looks])
            people.append(clip.people[looks])
        hints, memories = np.stack([c.hints for c in chosen]), np.stack([c.memory for c in chosen])
        return chosen, (np.stack(maps, axis=1), np.stack(people, axis=1), hints, memories)
