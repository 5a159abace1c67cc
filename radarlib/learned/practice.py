"""Simulated rooms in which the tracker on top of a detector is tuned, and what a detector sees."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np

from radarlib.base import Array, Config
from radarlib.learned.clips import FIRST_ROOM_SEED, random_clip
from radarlib.learned.design import DetectorConfig
from radarlib.learned.front import LearnedFront
from radarlib.recording import Recording
from radarlib.sensor import Sensor
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate
from radarlib.tracking.scenes import Scenes

HEAD_COUNTS = 6  # of 0 to 5 people, in turn
FAR_EVERY = 4


class AnyRoom(Protocol):
    @property
    def number(self) -> int: ...
    def recordings(self) -> Iterator[Recording]: ...


class PracticeRoom(Config):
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


def practice_rooms(
    count: int, frames: int, sensor: Sensor, simulator: SimulatorConfig
) -> list[PracticeRoom]:
    """`count` rooms like the data set's, then as many with random sensors and physics."""
    return [
        PracticeRoom(number=FIRST_ROOM_SEED + index, frames=frames, sensor=own, simulator=simulator)
        for index, own in enumerate([sensor] * count + [None] * count)
    ]


def see_rooms(
    rooms: Sequence[AnyRoom], detector: DetectorConfig, weights: Mapping[str, Array]
) -> dict[str, Array]:
    """A run: the rooms' recordings through the learned front end, as `Scenes.arrays`."""
    scenes = [
        Scenes.of(recording, LearnedFront(recording.sensor, dict(detector), weights), room.number)
        for room in rooms
        for recording in room.recordings()
    ]
    return Scenes.join(scenes).arrays()
