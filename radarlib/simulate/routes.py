"""Where people go: at random, or along a script."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.simulate.clutter import Triple
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import Room, random_spots, walkable

STEP_S = 0.1  # routes are sampled at this period, whatever the frame rate
LEAD_S = 3.0  # and start this long before the first frame, so that people are under way by then
REACTION_S = 0.5  # the time constant with which a walker takes up a new velocity
ELBOW_ROOM_M = 0.9  # walkers steer around anyone nearer than this
WALK_TO_DOOR_S = 3.0
LUNGE_REACTION_S, LUNGE_MPS, LUNGE_M = 0.12, (1.5, 2.5), (0.8, 1.4)
TABLE_M = (0.55, 1.0)  # from the middle of a table to those who sit round it

LEG = np.dtype(
    [
        ("goal_m", "c16"),  # x + iy
        ("speed_mps", "f8"),
        ("reaction_s", "f8"),
        ("rest_s", "f8"),  # at the goal
        ("seated", "?"),  # during that rest
    ],
    align=True,
)


class Route(NamedTuple):
    """One person's way through a recording."""

    steps: Array  # (step, 3): x and y on the floor in metres, and 1 while seated
    enters_s: float
    leaves_s: float


class Waypoint(NamedTuple):
    time_s: float
    x_m: float
    y_m: float
    seated: bool = False


def step_times_s(duration_s: float) -> Array:
    return np.arange(-LEAD_S, duration_s + LEAD_S, STEP_S)


def scripted_route(waypoints: Sequence[Waypoint], duration_s: float) -> Route:
    """Straight legs between waypoints. The person is present from the first to the last."""
    time_s, *columns = np.array(waypoints, dtype=float).T
    steps = [np.interp(step_times_s(duration_s), time_s, column) for column in columns]
    return Route(np.stack(steps, axis=1), time_s[0], time_s[-1])


@jit
def _avoidance_mps(person: int, place: Array, stays_s: Array, now_s: float) -> complex:
    """A velocity x + iy that leads away from the people nearby, and past them on the right."""
    velocity = 0j
    for other in range(len(place)):
        away = place[person] - place[other]
        if 0 < abs(away) < ELBOW_ROOM_M and stays_s[other, 0] - 1 <= now_s <= stays_s[other, 2]:
            velocity += 2.5 * (1 - abs(away) / ELBOW_ROOM_M) * away / abs(away) * (1 + 0.6j)
    return velocity


@jit
def _walk(time_s: Array, plans: Array, stays_s: Array, sector: Triple, planes: Array) -> Array:
    """(person, step, 3): people who follow their plans at once and avoid each other.

    plans: (person, leg) of LEG. Leg 0 is the start, and the last leg is the way out.
    stays_s: (person, 3): when each enters, turns to the way out, and is gone.
    """
    people, legs = plans.shape[:2]
    steps = np.zeros((people, len(time_s), 3))
    place, velocity = np.zeros(people, np.complex128), np.zeros(people, np.complex128)
    leg, rest_s, patience_s = np.zeros(people, np.int64), np.zeros(people), np.zeros(people)
    for p in range(people):
        place[p], rest_s[p] = plans[p, 0].goal_m, plans[p, 0].rest_s
    for step, now_s in enumerate(time_s):
        for p in range(people):
            if now_s >= stays_s[p, 1]:
                leg[p], rest_s[p], patience_s[p] = legs - 1, 0.0, np.inf
            plan = plans[p, leg[p]]
            way, wanted = plan.goal_m - place[p], 0j
            if now_s < stays_s[p, 0] - REACTION_S:
                steps[p, step, 2] = plan.seated
            elif abs(way) > 0.3 and patience_s[p] > 0:
                wanted = plan.speed_mps * way / abs(way) + _avoidance_mps(p, place, stays_s, now_s)
                patience_s[p] -= STEP_S
            elif rest_s[p] > 0:
                rest_s[p], patience_s[p], steps[p, step, 2] = rest_s[p] - STEP_S, 0.0, plan.seated
                velocity[p] *= 0.7
            elif leg[p] < legs - 1:
                leg[p] = leg[p] % (legs - 2) + 1
                plan = plans[p, leg[p]]
                way = plan.goal_m - place[p]
                rest_s[p], patience_s[p] = plan.rest_s, 2 + 1.5 * abs(way) / plan.speed_mps
            velocity[p] += (wanted - velocity[p]) * (STEP_S / plan.reaction_s)
            ahead = place[p] + velocity[p] * STEP_S
            if walkable(ahead.real, ahead.imag, sector, planes):
                place[p] = ahead
            else:
                velocity[p], patience_s[p] = 0.0, 0.0
            steps[p, step, 0], steps[p, step, 1] = place[p].real, place[p].imag
    return steps


