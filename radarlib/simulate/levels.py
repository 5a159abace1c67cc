"""The levels published for one real walk, and the same measurements on a simulated one."""

import numpy as np

from radarlib.base import Array
from radarlib.core.sensor import Sensor
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import DISTURBANCES, random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate, simulate_script

# The settings of Rutronik System Solutions' recording, on which the levels below were measured.
WALK_SENSOR = Sensor(
    start_frequency_hz=61.02e9,
    end_frequency_hz=61.48e9,
    samples=64,
    chirps=64,
    sample_rate_hz=2e6,
    chirp_period_s=591.125e-6,
    frame_period_s=0.1,
    if_gain_db=55,
    rx_antennas=(1, 2, 3),
)
PUBLISHED_NOISE_DB = {500e3: -2.0, 750e3: -12.0, 1e6: -19.0}  # against the pass band
PUBLISHED = {
    "noise_counts": 11.3,
    "beat_counts_at_1m": 394.0,
    "snr_db_at_1m": 50.5,
    "snr_db_a_decade": -35.5,
    "snr_deviation_db": 3.2,
    "azimuth_scatter_deg": 2.0,
    "furniture_db": 18.0,
}
# That room has no strong reflector, few ghosts and nothing else that moves, and a low radar.
PLAIN: dict[str, object] = {
    f"{kind}_chance": 0 for kind in (*DISTURBANCES, "corner", "mirror", "mount_sway")
}
PLAIN |= {"strong_reflectors": (0, 0), "reverberation_db": (-28.0, -15.0)}


def spectrum(signal: Array, axis: int) -> Array:
    """Hann-windowed and mean-free, scaled so that a complex tone keeps its amplitude."""
    signal = np.moveaxis(signal, axis, -1)
    window = np.hanning(signal.shape[-1] + 1)[:-1]
    centred = signal - signal.mean(axis=-1, keepdims=True)
    return np.moveaxis(np.fft.fft(centred * window / window.sum()), -1, axis)


def measure_walk(seed: int, config: SimulatorConfig) -> dict[str, Array]:
    """Somebody walks straight away from the sensor, in a random PLAIN room.

    Returns the keys of PUBLISHED, `noise_db` (bin,), and `range_m` and `snr_db` (frame,).
    """
    room = random_room(seed, config.model_copy(update=PLAIN), 10)
    empty = simulate(WALK_SENSOR, room, 0, 20, seed, config).frames[:]
    way = [Waypoint(-1, 0, 0.2), Waypoint(6, 0, 7.2)]
    walk = simulate_script(WALK_SENSOR, room, [way], 50, seed, config)
    assert walk.labels is not None
    range_m = np.hypot(*walk.labels[:, 0].T)

    still, moving = (spectrum(codes, -1)[..., :33] for codes in (empty, walk.frames[:]))
    noise = (abs(spectrum(still, -2)[:, :, 2:-1]) ** 2).mean(axis=(0, 1, 2))
    furniture = (abs(still.mean(axis=2)) ** 2).mean(axis=(0, 1)) / still.var(axis=2).mean((0, 1))
    cells = (spectrum(moving, -2) / np.sqrt(noise)).reshape(len(range_m), 3, -1)
    snr = (abs(cells) ** 2).mean(axis=1)
    peaks = cells[np.arange(len(cells)), :, snr.argmax(axis=1)]
    snr_db = 10 * np.log10(snr.max(axis=1))
    line = np.polyfit(np.log10(range_m), snr_db, 1)
    beat_counts = 2 * np.sqrt(moving.var(axis=2).mean(axis=1).max(axis=1))
    azimuth = np.arcsin(np.angle(peaks[:, 0] * peaks[:, 2].conj()) / np.pi)
    return {
        "noise_counts": np.sqrt(empty.var(axis=2).mean()),
        "beat_counts_at_1m": np.median(beat_counts * range_m**2),
        "snr_db_at_1m": line[1],
        "snr_db_a_decade": line[0],
        "snr_deviation_db": np.std(snr_db - np.polyval(line, np.log10(range_m))),
        "azimuth_scatter_deg": np.degrees(azimuth.std()),
        "furniture_db": 10 * np.log10(furniture[2:8]).mean(),
        "noise_db": 10 * np.log10(noise / noise[4:10].mean()),
        "range_m": range_m,
        "snr_db": snr_db,
    }
