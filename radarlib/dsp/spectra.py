"""The range transform: from raw frames to each range cell's antenna covariance and noise."""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit_fast
from radarlib.core.sensor import Sensor

PROBE_CYCLES_PER_CHIRP = (0.36, 0.40, 0.44, 0.48)  # Dopplers that people seldom fill
QUANTISATION_NOISE = 1 / 12  # counts squared


def hann(length: int) -> Array:
    """A symmetric Hann window without its two zeros."""
    return np.hanning(length + 2)[1:-1]


def windowed_dft(length: int, bins: Array) -> Array:
    """(length, bin): mean removal, window and DFT at any fractional `bins`, as one matrix.

    Phases are those at the middle sample. White noise keeps its variance.
    """
    time = np.arange(length) - (length - 1) / 2
    dft = hann(length)[:, None] * np.exp(-2j * np.pi * np.outer(time, bins) / length)
    return (dft - dft.mean(axis=0)) / np.linalg.norm(hann(length))


def range_transform(sensor: Sensor, range_m: Array) -> Array:
    """(sample, range): the matrix that takes a chirp to its complex echoes from `range_m`."""
    return windowed_dft(sensor.samples, sensor.sweep_sign * range_m / sensor.bin_m)


def folded(dft: Array) -> Array:
    """A `windowed_dft` as two real matrices of half the size: (2, half of the samples, bin).

    About the middle sample the cosine is even and the sine odd, so each needs half the samples.
    """
    half = dft[: (len(dft) + 1) // 2].copy()
    half[len(dft) // 2 :] /= 2  # the middle one of an odd number of samples is its own mirror image
    return np.stack([half.real, half.imag]).astype(np.float32)


def noise_probes(chirps: int) -> Array:
    """Unit slow-time filters (probe, chirp) that pass fast Dopplers and no static echo."""
    phase = 2 * np.pi * np.outer(PROBE_CYCLES_PER_CHIRP, np.arange(chirps))
    probes = hann(chirps) * np.concatenate([np.cos(phase), np.sin(phase)])
    probes -= probes.mean(axis=1, keepdims=True)
    return (probes / np.linalg.norm(probes, axis=1, keepdims=True)).astype(np.float32)


@jit_fast
def _fold(codes: Array, even: Array, odd: Array) -> None:
    """Split chirps (chirp, sample) into their even and odd halves (chirp, half)."""
    last = codes.shape[1] - 1
    for chirp in range(len(codes)):
        for n in range(even.shape[1]):
            early, late = np.float32(codes[chirp, n]), np.float32(codes[chirp, np.uint64(last - n)])
            even[chirp, n], odd[chirp, n] = early + late, early - late


@jit_fast
def _sum_products(spectra: Array, means: Array, out: Array) -> None:
    """Add up over chirps; `spectra` is (re or im, rx, chirp, bin) and `means` has no chirp axis."""
    for chirp in range(spectra.shape[2]):
        for k in range(spectra.shape[3]):
            ar = spectra[0, 0, chirp, k] - means[0, 0, k]
            ai = spectra[1, 0, chirp, k] - means[1, 0, k]
            br = spectra[0, 1, chirp, k] - means[0, 1, k]
            bi = spectra[1, 1, chirp, k] - means[1, 1, k]
            out[0, k] += ar * ar + ai * ai
            out[1, k] += br * br + bi * bi
            out[2, k] += ar * br + ai * bi
            out[3, k] += ai * br - ar * bi


@jit_fast
def covariances(frames: Array, rows: Array, transform: Array, probes: Array) -> Array:
    """Per frame and range bin, over chirps: E|a|², E|b|², Re and Im of E[a b*], and probe power.

    `frames` is (frame, rx, chirp, sample); a and b are the range spectra of its two `rows`, less
    their slow-time means. Returns (frame, 5, bin).
    """
    count, _, chirps, _ = frames.shape
    _, half, bins = transform.shape
    out = np.zeros((count, 5, bins), np.float32)
    halves = np.empty((2, 2, chirps, half), np.float32)
    spectra = np.empty((2, 2, chirps, bins), np.float32)
    means = np.empty((2, 2, bins), np.float32)
    filters = np.vstack((np.full((1, chirps), 1 / chirps, np.float32), probes))
    filtered = np.empty((len(filters), bins), np.float32)
    for f in range(count):
        for rx in range(2):
            _fold(frames[f, rows[rx]], halves[0, rx], halves[1, rx])
            for part in range(2):
                np.dot(halves[part, rx], transform[part], spectra[part, rx])
                np.dot(filters, spectra[part, rx], filtered)
                for k in range(bins):
                    means[part, rx, k] = filtered[0, k]
                for probe in range(1, len(filters)):
                    for k in range(bins):
                        out[f, 4, k] += filtered[probe, k] * filtered[probe, k]
        _sum_products(spectra, means, out[f])
        for term in range(5):
            for k in range(bins):
                out[f, term, k] /= chirps - 1 if term < 4 else 2 * len(probes)
    return out


@jit_fast
def divide_by_noise(covariance: Array, dt_s: Array, memory_s: float, noise: Array) -> None:
    """Scale `covariance` (frame, 5, cell) in place, so that noise alone has power 1 in each cell.

    The noise is coloured, so each cell follows its own probe power, slowly and with outliers
    clipped. A change common to all cells is followed at once. `noise` (cell + 1,) carries the
    estimate, and last the time that it covers; it starts as zeros.
    """
    cells = covariance.shape[2]
    probe, ratio = np.empty(cells), np.empty(cells)
    for f in range(len(covariance)):
        for k in range(cells):
            probe[k] = max(covariance[f, 4, k], QUANTISATION_NOISE / 10)
            noise[k] = noise[k] if noise[k] > 0 else probe[k]
            ratio[k] = probe[k] / noise[k]
        level = _quantile(ratio, 0.35)  # below the cells that people raise
        noise[cells] = min(noise[cells] + dt_s[f], memory_s)
        rate = min(dt_s[f] / max(noise[cells], 1e-9), 1.0)
        for k in range(cells):
            noise[k] *= level * (1 + rate * (min(ratio[k] / level, 2.0) - 1))
            noise[k] = min(noise[k], 4 * probe[k])
        for term in range(4):
            for k in range(cells):
                covariance[f, term, k] /= noise[k]


@jit_fast
def divide_by_clutter(covariance: Array, dt_s: Array, rise_db_per_s: float, floor: Array) -> None:
    """Scale down, in place, the cells whose power stays high, such as a fan's.

    `floor` (cell,) carries each cell's least power, which rises slowly. It starts as infinity.
    """
    for f in range(len(covariance)):
        rise = 10 ** min(rise_db_per_s * dt_s[f] / 10, 10.0)
        for k in range(len(floor)):
            power = (covariance[f, 0, k] + covariance[f, 1, k]) / 2
            floor[k] = max(min(floor[k] * rise, power), 1.0)
            for term in range(4):
                covariance[f, term, k] /= floor[k]


@jit_fast
def _quantile(values: Array, share: float) -> float:
    """By counting, which beats sorting on a few dozen values."""
    result = np.inf
    for candidate in values:
        below = 0
        for k in range(len(values)):
            below += values[k] <= candidate
        if below > share * len(values):
            result = min(result, candidate)
    return result
