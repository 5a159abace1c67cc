"""Tracking and scoring alone, with far more targets than the radar can tell apart."""

import numpy as np

from benchmarks import tracking
from benchmarks.timing import best_time
from radarlib.base import Array
from radarlib.evaluation.metrics import score_frames

LAYOUTS = ("spread out", "in one hall")


def paths_m(layout: str, people: int, frames: int) -> Array:
    """(frame, person, 2). Spread out, people are 1.5 m apart; the hall is always 10 m deep."""
    rng = np.random.default_rng(0)
    if layout == "spread out":
        side = np.ceil(np.sqrt(people))
        row, column = np.divmod(np.arange(people), side)
        homes_m, roam_m = 1.5 * np.c_[column - side / 2, 1 + row], 0.4
    else:
        range_m, azimuth_rad = np.sqrt(rng.uniform(2, 90, people)), rng.uniform(-0.9, 0.9, people)
        homes_m, roam_m = range_m[:, None] * np.c_[np.sin(azimuth_rad), np.cos(azimuth_rad)], 1.0
    time_s = tracking.DT_S * np.arange(frames)[:, None, None]
    turn_rad = rng.uniform(0.3, 0.6, (people, 2)) * time_s + rng.uniform(0, 6, (people, 2))
    return homes_m + roam_m * np.sin(turn_rad)


def times_s(layout: str, people: int, frames: int) -> dict[str, float]:
    truth = paths_m(layout, people, frames).astype(np.float32)
    detections = tracking.as_detections(tracking.measure(truth[..., 0], truth[..., 1]))
    tracking_s, reports = best_time(lambda: tracking.follow(detections), budget_s=0.5)
    scored = reports, np.bincount(reports["frame"]), truth, np.r_[0, frames]
    scoring_s, _ = best_time(lambda: score_frames(*scored, False), budget_s=0.5)
    return {"Trackers.advance": tracking_s, "score_frames": scoring_s}
