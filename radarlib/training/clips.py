"""Training clips of people who behave in any way, each in its own random surroundings."""

import numpy as np

from radarlib.core.recording import Recording
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import (
    DISTURBANCES,
    Room,
    random_reverberations,
    random_spots,
    walkable,
    with_disturbance,
    with_strong_reflector,
)
from radarlib.simulate.routes import STEP_S, Route, random_routes, step_times_s
from radarlib.training.surroundings import changed, random_surroundings

# The chance of 0, 1, ... people. One antenna cannot tell a crowd from one person's echoes.
HEAD_COUNTS = (0.12, 0.33, 0.17, 0.13, 0.14, 0.08, 0.015, 0.007, 0.004, 0.004)
ONE_ANTENNA_HEAD_COUNTS = (0.22, 0.6, 0.14, 0.04)
ECHOING_SHARES = (0.3, 0.5, 0.25, 0.1)  # of clips with 0, 1, 2 and more people


def beside(route: Route, room: Room, rng: np.random.Generator) -> Route | None:
    """A companion who keeps one distance from `route`, unless that leads through a wall."""
    angle, planes = rng.normal(0, 0.6), room.planes
    way_m = rng.choice([-1, 1]) * rng.uniform(0.4, 1) * np.array([np.cos(angle), np.sin(angle), 0])
    steps, sector = route.steps + way_m, (0.3, room.far_m + 0.2, 1.25)
    planes[:, 3] += 0.2
    inside = all(walkable(x_m, y_m, sector, planes) for x_m, y_m, _ in steps[::5])
    return route._replace(steps=steps) if inside else None


def _looping(route: Route, room: Room, rng: np.random.Generator) -> Route:
    """Round and round an ellipse, so often across the line of sight."""
    first_m, second_m, third_m = random_spots(room, 3, rng)
    centre_m, long_m = (first_m + second_m) / 2, (first_m - second_m) / 2
    short_m = (third_m - centre_m) * rng.uniform(0.1, 0.5)
    turn_rad = rng.uniform(0.4, rng.choice([1.3, 1.3, 3])) * STEP_S / max(np.hypot(*long_m), 0.7)
    angle = rng.uniform(0, 2 * np.pi) + turn_rad * np.arange(len(route.steps))[:, None]
    place_m = centre_m + long_m * np.cos(angle) + short_m * np.sin(angle)
    range_m, azimuth = np.hypot(*place_m.T), np.arctan2(*place_m.T)
    if room.near_m < range_m.min() < range_m.max() < room.far_m and abs(azimuth).max() < 1.2:
        return route._replace(steps=np.c_[place_m, np.zeros(len(place_m))])
    return route


def _routes(
    room: Room, people: int, duration_s: float, config: SimulatorConfig, rng: np.random.Generator
) -> list[Route]:
    """People who mind each other, or who come, go and cross as if alone; some walk in pairs."""
    groups = [people] if rng.uniform() < 0.75 else [1] * people
    routes = [r for size in groups for r in random_routes(room, size, duration_s, config, rng)]
    routes = [_looping(route, room, rng) if rng.uniform() < 0.1 else route for route in routes]
    if people >= 2 and rng.uniform() < 0.2:
        routes[1] = beside(routes[0], room, rng) or routes[1]
    return routes


def _disturbed_nearby(
    room: Room, route: Route, duration_s: float, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Room, Route]:
    """Something moves beside a place on `route`. Mostly the person goes out of sight there."""
    time_s = rng.uniform(max(route.enters_s, 0), duration_s) * 0.7 + 0.3 * max(route.enters_s, 0)
    place_m = route.steps[np.searchsorted(step_times_s(duration_s), time_s), :2]
    spot_m = place_m + rng.normal(0, 0.25, 2)
    kind = rng.choice(["plant", "plant", "fan", "curtain"])
    room = with_disturbance(room, kind, np.r_[spot_m[0], abs(spot_m[1])], config, rng)
    return room, route._replace(leaves_s=time_s) if rng.uniform() < 0.6 else route


def echoing(
    room: Room, routes: list[Route], config: SimulatorConfig, rng: np.random.Generator
) -> Room:
    """Strong reverberation, and strong reflectors in the shadows of the first route."""
    loud = {"reverberations": (4, 12), "reverberation_db": (-16, 3), "bounce": (0.2, 0.95)}
    config = changed(config, loud | {"strong_db": (9, 19)})
    if rng.uniform() < 0.7:
        room = room.model_copy(update={"detours": random_reverberations(room, config, rng)})
    for _ in range(rng.integers(1, 4)):
        place_m = rng.choice(routes[0].steps)[:2] if routes else random_spots(room, 1, rng)[0]
        behind_m = place_m * (1 + rng.uniform(0.4, 3) / np.hypot(*place_m))
        room = with_strong_reflector(room, np.r_[behind_m + rng.normal(0, 0.15, 2), 0], config, rng)
    return room


def random_clip(
    far: bool, frames: int, base: SimulatorConfig, rng: np.random.Generator
) -> Recording:
    """Any number of people, who behave in any way, in `random_surroundings`."""
    around = random_surroundings(far, frames, base, rng)
    room, config, duration_s = around.room, around.config, around.duration_s
    chances = HEAD_COUNTS if around.sensor.has_azimuth else ONE_ANTENNA_HEAD_COUNTS
    people = min(int(rng.choice(len(chances), p=chances)), around.most_people)
    routes = _routes(room, people, duration_s, config, rng)
    if rng.uniform() < ECHOING_SHARES[min(people, 3)]:
        room = echoing(room, routes, config, rng)
    if not routes:  # an empty room teaches nothing unless something moves
        kind = rng.choice([*DISTURBANCES, "leaves"])
        room = with_disturbance(room, kind, random_spots(room, 1, rng)[0], config, rng)
    if routes and rng.uniform() < 0.3:
        room, routes[0] = _disturbed_nearby(room, routes[0], duration_s, config, rng)
    return around._replace(room=room).record(routes, rng)
