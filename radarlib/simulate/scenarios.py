"""Scripted scenes that go wrong for people trackers, and that random recordings seldom hold."""

from collections.abc import Callable, Iterator

import numpy as np

from radarlib.base import Array, Config
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import (
    DISTURBANCES,
    Room,
    random_room,
    random_spots,
    with_disturbance,
    with_strong_reflector,
)
from radarlib.simulate.routes import Waypoint, round_a_table
from radarlib.simulate.scene import simulate, simulate_script

PACE_MPS = 0.8
SWAY_DEVIATIONS = 4  # the peak-to-peak size of an irregular sway
APART_M = 1.2  # between seats, if the room allows
AFTERWARDS_S = 20.0  # of empty room, once somebody has gone
Script = tuple[Room, list[list[Waypoint]], float]  # the room, each person's way, and the seconds


class Scenario(Config):
    """One recording of a `kind` in SCRIPTS, or else of `people` who go their own random ways."""

    number: int  # the room's seed
    sensor: Sensor
    simulator: SimulatorConfig
    seconds: float
    kind: str = "random"
    people: int = 0

    def recordings(self) -> Iterator[Recording]:
        sensor, config, seed = self.sensor, self.simulator, self.number
        room = random_room(seed, config, sensor.max_range_m)
        if self.kind == "random":
            frames = round(self.seconds / sensor.frame_period_s)
            yield simulate(sensor, room, self.people, frames, seed, config)
        else:
            room, ways, seconds = SCRIPTS[self.kind](self, room, np.random.default_rng([seed, 4]))
            frames = round(seconds / sensor.frame_period_s)
            yield simulate_script(sensor, room, ways, frames, seed, config)


def undisturbed(config: SimulatorConfig) -> SimulatorConfig:
    """Rooms in which only people move."""
    return config.model_copy(update={f"{kind}_chance": 0 for kind in (*DISTURBANCES, "mount_sway")})


def moving_only_by(motion: str, low_m: float, high_m: float) -> dict[str, tuple[float, float]]:
    """Settings of people who, at rest, have only `breath` or only `sway`, peak to peak."""
    scale = 1 / SWAY_DEVIATIONS if motion == "sway" else 1
    still = dict.fromkeys(("breath_m", "sway_m", "gesture_m"), (0.0, 0.0))
    return still | {f"{motion}_m": (scale * low_m, scale * high_m)}


def _walk(places_m: Array, speed_mps: float, start_s: float = 0.0) -> list[Waypoint]:
    times_s = np.r_[0, np.linalg.norm(np.diff(places_m, axis=0), axis=1).cumsum()] / speed_mps
    return [Waypoint(start_s + t, *place) for t, place in zip(times_s, places_m, strict=True)]


def _far_apart(room: Room, rng: np.random.Generator) -> Array:
    """(2, 2): a spot, and the farthest from it of five others."""
    first, *others = random_spots(room, 6, rng)
    return np.array([first, max(others, key=lambda spot: float(np.linalg.norm(spot - first)))])


def _seated(x_m: float, y_m: float, seconds: float) -> list[Waypoint]:
    return [Waypoint(-9, x_m, y_m, True), Waypoint(seconds + 9, x_m, y_m, True)]


