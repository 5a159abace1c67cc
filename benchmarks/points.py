"""Tracking three people from their point clouds, and a capture of any length for the commands."""

import struct
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, ask_peer, check
from benchmarks.timing import best_time
from radarlib.core.clouds import CloudRecording
from radarlib.files.ti_packets import COMPRESSED, MAGIC
from radarlib.live import Tracker
from radarlib.simulate.clouds import CloudScene, simulate_clouds
from radarlib.simulate.routes import Waypoint

JOB = "3 people's point clouds"
PERIOD_S, SECONDS = 0.055, 32
UNITS = 0.01, 0.01, 0.001, 0.00025, 0.04  # of the fields of COMPRESSED


def walkers(period_s: float = PERIOD_S) -> CloudRecording:
    """They pace to and fro, 2 m apart, and give TI's tracker the 20 points each that it needs."""
    script = [
        [Waypoint(4 * leg, x_m, (2, 4.5)[(leg + person) % 2]) for leg in range(SECONDS // 4 + 1)]
        for person, x_m in enumerate((-2, 0, 2))
    ]
    return simulate_clouds(CloudScene(period_s, points=30), script, SECONDS, 0)


def spherical(points: np.ndarray) -> np.ndarray:
    """(point, 5): range, azimuth, elevation, speed, and SNR as a ratio."""
    x_m, y_m, z_m, speed_mps, snr_db = points.T
    range_m = np.sqrt(x_m**2 + y_m**2 + z_m**2)
    return np.c_[
        range_m, np.arctan2(x_m, y_m), np.arcsin(z_m / range_m), speed_mps, 10 ** (snr_db / 10)
    ]


def write_capture(path: Path, seconds: float, period_s: float = PERIOD_S) -> None:
    """The walkers over and over, as the 3D people tracking demo sends them."""
    ((clouds, _),) = walkers(period_s).blocks()
    steps = np.rint(spherical(clouds.points)[:, [2, 1, 3, 0, 4]] / UNITS)
    each = np.split(np.rec.fromarrays(steps.T, COMPRESSED), clouds.first[1:-1])
    with path.open("wb") as file:
        for number in range(round(seconds / period_s)):
            points = each[number % len(each)]
            body = struct.pack("<2I5f", 1020, 20 + points.nbytes, *UNITS) + points.tobytes()
            body += bytes(-(40 + len(body)) % 32)
            words = 0, 40 + len(body), 0xA6843, number, 0, len(points), 1, 0
            file.write(MAGIC + struct.pack("<8I", *words) + body)


def rows() -> list[Row]:
    recording = walkers()
    ((clouds, _),) = recording.blocks()
    tracker, each = Tracker(recording.sensor), np.split(clouds.points, clouds.first[1:-1])

    def batch() -> np.ndarray:
        tracker.reset()
        return tracker.process(clouds).frames["count"]

    def singly() -> list[int]:
        tracker.reset()
        return [len(tracker.update(cloud).tracks) for cloud in each]

    (ours_s, counts), (single_s, single_counts) = best_time(batch), best_time(singly)
    given = {"points": spherical(clouds.points), "first": clouds.first, "period_s": PERIOD_S}
    peer_s, theirs = ask_peer("points.mmwcore", **given)
    check(np.mean((counts == 3) & (theirs == 3)) > 0.9, "the trackers do not both count three")
    check(np.array_equal(counts, single_counts), "single frames give other counts than a batch")
    peer, frames = "mmwcore's GTRACK", clouds.frames
    return [
        Row(JOB, peer, ours_s / frames, peer_s / frames),
        Row(f"{JOB}, a call a frame", peer, single_s / frames, peer_s / frames),
    ]
