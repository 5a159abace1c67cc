"""Clouds of range, azimuth, elevation, speed and SNR to a head count, with one call a frame."""

import numpy as np
from mmwcore.core import Box3D
from mmwcore.tracking.ti_gtrack import TiGTrack3D, TiGTrack3DSpec, TiGTrackScenery
from numpy.typing import NDArray

from benchmarks.timing import best_time


def mmwcore(points: NDArray, first: NDArray, period_s: float) -> tuple[float, list[int]]:
    clouds = np.split(points.astype(np.float32), first[1:-1])
    room = Box3D(x_min_m=0, x_max_m=8, y_min_m=-4, y_max_m=4, z_min_m=-1, z_max_m=3)
    scenery = TiGTrackScenery((0, 0, 1), boundary_boxes=(room,), static_boxes=(room,))
    tracker = TiGTrack3D(TiGTrack3DSpec(period_s, 4.5, 0.07, scenery=scenery))

    def follow() -> list[int]:
        tracker.reset()
        return [len(tracker.step_spherical(cloud)["targets"]) for cloud in clouds]

    return best_time(follow)