def _spots(room: Room, count: int, rng: np.random.Generator) -> Array:
    return random_spots(room, count, rng) @ [1, 1j]


def _random_plan(room: Room, legs: int, config: SimulatorConfig, rng: np.random.Generator) -> Array:
    """(leg,) of LEG."""

    def sometimes(chance: float) -> Array:
        return rng.uniform(size=legs) < chance

    plan = np.zeros(legs, LEG)
    plan["goal_m"], plan["reaction_s"] = _spots(room, legs, rng), REACTION_S
    for leg in np.flatnonzero(sometimes(config.edge_chance)):
        plan["goal_m"][leg] = max(_spots(room, 12, rng), key=lambda at: abs(at.real) / at.imag)
    pace_mps = rng.uniform(*config.speed_mps) * rng.uniform(0.85, 1.15, legs) + 1e-3
    jog_mps = rng.uniform(*config.jog_mps, legs) + 1e-3
    plan["speed_mps"] = np.where(sometimes(config.jog_chance), jog_mps, pace_mps)
    plan["seated"] = sometimes(config.sit_chance)
    pause_s = rng.uniform(*config.pause_s, legs) * sometimes(config.pause_chance)
    plan["rest_s"] = np.where(plan["seated"], rng.uniform(*config.sit_s, legs), pause_s)
    for leg in np.flatnonzero(sometimes(config.lunge_chance)[1:]) + 1:
        way_m = rng.uniform(*LUNGE_M) * np.exp(2j * np.pi * rng.uniform())
        goal_m, speed_mps = plan["goal_m"][leg - 1] + way_m, rng.uniform(*LUNGE_MPS)
        plan[leg] = goal_m, speed_mps, LUNGE_REACTION_S, 1.0, False
        plan["rest_s"][leg - 1] += 1
    if rng.uniform() < config.seated_start_chance:
        plan["rest_s"][0], plan["seated"][0] = rng.uniform(*config.long_sit_s), True
    return plan


def round_a_table(room: Room, people: int, rng: np.random.Generator) -> Array | None:
    """(person,): seats x + iy, or None if no table for so many seems to fit the room."""
    sector, planes = room.sector, room.planes
    for centre_m in _spots(room, 30, rng):
        turns = rng.uniform() + (np.arange(people) + rng.uniform(-0.1, 0.1, people)) / people
        radius_m = rng.uniform(*TABLE_M) * max(people / 4, 1)
        seats_m = centre_m + radius_m * np.exp(2j * np.pi * turns)
        if all(walkable(seat.real, seat.imag, sector, planes) for seat in seats_m):
            return seats_m
    return None


def random_routes(
    room: Room, people: int, duration_s: float, config: SimulatorConfig, rng: np.random.Generator
) -> list[Route]:
    """People who walk, pause, sit and meet. One may come late, and one may leave early."""
    if people == 0:
        return []
    legs = 6 + min(int(duration_s / 2), 500)
    plans = np.stack([_random_plan(room, legs, config, rng) for _ in range(people)])
    for person in range(1, people):  # nobody starts on top of somebody else
        spots = _spots(room, 4, rng)
        gaps_m = abs(spots[:, None] - plans["goal_m"][:person, 0]).min(axis=1)
        plans["goal_m"][person, 0] = spots[np.minimum(gaps_m, ELBOW_ROOM_M).argmax()]
    meets = people > 1 and rng.uniform() < config.meeting_chance
    if meets and (seats_m := round_a_table(room, people, rng)) is not None:
        sitting = plans[:, rng.integers(2)]
        sitting["goal_m"], sitting["seated"] = seats_m, True
        sitting["rest_s"] = rng.uniform(*config.long_sit_s, people)
    spots = _spots(room, 12, rng)
    to_edge = np.maximum(abs(spots) / room.far_m, abs(np.angle(spots / 1j)) / room.sector[2])
    door_m = spots[to_edge.argmax()]
    stays_s = np.tile([-np.inf, np.inf, np.inf], (people, 1))
    late_s, early_s = duration_s * config.absent_share * rng.uniform(0.4, 1.6, 2)
    if rng.uniform() < 0.5:
        stays_s[-1, 0] = late_s
        if rng.uniform() < config.door_chance:
            plans[-1, 0] = door_m, plans["speed_mps"][-1, 0], REACTION_S, 0, False
    if rng.uniform() < 0.5:
        stays_s[0, 1:] = duration_s - early_s - np.array([WALK_TO_DOOR_S, 0])
        if rng.uniform() < config.door_chance:
            plans["goal_m"][0, -1] = door_m
    steps = _walk(step_times_s(duration_s), plans, stays_s, room.sector, room.planes)
    return [Route(way, stay_s[0], stay_s[2]) for way, stay_s in zip(steps, stays_s, strict=True)]
