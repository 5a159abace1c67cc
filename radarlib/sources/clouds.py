"""The way from point clouds to detections, for recordings and live frames alike."""

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import (
    COLUMNS,
    MAX_POINTS,
    MAX_VALUE,
    CloudDetector,
    Clouds,
    CloudSensor,
    is_plausible,
)
from radarlib.core.detections import PAUSE_S
from radarlib.sources.clock import Clock
from radarlib.sources.health import PAUSED, STATES
from radarlib.sources.ingest import Ingested


def as_cloud(points: Array) -> Array:
    """(point, 5) from a user's (point, 2 to 5), or from an empty array of any shape."""
    if points.size == 0:
        return np.empty((0, len(COLUMNS)))
    if points.dtype.kind not in "uif" or points.ndim != 2 or not 2 <= points.shape[1] <= 5:
        raise InputError(
            f"a frame is {points.dtype} of shape {points.shape}, but it needs a row of numbers for "
            f"each point, with the first two or more of {', '.join(COLUMNS)}"
        )
    cloud = np.full((len(points), len(COLUMNS)), np.nan)
    cloud[:, : points.shape[1]] = points.astype(float).clip(-2 * MAX_VALUE, 2 * MAX_VALUE)
    return cloud


def check_clouds(clouds: Clouds) -> None:
    """Compiled code relies on these."""
    counts = np.diff(clouds.first)
    if clouds.frames < 1:
        raise InputError("there are no frames")
    covered = clouds.first[0] == 0 and clouds.points.shape == (clouds.first[-1], len(COLUMNS))
    if not covered or counts.min() < 0:
        raise InputError("the points do not fit their frames; make them with Clouds.of")
    if counts.max() > MAX_POINTS:
        raise InputError(f"a frame has over {MAX_POINTS:,} points")
    if not is_plausible(clouds.points):
        raise InputError(f"a point has no x or y, or a value past {MAX_VALUE}")


class CloudIngest:
    """Like `ingest.Ingest`. A board that sends a frame is working, so its health is "ok"."""

    def __init__(self, sensor: CloudSensor, detector: CloudDetector) -> None:
        self.clock, self._detector, self._pauses = Clock(sensor.frame_period_s), detector, 0

    def __call__(self, clouds: Clouds, clock_s: Array | None = None) -> Ingested:
        check_clouds(clouds)
        numbers = self.clock.frames + np.arange(clouds.frames)
        time_s, dt_s = self.clock.advance(clouds.frames, clock_s)
        self._pauses += int(np.count_nonzero(dt_s > PAUSE_S))
        return Ingested(
            numbers, time_s, STATES[-1:].repeat(len(dt_s)), self._detector(clouds, dt_s)
        )

    def warnings(self) -> list[str]:
        return [f"{self._pauses} of {self.clock.frames} frames {PAUSED}"] if self._pauses else []
