"""One radar of a site: its detections along the floor, and what it should be able to see."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from radarlib.base import Array
from radarlib.core.clouds import Clouds, CloudSensor, Z
from radarlib.core.mounting import installed
from radarlib.core.pose import Pose, levelled
from radarlib.core.sensor import Sensor
from radarlib.live import Tracker, as_clouds
from radarlib.model import Model
from radarlib.site.plan import Site
from radarlib.sources.clouds import check_clouds
from radarlib.sources.ingest import Ingested
from radarlib.tracking.fusion import RADAR, VIEW_CELLS

FADE_DEG, FADE_M = 15.0, 0.8  # a view fades out over its last degrees and metres
WALL_M = 0.2  # a line of sight may graze the walls by this much


class Radar:
    """`tracker` follows it alone. If it is not `placed` in a site, its ranges stay as measured."""

    def __init__(
        self, sensor: Sensor | CloudSensor, pose: Pose, model: Model, placed: bool = True
    ) -> None:
        if isinstance(sensor, Sensor):
            sensor = installed(sensor, pose.orientation, pose.phase_offset_deg)
        elif placed:
            given = pose.model_dump(include={"height_m", "tilt_deg"}, exclude_none=True)
            sensor = sensor.model_copy(update=given)
            pose = pose.model_copy(update=sensor.model_dump(include={"height_m", "tilt_deg"}))
        self.sensor, self.pose = sensor, pose
        mirror, offset_deg = pose.mounting.mirror, pose.mounting.angle_offset_deg
        self.tracker = Tracker(sensor, model, mirror=mirror, angle_offset_deg=offset_deg)
        self._has_heights = False

    def reset(self) -> None:
        self.tracker.reset()
        self._has_heights = False

    @property
    def model(self) -> Model:
        return self.tracker.model

    @property
    def above_m(self) -> float:
        """The height that its ranges hold. Points with a height are levelled one by one."""
        return 0.0 if self._has_heights else self.pose.above_m

    def detect(self, frames: Any, time_s: ArrayLike | None) -> Ingested:
        """As `Tracker.detect`, in the level axes."""
        if isinstance(self.sensor, CloudSensor):
            frames = self._prepared(as_clouds(frames), self.sensor)
        ingested = self.tracker.detect(frames, time_s)
        return ingested._replace(detections=levelled(ingested.detections, self.above_m))

    def _prepared(self, clouds: Clouds, sensor: CloudSensor) -> Clouds:
        """A board that measures no elevation may send heights of 0, and its ranges are slant."""
        if not (self.pose.above_m or self.pose.tilt_deg):
            return clouds
        check_clouds(clouds)
        points = clouds.points.copy()
        self._has_heights |= bool(np.nan_to_num(points[:, Z]).any())
        if not self._has_heights:
            points[:, Z] = np.nan
        elif self.model.description.groups is None:  # that detector levels points itself
            points[:, : Z + 1] = np.nan_to_num(points[:, : Z + 1]) @ sensor.levelling.T
        return clouds._replace(points=points)

    def record(self, first: Pose, site: Site | None) -> Array:
        """(1,) of `fusion.RADAR` without settings, for tracks in the `first` one's level axes."""
        pose, record = self.pose, np.zeros(1, RADAR)
        reach_m = pose.reach_m
        if isinstance(self.sensor, Sensor):
            reach_m = min(reach_m, 0.95 * self.sensor.max_range_m)
        record["turn"] = pose.mounting.matrix.T @ first.mounting.matrix
        record["origin_m"] = first.to_level(np.array([pose.x_m, pose.y_m]))
        record["period_s"], record["reach_m"] = self.sensor.frame_period_s, reach_m
        record["coverage"] = _coverage(pose, reach_m, site.walls if site else ())
        return record


def _coverage(pose: Pose, reach_m: float, walls: tuple[tuple[float, float], ...]) -> Array:
    """(range, azimuth) up to `reach_m` and within ±90°: how surely a person there is in view."""
    middles = (np.arange(VIEW_CELLS) + 0.5) / VIEW_CELLS
    range_m, azimuth_rad = reach_m * middles[:, None], np.pi * (middles - 0.5)
    x_m, y_m = range_m * np.sin(azimuth_rad), range_m * np.cos(azimuth_rad)
    slant_m, tilt_rad = np.hypot(range_m, pose.above_m), np.radians(pose.tilt_deg or 0)
    ahead_m = y_m * np.cos(tilt_rad) + pose.above_m * np.sin(tilt_rad)
    off_axis_deg = np.degrees(np.arccos(np.clip(ahead_m / slant_m, -1, 1)))
    view = np.clip((pose.view_deg - off_axis_deg) / FADE_DEG, 0, 1)
    view *= np.clip((reach_m - slant_m) / FADE_M, 0, 1)
    if walls:
        ends_m = pose.to_floor(np.stack([x_m, y_m], axis=-1))
        lines = np.stack(np.broadcast_arrays([pose.x_m, pose.y_m], ends_m), axis=-2)
        room = shapely.Polygon(walls).buffer(WALL_M)
        shapely.prepare(room)
        view *= shapely.covers(room, shapely.linestrings(lines))
    return view
