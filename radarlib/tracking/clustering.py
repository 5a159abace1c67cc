"""From a frame's candidate points to detections: threshold, cluster, and drop faint clusters."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.tracking.neighbours import in_boxes

DECIBEL = np.log(10) / 10
FEW = 16  # points, up to which comparing each with each is quicker than sorting them
X, Y, POWER, TOTAL, RANGE_SUM, AZIMUTH_SUM = range(6)  # the rows that `detect` works in


@jit
def _leader(
    i: int, j: int | np.int64, best: int, x_m: Array, y_m: Array, power: Array, radius_m: float
) -> int | np.int64:
    """Whom point i follows: j if that is near and stronger than `best`, or else `best`."""
    close = (x_m[i] - x_m[j]) ** 2 + (y_m[i] - y_m[j]) ** 2 <= radius_m**2
    stronger = (power[j] > power[best]) | ((power[j] == power[best]) & (j < best))
    return j if close & stronger else best


@jit
def cluster(x_m: Array, y_m: Array, power: Array, radius_m: float) -> Array:
    """For each point, the index of its cluster's peak.

    Each point follows the strongest point within `radius_m`, until that is itself. Unlike DBSCAN,
    this keeps two people apart when weak points form a bridge between them.
    """
    peak = np.empty(len(power), np.int64)
    if len(power) <= FEW:
        for i in range(len(power)):
            peak[i] = i
            for j in range(len(power)):
                peak[i] = _leader(i, j, peak[i], x_m, y_m, power, radius_m)
    else:
        boxes = np.empty((len(power), 4))
        for i in range(len(power)):  # np.arange and np.full would take longer to compile
            peak[i], boxes[i, 0], boxes[i, 1] = i, x_m[i], y_m[i]
            boxes[i, 2] = boxes[i, 3] = radius_m
        first, near = in_boxes(boxes, boxes)
        for i in range(len(power)):
            for k in range(first[i], first[i + 1]):
                peak[i] = _leader(i, np.int64(near[k]), peak[i], x_m, y_m, power, radius_m)
    for i in range(len(power)):
        while peak[peak[i]] != peak[i]:
            peak[i] = peak[peak[i]]
    return peak


@jit
def detect(points: Array, settings: Any, detections: Array) -> int:
    """Write one POINT for each cluster, at its power-weighted centre; returns how many."""
    work = np.empty((6, len(points)))
    count = 0
    for i in range(len(points)):
        point = points[i]
        if point.score_db >= settings.threshold_db:
            detections[count] = point
            work[X, count] = point.range_m * np.sin(point.azimuth_rad)
            work[Y, count] = point.range_m * np.cos(point.azimuth_rad)
            work[POWER, count] = np.exp(DECIBEL * point.power_db)
            work[TOTAL, count] = work[RANGE_SUM, count] = work[AZIMUTH_SUM, count] = 0.0
            count += 1
    peak = cluster(work[X], work[Y], work[POWER, :count], settings.cluster_radius_m)
    strongest_db = -np.inf
    for i in range(count):
        work[TOTAL, peak[i]] += work[POWER, i]
        work[RANGE_SUM, peak[i]] += work[POWER, i] * detections[i].range_m
        work[AZIMUTH_SUM, peak[i]] += work[POWER, i] * detections[i].azimuth_rad
        strongest_db = max(strongest_db, detections[i].power_db)
    kept = 0
    for i in range(count):
        if peak[i] == i and detections[i].power_db >= strongest_db - settings.dynamic_range_db:
            detections[kept] = detections[i]
            detections[kept].range_m = work[RANGE_SUM, i] / work[TOTAL, i]
            detections[kept].azimuth_rad = work[AZIMUTH_SUM, i] / work[TOTAL, i]
            kept += 1
    return kept
