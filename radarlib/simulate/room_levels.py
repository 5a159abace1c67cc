"""What three real one-antenna recordings show of their rooms, and the same in simulated rooms.

Levels are in dB over one chirp's noise after the range transform, unless they say otherwise.
"""

import numpy as np
from scipy.signal import find_peaks

from radarlib.base import Array
from radarlib.core.sensor import Sensor
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.levels import PLAIN, WALK_SENSOR, spectrum
from radarlib.simulate.rooms import Room, random_room, with_disturbance, with_strong_reflector
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate_script

APPROACH_SENSOR = WALK_SENSOR.model_copy(
    update={"start_frequency_hz": 61.04e9, "end_frequency_hz": 61.8e9, "frame_period_s": 0.0773}
    | {"if_gain_db": 50, "rx_antennas": (2,)}
)
ECHOING_SENSOR = WALK_SENSOR.model_copy(
    update={"start_frequency_hz": 60.5e9, "end_frequency_hz": 61.5e9, "samples": 128}
    | {"chirp_period_s": 391.55e-6, "if_gain_db": 48, "rx_antennas": (1,)}
)
REFLECTOR_M, LEAVES_M = 3.4, 4.2
REAL_SPANS = {
    "a strong reflector (dB)": (28, 32),
    "a walker's echo by way of it, against their own (dB)": (-13, -1),
    "the change of its echo as somebody passes (dB)": (24, 27),
    "the wander of a still echo, against its level (dB)": (-21, -21),
    "the change from frame to frame of leaves (dB)": (1, 6),
    "further peaks within 20 dB of a mover": (3, 6),
}


def _echoes(
    sensor: Sensor, room: Room, way: list[Waypoint], seed: int, config: SimulatorConfig
) -> tuple[Array, Array]:
    """For five seconds: the still echo and the power of motion, each (frame, range bin)."""
    frames = round(5 / sensor.frame_period_s)
    codes = simulate_script(sensor, room, [way] if way else [], frames, seed, config).frames[:]
    bins = spectrum(codes[:, 0], -1)[..., : sensor.samples // 2]
    doppler = abs(spectrum(bins, -2)) ** 2 * sensor.chirps / 1.5  # Hann's noise bandwidth
    noise = np.median(doppler[:, 16:48], axis=(0, 1)) / np.log(2)
    return bins.mean(axis=1) / np.sqrt(noise), doppler.max(axis=1) / noise


def measure_room(seed: int, config: SimulatorConfig) -> dict[str, float]:
    """The keys of REAL_SPANS, in a random room that is furnished as the real ones seem to be."""
    rng, plain = np.random.default_rng(seed), config.model_copy(update=PLAIN)
    sensor, place_m = APPROACH_SENSOR, np.array([0, REFLECTOR_M, 0])
    room = with_strong_reflector(random_room(seed, plain, 7), place_m, config, rng)
    leafy = with_disturbance(room, "leaves", np.array([0, LEAVES_M]), config, rng)
    at = [round(range_m / sensor.bin_m) for range_m in (0.92, 2.35, REFLECTOR_M, LEAVES_M)]
    empty, windy = (_echoes(sensor, own, [], seed, config)[0] for own in (room, leafy))
    walk = [Waypoint(-1, 0, 3.5), Waypoint(5, 0, 1.1)]  # at 2.2-2.5 m in frames 19 to 29
    shadowed, motion = _echoes(sensor, room, walk, seed, config)
    motion = motion[19:29]
    echoing = plain.model_copy(update={"reverberation_db": config.reverberation_db})
    small = with_strong_reflector(random_room(seed, echoing, 4), place_m, config, rng)
    walk = [Waypoint(0, 0, 1), Waypoint(5, 0, 2.5)]
    profiles_db = 10 * np.log10(_echoes(ECHOING_SENSOR, small, walk, seed, config)[1])
    peaks = [len(find_peaks(row, row.max() - 20, prominence=3)[0]) - 1 for row in profiles_db]
    powers = (
        np.mean(abs(empty[:, at[2]]) ** 2),
        np.median(motion[:, at[2] - 1 : at[2] + 3].max(1) / motion[:, : at[1] + 2].max(1)),
        np.var(np.r_[empty[:, at[2]], shadowed[:, at[2]]]),
        np.var(empty[:, at[0]]) / np.mean(abs(empty[:, at[0]]) ** 2),
        np.mean(abs(np.diff(windy[:, at[3] - 2 : at[3] + 3], axis=0)) ** 2) / 2,
    )
    return dict(zip(REAL_SPANS, [*10 * np.log10(powers), np.median(peaks)], strict=True))
