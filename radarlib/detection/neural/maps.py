"""From raw frames to the range-angle maps that the detector reads.

Two antennas give one angle for each range-Doppler cell. Each cell above the noise is drawn at that
angle into the map of its speed, so people at one range come apart if their speeds differ. The grid
is in metres and the levels are relative to the noise, so the maps mean the same for any sensor.
"""

import math

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit, jit_fast
from radarlib.core.sensor import Sensor
from radarlib.dsp.spectra import divide_by_noise, range_transform, windowed_dft

CELL_M = 0.2
ROWS = (28, 52)  # of range cells: a sensor gets the first grid that covers its reach, or the last
COLUMNS = 16  # equal steps in the sine of the azimuth, from -1 to 1
BANDS_MPS = (-1.6, -0.95, -0.5, -0.15, 0.15, 0.5, 0.95, 1.6)

MICRO_DOPPLER_HZ = (-3.9, -2.7, -1.6, -0.6, 0.6, 1.6, 2.7, 3.9)  # 1 Hz is 2.5 mm/s

# The channels after the speed bands
POWER, SPEED, OFFSET = 8, 9, 10  # of all motion within the frame; the last two are weighted by it
STEP, DRIFT = 11, 12  # the still echo's change since the last look, and from its long-run mean
USUAL_MOTION, USUAL_STEP, USUAL_DRIFT = 13, 14, 15  # running means
BACKGROUND = 16  # that long-run mean: walls and furniture
RESIDUAL, USUAL_RESIDUAL = 17, 18  # the drift that no turn of the background's phase explains
BREATHING, USUAL_BREATHING = 19, 23  # four bands, of two MICRO_DOPPLER_HZ each, and their mean
CHANNELS = 24
UNIT = 32  # maps are int8, in which this stands for 1

