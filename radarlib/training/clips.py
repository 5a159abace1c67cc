"""Training clips: every one has its own sensor, room, and model of bodies and echoes."""

from dataclasses import replace

import numpy as np

from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.detection.neural.maps import CELL_M, ROWS
from radarlib.simulate import bodies
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.echoes import Scene
from radarlib.simulate.rooms import Room, random_room, random_spots, walkable
from radarlib.simulate.routes import STEP_S, Route, random_routes
from radarlib.simulate.scene import SimulatedFrames, record

FIRST_ROOM_SEED = 1000  # the data set's rooms have lower ones
CALIBRATED_SHARE = 0.25  # of clips keep the simulator as it is
HEAD_COUNTS = (0.14, 0.2, 0.2, 0.18, 0.14, 0.11, 0.03)  # the chance of 0, 1, ... people


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_sensor(reach_m: float, rng: np.random.Generator) -> Sensor:
    """Chirp settings from the span that is seen in use, which see at least `reach_m`.

    The frame rate is that of the detector's looks, since it skips the frames between them.
    """
    while True:
        sweep_hz = log_uniform(0.4e9, rng.choice([1.5e9, 5.5e9]), rng)
        start_hz = rng.uniform(58e9, 63.5e9 - sweep_hz)
        samples = int(rng.choice([64, 128, 256, 512], p=[0.46, 0.34, 0.14, 0.06]))
        rate_hz = rng.choice([1e6, 2e6, 2.33e6], p=[0.3, 0.6, 0.1])
        usual = rng.uniform() < 0.85
        period_s = log_uniform(*((2.5e-4, 7e-4) if usual else (7e-5, 1e-3)), rng)
        sensor = Sensor(
            start_frequency_hz=start_hz,
            end_frequency_hz=start_hz + sweep_hz,
            samples=samples,
            chirps=int(rng.choice([8, 16, 32, 64], p=[0.02, 0.18, 0.3, 0.5])),
            sample_rate_hz=rate_hz,
            chirp_period_s=max(period_s, samples / rate_hz + 1e-5),
            frame_period_s=rng.choice([0.1, rng.uniform(0.07, 0.14), rng.uniform(0.07, 0.2)]),
            if_gain_db=rng.triangular(18, 50, 61),
            rx_antennas=(1, 3) if rng.uniform() < 0.88 else (3,),
            hp_cutoff_hz=rng.choice([20e3, 45e3, 80e3, 80e3]),
            aaf_cutoff_hz=rng.choice([500e3, rng.uniform(400e3, 900e3)]),
        )
        if sensor.max_range_m >= reach_m:
            return sensor


def random_physics(base: SimulatorConfig, rng: np.random.Generator) -> SimulatorConfig:
    """Another plausible simulator: far wider than `base`, and with some effects left out."""

    def either(usual: object, other: object, chance: float) -> object:
        return other if rng.uniform() < chance else usual

    sway_m = log_uniform(0.004, 0.12, rng)
    phase_noise_rad = log_uniform(0.0005, 0.03, rng)
    changes = {
        "person_counts": base.person_counts * 10 ** (rng.normal(-1, 3.5) / 20),
        "person_db": (-3, 3),
        "phase_noise_rad": (phase_noise_rad, phase_noise_rad),
        "antenna_gain_db": 1.0,
        "beam_exponent": (0.5, 3.5),
        "field_of_view_deg": rng.uniform(45, 68),
        "sensor_height_m": either((0.8, 2.0), (1.05, 1.05), 0.3),
        "side_wall": (0.1, 0.7),
        "wall_reflection": (0, rng.uniform(0.2, 0.75)),
        "rebound": either((0, 0), (0, 0.2), 0.5),
        "shadow_db": (0, 18),
        "furniture_counts": base.furniture_counts * log_uniform(0.3, 3, rng),
        "fan_chance": 0.45,
        "fan_db": (-24, 0),
        "curtain_chance": 0.45,
        "curtain_db": (-24, -2),
        "curtain_sway_m": (sway_m, sway_m),
        "torso_parts": (1, 6),
        "limb_parts": (1, 2),
        "limb_share": either((0.1, 0.6), (0, 0.1), 0.15),
        "body_scale": either((0.7, 1.35), (0.2, 0.7), 0.15),
        "surface_m": either((0, 0.12), (0, 0), 0.3),
        "glint": (0, 0.9),
        "speed_mps": (0.3, 1.7),
        "pause_chance": rng.uniform(0, 0.4),
        "sit_chance": either(0.04, 0.5, 0.3),
        "sit_s": (4, 30),
        "absent_share": rng.uniform(0.05, 0.4),
        "door_chance": 0.5,
        "breath_m": either((0.0015, 0.012), (0, 0), 0.1),
        "gesture_m": either((0, 0.15), (0, 0), 0.5),
    }
    breathes = changes["breath_m"] != (0, 0)
    changes["sway_m"] = either((0, 0.008), (0, 0), 0.35) if breathes else (0.001, 0.008)
    return SimulatorConfig.model_validate(base.model_dump() | changes)


