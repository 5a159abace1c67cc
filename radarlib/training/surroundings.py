"""All of a training clip but its people: a random sensor, room, and model of bodies and echoes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.detection.neural.maps import CELL_M, ROWS
from radarlib.simulate import bodies
from radarlib.simulate.clutter import amplitude, log_uniform, plant
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.echoes import Scene
from radarlib.simulate.rooms import (
    Room,
    random_room,
)
from radarlib.simulate.routes import Route
from radarlib.simulate.scene import SimulatedFrames, record

FIRST_ROOM_SEED = 1000  # the data set's rooms have lower ones
CALIBRATED_SHARE = 0.3  # of clips keep the simulator's rooms and bodies as they are


def random_sensor(reach_m: float, rng: np.random.Generator) -> Sensor:
    """Chirp settings from the span that is seen in use, which see at least `reach_m`.

    The frame rate is that of the detector's looks, since it skips the frames between them.
    """
    while True:
        sweep_hz = log_uniform(0.4e9, rng.choice([1.5e9, 1.5e9, 5.5e9]), rng)
        start_hz = rng.uniform(58e9, 63.5e9 - sweep_hz)
        samples = int(rng.choice([64, 128, 256, 512], p=[0.52, 0.35, 0.1, 0.03]))
        rate_hz = rng.choice([1e6, 2e6, 2.33e6], p=[0.3, 0.6, 0.1])
        usual = rng.uniform() < 0.85
        period_s = log_uniform(*((2.5e-4, 7e-4) if usual else (7e-5, 1e-3)), rng)
        sensor = Sensor(
            start_frequency_hz=start_hz,
            end_frequency_hz=start_hz + sweep_hz,
            samples=samples,
            chirps=int(rng.choice([4, 8, 16, 32, 64], p=[0.015, 0.025, 0.14, 0.27, 0.55])),
            sample_rate_hz=rate_hz,
            chirp_period_s=max(period_s, samples / rate_hz + 1e-5),
            frame_period_s=rng.choice([0.1, rng.uniform(0.07, 0.11), rng.uniform(0.07, 0.2)]),
            if_gain_db=rng.triangular(18, 50, 61),
            rx_antennas=(1, 3) if rng.uniform() < 0.58 else (3,),
            hp_cutoff_hz=rng.choice([20e3, 45e3, 80e3, 80e3]),
            aaf_cutoff_hz=rng.choice([500e3, rng.uniform(400e3, 900e3)]),
        )
        if sensor.max_range_m >= reach_m:
            return sensor


def changed(base: SimulatorConfig, changes: dict[str, object]) -> SimulatorConfig:
    return SimulatorConfig.model_validate(base.model_dump() | changes)


def random_behaviour(base: SimulatorConfig, rng: np.random.Generator) -> SimulatorConfig:
    """People who mostly walk, mostly sit, or hurry. Rare behaviour gets clips of its own."""
    walking = {
        "speed_mps": (0.3, 1.7) if rng.uniform() < 0.85 else (0.1, 0.5),
        "pause_chance": rng.uniform(0, 0.4),
        "edge_chance": rng.choice([0.05, 0.05, 0.9]),
        "absent_share": rng.uniform(0.05, 0.45),
        "door_chance": 0.5,
    }
    sitting = {"sit_chance": 0.5, "sit_s": (4, 40), "seated_start_chance": 0.7}
    sitting |= {"meeting_chance": 0.5, "long_sit_s": (8, 90)}
    hurrying = {"jog_chance": rng.choice([0.2, 0.8]), "jog_mps": (1.8, 3.3), "lunge_chance": 0.3}
    return changed(base, walking | [{}, sitting, hurrying][rng.choice(3, p=[0.5, 0.38, 0.12])])


def random_physics(base: SimulatorConfig, rng: np.random.Generator) -> SimulatorConfig:
    """Another plausible simulator: far wider than `base`, and with some effects left out."""

    def either(usual: object, other: object, chance: float) -> object:
        return other if rng.uniform() < chance else usual

    def exactly(low: float, high: float) -> tuple[float, float]:
        return (value := log_uniform(low, high, rng)), value

    changes = {
        "person_counts": base.person_counts * amplitude(rng.normal(-1, 3)),
        "person_db": (-3, 3),
        "phase_noise_rad": exactly(0.0005, 0.03),
        "antenna_gain_db": 1.0,
        "beam_exponent": (0.3, 2.7),
        "near_field_m": (0.15, 0.85),
        "field_of_view_deg": rng.uniform(55, 76),
        "sensor_height_m": either((0.7, 2.0), (1.05, 1.05), 0.3),
        "mount_sway_m": exactly(1e-5, 2e-4),
        "side_wall": either((0.1, 0.7), (0.05, 0.3), 0.3),
        "wall_reflection": either((0, rng.uniform(0.2, 0.7)), (0.5, 0.95), 0.2),
        "mirror_reflection": (0.5, 1),
        "bistatic": either((0.1, 1), (0, 0), 0.15),
        "rebound": either((0, 0), (0, 0.25), 0.5),
        "shadow_db": (0, 24),
        "furniture_counts": base.furniture_counts * log_uniform(0.3, 3, rng),
        "wander_m": (0, log_uniform(5e-6, 1e-4, rng)),
        "strong_reflectors": (0, 3),
        "strong_db": (6, 18),
        "bounce": (0.1, 0.95),
        "reverberations": either((3, 11), (0, 0), 0.25),
        "reverberation_db": (-26, 3),
        "fan_db": (-24, 0),
        "curtain_db": (-24, -3),
        "curtain_sway_m": exactly(0.004, 0.12),
        "plant_chance": 0.45,
        "plant_db": either((-24, -4), (-45, -24), 0.2),
        "plant_sway_m": either(exactly(0.0005, 0.005), exactly(0.005, 0.02), 0.15),
        "leaves_chance": 0.35,
        "leaves_db": (-18, 11),
        "torso_parts": (1, 6),
        "limb_parts": (1, rng.choice([1, 2])),
        "limb_share": either((0.1, 0.6), (0, 0.1), 0.15),
        "body_scale": either((0.7, 1.35), (0.2, 0.7), 0.15),
        "surface_m": either((0, 0.12), (0, 0), 0.3),
        "glint": (0, 0.9),
        "breath_m": either((0.0015, rng.choice([0.008, 0.017])), (0, 0), 0.12),
        "gesture_m": either((0, 0.15), (0, 0), 0.5),
    }
    breathes = changes["breath_m"] != (0, 0)
    changes["sway_m"] = either((0, 0.008), (0, 0), 0.35) if breathes else (0.0005, 0.008)
    return changed(base, changes)


def _vary_bodies(scene: Scene, rng: np.random.Generator) -> Scene:
    """Bodies as other models have them, so that no one shape or gait marks a person."""
    parts, poses = scene.parts.copy(), scene.poses.copy()
    poses[..., bodies.STRIDE] *= rng.choice(
        [rng.uniform(0, 0.4), rng.uniform(0.4, 1.4)], p=[0.3, 0.7]
    )
    if rng.uniform() < 0.4:  # a flat cloud of points
        spread_m = rng.uniform(0.02, 0.18) * np.array([1, 1, rng.uniform()])
        parts[..., : bodies.ABOVE + 1] = rng.normal(0, spread_m, (*parts.shape[:2], 3))
    if rng.uniform() < 0.25:  # arms on a desk, or something carried
        parts[..., bodies.AHEAD] += rng.uniform(-0.25, 0.35, parts.shape[:2])
    if rng.uniform() < 0.3:  # limbs that swing along the line of sight
        poses[..., bodies.HEADING] = np.arctan2(poses[..., bodies.X], poses[..., bodies.Y])
    if rng.uniform() < 0.3:  # breathing as one piece
        parts[..., bodies.BREATHES] = 1
    parts[..., bodies.FACETS] *= rng.choice([0, 1, 1, 30])  # from steady to flickering
    return scene._replace(parts=parts, poses=poses)


def _vary_room(room: Room, config: SimulatorConfig, rng: np.random.Generator) -> Room:
    """People may come nearer, walls may be silent, and faint things may stir anywhere."""
    upright = tuple(wall for wall in room.walls if wall.normal[2] == 0)
    walls = [(), upright, room.walls][rng.choice(3, p=[0.12, 0.48, 0.4])]
    near_m = room.near_m * rng.uniform(0.65, 1)
    room = room.model_copy(update={"near_m": near_m, "walls": walls})
    faint, furniture = changed(config, {"plant_sway_m": (0.0003, 0.012)}), room.furniture
    for _ in range(rng.choice([0, 0, 1, 2, 4])):
        range_m, side = log_uniform(0.3, room.far_m + 1, rng), rng.uniform(-1, 1)
        counts = config.person_counts * amplitude(rng.uniform(-32, -14)) * min(range_m / 2, 1) ** 2
        furniture += plant(range_m * np.r_[np.sin(side), np.cos(side), 0], counts, faint, rng)
    room = room.model_copy(update={"furniture": furniture})
    return room


def _frame_times(sensor: Sensor, frames: int, rng: np.random.Generator) -> Array:
    """Now and then, a sensor drops frames."""
    dropped = rng.uniform(0, 0.2) * (rng.uniform() < 0.15 and sensor.frame_period_s < 0.14)
    steps = rng.geometric(1 - dropped, frames)
    return (steps.cumsum() - steps[0]) * sensor.frame_period_s


class Surroundings(NamedTuple):
    """All of a clip but its people."""

    sensor: Sensor
    config: SimulatorConfig
    room: Room
    time_s: Array  # (frame,)
    calibrated: bool  # whether rooms and bodies are as the simulator has them

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] + self.sensor.frame_period_s)

    @property
    def most_people(self) -> int:
        return int(1.7 * self.room.far_m)

    def record(self, routes: list[Route], rng: np.random.Generator) -> Recording:
        seed = int(rng.integers(2**62))
        recording = record(self.sensor, self.room, routes, self.time_s, seed, self.config)
        lazy = recording.frames
        if self.calibrated or not isinstance(lazy, SimulatedFrames):
            return recording
        return replace(recording, frames=replace(lazy, scene=_vary_bodies(lazy.scene, rng)))


def random_surroundings(
    far: bool, frames: int, base: SimulatorConfig, rng: np.random.Generator
) -> Surroundings:
    """In these, people stay within the larger or the smaller grid of the maps."""
    near_m, far_m = CELL_M * np.array(ROWS)
    reach_m = rng.triangular(3, 5, far_m) if far else min(rng.triangular(1, 5.2, 6.5), near_m)
    sensor = random_sensor(max(reach_m, far * near_m), rng)
    calibrated = rng.uniform() < CALIBRATED_SHARE
    config = base if calibrated else random_physics(base, rng)
    config = random_behaviour(config, rng) if rng.uniform() < 0.85 else config
    room = random_room(int(rng.integers(FIRST_ROOM_SEED, 2**62)), config, reach_m)
    room = room if calibrated else _vary_room(room, config, rng)
    if rng.uniform() < 0.15:  # at a desk, or in a small room
        room = room.model_copy(update={"far_m": min(room.far_m, log_uniform(0.8, 3, rng))})
    return Surroundings(sensor, config, room, _frame_times(sensor, frames, rng), calibrated)
