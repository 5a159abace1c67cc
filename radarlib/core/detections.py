"""What a detector hands to the tracker and the agent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from radarlib.base import Array

PAUSE_S = 2.0  # motion is predicted no further; the rest of a longer step only ends tracks

POINT = np.dtype(
    [
        ("range_m", "f4"),
        ("azimuth_rad", "f4"),  # 0 without an antenna pair
        ("speed_mps", "f4"),  # radial, positive when receding; NaN if not measured
        ("score_db", "f4"),  # what the detection threshold is compared with
        ("power_db", "f4"),  # the point's weight in a cluster
        ("confidence", "f4"),  # 0 to 1: how much of a hit this counts as
        ("range_spread", "f4"),  # factors on the tracker's measurement deviations
        ("azimuth_spread", "f4"),
        ("speed_spread", "f4"),
    ]
)


def plain_points(range_m: Array, azimuth_rad: Array, score_db: Array, power_db: Array) -> Array:
    """POINT records of full confidence and nominal spread, without a speed."""
    points = np.ones(len(range_m), POINT)
    points["range_m"], points["azimuth_rad"], points["speed_mps"] = range_m, azimuth_rad, np.nan
    points["score_db"], points["power_db"] = score_db, power_db
    return points


class Detections(NamedTuple):
    """Consecutive frames after a detector. Frame i has points[first[i] : first[i + 1]]."""

    points: Array  # (point,) of POINT
    first: Array  # (frame + 1,) int64
    features: Array  # (frame, feature) float32; the first two are the image's mean and deviation
    dt_s: Array  # (frame,) float64: time since the frame before


# Takes blocks of ADC codes (frame, rx, chirp, sample) with their dt_s, in order. It may keep state,
# uses no later frame, and gives the same result however the frames are cut into blocks.
Detector = Callable[[Array, Array], Detections]


def offsets(counts: Array | Sequence[int]) -> Array:
    """Where each of several consecutive groups starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def join(blocks: Sequence[Detections]) -> Detections:
    return Detections(
        np.concatenate([block.points for block in blocks]),
        offsets(np.concatenate([np.diff(block.first) for block in blocks])),
        np.concatenate([block.features for block in blocks]),
        np.concatenate([block.dt_s for block in blocks]),
    )
