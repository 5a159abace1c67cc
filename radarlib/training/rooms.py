"""Simulated rooms in which the tracker after a neural detector is tuned, and their detections."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Protocol

import numpy as np

from radarlib.base import Array, Config
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.detector import NeuralDetector
from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.sequences import Sequences
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.scenarios import Scenario, moving_only_by
from radarlib.tracking.settings import Settings
from radarlib.training.clips import random_clip
from radarlib.training.hard_clips import hard_clip
from radarlib.training.surroundings import FIRST_ROOM_SEED

HEAD_COUNTS = 6  # of 0 to 5 people, in turn
FAR_EVERY = 4
FIRST_CROWDED_SEED = 100_000  # above those of all other rooms here
FAINT = moving_only_by("sway", 0.0015, 0.006)
SCRIPTED: tuple[tuple[str, int, Mapping[str, object]], ...] = (  # kind, people, simulator; in turn
    *((kind, 1, {}) for kind in ("jog", "lunge", "visit", "departure", "edge")),
    ("visit", 1, FAINT),
    ("seated", 1, FAINT),
    ("random", 0, {"leaves_chance": 1}),
    ("crossing", 2, {}),
    ("gathering", 3, {}),
)


class AnyRoom(Protocol):
    @property
    def number(self) -> int: ...
    def recordings(self) -> Iterator[Recording]: ...


class RandomClip(Config):
    """One recording with a random sensor and physics, as in training."""

    number: int
    frames: int
    simulator: SimulatorConfig
    hard: bool = False

    def recordings(self) -> Iterator[Recording]:
        rng = np.random.default_rng([self.number, 9])
        clip = hard_clip if self.hard else random_clip
        yield clip(self.number % FAR_EVERY == 0, self.frames, self.simulator, rng)


def tuning_rooms(
    count: int, frames: int, sensor: Sensor, simulator: SimulatorConfig
) -> tuple[list[Scenario], list[RandomClip]]:
    """`count` rooms like the data set's, and as many with random sensors and physics."""
    numbers, seconds = (
        range(FIRST_ROOM_SEED, FIRST_ROOM_SEED + count),
        frames * sensor.frame_period_s,
    )
    return [
        Scenario(
            number=n, sensor=sensor, simulator=simulator, seconds=seconds, people=n % HEAD_COUNTS
        )
        for n in numbers
    ], [RandomClip(number=n + count, frames=frames, simulator=simulator) for n in numbers]


def hard_rooms(
    count: int, frames: int, sensor: Sensor, simulator: SimulatorConfig
) -> list[AnyRoom]:
    """`count` hard clips, and twice as many scripted scenes. They follow the `tuning_rooms`."""
    first, seconds = FIRST_ROOM_SEED + 2 * count, frames * sensor.frame_period_s / 2
    rooms: list[AnyRoom] = [
        RandomClip(number=n, frames=frames, simulator=simulator, hard=True)
        for n in range(first, first + count)
    ]
    for n, (kind, people, changes) in zip(range(first, first + 2 * count), cycle(SCRIPTED)):
        own = simulator.model_copy(update=changes)
        rooms.append(
            Scenario(
                number=n, seconds=seconds, kind=kind, people=people, sensor=sensor, simulator=own
            )
        )
    return rooms


def crowded_rooms(
    count: int, frames: int, sensor: Sensor, simulator: SimulatorConfig
) -> list[Scenario]:
    """Short recordings: two in three have 2 to 5 people, and the third has 6 to 15."""
    seconds = frames * sensor.frame_period_s / 2
    return [
        Scenario(
            number=FIRST_CROWDED_SEED + n,
            people=2 + n % 4 if n % 3 else 6 + n % 10,
            seconds=seconds,
            sensor=sensor,
            simulator=simulator,
        )
        for n in range(count)
    ]


def detect_rooms(
    rooms: Sequence[AnyRoom], detector: DetectorConfig, weights: Mapping[str, Array], near_m: float
) -> dict[str, Array]:
    """A run: the rooms' recordings through the neural detector, as `Sequences.arrays`."""
    sequences = [
        Sequences.of(
            recording, NeuralDetector(recording.sensor, detector, weights, near_m), room.number
        )
        for room in rooms
        for recording in room.recordings()
    ]
    return Sequences.join(sequences).arrays()


def score_rooms(
    rooms: Sequence[AnyRoom],
    detector: DetectorConfig,
    weights: Mapping[str, Array],
    near_m: float,
    settings: Settings,
) -> dict[str, Array]:
    """A run: the summary of the scores of a detector and a tracker with fixed `settings`."""
    sequences = Sequences.from_arrays(detect_rooms(rooms, detector, weights, near_m))
    scores = summarise(sequences.score(sequences.track(settings)))
    return {name: np.array(value) for name, value in scores.items()}
