"""Training data for a network with memory: a pool of clips, each played a few looks at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import Field

from radarlib.base import Array, Config
from radarlib.core.recording import Recording
from radarlib.detection.neural.maps import CELL_M, COLUMNS, OFFSET, ROWS, MapMaker
from radarlib.detection.neural.network import sensor_hints, slow_rates, timed
from radarlib.nn.ops import Tensor
from radarlib.simulate.clutter import log_uniform
from radarlib.simulate.config import SimulatorConfig
from radarlib.training.clips import HEAD_COUNTS, random_clip
from radarlib.training.hard_clips import hard_clip

SLOTS = len(HEAD_COUNTS) - 1
ABSENT = -100.0  # the row of a person who is not there
CLIP_LOOKS = (20, 260)  # log-uniform
JITTER_S = 0.006  # the most deviation of a clip's timestamps


class TrainingConfig(Config):
    steps: int = Field(ge=1)
    checkpoints: int = Field(ge=1, le=1000)
    validation_steps: int = Field(ge=1)
    clips: int = Field(ge=1, le=256)
    looks: int = Field(ge=1, le=64)
    pool: int = Field(ge=1, le=2000)
    replays: int = Field(ge=1)
    far_share: float = Field(ge=0, le=1)
    learning_rate: float = Field(gt=0, le=1)
    hard_share: float = Field(default=0, ge=0, le=1)


class Batch(NamedTuple):
    """The next looks of some clips, as `network.unroll` takes them, and their `targets`."""

    maps: Tensor
    hints: Tensor
    rates: Tensor
    state: Tensor
    people: Tensor


def targets(recording: Recording) -> Array:
    """(frame, SLOTS, 3): each person's row and column on the maps, and radial speed."""
    assert recording.labels is not None
    x_m, y_m = recording.labels.transpose(2, 0, 1)
    range_m = np.hypot(x_m, y_m)
    sine = x_m / range_m * recording.sensor.has_azimuth
    steps_mps = np.diff(range_m, axis=0) / np.diff(recording.time_s)[:, None]
    steps_mps = np.pad(steps_mps, [(1, 1), (0, 0)], constant_values=np.nan)
    speed_mps = np.ma.masked_invalid([steps_mps[1:], steps_mps[:-1]]).mean(axis=0).filled(0)
    table = np.full((len(range_m), SLOTS, 3), ABSENT, np.float32)
    columns = [range_m / CELL_M - 0.5, (sine + 1) * COLUMNS / 2 - 0.5, speed_mps]
    table[:, : range_m.shape[1]] = np.nan_to_num(np.stack(columns, axis=2), nan=ABSENT)
    return table


@dataclass
class Clip:
    """A clip that is being played, with the network's state (2, ...) after its looks so far."""

    maps: Array
    hints: Array
    dt_s: Array
    people: Array
    state: Array
    look: int = 0
    plays: int = 0

    def rewind(self) -> None:
        """Start again, with left and right swapped."""
        self.maps = self.maps[:, :, ::-1]
        self.maps[..., OFFSET] *= -1
        self.people[..., 1] = COLUMNS - 1 - self.people[..., 1]
        self.state, self.look, self.plays = np.zeros_like(self.state), 0, self.plays + 1


class ClipPool:
    """Clips on one grid. A clip that has been played often enough makes way for a new one."""

    def __init__(
        self,
        far: bool,
        width: int,
        config: TrainingConfig,
        simulator: SimulatorConfig,
        rng: np.random.Generator,
    ) -> None:
        self._far, self._width, self._config = far, width, config
        self._simulator, self._rng = simulator, rng
        share = config.far_share if far else 1 - config.far_share
        self._size = max(round(share * config.pool), config.clips)
        self._clips: dict[int, Clip] = {}

    def _new(self) -> Clip:
        rng, rows, looks = self._rng, ROWS[self._far], self._config.looks
        frames = looks * (1 + int(log_uniform(*CLIP_LOOKS, rng)) // looks)
        hard = self._config.hard_share > 0 and rng.uniform() < self._config.hard_share
        recording = (hard_clip if hard else random_clip)(self._far, frames, self._simulator, rng)
        sensor, jitter_s = recording.sensor, JITTER_S * rng.uniform() * (rng.uniform() < 0.3)
        dt_s = np.diff(recording.time_s + rng.normal(0, jitter_s, frames), prepend=-np.inf)
        dt_s[0] = sensor.frame_period_s
        maker = MapMaker(sensor, rows)
        blocks = [slice(start, start + looks) for start in range(0, frames, looks)]
        maps = np.concatenate([maker(recording.frames[block], dt_s[block]) for block in blocks])
        state = np.zeros((2, rows // 2, COLUMNS // 2, self._width), np.float32)
        plays = 0 if sensor.has_azimuth else self._config.replays - 1  # its mirror image is itself
        return Clip(maps, sensor_hints(sensor, rows), dt_s, targets(recording), state, plays=plays)

    def draw(self) -> tuple[list[Clip], Batch]:
        config, chosen, parts = self._config, [], []
        for index in self._rng.choice(self._size, config.clips, replace=False):
            if index not in self._clips:
                self._clips[index] = self._new()
            if self._clips[index].look == len(self._clips[index].maps):
                self._clips[index].rewind()
            if self._clips[index].plays >= config.replays:
                self._clips[index] = self._new()
            clip = self._clips[index]
            looks = slice(clip.look, clip.look + config.looks)
            clip.look, dt_s = looks.stop, clip.dt_s[looks]
            hints, rates = timed(clip.hints, dt_s), slow_rates(self._width, dt_s)
            chosen.append(clip)
            parts.append((clip.maps[looks], hints, rates, clip.state, clip.people[looks]))
        return chosen, Batch(*(np.stack(part, axis=1) for part in zip(*parts, strict=True)))
