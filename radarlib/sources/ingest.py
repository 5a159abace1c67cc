"""The way from raw frames to detections, for recordings, training and live frames alike."""

from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.detections import Detections, Detector, offsets
from radarlib.core.sensor import Sensor
from radarlib.sources.clock import Clock
from radarlib.sources.health import Health


class Ingested(NamedTuple):
    """Consecutive frames. Each array is (frame,)."""

    frame: Array  # numbers, from 0
    time_s: Array  # since the first frame
    health: Array  # of `health.STATES`
    detections: Detections


class Ingest:
    """Times and checks one sensor's frames, in order, and runs the detector on them."""

    def __init__(self, sensor: Sensor, detector: Detector) -> None:
        self.clock, self.health = Clock(sensor.frame_period_s), Health(sensor)
        self._detector = detector

    def __call__(self, codes: Array, clock_s: Array | None = None) -> Ingested:
        """`codes` is (frame, rx, chirp, sample), and `clock_s` (frame,) is on any clock."""
        numbers = self.clock.frames + np.arange(len(codes))
        time_s, dt_s = self.clock.advance(len(codes), clock_s)
        health, unusable = self.health.check(codes, dt_s)
        if not unusable.any():
            return Ingested(numbers, time_s, health, self._detector(codes, dt_s))
        # Harmonics would spoil the detector's running estimates.
        detections = self._detector(codes * (health != "saturated")[:, None, None, None], dt_s)
        return Ingested(numbers, time_s, health, _emptied(detections, unusable))


def _emptied(detections: Detections, frames: Array) -> Detections:
    """With no points and zero features where the mask `frames` (frame,) is set."""
    counts = np.diff(detections.first)
    return Detections(
        detections.points[np.repeat(~frames, counts)],
        offsets(counts * ~frames),
        detections.features * ~frames[:, None],
        detections.dt_s,
    )
