"""From raw frames to the range-angle maps that the detector reads.

Two antennas give one angle for each range-Doppler cell. Each cell above the noise is drawn at that
angle into the map of its speed, so people at one range come apart if their speeds differ. The grid
is in metres and the levels are relative to the noise, so the maps mean the same for any sensor.
"""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit, jit_fast
from radarlib.core.sensor import Sensor
from radarlib.dsp.spectra import divide_by_noise, hann

CELL_M = 0.2
ROWS = (28, 52)  # of range cells: a sensor gets the first grid that covers its reach, or the last
COLUMNS = 16  # equal steps in the sine of the azimuth, from -1 to 1
BANDS_MPS = (-1.6, -0.95, -0.5, -0.15, 0.15, 0.5, 0.95, 1.6)

# The channels after the speed bands
POWER, SPEED, OFFSET = 8, 9, 10  # of all motion within the frame; the last two are weighted by it
STEP, DRIFT = 11, 12  # the still echo's change since the last look, and from its long-run mean
USUAL_MOTION, USUAL_STEP, USUAL_DRIFT = 13, 14, 15  # running means
CHANNELS = 16
UNIT = 32  # maps are int8, in which this stands for 1

FLOOR = 2.0  # cells with less power over the noise are not drawn
NOISE_MEMORY_S, BACKGROUND_MEMORY_S, USUAL_MEMORY_S = 5.0, 3.0, 2.0


def grid_rows(reach_m: float) -> int:
    return next((rows for rows in ROWS if rows * CELL_M >= reach_m), ROWS[-1])


def cell_centres(rows: int, columns: int) -> tuple[Array, Array]:
    """(rows,) ranges in cells of a row each, and (columns,) sines."""
    return np.arange(rows) + 0.5, (np.arange(columns) + 0.5) * 2 / columns - 1


@jit
def _draw(
    sums: Array, row: float, column: float, channel: int, value: float, moment: int = -1
) -> None:
    """Share `value` among the four cells around a point. Columns wrap, as the phase does.

    The channel `moment` also gets each share times the point's distance from that column.
    """
    top, left = int(np.floor(row)), int(np.floor(column))
    for i in range(max(top, 0), min(top + 2, len(sums))):
        for j in range(left, left + 2):
            share = value * (1 - abs(row - i)) * (1 - abs(column - j))
            sums[i, j % COLUMNS, channel] += share
            if moment >= 0:
                sums[i, j % COLUMNS, moment] += share * (column - j)


@jit
def _column(a: complex, b: complex, columns_per_rad: float) -> float:
    cross = a * b.conjugate()
    return np.arctan2(cross.imag, cross.real) * columns_per_rad + (COLUMNS - 1) / 2


@jit
def _strength(power: float) -> float:
    """Compressed, so that limbs count beside the torso."""
    return np.sqrt(np.sqrt(power)) - FLOOR**0.25


@jit_fast
def _power(spectra: Array) -> Array:
    """(frame, Doppler, bin): the mean over the antennas of `spectra` (frame, rx, Doppler, bin)."""
    frames, _, dopplers, bins = spectra.shape
    power = np.empty((frames, dopplers, bins), np.float32)
    for f in range(frames):
        for d in range(dopplers):
            for k in range(bins):
                a, b = spectra[f, 0, d, k], spectra[f, -1, d, k]
                power[f, d, k] = (a.real**2 + a.imag**2 + b.real**2 + b.imag**2) * np.float32(0.5)
    return power


@jit_fast
def _draw_motion(
    cells: Array, power: Array, row: Array, speeds: Array, columns_per_rad: float, sums: Array
) -> None:
    """Draw `cells` (rx, Doppler, bin). `speeds` (Doppler, 2) is in m/s and in bands."""
    for d in range(len(speeds)):
        band = min(int(speeds[d, 1]), len(BANDS_MPS) - 2)
        upper = speeds[d, 1] - band
        for k in range(len(row)):
            if power[d, k] > FLOOR:
                column = _column(cells[0, d, k], cells[-1, d, k], columns_per_rad)
                strength, excess = _strength(power[d, k]), power[d, k] - FLOOR
                _draw(sums, row[k], column, band, strength * (1 - upper))
                _draw(sums, row[k], column, band + 1, strength * upper)
                _draw(sums, row[k], column, POWER, excess, OFFSET)
                _draw(sums, row[k], column, SPEED, excess * speeds[d, 0])


@jit_fast
def _draw_change(
    change: Array, gain: Array, row: Array, columns_per_rad: float, channel: int, sums: Array
) -> None:
    """Draw `change` (rx, bin), whose noise has the power 1 / `gain` (bin,)."""
    for k in range(len(row)):
        a, b = change[0, k], change[-1, k]
        power = gain[k] * (a.real**2 + a.imag**2 + b.real**2 + b.imag**2) / 2
        if power > FLOOR:
            _draw(sums, row[k], _column(a, b, columns_per_rad), channel, _strength(power))


@jit_fast
def _follow(sums: Array, usual: Array, rate: float) -> None:
    """Update the running means `usual` (cell, 3), and copy them into `sums` (cell, channel)."""
    for k in range(len(sums)):
        motion = np.float32(0)
        for band in range(len(BANDS_MPS)):
            motion += sums[k, band]
        for term, value in enumerate((motion, sums[k, STEP], sums[k, DRIFT])):
            usual[k, term] += rate * (value - usual[k, term])
            sums[k, USUAL_MOTION + term] = usual[k, term]