def _beside(route: Route, room: Room, rng: np.random.Generator) -> Route | None:
    """A companion who keeps one distance from `route`, unless that leads through a wall."""
    angle, planes = rng.normal(0, 0.6), room.planes
    way_m = rng.choice([-1, 1]) * rng.uniform(0.35, 1) * np.array([np.cos(angle), np.sin(angle), 0])
    steps, sector = route.steps + way_m, (0.3, room.far_m + 0.2, 1.25)
    planes[:, 3] += 0.2
    inside = all(walkable(x_m, y_m, sector, planes) for x_m, y_m, _ in steps[::5])
    return route._replace(steps=steps) if inside else None


def _routes(
    room: Room, duration_s: float, config: SimulatorConfig, rng: np.random.Generator
) -> list[Route]:
    """People who mind each other, or who come, go and cross as if alone; some walk in pairs."""
    people = min(int(rng.choice(len(HEAD_COUNTS), p=HEAD_COUNTS)), int(1.5 * room.far_m))
    groups = [people] if rng.uniform() < 0.6 else [1] * people
    routes = [r for size in groups for r in random_routes(room, size, duration_s, config, rng)]
    routes = [_looping(route, room, rng) if rng.uniform() < 0.15 else route for route in routes]
    if people >= 2 and rng.uniform() < 0.3:
        routes[1] = _beside(routes[0], room, rng) or routes[1]
    return routes


def _looping(route: Route, room: Room, rng: np.random.Generator) -> Route:
    """Round and round an ellipse, so often across the line of sight."""
    first_m, second_m, third_m = random_spots(room, 3, rng)
    centre_m, long_m = (first_m + second_m) / 2, (first_m - second_m) / 2
    short_m = (third_m - centre_m) * rng.uniform(0.1, 0.5)
    turn_rad = rng.uniform(0.4, 1.3) * STEP_S / max(np.hypot(*long_m), 0.7)
    angle = rng.uniform(0, 2 * np.pi) + turn_rad * np.arange(len(route.steps))[:, None]
    place_m = centre_m + long_m * np.cos(angle) + short_m * np.sin(angle)
    range_m, azimuth = np.hypot(*place_m.T), np.arctan2(*place_m.T)
    if room.near_m < range_m.min() < range_m.max() < room.far_m and abs(azimuth).max() < 1.2:
        return route._replace(steps=np.c_[place_m, np.zeros(len(place_m))])
    return route


def _vary_bodies(scene: Scene, rng: np.random.Generator) -> Scene:
    """Bodies as other models have them, so that no one shape or gait marks a person."""
    parts, poses = scene.parts.copy(), scene.poses.copy()
    poses[..., bodies.STRIDE] *= rng.choice(
        [rng.uniform(0, 0.4), rng.uniform(0.4, 1.4)], p=[0.3, 0.7]
    )
    if rng.uniform() < 0.4:  # a flat cloud of points
        spread_m = rng.uniform(0.02, 0.18) * np.array([1, 1, rng.uniform()])
        parts[..., : bodies.ABOVE + 1] = rng.normal(0, spread_m, (*parts.shape[:2], 3))
    if rng.uniform() < 0.3:  # limbs that swing along the line of sight
        poses[..., bodies.HEADING] = np.arctan2(poses[..., bodies.X], poses[..., bodies.Y])
    if rng.uniform() < 0.3:  # breathing as one piece
        parts[..., bodies.BREATHES] = 1
    parts[..., bodies.FACETS] *= rng.choice([0, 1, 1, 30])  # from steady to flickering
    return scene._replace(parts=parts, poses=poses)


def _vary_room(room: Room, rng: np.random.Generator) -> Room:
    """People may come nearer, and the floor or all walls may be silent."""
    walls = room.walls[: rng.choice([0, 3, 4], p=[0.15, 0.45, 0.4])]
    return room.model_copy(update={"near_m": room.near_m * rng.uniform(0.55, 1), "walls": walls})


def random_clip(
    far: bool, frames: int, base: SimulatorConfig, rng: np.random.Generator
) -> Recording:
    """A recording in which people stay within the larger or the smaller grid of the maps."""
    near_m, far_m = CELL_M * np.array(ROWS)
    reach_m = rng.uniform(4.5, far_m) if far else min(rng.triangular(1, 5.5, 6.5), near_m)
    sensor = random_sensor(max(reach_m, far * near_m), rng)
    calibrated = rng.uniform() < CALIBRATED_SHARE
    config = base if calibrated else random_physics(base, rng)
    room = random_room(int(rng.integers(FIRST_ROOM_SEED, 2**62)), config, reach_m)
    room = room if calibrated else _vary_room(room, rng)
    routes = _routes(room, frames * sensor.frame_period_s, config, rng)
    recording = record(sensor, room, routes, frames, int(rng.integers(2**62)), config)
    lazy = recording.frames
    if calibrated or not isinstance(lazy, SimulatedFrames):
        return recording
    return replace(recording, frames=replace(lazy, scene=_vary_bodies(lazy.scene, rng)))
