"""The one-way paths between the sensor and a person: direct, mirrored in walls, or by detours."""

from itertools import product

import numpy as np

from radarlib.base import Array
from radarlib.simulate.rooms import Room, Wall

MOST_DOUBLE_BOUNCES = 4
LEAST_DOUBLE_BOUNCE = 0.1  # of amplitude

# To a point p, a path has the length |matrix p + shift_m| + length_m.
PATH = np.dtype(
    [
        ("matrix", "f8", (3, 3)),
        ("shift_m", "f8", (3,)),
        ("length_m", "f8"),  # above 0 for a detour
        ("spread_m", "f8"),
        ("gain", "f8"),
        ("towards", "f8", (3,)),  # a detour's direction from the sensor, or the first wall's normal
        ("wall_m", "f8"),  # that wall's distance
        ("pane", "f8", (3,)),  # as that wall's, with the gain of a path that meets the pane
    ]
)


def _best(wall: Wall) -> float:
    return max(wall.reflection, wall.pane[2])


def _mirrored(*walls: Wall) -> tuple[object, ...]:
    """The PATH that meets `walls` in turn, by the image method. Later panes fill their walls."""
    matrix, shift_m = np.eye(3), np.zeros(3)
    for wall in reversed(walls):
        normal = np.array(wall.normal)
        flip = np.eye(3) - 2 * np.outer(normal, normal)
        matrix, shift_m = flip @ matrix, flip @ shift_m + 2 * wall.distance_m * normal
    first, later = walls[0], np.prod([_best(wall) for wall in walls[1:]])
    pane = *first.pane[:2], first.pane[2] * later
    return matrix, shift_m, 0, 0, first.reflection * later, first.normal, first.distance_m, pane


def room_paths(room: Room) -> Array:
    """(path,) of PATH. The first is the direct one."""
    # Two walls at right angles give one image in either order, and opposite walls give two.
    pairs = [
        (first, second)
        for (i, first), (j, second) in product(enumerate(room.walls), repeat=2)
        if (i < j or np.dot(first.normal, second.normal) < -0.9)
        and _best(first) * _best(second) >= LEAST_DOUBLE_BOUNCE
    ]
    pairs.sort(key=lambda pair: -_best(pair[0]) * _best(pair[1]))
    rows: list[tuple[object, ...]] = [(np.eye(3), 0, 0, 0, 1, 0, 0, 0)]
    rows += [_mirrored(wall) for wall in room.walls]
    rows += [_mirrored(*pair) for pair in pairs[:MOST_DOUBLE_BOUNCES]]
    rows += [
        (
            np.eye(3),
            np.negative(way.last_m),
            way.length_m,
            way.spread_m,
            way.gain,
            way.towards,
            0,
            0,
        )
        for way in room.detours
    ]
    return np.array(rows, PATH)
