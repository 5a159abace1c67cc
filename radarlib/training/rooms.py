"""Simulated rooms in which the tracker on top of a detector is tuned, and what a detector sees."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from radarlib.base import Array, Config
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.detector import NeuralDetector
from radarlib.evaluation.sequences import Sequences
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate
from radarlib.training.clips import FIRST_ROOM_SEED, random_clip

HEAD_COUNTS = 6  # of 0 to 5 people, in turn
FAR_EVERY = 4


class AnyRoom(Protocol):
    @property
    def number(self) -> int: ...
    def recordings(self) -> Iterator[Recording]: ...


class TuningRoom(Config):
    """One recording. Without a `sensor`, the sensor and the physics are random, as in training."""

    number: int
    frames: int
    sensor: Sensor | None
    simulator: SimulatorConfig

    def recordings(self) -> Iterator[Recording]:
        if self.sensor is None:
            rng = np.random.default_rng([self.number, 9])
            yield random_clip(self.number % FAR_EVERY == 0, self.frames, self.simulator, rng)
        else:
            room = random_room(self.number, self.simulator, self.sensor.max_range_m)
            people = self.number % HEAD_COUNTS
            yield simulate(self.sensor, room, people, self.frames, self.number, self.simulator)


def tuning_rooms(
    count: int, frames: int, sensor: Sensor, simulator: SimulatorConfig
) -> list[TuningRoom]:
    """`count` rooms like the data set's, then as many with random sensors and physics."""
    return [
        TuningRoom(number=FIRST_ROOM_SEED + index, frames=frames, sensor=own, simulator=simulator)
        for index, own in enumerate([sensor] * count + [None] * count)
    ]


def detect_rooms(
    rooms: Sequence[AnyRoom], detector: DetectorConfig, weights: Mapping[str, Array]
) -> dict[str, Array]:
    """A run: the rooms' recordings through the learned front end, as `Sequences.arrays`."""
    sequences = [
        Sequences.of(recording, NeuralDetector(recording.sensor, detector, weights), room.number)
        for room in rooms
        for recording in room.recordings()
    ]
    return Sequences.join(sequences).arrays()
