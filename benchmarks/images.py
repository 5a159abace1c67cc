"""From raw frames to a CFAR mask: mean removal, range transform, Capon and CA-CFAR."""

import numpy as np

from benchmarks.harness import Row, ask_peer, check
from benchmarks.timing import best_time
from radarlib.base import Array
from radarlib.cli.common import PAPER_SENSOR
from radarlib.core.recording import Recording
from radarlib.dsp.capon import capon
from radarlib.dsp.cfar import cell_averaging
from radarlib.dsp.spectra import covariances, folded, noise_probes, windowed_dft

JOB = "raw frame to CFAR"
FRAMES, OPENRADAR_FRAMES = 2048, 64
PHASE_RAD = np.pi * np.sin(np.radians(np.linspace(-60, 60, 32)))
LOADING, GUARD, TRAINING, THRESHOLD = 0.05, 2, 6, 4.0


def moving_targets() -> Array:
    """Frames with one target each, at a random range bin, angle and Doppler, in noise."""
    rng = np.random.default_rng(0)
    _, chirps, samples = PAPER_SENSOR.frame_shape
    shape = (FRAMES, 1, 1, 1)
    beat = rng.integers(4, 28, shape) * np.arange(samples) / samples
    doppler = rng.uniform(0.05, 0.3, shape) * np.arange(chirps)[:, None]
    antenna_rad = rng.choice(PHASE_RAD, shape) * np.reshape([1, 0, 0], (3, 1, 1))
    echo = 30 * np.cos(2 * np.pi * (beat + doppler) + antenna_rad)
    return (1500 + echo + rng.normal(0, 5, echo.shape)).astype(np.uint16)


def rows() -> list[Row]:
    frames, sensor = moving_targets(), PAPER_SENSOR
    recording = Recording(sensor, frames, np.zeros(FRAMES))
    transform = folded(windowed_dft(sensor.samples, np.arange(sensor.samples // 2)))
    pair, probes = np.array(sensor.azimuth_rows), noise_probes(sensor.chirps)

    def image(block: Array) -> Array:
        return capon(covariances(block, pair, transform, probes), PHASE_RAD, LOADING, 0.0)

    def masks() -> Array:
        images = (image(block) for block, _ in recording.blocks())
        return np.concatenate([cell_averaging(one, GUARD, TRAINING) > THRESHOLD for one in images])

    ours_s, ours = best_time(masks)
    shared = {"phase_rad": PHASE_RAD, "guard": GUARD, "training": TRAINING, "threshold": THRESHOLD}
    numpy_s, theirs = ask_peer("images.plain_numpy", frames=frames, loading=LOADING, **shared)
    check((ours != theirs).sum() < 1e-3 * ours.sum(), "NumPy's mask is not ours")

    few = frames[:OPENRADAR_FRAMES]
    openradar_s, theirs = ask_peer("images.openradar", frames=few, **shared)
    detected = image(few) * ours[: len(few)]
    peaks = [images.reshape(len(few), -1).argmax(axis=1) for images in (detected, theirs)]
    check(np.array_equal(*peaks), "OpenRadar's strongest detection is in another cell")
    return [
        Row(JOB, "NumPy", ours_s / FRAMES, numpy_s / FRAMES),
        Row(JOB, "OpenRadar", ours_s / FRAMES, openradar_s / len(few)),
    ]
