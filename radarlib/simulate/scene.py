"""A simulated recording of people in a room."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarlib.base import Array
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.simulate.bodies import DROP, X, Y, animate, poses_at, random_body
from radarlib.simulate.clutter import amplitude
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.echoes import REFLECTOR, Scene
from radarlib.simulate.paths import room_paths
from radarlib.simulate.receiver import Receiver, build_receiver, render
from radarlib.simulate.rooms import CENTRE_HEIGHT_M, DISTURBANCES, Room
from radarlib.simulate.routes import Route, Waypoint, random_routes, scripted_route


@dataclass(frozen=True)
class SimulatedFrames:
    """Frames that are computed when sliced. A frame is the same in whichever slice it comes."""

    scene: Scene
    receiver: Receiver
    time_s: Array
    frame_shape: tuple[int, int, int]

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, frames: slice, /) -> Array:
        numbers = np.arange(*frames.indices(len(self)))
        codes = np.empty((len(numbers), *self.frame_shape), np.uint16)
        render(self.scene, self.receiver, self.time_s[numbers], numbers, codes)
        return codes


def build_scene(
    room: Room, routes: Sequence[Route], config: SimulatorConfig, rng: np.random.Generator
) -> Scene:
    bodies = [random_body(config, rng) for _ in routes]
    parts = np.zeros((len(bodies), max(map(len, bodies), default=0), 11))
    for padded, body in zip(parts, bodies, strict=True):
        padded[: len(body)] = body
    poses = [animate(route, config, rng) for route in routes]
    things = (thing for kind in ("furniture", *DISTURBANCES) for thing in getattr(room, kind))
    reflectors = [(t.position_m, t.counts, t.sway, t.spin, t.gust) for t in things]
    return Scene(
        poses=np.stack(poses) if poses else np.zeros((0, 0, 8)),
        parts=parts,
        stays_s=np.array([route[1:] for route in routes], dtype=float).reshape(-1, 2),
        reflectors=np.array(reflectors, REFLECTOR),
        paths=room_paths(room),
        mount_sway=np.array(room.mount_sway, dtype=float),
        centre_z_m=CENTRE_HEIGHT_M - room.height_m,
        beam_exponent=room.board.beam_exponent,
        tilt=complex(np.exp(1j * np.radians(room.tilt_deg))),
        near_field_m=room.board.near_field_m,
        rebound=room.rebound,
        bistatic=room.bistatic,
        shadow=1 - amplitude(-room.shadow_db),
    )


def true_positions(scene: Scene, time_s: Array, burst_s: float) -> Array:
    """(frame, person, 2): body centres in the sensor's own plane, where range is slant range."""
    labels = np.full((len(time_s), len(scene.poses), 2), np.nan)
    for person, (enters_s, leaves_s) in enumerate(scene.stays_s):
        present = (enters_s <= time_s) & (time_s <= leaves_s)
        pose = poses_at(
            scene.poses[person], time_s[present] + burst_s / 2, np.empty((present.sum(), 8))
        )
        labels[present, person, 0] = pose[:, X]
        labels[present, person, 1] = np.hypot(pose[:, Y], scene.centre_z_m - pose[:, DROP])
    return labels


def record(
    sensor: Sensor,
    room: Room,
    routes: Sequence[Route],
    time_s: Array,
    seed: int,
    config: SimulatorConfig,
) -> Recording:
    """People with random bodies, on routes that last until the last frame's `time_s`."""
    scene = build_scene(room, routes, config, np.random.default_rng([seed, 2]))
    receiver = build_receiver(sensor, room.board, config, np.random.default_rng([seed, 3]))
    labels = true_positions(scene, time_s, sensor.chirps * sensor.chirp_period_s)
    lazy = SimulatedFrames(scene, receiver, time_s, sensor.frame_shape)
    return Recording(sensor, lazy, time_s, labels)


def simulate(
    sensor: Sensor, room: Room, people: int, frames: int, seed: int, config: SimulatorConfig
) -> Recording:
    """People who go their own random ways. The same seed gives the same frames."""
    rng = np.random.default_rng([seed, 1])
    routes = random_routes(room, people, frames * sensor.frame_period_s, config, rng)
    return record(sensor, room, routes, np.arange(frames) * sensor.frame_period_s, seed, config)


def simulate_script(
    sensor: Sensor,
    room: Room,
    script: Sequence[Sequence[Waypoint]],
    frames: int,
    seed: int,
    config: SimulatorConfig,
) -> Recording:
    """One person for each list of waypoints in `script`."""
    routes = [scripted_route(way, frames * sensor.frame_period_s) for way in script]
    return record(sensor, room, routes, np.arange(frames) * sensor.frame_period_s, seed, config)
