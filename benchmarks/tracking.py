"""Tracking three people from their measured ranges and azimuths."""

from itertools import pairwise

import numpy as np

from benchmarks.harness import Row, ask_peer, check
from benchmarks.timing import best_time
from radarlib.base import Array
from radarlib.core.detections import Detections, offsets, plain_points
from radarlib.tracking import ukf
from radarlib.tracking.management import UNMEASURED
from radarlib.tracking.settings import Settings
from radarlib.tracking.tracker import Trackers

JOB = "tracking 3 people"
FRAMES, UKF_FRAMES, DT_S = 5000, 200, 0.1
SETTINGS = Settings(
    threshold_db=0,
    cluster_radius_m=0.5,
    dynamic_range_db=100,
    gate=50,
    acceleration_mps2=1,
    range_std_m=0.05,
    azimuth_std_rad=0.03,
    speed_std_mps=1,
    confirm_s=0.3,
    delete_s=1,
    coast_s=1,
    extent_m=0,
)


def measure(x_m: Array, y_m: Array) -> Array:
    """Noisy range and azimuth (frame, person, 2)."""
    z = np.stack([np.hypot(x_m, y_m), np.arctan2(x_m, y_m)], axis=-1)
    noise = np.random.default_rng(0).normal(0, [0.05, 0.02], z.shape)
    return (z + noise).astype(np.float32).astype(float)


def as_detections(z: Array) -> Detections:
    range_m, azimuth_rad = z.reshape(-1, 2).T
    points = plain_points(range_m, azimuth_rad, np.r_[20], np.r_[20])
    first = offsets([z.shape[1]] * len(z))
    return Detections(points, first, np.zeros((len(z), 2), np.float32), np.full(len(z), DT_S))


def follow(detections: Detections) -> Array:
    """REPORTs of all frames, from one call that also clusters, gates, assigns and confirms."""
    starts, stops = np.array([[0], [len(detections.dt_s)]])
    return Trackers(1).advance(detections, starts, stops, SETTINGS.vector()).reports


def follow_by_frame(detections: Detections) -> Array:
    """The last frame's REPORTs, from one such call for each frame."""
    trackers, settings = Trackers(1), SETTINGS.vector()
    for start, stop in pairwise(np.arange(len(detections.first))[:, None]):
        tracked = trackers.advance(detections, start, stop, settings)
    return tracked.reports


def rows() -> list[Row]:
    """Three people pace to and fro, 1.5 m apart."""
    people = np.arange(3)
    z = measure(np.sin(0.5 * DT_S * np.arange(FRAMES)[:, None] + people), 1.5 * (1 + people))
    detections = as_detections(z)
    ours_s, reports = best_time(lambda: follow(detections))

    def distance_m(frame: int, theirs: Array) -> float:
        ours = reports[reports["frame"] == frame]
        return np.hypot(ours["x_m"] - theirs[:, 0], ours["y_m"] - theirs[:, 1]).max()

    variance = SETTINGS.range_std_m**2, SETTINGS.azimuth_std_rad**2
    first = np.zeros(3, ukf.FILTER)
    for state, (range_m, azimuth_rad) in zip(first, z[0], strict=True):
        ukf.start(state, (range_m, azimuth_rad, 0.0), (*variance, UNMEASURED))
    given = {"z": z[1 : UKF_FRAMES + 1], "x": first["x"], "P": first["P"], "R": np.diag(variance)}
    found = []
    for peer, name, tolerance_m in (
        ("FilterPy", "filterpy", 1e-6),
        ("Stone Soup", "stone_soup", 1e-4),
    ):
        q = SETTINGS.acceleration_mps2**2
        peer_s, theirs = ask_peer(f"tracking.{name}", **given, q=q, dt_s=DT_S)
        check(distance_m(UKF_FRAMES, theirs) < tolerance_m, f"{peer}'s UKF ends elsewhere")
        found.append(Row(JOB, peer, ours_s / FRAMES, peer_s / UKF_FRAMES))
    peer_s, theirs = ask_peer("tracking.norfair_rs", z=z)
    check(distance_m(FRAMES - 1, theirs) < 0.2, "norfair-rs follows other people")
    single_s, last = best_time(lambda: follow_by_frame(detections))
    check(np.array_equal(last, reports[-3:]), "single frames give other tracks than a batch")
    return [
        *found,
        Row(JOB, "norfair-rs", ours_s / FRAMES, peer_s / FRAMES),
        Row(f"{JOB}, a call a frame", "norfair-rs", single_s / FRAMES, peer_s / FRAMES),
    ]
