"""The detector for point clouds: points in, a detection for each group out."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.clouds import MAX_POINTS, Clouds, CloudSensor
from radarlib.core.compiled import jit
from radarlib.core.detections import POINT, Detections
from radarlib.detection.clouds.config import GroupConfig
from radarlib.detection.clouds.groups import CROWD, GROUP, MAX_GROUPS, step
from radarlib.detection.clouds.screening import BODY_M, CELL, CELLS, ECHO, SCENE, screen

# A candidate's score rises to this with its evidence. A person's starts at twice this, and falls
# to it while they are unseen. So the tracker's threshold sets how soon tracks start and end.
PERSON_DB = 10.0
HELD_DB = 0.1
FEATURES = 2  # the logarithms of 1 + the points kept, and of 1 + the people's summed pace


@jit
def _write(group: Any, score_db: float, point: Any) -> None:
    point.range_m = np.sqrt(group.x_m**2 + group.y_m**2)
    point.azimuth_rad = np.arctan2(group.x_m, group.y_m)
    point.speed_mps = group.vx_mps * group.sin + group.vy_mps * group.cos
    point.score_db = point.power_db = score_db
    point.confidence = point.range_spread = point.azimuth_spread = point.speed_spread = 1.0


@jit
def _detect(
    clouds: Array,
    starts: Array,
    dt_s: Array,
    configs: Array,
    scenes: Array,
    cells: Array,
    echoes: Array,
    groups: Array,
    crowds: Array,
) -> tuple[Array, Array, Array]:
    """The points, first and features of Detections."""
    config, crowd = configs[0], crowds[0]
    points = np.empty(MAX_GROUPS * len(dt_s), POINT)  # memory that is not touched costs nothing
    first, written = np.empty(len(dt_s) + 1, np.int64), 0
    features = np.empty((len(dt_s), FEATURES), np.float32)
    for frame in range(len(dt_s)):
        cloud, pace_mps = clouds[starts[frame] : starts[frame + 1]], 0.0
        kept = screen(cloud, dt_s[frame], scenes[0], cells, config, echoes)
        step(groups, crowd, echoes[:kept], dt_s[frame], config)
        first[frame] = written
        for group in groups[: crowd.groups]:
            score = 2 - group.spent if group.is_person else group.evidence_s / config.confirm_s
            pace_mps += group.pace_mps * group.is_person
            if score > 0.5:
                _write(group, PERSON_DB * score, points[written])
                written += 1
        features[frame, 0], features[frame, 1] = np.log1p(kept), np.log1p(pace_mps)
    first[-1] = written
    return points[:written], first, features


class GroupDetector:
    """A `clouds.CloudDetector` for one recording."""

    def __init__(self, sensor: CloudSensor, config: GroupConfig) -> None:
        scene = np.zeros(1, SCENE)
        scene["levelling"] = sensor.levelling
        scene["body_z_m"] = np.nan if sensor.height_m is None else BODY_M - sensor.height_m
        cells, echoes = np.zeros(CELLS, CELL), np.empty(MAX_POINTS, ECHO)
        groups, crowd = np.zeros(MAX_GROUPS, GROUP), np.zeros(1, CROWD)
        self._state = config.record(), scene, cells, echoes, groups, crowd
        self._period_s = sensor.frame_period_s

    def __call__(self, clouds: Clouds, dt_s: Array) -> Detections:
        # A host that stalls stamps its backlog all at once, but the radar kept its own pace.
        step_s = np.where(dt_s < self._period_s / 2, self._period_s, dt_s)
        points, first, features = _detect(*clouds, step_s, *self._state)
        return Detections(points.copy(), first, features, dt_s)


def is_held(points: Array) -> Array:
    """For a GroupDetector's POINTs: whether the group has had no points lately."""
    return points["score_db"] < 2 * PERSON_DB - HELD_DB
