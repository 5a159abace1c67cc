"""How the car and the traffic move, and what the car touches."""

import math

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.driving.builtin.rules import TOP_SPEED_MPS
from radarlib.driving.builtin.town import (
    HALF_X,
    HALF_Y,
    JUNCTION,
    SIDEWALK,
    VX,
    VY,
    X,
    Y,
    ground_at,
)

HALF_LENGTH_M, HALF_WIDTH_M = 2.1, 0.9
ACCELERATIONS_MPS2 = (3.0, -0.5, -7.0)  # throttle, coast, brake
TURNING_RADIUS_M = 4.5
GRIP_MPS2 = 6.0  # the largest sideways acceleration, which widens a turn at speed
HEADWAY_S = 1.2  # others wait rather than come this close to anything


@jit
def move_car(pose: Array, steering: int, pedal: int, tick_s: float) -> None:
    """Advance `pose`: x_m, y_m, speed_mps, heading. `steering` is 1 for left and -1 for right."""
    speed_mps = min(max(pose[2] + ACCELERATIONS_MPS2[pedal] * tick_s, 0.0), TOP_SPEED_MPS)
    distance_m = (pose[2] + speed_mps) / 2 * tick_s
    turned = steering * distance_m / max(TURNING_RADIUS_M, speed_mps**2 / GRIP_MPS2)
    pose[0] += distance_m * math.cos(pose[3] + turned / 2)
    pose[1] += distance_m * math.sin(pose[3] + turned / 2)
    pose[2] = speed_mps
    pose[3] += turned


@jit
def touches(pose: Array, x_m: float, y_m: float, half_x_m: float, half_y_m: float) -> bool:
    """Whether the car overlaps a box: none of the rectangles' four axes separates them."""
    dx, dy = x_m - pose[0], y_m - pose[1]
    reach_m = HALF_LENGTH_M + HALF_WIDTH_M
    if abs(dx) > half_x_m + reach_m or abs(dy) > half_y_m + reach_m:
        return False
    cos, sin = math.cos(pose[3]), math.sin(pose[3])
    c, s = abs(cos), abs(sin)
    return (
        abs(dx) < half_x_m + HALF_LENGTH_M * c + HALF_WIDTH_M * s
        and abs(dy) < half_y_m + HALF_LENGTH_M * s + HALF_WIDTH_M * c
        and abs(dx * cos + dy * sin) < HALF_LENGTH_M + half_x_m * c + half_y_m * s
        and abs(dy * cos - dx * sin) < HALF_WIDTH_M + half_x_m * s + half_y_m * c
    )


@jit
def hits_any(pose: Array, boxes: Array) -> bool:
    for i in range(len(boxes)):
        if touches(pose, boxes[i, X], boxes[i, Y], boxes[i, HALF_X], boxes[i, HALF_Y]):
            return True
    return False


@jit
def move_others(others: Array, pose: Array, tick_s: float) -> None:
    """Each goes straight on, but waits for the car and for those going its way."""
    for i in range(len(others)):
        vx, vy = others[i, VX], others[i, VY]
        x_m, y_m = others[i, X] + vx * HEADWAY_S / 2, others[i, Y] + vy * HEADWAY_S / 2
        half_x_m = others[i, HALF_X] + abs(vx) * HEADWAY_S / 2
        half_y_m = others[i, HALF_Y] + abs(vy) * HEADWAY_S / 2
        waits = touches(pose, x_m, y_m, half_x_m, half_y_m)
        for j in range(len(others)):
            waits = waits or (
                abs(others[j, X] - x_m) < half_x_m + others[j, HALF_X]
                and abs(others[j, Y] - y_m) < half_y_m + others[j, HALF_Y]
                and others[j, VX] * vx + others[j, VY] * vy > 0
                and (others[j, X] - others[i, X]) * vx + (others[j, Y] - others[i, Y]) * vy > 0
            )
        if not waits:
            others[i, X] += vx * tick_s
            others[i, Y] += vy * tick_s


@jit
def overlaps(pose: Array, ground: Array, footprint: Array) -> tuple[float, float]:
    """The shares of `footprint` (points, 2) that are off the road, and in an oncoming lane."""
    cos, sin = math.cos(pose[3]), math.sin(pose[3])
    along_lane = (cos, sin, -cos, -sin)
    off_road = opposite = 0
    for i in range(len(footprint)):
        ahead_m, left_m = footprint[i, 0] * HALF_LENGTH_M, footprint[i, 1] * HALF_WIDTH_M
        x_m, y_m = pose[0] + ahead_m * cos - left_m * sin, pose[1] + ahead_m * sin + left_m * cos
        code = ground_at(ground, x_m, y_m)
        off_road += code >= SIDEWALK
        opposite += code < JUNCTION and along_lane[code] < 0
    return off_road / len(footprint), opposite / len(footprint)
