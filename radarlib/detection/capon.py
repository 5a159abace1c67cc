"""The paper's detector: Capon range-angle images, CFAR, and the agent's view of each image."""

import math

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.detections import Detections, offsets, plain_points
from radarlib.core.sensor import Sensor
from radarlib.dsp.capon import capon
from radarlib.dsp.cfar import cell_averaging, ordered_statistic
from radarlib.dsp.config import ImageConfig
from radarlib.dsp.spectra import (
    covariances,
    divide_by_clutter,
    divide_by_noise,
    folded,
    noise_probes,
    range_transform,
)

LEAKAGE_BINS = 1.5  # the transmitter's leakage reaches this far
RANGE_LAW_DB = 35  # a person's echo falls this much per decade of range
NOISE_DEVIATIONS = 3.7  # above its mean, noise seldom gets
POOLED_SHAPE = (12, 4)
PROFILE_RANKS = np.array([0, 1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 21, 24, 28])


class CaponDetector:
    """A `detections.Detector` for one recording."""

    def __init__(self, sensor: Sensor, config: ImageConfig) -> None:
        self.sensor, self.config = sensor, config
        cells = int(min(sensor.max_range_m, config.max_range_m) / config.cell_m + 1e-6)
        if cells < 4:
            raise InputError(f"these chirp settings see only {sensor.max_range_m:.2f} m")
        self.range_m = (np.arange(cells) + 0.5) * config.cell_m
        self.azimuth_rad = np.radians(config.max_azimuth_deg) * np.linspace(-1, 1, config.angles)
        self._phase_rad = self.sensor.phase_per_sine * np.sin(self.azimuth_rad)
        # A cell that is wider than the sensor's resolution averages several bins.
        self._bins_per_cell = max(1, math.ceil(config.cell_m / sensor.bin_m - 0.25))
        fine = (np.arange(cells * self._bins_per_cell) + 0.5) / self._bins_per_cell
        self._transform = folded(range_transform(sensor, fine * config.cell_m))
        self._probes = noise_probes(sensor.chirps)
        self._rows = np.resize(sensor.azimuth_rows, 2)  # a lone antenna is paired with itself
        self._noise = np.zeros(cells + 1)
        self._clutter = np.full(cells, np.inf)
        guard = round(max(config.guard_m, 1.5 * sensor.bin_m) / config.cell_m)
        self._guard = min(guard, (cells - 2) // 2)
        self._training = max(1, round(config.training_m / config.cell_m))
        self._usable = self.range_m >= max(config.min_range_m, LEAKAGE_BINS * sensor.bin_m)
        self._least_snr_db = max(config.min_score_db, _noise_peak_db(sensor))
        self._range_law_db = RANGE_LAW_DB * np.log10(self.range_m)
        self._view = _pooling(self.range_m, config)

    def covariance(self, frames: Array, dt_s: Array) -> Array:
        """Each range cell's antenna covariance over its noise and clutter: (frame, 5, cell)."""
        terms = covariances(frames, self._rows, self._transform, self._probes)
        if self.sensor.phase_offset_deg and self.sensor.has_azimuth:
            offset = np.exp(1j * np.radians(self.sensor.phase_offset_deg))
            cross = (terms[:, 2] + 1j * terms[:, 3]) / offset
            terms[:, 2], terms[:, 3] = cross.real, cross.imag
        if self._bins_per_cell > 1:
            terms = terms.reshape(len(frames), 5, -1, self._bins_per_cell).mean(axis=3)
        divide_by_noise(terms, dt_s, self.config.noise_memory_s, self._noise)
        if self.config.clutter_rise_db_per_s > 0:
            divide_by_clutter(terms, dt_s, self.config.clutter_rise_db_per_s, self._clutter)
        return terms

    def image(self, covariance: Array) -> Array:
        """Power over noise: (frame, range cell, angle)."""
        return capon(covariance, self._phase_rad, self.config.loading, self.config.robust_epsilon)

    def cfar(self, image: Array) -> Array:
        """Power over the CFAR background: (frame, range cell, angle)."""
        if self.config.cfar == "ca":
            return cell_averaging(image, self._guard, self._training)
        return ordered_statistic(image, self._guard, self._training, self.config.os_quantile)

    def __call__(self, frames: Array, dt_s: Array) -> Detections:
        covariance = self.covariance(frames, dt_s)
        image = self.image(covariance)
        # Two antennas give one peak in each range cell, at the phase of their cross term.
        peak = image.argmax(axis=2)[..., None]
        snr_db = 10 * np.log10(np.take_along_axis(image, peak, 2)[..., 0])
        score_db = 10 * np.log10(np.take_along_axis(self.cfar(image), peak, 2)[..., 0])
        found = (score_db >= self.config.min_score_db) & (snr_db >= self._least_snr_db)
        found &= self._usable
        frame, cell = np.nonzero(found)
        phase_rad = np.arctan2(covariance[frame, 3, cell], covariance[frame, 2, cell])
        azimuth_rad = np.arcsin(np.clip(phase_rad / self.sensor.phase_per_sine, -1, 1))
        power_db = snr_db[found] + self._range_law_db[cell]
        points = plain_points(self.range_m[cell], azimuth_rad, score_db[found], power_db)
        return Detections(points, offsets(found.sum(axis=1)), self._features(image, snr_db), dt_s)

    def _features(self, image: Array, snr_db: Array) -> Array:
        """The image's mean and deviation, its sorted range profile, and a coarse copy of it."""
        count, scale = len(image), np.float32(self.config.intensity_db)
        near = 10 * np.log10(np.maximum(image[:, : self._view.shape[1]], 1)) / scale
        columns = near.reshape(count, near.shape[1], POOLED_SHAPE[1], -1).mean(axis=3)
        profile = np.zeros((count, len(self.range_m) + PROFILE_RANKS[-1]), np.float32)
        profile[:, : len(self.range_m)] = np.maximum(snr_db, 0) * self._usable / scale
        return np.column_stack(
            [
                near.mean(axis=(1, 2)),
                near.std(axis=(1, 2)),
                np.sort(profile, axis=1)[:, -1 - PROFILE_RANKS],
                (self._view @ columns).reshape(count, -1),
            ]
        )


def _noise_peak_db(sensor: Sensor) -> float:
    """The image's level that noise alone seldom passes. The fewer the chirps, the higher it is."""
    # A lone antenna adds up with itself, and its noise is measured far less well.
    share, gain = (1, 1) if sensor.has_azimuth else (0.3, 2)
    freedom = share * max(sensor.chirps - 1, 1)
    variance = 1 / (9 * freedom)  # of the cube root of a mean power, after Wilson and Hilferty
    peak = (1 - variance + NOISE_DEVIATIONS * math.sqrt(variance)) ** 3
    low_estimate = 1 + 1 / freedom  # of the noise itself, whose outliers are clipped
    return 10 * math.log10(peak * low_estimate * gain)


def _pooling(range_m: Array, config: ImageConfig) -> Array:
    """The matrix (row, cell) that averages the range cells within the agent's view into rows."""
    near_m = range_m[range_m < config.view_m]
    member = (near_m / config.view_m * POOLED_SHAPE[0]).astype(int) == np.c_[: POOLED_SHAPE[0]]
    return (member / np.maximum(member.sum(axis=1, keepdims=True), 1)).astype(np.float32)