def _compress(sums: Array, scales: Array) -> Array:
    """int8 maps from `sums` (..., channel): logarithms, and for SPEED and OFFSET weighted means."""
    maps = np.log(abs(sums) * scales + 1)
    maps *= 0.6 * UNIT
    maps[..., POWER] *= 0.4
    per_weight = 1.5 * UNIT / (sums[..., POWER] + 12 * FLOOR)
    for channel in (SPEED, OFFSET):
        maps[..., channel] = sums[..., channel] * per_weight
    return np.rint(maps.clip(-127, 127, out=maps), out=maps).astype(np.int8)


class MapMaker:
    """Turns one sensor's frames, in order, into maps."""

    def __init__(self, sensor: Sensor, rows: int) -> None:
        self.sensor, self.rows = sensor, rows
        per_cell = int(np.ceil(CELL_M / sensor.bin_m))
        range_m = (np.arange(rows * per_cell) + 0.5) * CELL_M / per_cell
        range_m = range_m[: max(1, np.searchsorted(range_m, sensor.max_range_m))]
        self._row = range_m / CELL_M - 0.5
        fast = _windowed_dft(sensor.samples, range_m / sensor.max_range_m / 2)
        self._fast = np.ascontiguousarray(fast.T).view(np.float32)

        cycles = np.fft.fftfreq(sensor.chirps)[1:]
        still = np.full((1, sensor.chirps), sensor.chirps**-0.5, np.complex64)
        self._slow = np.vstack([_windowed_dft(sensor.chirps, cycles), still])
        self._probes = np.flatnonzero(abs(cycles) >= 0.25)
        speed_mps = cycles * sensor.wavelength_m / (2 * sensor.chirp_period_s)
        self._speeds = np.c_[speed_mps, np.interp(speed_mps, BANDS_MPS, range(len(BANDS_MPS)))]
        self._columns_per_rad = COLUMNS / 2 / sensor.phase_per_sine

        # Finer resolution spreads a person over more cells; this takes most of that out.
        self._scales = np.full(CHANNELS, 8 / per_cell**0.7, np.float32)
        self._scales[: len(BANDS_MPS)] *= min(abs(speed_mps[0]) / 0.1, 8) ** 0.5
        self._scales[USUAL_MOTION] = self._scales[0] / 3
        self._scales[[STEP, DRIFT, USUAL_STEP, USUAL_DRIFT]] *= 1.5
        self._scales[POWER] /= 10

        self._noise = np.zeros(len(range_m) + 1)
        self._usual = np.zeros((rows * COLUMNS, 3))
        self._previous = self._background = np.zeros((), np.complex64)
        self._age_s = 0.0

    def _spectra(self, frames: Array) -> Array:
        """(frame, rx, Doppler + 1, bin): the moving echoes, and last the still one."""
        codes = frames[:, self.sensor.azimuth_rows].astype(np.float32)
        codes -= codes[..., :1, :1].copy()  # the DC level would cost float32 its precision
        return self._slow @ (codes @ self._fast).view(np.complex64)

    def _noise_gain(self, power: Array, dt_s: Array) -> Array:
        """(frame, bin): 1 / noise. A geometric mean over fast Dopplers ignores a passing limb."""
        table = np.ones((len(power), 5, power.shape[2]), np.float32)
        bias = 1.31 if self.sensor.has_azimuth else 1.78  # of that mean, for chi-squared noise
        table[:, 4] = bias * np.exp(np.log(power[:, self._probes] + 1e-6).mean(axis=1))
        divide_by_noise(table, dt_s, NOISE_MEMORY_S, self._noise)
        return table[:, 0]

    def __call__(self, frames: Array, dt_s: Array) -> Array:
        """(frame, row, column, channel) int8, from ADC codes (frame, rx, chirp, sample)."""
        spectra = self._spectra(frames)
        power = _power(spectra)
        gain = self._noise_gain(power, dt_s)
        power *= gain[:, None]
        maps = np.zeros((len(frames), self.rows, COLUMNS, CHANNELS), np.float32)
        where = self._row, self._columns_per_rad
        for f, step_s in enumerate(dt_s.tolist()):
            sums, still = maps[f], spectra[f, :, -1].copy()
            if self._age_s == 0:
                self._previous = self._background = still
            self._age_s += step_s
            drift = still - self._background
            _draw_motion(spectra[f], power[f], where[0], self._speeds, where[1], sums)
            _draw_change(still - self._previous, gain[f] / 2, *where, STEP, sums)
            _draw_change(drift, gain[f], *where, DRIFT, sums)
            _follow(sums.reshape(-1, CHANNELS), self._usual, self._rate(step_s, USUAL_MEMORY_S))
            self._background = self._background + self._rate(step_s, BACKGROUND_MEMORY_S) * drift
            self._previous = still
        return _compress(maps, self._scales)

    def _rate(self, dt_s: float, memory_s: float) -> float:
        """Of a running mean that is a plain mean until `memory_s` have passed."""
        return min(dt_s / min(self._age_s, memory_s), 1.0)


def _windowed_dft(length: int, cycles: Array) -> Array:
    """(frequency, length): mean removal, window and DFT, each row of unit noise gain."""
    dft = hann(length) * np.exp(-2j * np.pi * np.outer(cycles, np.arange(length)))
    dft -= dft.mean(axis=1, keepdims=True)
    return (dft / np.linalg.norm(hann(length))).astype(np.complex64)
