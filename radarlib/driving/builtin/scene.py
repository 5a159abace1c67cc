"""A route through one of a town's junctions, and the traffic around it."""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.driving.builtin.motion import HALF_LENGTH_M, HALF_WIDTH_M
from radarlib.driving.builtin.rules import CLEARANCE_M, CROSSING_SHARE, WALKING_SPEEDS_MPS
from radarlib.driving.builtin.town import BOX_COLUMNS, HALF_X, HALF_Y, HEIGHT, RED, VX, VY, X, Y

REACH_M = 60.0  # traffic starts within this distance of the junction
CAR_SPEEDS_MPS = (3.0, 6.0)


@jit
def lay_route(side: int, lane_m: float, corner_m: float, before_m: float, after_m: float) -> Array:
    """Points along the right-hand lane. `side` is 1 for left, 0 for straight on, -1 for right.

    The junction is at 0 and the car arrives along the real axis. A turn is a quarter circle
    between the points `corner_m` before and after the centre.
    """
    right_m = -0.5j * lane_m
    if side == 0:
        return np.array([-before_m, -corner_m, corner_m, after_m]) + right_m
    angles = side * np.linspace(0, np.pi / 2, 13)
    centre_m = corner_m * (-1 + side * 1j)
    points_m = np.empty(len(angles) + 2, np.complex128)
    points_m[0], points_m[-1] = right_m - before_m, (right_m + after_m) * side * 1j
    points_m[1:-1] = centre_m + (right_m - corner_m - centre_m) * np.exp(1j * angles)
    return points_m


@jit
def _between(limits: tuple[float, float], share: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * share


@jit
def lay_traffic(
    draws: Array, cars: int, lane_m: float, sidewalk_m: float, junction_m: complex, start_m: complex
) -> Array:
    """Boxes (others, BOX_COLUMNS) on the junction's two roads, from uniform `draws` (others, 8).

    The first `cars` are cars and the rest pedestrians.
    """
    boxes = np.zeros((len(draws), BOX_COLUMNS))
    for i, draw in enumerate(draws):
        forward = (1 + 0j, 1j, -1 + 0j, -1j)[int(4 * draw[0])]
        if i < cars:
            right_m, velocity = lane_m / 2, forward * _between(CAR_SPEEDS_MPS, draw[1])
            size_m, boxes[i, HEIGHT] = forward * complex(HALF_LENGTH_M, HALF_WIDTH_M), 1.5
        else:
            right_m = lane_m + sidewalk_m * _between((0.3, 0.8), draw[2])
            velocity = forward * _between(WALKING_SPEEDS_MPS, draw[1])
            velocity *= 1j if draw[3] < CROSSING_SHARE else 1 + 0j
            size_m, boxes[i, HEIGHT] = 0.35 + 0.35j, 1.8
        at_m = junction_m + forward * complex(_between((-REACH_M, REACH_M), draw[4]), -right_m)
        if abs(at_m - start_m) < CLEARANCE_M:
            at_m -= 2 * CLEARANCE_M * forward
        boxes[i, X], boxes[i, Y] = at_m.real, at_m.imag
        boxes[i, VX], boxes[i, VY] = velocity.real, velocity.imag
        boxes[i, HALF_X], boxes[i, HALF_Y] = abs(size_m.real), abs(size_m.imag)
        boxes[i, RED : RED + 3] = draw[5:]
    return boxes
