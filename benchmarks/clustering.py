"""Clustering 40 points, with one call from Python for each cloud."""

import numpy as np

from benchmarks.harness import Row, ask_peer, check
from benchmarks.timing import best_time
from benchmarks.tracking import SETTINGS
from radarlib.core.detections import plain_points
from radarlib.tracking.clustering import cluster, detect
from radarlib.tracking.settings import RECORD

CLOUDS, POINTS = 200, 40
CENTRES_M = np.array([[-1.0, 2.0], [0.5, 1.0], [1.2, 3.0], [-0.5, 4.0]])


def rows() -> list[Row]:
    """The people stand well apart, where our peak climbing and DBSCAN must agree."""
    rng, radius_m = np.random.default_rng(0), SETTINGS.cluster_radius_m
    clouds = rng.choice(CENTRES_M, (CLOUDS, POINTS)) + rng.uniform(-0.15, 0.15, (CLOUDS, POINTS, 2))
    power_db = rng.uniform(20, 30, POINTS)
    points = [plain_points(np.hypot(*c.T), np.arctan2(*c.T), power_db, power_db) for c in clouds]
    settings, centres = SETTINGS.vector().view(RECORD)[0], np.empty_like(points[0])
    ours_s, counts = best_time(lambda: [detect(cloud, settings, centres) for cloud in points])
    ours = np.array([cluster(cloud[:, 0], cloud[:, 1], power_db, radius_m) for cloud in clouds])

    found = []
    for peer, name in [("scikit-learn", "scikit_learn"), ("mmwcore", "mmwcore")]:
        peer_s, theirs = ask_peer(f"clustering.{name}", clouds=clouds, radius_m=radius_m)
        together = [labels[:, :, None] == labels[:, None] for labels in (ours, theirs)]
        check(np.array_equal(*together), f"{peer} groups the points otherwise")
        check(np.array_equal(counts, theirs.max(axis=1) + 1), f"{peer} counts other clusters")
        found.append(Row("clustering 40 points", peer, ours_s / CLOUDS, peer_s / CLOUDS))
    return found
