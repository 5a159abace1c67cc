"""How a sensor is mounted and calibrated, and the map from its axes to the user's."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.sensor import Sensor


def installed(sensor: Sensor, orientation: str | None, phase_offset_deg: float | None) -> Sensor:
    """`sensor` with those of these two settings that are given."""
    if orientation is not None:
        sensor = sensor.mounted(orientation)
    if phase_offset_deg is None:
        return sensor
    if not abs(phase_offset_deg) <= 180:
        raise InputError(f"the phase offset is {phase_offset_deg}, not within ±180°")
    return sensor.model_copy(update={"phase_offset_deg": float(phase_offset_deg)})


@dataclass(frozen=True)
class Mounting:
    """Reported azimuth = (the measured one, negated if `mirror`) + `angle_offset_deg`."""

    mirror: bool = False
    angle_offset_deg: float = 0.0

    def __post_init__(self) -> None:
        if not abs(self.angle_offset_deg) <= 180:
            raise InputError(f"the angle offset is {self.angle_offset_deg}, not within ±180°")

    @cached_property
    def matrix(self) -> Array:
        """(2, 2), orthogonal: user = matrix @ sensor."""
        angle_rad = math.radians(self.angle_offset_deg)
        sin, cos = math.sin(angle_rad), math.cos(angle_rad)
        return np.array([[cos, sin], [-sin, cos]]) * [-1 if self.mirror else 1, 1]

    def to_user(self, vectors: Array) -> Array:
        """Positions or velocities (..., 2)."""
        return vectors @ self.matrix.T

    def to_sensor(self, vectors: Array) -> Array:
        return vectors @ self.matrix

    def covariance_to_user(self, covariances: Array) -> Array:
        """(..., 2, 2)"""
        return self.matrix @ covariances @ self.matrix.T