FLOOR = 2.0  # cells with less power over the noise are not drawn
NOISE_MEMORY_S, BACKGROUND_MEMORY_S, MICRO_DOPPLER_S = 5.0, 3.0, 0.17
# Each running mean: its channel, the first and the number of those that it adds up, and its seconds
RUNNING_MEANS = (
    (USUAL_MOTION, 0, len(BANDS_MPS), 2),
    (USUAL_STEP, STEP, 1, 2),
    (USUAL_DRIFT, DRIFT, 1, 2),
    (USUAL_RESIDUAL, RESIDUAL, 1, 2),
    (USUAL_BREATHING, BREATHING, 4, 5),
)
STILL_CHANNELS = np.r_[STEP, DRIFT, BACKGROUND, RESIDUAL, BREATHING + np.arange(8) // 2]


def grid_rows(reach_m: float) -> int:
    return next((rows for rows in ROWS if rows * CELL_M >= reach_m), ROWS[-1])


def cell_centres(rows: int, columns: int) -> tuple[Array, Array]:
    """(rows,) ranges in cells of a row each, and (columns,) sines."""
    return np.arange(rows) + 0.5, (np.arange(columns) + 0.5) * 2 / columns - 1


@jit
def _draw(sums: Array, row: float, column: float, channel: int | np.int64, value: float) -> None:
    """Share `value` among the four cells around a point. Columns wrap, as the phase does.

    With POWER, the channel OFFSET gets each share times the point's distance from that column.
    """
    top, left = int(np.floor(row)), int(np.floor(column))
    for i in range(max(top, 0), min(top + 2, len(sums))):
        for j in range(left, left + 2):
            share = value * (1 - abs(row - i)) * (1 - abs(column - j))
            sums[i, j % COLUMNS, channel] += share
            if channel == POWER:
                sums[i, j % COLUMNS, OFFSET] += share * (column - j)


@jit
def _column(a: complex, b: complex, columns_per_rad: float) -> float:
    cross = a * b.conjugate()
    return np.arctan2(cross.imag, cross.real) * columns_per_rad + (COLUMNS - 1) / 2


@jit
def _strength(power: float) -> float:
    """Compressed, so that limbs count beside the torso."""
    return np.sqrt(np.sqrt(power)) - FLOOR**0.25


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
                _draw(sums, row[k], column, np.int64(POWER), excess)
                _draw(sums, row[k], column, np.int64(SPEED), excess * speeds[d, 0])


@jit_fast
def _draw_still(
    echoes: Array, power: Array, row: Array, columns_per_rad: float, sums: Array
) -> None:
    """Draw `echoes` (rx, kind, bin), each kind into its one of STILL_CHANNELS."""
    for kind in range(len(power)):
        for k in range(len(row)):
            if power[kind, k] > FLOOR:
                column = _column(echoes[0, kind, k], echoes[-1, kind, k], columns_per_rad)
                _draw(sums, row[k], column, STILL_CHANNELS[kind], _strength(power[kind, k]))


@jit_fast
def _follow(sums: Array, usual: Array, dt_s: float, age_s: float) -> None:
    """Update the RUNNING_MEANS `usual` (mean, cell), and copy them into `sums` (cell, channel)."""
    for mean in range(len(RUNNING_MEANS)):
        channel, first, count, memory_s = RUNNING_MEANS[mean]
        rate = min(dt_s / min(age_s, memory_s), 1.0)
        for k in range(len(sums)):
            value = np.float32(0)
            for source in range(first, first + count):
                value += sums[k, source]
            usual[mean, k] += rate * (value - usual[mean, k])
            sums[k, channel] = usual[mean, k]


def _power(spectra: Array) -> Array:
    """The mean over the antennas of `spectra` (..., rx, row, bin)."""
    power = np.square(np.abs(spectra))
    return (power[..., 0, :, :] + power[..., -1, :, :]) * np.float32(0.5)


def _compress(sums: Array, scales: Array) -> Array:
    """int8 maps from `sums` (..., channel): logarithms, and for SPEED and OFFSET weighted means."""
    maps = np.log(abs(sums) * scales + 1)
    maps *= 0.6 * UNIT
    maps[..., POWER] *= 0.4
    per_weight = 1.5 * UNIT / (sums[..., POWER] + 12 * FLOOR)
    for channel in (SPEED, OFFSET):
        maps[..., channel] = sums[..., channel] * per_weight
    return np.rint(maps.clip(-127, 127, out=maps), out=maps).astype(np.int8)


class StillEchoes:
    """Follows each frame's mean echo (rx, bin), in which motion of millimetres shows."""

    def __init__(self) -> None:
        self.age_s = 0.0

    def __call__(self, still: Array, dt_s: float) -> Array:
        """(rx, kind, bin): an echo for each of STILL_CHANNELS, scaled to the noise of `still`."""
        if self.age_s == 0:
            self._previous = self._background = still
            self._filters = np.zeros((2, len(still), len(MICRO_DOPPLER_HZ), still.shape[1]), "c8")
        self.age_s += dt_s
        step, drift, background = still - self._previous, still - self._background, self._background
        # A radar or a wall that sways by a fraction of a wavelength only turns the phase.
        turn = (still * background.conj()).sum(axis=0)
        residual = still - background * turn / (abs(turn) + 1e-12)
        # Two one-pole filters in a row for each frequency. Sitters at one range come apart here.
        kept = math.exp(-dt_s / MICRO_DOPPLER_S)
        pole = kept * np.exp(2j * np.pi * dt_s * np.array(MICRO_DOPPLER_HZ, "f4"))[:, None]
        self._filters *= pole
        self._filters[0] += drift[:, None]
        self._filters[1] += self._filters[0]
        breathing = self._filters[1] * math.sqrt((1 - kept**2) ** 3 / (1 + kept**2))
        self._background = background + min(dt_s / min(self.age_s, BACKGROUND_MEMORY_S), 1) * drift
        self._previous = still
        slow = np.stack([step * 0.5**0.5, drift, background, residual], axis=1)
        return np.concatenate([slow, breathing], axis=1)


class MapMaker:
    """Turns one sensor's frames, in order, into maps."""

    def __init__(self, sensor: Sensor, rows: int) -> None:
        self.sensor, self.rows = sensor, rows
        per_cell = int(np.ceil(CELL_M / sensor.bin_m))
        range_m = (np.arange(rows * per_cell) + 0.5) * CELL_M / per_cell
        range_m = range_m[: max(1, np.searchsorted(range_m, sensor.max_range_m))]
        self._row = range_m / CELL_M - 0.5
        phases = np.exp(-1j * np.radians([sensor.phase_offset_deg, 0]))[-len(sensor.azimuth_rows) :]
        fast = phases[:, None, None] * range_transform(sensor, range_m)
        self._fast = fast.astype(np.complex64).view(np.float32)

        cycles = np.fft.fftfreq(sensor.chirps)[1:]
        still = np.full(sensor.chirps, sensor.chirps**-0.5)
        self._slow = np.vstack([windowed_dft(sensor.chirps, cycles * sensor.chirps).T, still])
        self._slow = self._slow.astype(np.complex64, order="C")
        self._probes = np.flatnonzero(abs(cycles) >= 0.25)
        speed_mps = cycles * sensor.wavelength_m / (2 * sensor.chirp_period_s)
        self._speeds = np.c_[speed_mps, np.interp(speed_mps, BANDS_MPS, range(len(BANDS_MPS)))]
        self._columns_per_rad = COLUMNS / 2 / sensor.phase_per_sine

        # Finer resolution spreads a person over more cells; this takes most of that out.
        self._scales = np.full(CHANNELS, 8 / per_cell**0.7, np.float32)
        self._scales[: len(BANDS_MPS)] *= min(abs(speed_mps[0]) / 0.1, 8) ** 0.5
        self._scales[USUAL_MOTION] = self._scales[0] / 3
        self._scales[[STEP, DRIFT, USUAL_STEP, USUAL_DRIFT, RESIDUAL, USUAL_RESIDUAL]] *= 1.5
        self._scales[[POWER, BACKGROUND]] /= 10
        self._scales[BREATHING:] /= 2

        self._noise = np.zeros(len(range_m) + 1)
        self._usual = np.zeros((len(RUNNING_MEANS), rows * COLUMNS))
        self._still = StillEchoes()

    def _spectra(self, frames: Array) -> Array:
        """(frame, rx, Doppler + 1, bin): the moving echoes, and last the still one."""
        codes = frames[:, self.sensor.azimuth_rows].astype(np.float32, order="C")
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
        row, per_rad = self._row, self._columns_per_rad
        for f, step_s in enumerate(dt_s.tolist()):
            echoes = self._still(spectra[f, :, -1].copy(), step_s)
            _draw_motion(spectra[f], power[f], row, self._speeds, per_rad, maps[f])
            _draw_still(echoes, gain[f] * _power(echoes), row, per_rad, maps[f])
            _follow(maps[f].reshape(-1, CHANNELS), self._usual, step_s, self._still.age_s)
        return _compress(maps, self._scales)
