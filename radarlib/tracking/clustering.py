"""From a frame's candidate points to detections: threshold, cluster, and drop faint clusters."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.tracking.neighbours import in_boxes

DECIBEL = np.log(10) / 10


@jit
def cluster(x_m: Array, y_m: Array, power: Array, radius_m: float) -> Array:
    """For each point, the index of its cluster's peak.

    Each point follows the strongest point within `radius_m`, until that is itself. Unlike DBSCAN,
    this keeps two people apart when weak points form a bridge between them.
    """
    peak, boxes = np.empty(len(power), np.int64), np.empty((len(power), 4))
    for i in range(len(power)):  # np.arange and np.full would take longer to compile
        peak[i], boxes[i, 0], boxes[i, 1] = i, x_m[i], y_m[i]
        boxes[i, 2] = boxes[i, 3] = radius_m
    first, near = in_boxes(boxes, boxes)
    for i in range(len(power)):
        for k in range(first[i], first[i + 1]):
            j, best = near[k], peak[i]
            close = (x_m[i] - x_m[j]) ** 2 + (y_m[i] - y_m[j]) ** 2 <= radius_m**2
            if close and (power[j] > power[best] or (power[j] == power[best] and j < best)):
                peak[i] = j
    for i in range(len(power)):
        while peak[peak[i]] != peak[i]:
            peak[i] = peak[peak[i]]
    return peak


@jit
def detect(points: Array, settings: Any, detections: Array) -> int:
    """Write one POINT for each cluster, at its power-weighted centre; returns how many."""
    work = np.empty((6, len(points)))
    count = 0
    for point in points:
        if point.score_db >= settings.threshold_db:
            detections[count] = point
            work[0, count] = point.range_m * np.sin(point.azimuth_rad)
            work[1, count] = point.range_m * np.cos(point.azimuth_rad)
            work[2, count] = np.exp(DECIBEL * point.power_db)
            work[3, count] = work[4, count] = work[5, count] = 0.0
            count += 1
    power, total, range_sum, azimuth_sum = work[2, :count], work[3], work[4], work[5]
    peak = cluster(work[0], work[1], power, settings.cluster_radius_m)
    strongest_db = -np.inf
    for i in range(count):
        total[peak[i]] += power[i]
        range_sum[peak[i]] += power[i] * detections[i].range_m
        azimuth_sum[peak[i]] += power[i] * detections[i].azimuth_rad
        strongest_db = max(strongest_db, detections[i].power_db)
    kept = 0
    for i in range(count):
        if peak[i] == i and detections[i].power_db >= strongest_db - settings.dynamic_range_db:
            detections[kept] = detections[i]
            detections[kept].range_m = range_sum[i] / total[i]
            detections[kept].azimuth_rad = azimuth_sum[i] / total[i]
            kept += 1
    return kept
