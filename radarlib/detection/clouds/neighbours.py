"""The plain way from points to the tracker, which clusters them: no memory, and nothing fitted."""

import numpy as np

from radarlib.base import Array
from radarlib.core.clouds import SPEED, Clouds, Z
from radarlib.core.detections import Detections, plain_points

NEAR_M = 0.3


def score_by_neighbours(clouds: Clouds, dt_s: Array) -> Detections:
    """A `clouds.CloudDetector`. A point's score is the number of points near it, in decibels.

    A frame's features are the logarithm of 1 + its points, the deviation of their ranges, and the
    mean and deviation of their absolute speeds.
    """
    from scipy.spatial import KDTree  # slow to import, and only needed here

    frame, (x_m, y_m) = clouds.per_point(np.arange(clouds.frames)), clouds.points[:, :Z].T
    places = np.c_[x_m, y_m, 2 * NEAR_M * frame]  # so that only points of one frame are near
    score_db = 10 * np.log10(KDTree(places).query_ball_point(places, NEAR_M, return_length=True))
    points = plain_points(np.hypot(x_m, y_m), np.arctan2(x_m, y_m), score_db, score_db)
    counts = np.diff(clouds.first)

    def mean(values: Array) -> Array:
        return np.bincount(frame, values, clouds.frames) / np.maximum(counts, 1)

    def deviation(values: Array) -> Array:
        return np.sqrt(mean((values - mean(values)[frame]) ** 2))

    speed_mps = np.nan_to_num(abs(clouds.points[:, SPEED]))
    columns = np.log1p(counts), deviation(points["range_m"]), mean(speed_mps), deviation(speed_mps)
    return Detections(points, clouds.first, np.column_stack(columns).astype(np.float32), dt_s)
