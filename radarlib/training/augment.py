"""More recordings from few: point clouds that are thinned out, and played backwards."""

import numpy as np

from radarlib.core.clouds import Clouds
from radarlib.core.detections import offsets
from radarlib.training.groups import Labelled


def thinned(recording: Labelled, share: float, rng: np.random.Generator) -> Labelled:
    """Each point is kept with the chance `share`, as if the people were fainter."""
    clouds = Clouds(recording.points, recording.first)
    kept = rng.random(len(clouds.points)) < share
    counts = np.bincount(clouds.per_point(np.arange(clouds.frames))[kept], minlength=clouds.frames)
    return recording._replace(points=clouds.points[kept], first=offsets(counts))


def backwards(recording: Labelled) -> Labelled:
    """Whoever came now leaves."""
    sensor, points, first, dt_s, truth = recording
    clouds = Clouds(points, first).backwards()
    return Labelled(sensor, *clouds, np.roll(dt_s[::-1], 1), truth[::-1].copy())


def altered(recording: Labelled, copy: int, least_share: float, seed: int) -> Labelled:
    """Copy 0 is the recording itself. The others are thinned, and the odd ones run backwards."""
    if copy == 0:
        return recording
    rng = np.random.default_rng([seed, copy])
    return thinned(
        backwards(recording) if copy % 2 else recording, rng.uniform(least_share, 1), rng
    )