def visit(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody walks in, sits for the scenario's seconds, and leaves."""
    seat, door = _far_apart(room, rng)
    way = _walk(np.array([door, seat]), PACE_MPS, 2)
    way += [Waypoint(way[-1].time_s + t, seat[0], seat[1], True) for t in (0.5, 0.5 + case.seconds)]
    way += _walk(np.array([seat, door]), PACE_MPS, way[-1].time_s + 0.5)
    return room, [way], way[-1].time_s + 6


def seated(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody sits 0.5-3 m away from before the first frame."""
    range_m = rng.uniform(0.5, 3)
    spot = min(random_spots(room, 200, rng), key=lambda at: abs(np.hypot(*at) - range_m))
    return room, [_seated(spot[0], spot[1], case.seconds)], case.seconds


def meeting(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """The scenario's people sit round a table from before the first frame."""
    seats_m = round_a_table(room, case.people, rng)
    seats_m = random_spots(room, case.people, rng) @ [1, 1j] if seats_m is None else seats_m
    return room, [_seated(seat.real, seat.imag, case.seconds) for seat in seats_m], case.seconds


def gathering(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """The scenario's people walk in, one after another, and sit down well apart."""
    door, *spots = random_spots(room, 40, rng)
    seats_m = spots[:1]
    for _ in range(case.people - 1):
        gaps_m = np.linalg.norm(np.array(spots)[:, None] - seats_m, axis=2).min(axis=1)
        seats_m.append(spots[np.minimum(gaps_m, APART_M).argmax()])
    seats_m.sort(key=lambda seat: -np.linalg.norm(seat - door))  # so nobody passes a sitter
    ways = [_walk(np.array([door, seat]), PACE_MPS, 2 * n) for n, seat in enumerate(seats_m)]
    seconds = max(way[-1].time_s for way in ways) + case.seconds
    for way, (x_m, y_m) in zip(ways, seats_m, strict=True):
        way += [Waypoint(t, x_m, y_m, True) for t in (way[-1].time_s + 0.5, seconds + 9)]
    return room, ways, seconds


def crossing(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Two people walk to and fro along the diagonals of four spots, and meet where those cross."""
    spots = random_spots(room, 4, rng)
    spots = spots[np.argsort(np.arctan2(*(spots - spots.mean(axis=0)).T))]
    leg_s = max(np.linalg.norm(spots[:2] - spots[2:], axis=1).max() / PACE_MPS, 1)
    legs = range(int(case.seconds / leg_s) + 2)
    ways = [[Waypoint(n * leg_s, *spots[(k + 2 * n) % 4]) for n in legs] for k in (0, 1)]
    return room, ways, case.seconds


def departure(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody walks to a fan (in even rooms) or a plant, sits a while, and goes out of sight."""
    seat, door = _far_apart(room, rng)
    way = _walk(np.array([door, seat]), PACE_MPS)
    way += [Waypoint(way[-1].time_s + t, seat[0], seat[1], True) for t in (0.5, 0.5 + case.seconds)]
    beside_m = seat + np.array([rng.choice([-0.3, 0.3]), rng.uniform(0, 0.3)])
    room = with_disturbance(room, ("fan", "plant")[case.number % 2], beside_m, case.simulator, rng)
    return room, [way], way[-1].time_s + AFTERWARDS_S


def reflector(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody walks to and fro before a strong reflector."""
    behind_m = max(random_spots(room, 4, rng), key=lambda spot: spot[1])
    room = with_strong_reflector(room, np.r_[behind_m, 0], case.simulator, rng)
    places_m = np.resize([0.3, 0.85], 60)[:, None] * behind_m + rng.normal(0, 0.15, (60, 2))
    return room, [_walk(places_m, PACE_MPS)], case.seconds


def edge(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody walks to and fro at 60-70 degrees, 1-3 m away, with no wall in the way."""
    azimuth = rng.choice([-1, 1]) * np.radians(rng.uniform(60, 70, (60, 1)))
    places_m = np.resize([1, 3], (60, 1)) * np.c_[np.sin(azimuth), np.cos(azimuth)]
    walls = [w for w in room.walls if (places_m @ w.normal[:2]).max() < w.distance_m - 0.3]
    return room.model_copy(update={"walls": tuple(walls)}), [_walk(places_m, 1)], case.seconds


def jog(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody jogs to and fro across the room at 3 m/s."""
    return room, [_walk(np.resize(_far_apart(room, rng), (200, 2)), 3)], case.seconds


def lunge(case: Scenario, room: Room, rng: np.random.Generator) -> Script:
    """Somebody walks in and stands, and then moves by 1.2 m in 0.8 s and stands again."""
    spot, door = _far_apart(room, rng)
    way = _walk(np.array([door, spot]), PACE_MPS)
    goal = min(random_spots(room, 300, rng), key=lambda at: abs(np.linalg.norm(at - spot) - 1.2))
    stops = [(2, spot), (2.8, goal), (2.8 + case.seconds, goal)]
    way += [Waypoint(way[-1].time_s + t, *place) for t, place in stops]
    return room, [way], way[-1].time_s


SCRIPTS: dict[str, Callable[[Scenario, Room, np.random.Generator], Script]] = {
    script.__name__: script
    for script in (
        visit,
        seated,
        meeting,
        gathering,
        crossing,
        departure,
        reflector,
        edge,
        jog,
        lunge,
    )
}
