"""Scripted drivers that read the simulator's state. They check the routes and the reward."""

from dataclasses import dataclass

import numpy as np

from radarlib.base import Array
from radarlib.driving.builtin.motion import HALF_LENGTH_M, HALF_WIDTH_M
from radarlib.driving.builtin.rules import TOP_SPEED_MPS
from radarlib.driving.builtin.simulator import BuiltinSimulator
from radarlib.driving.builtin.town import HALF_X, HALF_Y, VX, VY, X, Y
from radarlib.driving.env import ROUTE_POINTS, DrivingEnv, Observation
from radarlib.driving.tasks import BRAKE, COAST, LEFT, STRAIGHT, THROTTLE

TURNING_SPEED_MPS = 5.0
DEAD_BAND = 0.14  # radians off its aim, within which the driver does not steer


@dataclass
class Scripted:
    """Aims at a point ahead, `left_m` beside the route, and brakes for whatever is in the way."""

    env: DrivingEnv
    heeds_traffic: bool = True
    left_m: float = 0.0

    def __call__(self, _: Observation) -> Array:
        simulator = self.env.simulator
        assert isinstance(simulator, BuiltinSimulator)
        cars = enumerate(zip(simulator.poses, simulator.others, strict=True))
        return np.array([self._action(car, pose, others) for car, (pose, others) in cars])

    def _action(self, car: int, pose: Array, others: Array) -> int:
        x_m, y_m, speed_mps, heading = pose
        path_m = self._path(car, np.arange(HALF_LENGTH_M, 12))
        bearings = np.angle((path_m - complex(x_m, y_m)) * np.exp(-1j * heading))
        aim = bearings[1 + int(speed_mps / 3)]
        steering = STRAIGHT - int(np.sign(aim)) * int(abs(aim) > DEAD_BAND)
        wanted_mps = TURNING_SPEED_MPS if abs(bearings[-3] - aim) > 0.15 else TOP_SPEED_MPS
        stopping = 3 + int(0.8 * speed_mps)
        blocked = self.heeds_traffic and _blocked(path_m[:stopping], others)
        if blocked or speed_mps > wanted_mps + 1:
            return 3 * steering + BRAKE
        return 3 * steering + (THROTTLE if speed_mps <= wanted_mps else COAST)

    def _path(self, car: int, ahead_m: Array) -> Array:
        """Points of the route, which is extended past its end."""
        route_m = self.env.route_m[car]
        at = (self.env.progress_m[car] + ahead_m) / self.env.length_m[car] * (ROUTE_POINTS - 1)
        point = np.clip(at.astype(int), 0, ROUTE_POINTS - 2)
        segment_m = route_m[point + 1] - route_m[point]
        return route_m[point] + segment_m * (at - point + 1j * self.left_m / np.abs(segment_m))


def _blocked(path_m: Array, others: Array) -> bool:
    """Whether any of `others` is on the path now, or will be within a second."""
    times_s, margin_m = np.array([0, 0.5, 1])[:, None, None], HALF_WIDTH_M + 0.4
    dx = np.abs(others[:, X] + times_s * others[:, VX] - path_m.real[:, None])
    dy = np.abs(others[:, Y] + times_s * others[:, VY] - path_m.imag[:, None])
    return bool(((dx < others[:, HALF_X] + margin_m) & (dy < others[:, HALF_Y] + margin_m)).any())


def standing(observation: Observation) -> Array:
    return np.full_like(observation["command"], 3 * STRAIGHT + BRAKE)


def circling(observation: Observation) -> Array:
    return np.full_like(observation["command"], 3 * LEFT + THROTTLE)
