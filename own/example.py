"""Two trackers for `experiments.own` in params.yaml, which docs/experiments.md describes."""

import numpy as np

from radarlib.core.detections import Detections
from radarlib.pipeline.own import Follow, Task


def agent(task: Task) -> Follow:
    """Random search over linear policies, which set the tracker's settings from the observation."""
    rng, env = np.random.default_rng(task.seed), task.environment()
    shape = env.observation_space.shape + env.action_space.shape
    start = task.space.action(task.space.base)

    def linear(weights: np.ndarray) -> Follow:
        return task.with_actor(lambda observations: start + observations @ weights)

    return max((linear(rng.normal(0, 0.1, shape)) for _ in range(10)), key=task.validate)


def strongest_point(task: Task) -> Follow:
    """A tracker from nothing: one person, wherever the frame's strongest point lies."""

    def follow(detections: Detections) -> list[dict[str, float]]:
        rows = []
        for frame in range(len(detections.dt_s)):
            points = detections.points[detections.first[frame] : detections.first[frame + 1]]
            if len(points):
                best = points[points["score_db"].argmax()]
                r, azimuth = best["range_m"], best["azimuth_rad"]
                rows.append(
                    {
                        "frame": frame,
                        "id": 1,
                        "x_m": r * np.sin(azimuth),
                        "y_m": r * np.cos(azimuth),
                    }
                )
        return rows

    return follow
