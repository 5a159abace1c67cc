"""Point clouds of simulated people. The points are drawn at random: no echo is computed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.clouds import CloudRecording, CloudSensor, in_blocks
from radarlib.simulate.routes import Waypoint

BODY_M = (0.14, 0.14, 0.35)  # deviations of a body's points in x, y and z
AZIMUTH_RAD = 0.025  # deviation of a point's angle
REACH_M, VIEW_RAD = 7.0, 1.1
STILL_MPS = 0.1
SEATS_APART_M = 1.0


class CloudScene(NamedTuple):
    """A board and a room."""

    frame_period_s: float = 0.1
    points: float = 15  # of a walker at 3 m, in a frame
    still_hz: float = 5  # points a second of somebody who keeps still
    noise_hz: float = 5  # stray points a second
    ghost: float = 0.0  # the points of a walker's mirror image, against the walker's
    wall_m: float = 3.0  # the x of that mirror


def _body(centre_m: Array, velocity_mps: Array, snr_db: float, rng: np.random.Generator) -> Array:
    """A cloud with one point for each of `centre_m` and `velocity_mps` (point,), as x + iy."""
    dx_m, dy_m, z_m = rng.normal(0, BODY_M, (len(centre_m), 3)).T
    place_m = (centre_m + dx_m + 1j * dy_m) * np.exp(1j * rng.normal(0, AZIMUTH_RAD, len(z_m)))
    radial_mps = (velocity_mps * place_m.conj()).real / np.hypot(abs(place_m), z_m)
    speed_mps = rng.normal(radial_mps, 0.07 + 0.2 * abs(velocity_mps))
    return np.c_[place_m.real, place_m.imag, z_m, speed_mps, rng.normal(snr_db, 3, len(z_m))]


def simulate_clouds(
    scene: CloudScene, script: Sequence[Sequence[Waypoint]], seconds: float, seed: int
) -> CloudRecording:
    """One person for each list of waypoints, present from its first to its last."""
    rng, period_s = np.random.default_rng(seed), scene.frame_period_s
    time_s = np.round(np.arange(round(seconds / period_s)) * period_s, 6)
    labels = np.full((len(time_s), len(script), 2), np.nan)

    def frames_of(expected_points: Array) -> Array:
        return np.repeat(np.arange(len(time_s)), rng.poisson(expected_points, len(time_s)))

    stray = frames_of(np.array(scene.noise_hz * period_s))
    place_m = 1j * rng.uniform(0.5, REACH_M, len(stray))
    place_m *= np.exp(1j * rng.uniform(-VIEW_RAD, VIEW_RAD, len(stray)))
    frames, clouds = [stray], [_body(place_m, rng.normal(0, 0.5, len(stray)) * 1j, 9, rng)]
    for person, waypoints in enumerate(script):
        at_s, x_m, y_m, _ = np.array(waypoints, dtype=float).T
        way_m = np.interp(time_s, at_s, x_m + 1j * y_m)
        velocity_mps = np.gradient(way_m, period_s)
        present = (at_s[0] <= time_s) & (time_s <= at_s[-1])
        labels[present, person] = np.c_[way_m.real, way_m.imag][present]
        walking = present & (abs(velocity_mps) > STILL_MPS)
        # A body's points thin out over about a second once it stops.
        stirring = np.convolve(walking, np.exp(-3 * time_s))[: len(time_s)].clip(0, 1) * present
        moving = stirring * scene.points * np.minimum(3 / abs(way_m), 1.5)
        own = frames_of(moving + present * scene.still_hz * period_s)
        image = frames_of(scene.ghost * moving * walking)
        mirrored_m = 2 * scene.wall_m - way_m[image].conj()
        frames += [own, image]
        clouds += [_body(way_m[own], velocity_mps[own], 15, rng)]
        clouds += [_body(mirrored_m, -velocity_mps[image].conj(), 11, rng)]
    frame = np.concatenate(frames)
    points = np.concatenate(clouds)[np.argsort(frame, kind="stable")]
    each = np.split(points, np.bincount(frame, minlength=len(time_s)).cumsum()[:-1])
    blocks = list(in_blocks(zip(each, time_s, strict=True)))
    return CloudRecording(CloudSensor(frame_period_s=period_s), blocks.__iter__, labels)


def _visit(seat_m: complex, seconds: float, rng: np.random.Generator) -> list[Waypoint]:
    """Somebody comes in at the far end, walks about, perhaps sits for a while, and leaves."""
    spots_m = [complex(rng.uniform(-2, 2), rng.uniform(1.2, 5)) for _ in range(3)]
    doors_m = [complex(rng.uniform(-2, 2), 6) for _ in range(2)]
    way_m = np.array([doors_m[0], spots_m[0], seat_m, seat_m, *spots_m[1:], doors_m[1]])
    legs_s = abs(np.diff(way_m)) / rng.uniform(0.6, 1.4) + 1e-3
    legs_s[2] += rng.choice([0, rng.uniform(0.2, 0.6) * seconds])
    at_s = np.r_[0, legs_s.cumsum()]
    at_s += rng.uniform(0, seconds / 4) if rng.uniform() < 0.85 else -at_s[2]  # or is there already
    return [Waypoint(t, place.real, place.imag) for t, place in zip(at_s, way_m, strict=True)]


def random_clouds(people: int, seconds: float, seed: int) -> CloudRecording:
    """Visitors in a random room, before a board of random frame rate and density."""
    rng = np.random.default_rng([seed, 2])
    scene = CloudScene(
        frame_period_s=rng.choice([0.05, 0.1, 0.1, 0.2]),
        points=np.exp(rng.uniform(np.log(3), np.log(50))),
        still_hz=np.exp(rng.uniform(np.log(2), np.log(30))),
        noise_hz=rng.uniform(0, 25),
        ghost=rng.choice([0, rng.uniform(0.2, 0.6)]),
        wall_m=rng.choice([-1, 1]) * rng.uniform(2.5, 3.5),
    )
    seats_m = (rng.permutation(12)[:people, None] // [1, 4] % 4 - [1.5, -2]) @ [1, 1j]
    script = [_visit(seat_m * SEATS_APART_M, seconds, rng) for seat_m in seats_m]
    return simulate_clouds(scene, script, seconds, seed)
