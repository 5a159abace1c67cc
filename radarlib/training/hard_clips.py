"""Clips of the cases that a detector gets wrong most, and that random clips seldom hold.

Each case that looks like nobody has one against it that looks like somebody. With sitters alone,
the network learns to take plants and echoes for people.
"""

from typing import NamedTuple

import numpy as np

from radarlib.core.recording import Recording
from radarlib.simulate.clutter import log_uniform
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import (
    DISTURBANCES,
    random_spots,
    with_disturbance,
    with_strong_reflector,
)
from radarlib.simulate.routes import Route, Waypoint, random_routes, scripted_route
from radarlib.simulate.scenarios import moving_only_by
from radarlib.training.clips import beside, echoing
from radarlib.training.surroundings import Surroundings, changed, random_surroundings

SITTING = {"sit_chance": 1, "sit_s": (10, 60), "long_sit_s": (20, 90), "absent_share": 0.15}
WALKING = {"sit_chance": 0.03, "seated_start_chance": 0, "meeting_chance": 0}


class Case(NamedTuple):
    around: Surroundings
    routes: list[Route]


def _people(around: Surroundings, people: int, rng: np.random.Generator, **changes: object) -> Case:
    """People who behave as the simulator's settings say, after these `changes`."""
    config, people = changed(around.config, changes), min(people, around.most_people)
    routes = random_routes(around.room, people, around.duration_s, config, rng)
    return Case(around._replace(config=config), routes)


def _group(around: Surroundings, rng: np.random.Generator) -> Case:
    """Two to five people sit, round a table or apart."""
    people = rng.choice([2, 3, 4, 5], p=[0.2, 0.25, 0.42, 0.13])
    return _people(around, people, rng, **SITTING, meeting_chance=0.55, seated_start_chance=0.6)


def _sitter(around: Surroundings, rng: np.random.Generator) -> Case:
    """Somebody sits, and may only breathe or only sway."""
    size_m = log_uniform(0.0015, 0.012, rng)
    motions = [{}, *(moving_only_by(motion, size_m, size_m) for motion in ("breath", "sway"))]
    motion = motions[rng.choice(3, p=[0.25, 0.25, 0.5])]
    return _people(around, 1, rng, **SITTING, **motion, seated_start_chance=0.7)


def _pair(around: Surroundings, rng: np.random.Generator) -> Case:
    """Two people walk abreast, or cross each other's way again and again."""
    if rng.uniform() < 0.4:
        places_m = random_spots(around.room, 2, rng)
        near = around.room.model_copy(update={"far_m": max(*np.hypot(*places_m.T), 1.2)})
        return Case(around, _people(around._replace(room=near), 2, rng, **WALKING).routes)
    for _ in range(8):
        (route,) = _people(around, 1, rng, **WALKING, edge_chance=0).routes
        if other := beside(route, around.room, rng):
            return Case(around, [route, other])
    return Case(around, [route])


def _restless_room(around: Surroundings, rng: np.random.Generator) -> Case:
    """Nobody is there, or one walker, and one or two other things move."""
    room = around.room
    for kind in rng.choice(DISTURBANCES, rng.integers(1, 3), p=[0.08, 0.25, 0.27, 0.4]):
        room = with_disturbance(room, kind, random_spots(room, 1, rng)[0], around.config, rng)
    return _people(around._replace(room=room), int(rng.uniform() < 0.25), rng, **WALKING)


def _to_and_fro(around: Surroundings, rng: np.random.Generator) -> Case:
    """Somebody walks towards the sensor and away, with pauses, and shades a reflector behind."""
    end_m = max(random_spots(around.room, 3, rng), key=lambda spot: spot[1])
    range_m, pace_mps = float(np.hypot(*end_m)), rng.uniform(0.3, 1.4)
    nearest = min(around.room.near_m / range_m + rng.uniform(0, 0.3), 1)
    time_s, share, way = rng.uniform(-6, 0.4 * around.duration_s), rng.choice([nearest, 1]), []
    while time_s < around.duration_s + 9:
        place_m = share * end_m * (1 + rng.normal(0, 0.04, 2))
        way += [Waypoint(time_s + t, *place_m) for t in (0, rng.exponential(0.8) + 0.1)]
        last, share = share, nearest + 1 - share
        time_s = way[-1].time_s + abs(share - last) * range_m / pace_mps + 0.1
    room, loud = around.room, changed(around.config, {"strong_db": (0, 22)})
    for _ in range(rng.integers(1, 3)):
        behind_m = range_m + 0.3 + rng.uniform() * max(around.sensor.max_range_m - range_m, 1)
        place_m = end_m * min(behind_m, 11) / range_m + rng.normal(0, 0.15, 2)
        room = with_strong_reflector(room, np.r_[place_m, 0], loud, rng)
    return Case(around._replace(room=room), [scripted_route(way, around.duration_s)])


def _walker(around: Surroundings, rng: np.random.Generator) -> Case:
    return _people(around, 1, rng, **WALKING)


# Each case's chance with an azimuth pair and with one antenna, and its chance of strong echoes
CASES = {
    _group: (0.33, 0.0, 0.1),
    _sitter: (0.18, 0.25, 0.35),
    _pair: (0.14, 0.0, 0.1),
    _restless_room: (0.18, 0.25, 0.2),
    _to_and_fro: (0.12, 0.35, 0.7),
    _walker: (0.05, 0.15, 1.0),
}


def hard_clip(far: bool, frames: int, base: SimulatorConfig, rng: np.random.Generator) -> Recording:
    """One of the CASES, in `random_surroundings`."""
    around = random_surroundings(far, frames, base, rng)
    with_pair, with_one, echoes = np.transpose(list(CASES.values()))
    index = rng.choice(len(CASES), p=with_pair if around.sensor.has_azimuth else with_one)
    around, routes = list(CASES)[index](around, rng)
    if rng.uniform() < echoes[index]:
        around = around._replace(room=echoing(around.room, routes, around.config, rng))
    return around.record(routes, rng)
