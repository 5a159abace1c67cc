"""Where a radar hangs in a room, and the way from what it measures to the floor."""

import numpy as np
from pydantic import Field

from radarlib.base import Array, Config
from radarlib.core.detections import Detections
from radarlib.core.mounting import Mounting
from radarlib.core.sensor import Orientation

BODY_M = 1.0  # a body's centre above the floor
MAX_PLACE_M = 1000
NEAREST_M = 0.25  # along the floor. Right below a radar, a range says nothing about the place


class Pose(Config):
    """A radar's level axes have their origin on the floor below it, and y straight ahead.

    What is None is taken from the radar's own settings. Without any height, it is at BODY_M.
    """

    x_m: float = Field(default=0, ge=-MAX_PLACE_M, le=MAX_PLACE_M)
    y_m: float = Field(default=0, ge=-MAX_PLACE_M, le=MAX_PLACE_M)
    height_m: float | None = Field(default=None, ge=0, le=20)
    facing_deg: float = Field(default=0, ge=-360, le=360)  # from +y towards +x
    tilt_deg: float | None = Field(default=None, ge=-90, le=90)  # positive is down
    orientation: Orientation | None = None
    mirror: bool | None = None
    phase_offset_deg: float | None = Field(default=None, ge=-180, le=180)
    view_deg: float = Field(default=60, ge=0, le=90)  # to either side, it should see everybody
    reach_m: float = Field(default=6, gt=0, le=100)  # and this far, if its chirps allow

    @property
    def mounting(self) -> Mounting:
        return Mounting(bool(self.mirror), (self.facing_deg + 180) % 360 - 180)

    @property
    def above_m(self) -> float:
        """Above a body's centre."""
        return 0.0 if self.height_m is None else self.height_m - BODY_M

    def to_floor(self, level_m: Array) -> Array:
        """Positions (..., 2) in the room, from those in the level axes."""
        return self.mounting.to_user(level_m) + np.array([self.x_m, self.y_m])

    def to_level(self, floor_m: Array) -> Array:
        return self.mounting.to_sensor(floor_m - np.array([self.x_m, self.y_m]))


def levelled(detections: Detections, above_m: float) -> Detections:
    """Slant ranges, angles and speeds as they are along the floor, with their larger spreads.

    A level pair of antennas measures x / range, whatever the tilt. So x is right, and y is too
    large: y² = (y along the floor)² + above_m².
    """
    if above_m == 0:
        return detections
    points = detections.points.copy()
    range_m, azimuth_rad = detections.points["range_m"], detections.points["azimuth_rad"]
    x_m, slant_y_m = range_m * np.sin(azimuth_rad), range_m * np.cos(azimuth_rad)
    y_m = np.sqrt(np.maximum(slant_y_m**2 - above_m**2, NEAREST_M**2))
    points["range_m"], points["azimuth_rad"] = np.hypot(x_m, y_m), np.arctan2(x_m, y_m)
    for name in "speed_mps", "range_spread", "speed_spread":
        points[name] *= np.maximum(range_m / points["range_m"], 1)
    points["azimuth_spread"] *= np.maximum(slant_y_m / y_m, 1)
    return detections._replace(points=points)
