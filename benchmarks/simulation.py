"""Raw frames of 3 x 64 x 64 samples from 50 point scatterers."""

import numpy as np

from benchmarks.harness import Row, ask_peer, check
from benchmarks.timing import best_time
from radarlib.base import Array
from radarlib.cli.common import PAPER_SENSOR
from radarlib.core.sensor import BGT60TR13C
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import Reflector, random_room
from radarlib.simulate.scene import simulate

FRAMES = 500
BINS = np.array([6, 9, 12, 15, 18])  # ten scatterers lie in each


def loudest_bins(frame: Array) -> Array:
    """Of Rx3's first chirp, past the transmitter's leakage."""
    spectrum = np.abs(np.fft.rfft(frame[2, 0]))
    return np.sort(3 + np.argsort(spectrum[3:])[-len(BINS) :])


def rows() -> list[Row]:
    sensor, config = PAPER_SENSOR, SimulatorConfig()
    range_m, azimuth_rad = np.repeat(BINS, 10) * sensor.bin_m, np.linspace(-0.3, 0.3, 50)
    positions_m = (range_m * [np.sin(azimuth_rad), np.cos(azimuth_rad), 0 * azimuth_rad]).T
    things = tuple(Reflector(position_m=tuple(p), counts=40 * p @ p) for p in positions_m)
    contents = {"furniture": things, "fan": (), "curtain": ()}
    room = random_room(0, config, sensor.max_range_m).model_copy(update=contents)
    ours_s, ours = best_time(lambda: simulate(sensor, room, 0, FRAMES, 0, config).frames[:])
    peer_s, theirs = ask_peer(
        "simulation.mmwrt",
        positions_m=positions_m,
        start_hz=sensor.start_frequency_hz,
        slope_hz_per_s=sensor.sampled_bandwidth_hz * sensor.sample_rate_hz / sensor.samples,
        sample_rate_hz=sensor.sample_rate_hz,
        samples=sensor.samples,
        chirps=sensor.chirps,
        chirp_period_s=sensor.chirp_period_s,
        spacing_m=BGT60TR13C.antennas_m[0][0],
    )
    for name, frame in ("our", ours[0]), ("mmWrt's", theirs):
        check(np.array_equal(loudest_bins(frame), BINS), f"{name} echoes are in other range bins")
    return [Row("simulating 50 scatterers", "mmWrt", ours_s / FRAMES, peer_s)]
