"""The positive control's rooms, which are made up so that choosing the settings must pay."""

from collections.abc import Sequence

import numpy as np

from radarlib.core.detections import Detections, offsets, plain_points
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.sections import ControlConfig

PERIOD_S, CLUTTER, FEATURES = 0.1, 4, 16
SEEN, POSITION_STD_M, SCORE_STD_DB, INTENSITY_DB = 0.9, 0.08, 1.0, 20.0


def control_recording(
    config: ControlConfig, level_db: float, people: int, room: int, rng: np.random.Generator
) -> Sequences:
    """People on smooth paths, whose points score above `level_db`, and clutter that scores below.

    So the best threshold is that level. The features show it, as they hold the sorted scores.
    """
    time_s = PERIOD_S * np.arange(config.frames)[:, None, None]
    phase = rng.uniform(0.2, 0.45, (people, 2)) * time_s + rng.uniform(0, 2 * np.pi, (people, 2))
    truth = np.array([0, 3]) + np.array([2, 1.5]) * np.sin(phase)
    clutter = np.tile(rng.uniform([-3, 1], [3, 5], (CLUTTER, 2)), (config.frames, 1, 1))
    x_m, y_m = np.moveaxis(rng.normal(np.hstack([truth, clutter]), POSITION_STD_M), 2, 0)
    side = np.r_[np.ones(people), -np.ones(CLUTTER)]
    score_db = rng.normal(level_db + config.margin_db * side, SCORE_STD_DB, x_m.shape)
    seen = rng.random(x_m.shape) < SEEN
    range_m, azimuth_rad = np.hypot(x_m, y_m)[seen], np.arctan2(x_m, y_m)[seen]
    points = plain_points(range_m, azimuth_rad, score_db[seen], np.zeros(seen.sum()))
    cells = np.zeros((config.frames, FEATURES - 2))
    cells[:, : len(side)] = -np.sort(-score_db * seen / INTENSITY_DB)[:, : FEATURES - 2]
    features = np.c_[cells.mean(axis=1), cells.std(axis=1), cells].astype(np.float32)
    found = Detections(
        points, offsets(seen.sum(axis=1)), features, np.full(config.frames, PERIOD_S)
    )
    return Sequences(
        found, truth.astype(np.float32), offsets([config.frames]), np.r_[room], np.r_[PERIOD_S]
    )


def control_rooms(config: ControlConfig, levels_db: Sequence[float], seed: int) -> Sequences:
    """A room for each level, with 0 to 3 people in turn."""
    rng = np.random.default_rng(seed)
    return Sequences.join(
        [
            control_recording(
                config, level_db + config.spread_db * rng.uniform(-1, 1), index % 4, room, rng
            )
            for room, level_db in enumerate(levels_db)
            for index in range(config.recordings)
        ]
    )
