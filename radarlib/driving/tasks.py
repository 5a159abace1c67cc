"""Tasks, routes and actions: what both simulators and the agent agree on."""

from itertools import product
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.driving.config import Crossed, Split, Traffic, Weather, World

# An action is 3 * steering + pedal.
LEFT, STRAIGHT, RIGHT = range(3)
THROTTLE, COAST, BRAKE = range(3)
ACTIONS = 9
# What each action does in a car with left and right swapped, or throttle and brake.
_GRID = np.arange(ACTIONS).reshape(3, 3)
CROSSED = {"nothing": _GRID, "steering": _GRID[::-1], "pedals": _GRID[:, ::-1]}
# A route command is LEFT, STRAIGHT or RIGHT at the junction, and FOLLOW elsewhere.
FOLLOW = 3
COMMANDS = 4

# The columns of a simulator's measurements. Overlaps are shares of the car's footprint.
X_M, Y_M, SPEED_MPS, COLLIDED, SIDEWALK, OPPOSITE_LANE = range(6)
MEASUREMENTS = 6
# Where overlaps are sampled, in half lengths forward and half widths to the side.
FOOTPRINT = np.array(list(product((-1.0, 0.0, 1.0), (-1.0, 1.0))))
HORIZON_SHARE = 0.25  # of the image lies above the horizon


class Task(NamedTuple):
    """A town (a seed, or a CARLA map), a weather, a traffic density and a kind of route."""

    town: int | str
    weather: Weather
    traffic: Traffic
    turning: bool
    crossed: Crossed = "nothing"  # no picture shows this


class Route(NamedTuple):
    """A path through one junction. Positions are complex, x + iy, and left is anticlockwise."""

    points_m: Array  # (points,)
    turn: int  # LEFT, STRAIGHT or RIGHT
    junction_m: tuple[float, float]  # distances along the path at which it enters and leaves


def draw_tasks(split: Split, world: World, count: int, rng: np.random.Generator) -> list[Task]:
    """`count` tasks, grouped by town, spread as evenly as possible over the split's lists."""
    towns: list[int | str] = [*(split.towns if world.simulator == "builtin" else split.carla_towns)]
    kinds = list(product(split.traffic, (False, True), split.crossed))
    picks = [
        rng.permutation(np.resize(rng.permutation(len(options)), count))
        for options in (towns, split.weathers, kinds)
    ]
    return [
        Task(towns[town], split.weathers[weather], *kinds[kind])
        for town, weather, kind in sorted(zip(*picks, strict=True))
    ]
