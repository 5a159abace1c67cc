"""The neural detector: raw frames in, people with confidence and radial speed out."""

import math
from collections.abc import Mapping

import numpy as np

from radarlib.base import Array
from radarlib.core.detections import POINT, Detections, offsets
from radarlib.core.sensor import Sensor
from radarlib.detection.neural import peaks as pk
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.maps import COLUMNS, POWER, UNIT, MapMaker, grid_rows
from radarlib.detection.neural.network import sensor_hints, slow_rates, timed, unroll, weight_shapes
from radarlib.nn.ops import NUMPY

CHUNK_LOOKS = 8  # their patches fit the processor's cache
NOMINAL_ERRORS = np.array([0.05, 0.03, 0.1])  # in m, rad and m/s: these have a spread of 1
LEAST_REACH_M = 1.5  # a shorter view is magnified: the network needs some room around a body
WIDEST_BIN_M = 0.42  # of the training sensors. In wider bins one person passes for two
ROUNDING_S = 1e-5  # of timestamps
RANKS = 6  # the features hold the probabilities of this many peaks
LEVELS = 2  # the first features are the mean and deviation of the map of motion
FEATURES = LEVELS + 5 + RANKS


def _magnified(sensor: Sensor, zoom: float) -> Sensor:
    """The sensor of the same wavelength to which the same frames mean `zoom` times the range."""
    end_hz = sensor.end_frequency_hz - sensor.sweep_sign * sensor.sampled_bandwidth_hz / 2 * (
        1 - 1 / zoom
    )
    start_hz = end_hz - (sensor.end_frequency_hz - sensor.start_frequency_hz) / zoom
    return sensor.model_copy(update={"start_frequency_hz": start_hz, "end_frequency_hz": end_hz})


class NeuralDetector:
    """A `detections.Detector`. It looks at a frame once `look_s` have passed since its last look.

    The frames between repeat the last look's people, moved on by their radial speed. Peaks within
    `near_m` of the sensor are one person.
    """

    def __init__(
        self,
        sensor: Sensor,
        config: DetectorConfig,
        arrays: Mapping[str, Array],
        near_m: float = 0.0,
    ) -> None:
        self.config = config
        self._weights = {
            name: arrays[name].astype(np.float32) for name in weight_shapes(config.width)
        }
        self._zoom = min(math.ceil(LEAST_REACH_M / sensor.max_range_m), WIDEST_BIN_M / sensor.bin_m)
        self._near_m = (
            np.inf if self._zoom > 1 else near_m * self._zoom
        )  # a magnified view is all near
        sensor = _magnified(sensor, self._zoom)
        self._has_azimuth, rows = sensor.has_azimuth, grid_rows(sensor.max_range_m)
        self._maps, self._hints = MapMaker(sensor, rows), sensor_hints(sensor, rows)[None]
        blank = np.zeros((1, rows // 2, COLUMNS // 2, config.width), np.float32)
        self._state = blank, blank
        self._since_look_s = config.look_s  # so that the first frame is a look
        self._last = np.zeros((1, pk.MAX_PEAKS, pk.PEAK_COLUMNS)), np.zeros((1, LEVELS))

    def outputs(self, maps: Array, dt_s: Array) -> Array:
        """The network's outputs for the next looks' maps."""
        hints, rates = (
            timed(self._hints, dt_s[:, None]),
            slow_rates(self.config.width, dt_s[:, None]),
        )
        inputs = maps[:, None].astype(np.float32), hints, rates
        out, self._state = unroll(NUMPY, self.config, self._weights, *inputs, self._state)
        return out

    def _look(self, frames: Array, dt_s: Array) -> tuple[Array, Array]:
        """Each look's peaks, and the mean and deviation of its map of motion."""
        maps = self._maps(frames, dt_s)
        motion = maps[..., POWER].reshape(len(maps), -1) / UNIT
        peaks = pk.find_peaks(self.outputs(maps, dt_s))
        pk.merge_near(peaks, self._near_m)
        peaks[..., [pk.RANGE, pk.ERRORS]] /= self._zoom
        return peaks, np.c_[motion.mean(axis=1), motion.std(axis=1)]

    def __call__(self, frames: Array, dt_s: Array) -> Detections:
        since_s, is_look = np.empty(len(frames)), np.empty(len(frames), bool)
        for frame, step_s in enumerate(dt_s.tolist()):
            since_s[frame] = self._since_look_s + step_s
            is_look[frame] = since_s[frame] >= self.config.look_s - ROUNDING_S
            self._since_look_s = 0.0 if is_look[frame] else since_s[frame]
        looks, found = np.flatnonzero(is_look), [self._last]
        for start in range(0, len(looks), CHUNK_LOOKS):
            chunk = looks[start : start + CHUNK_LOOKS]
            found.append(self._look(frames[chunk], since_s[chunk]))
        self._last = found[-1][0][-1:], found[-1][1][-1:]
        peaks, levels = (
            np.concatenate(part)[is_look.cumsum()] for part in zip(*found, strict=True)
        )
        peaks[..., pk.RANGE] += peaks[..., pk.SPEED] * np.where(is_look, 0, since_s)[:, None]
        likely = peaks[..., pk.MASS] >= pk.LEAST_PEAK
        features = np.c_[levels, _summary(peaks)].astype(np.float32)
        return Detections(self._points(peaks[likely]), offsets(likely.sum(axis=1)), features, dt_s)

    def _points(self, peaks: Array) -> Array:
        points, mass = np.zeros(len(peaks), POINT), peaks[:, pk.MASS]
        sine = np.clip(peaks[:, pk.SINE], -0.99, 0.99) * self._has_azimuth
        points["range_m"], points["azimuth_rad"] = (
            np.maximum(peaks[:, pk.RANGE], 0.05),
            np.arcsin(sine),
        )
        points["speed_mps"] = peaks[:, pk.SPEED]
        points["score_db"] = points["power_db"] = -10 * np.log10(np.maximum(1 - mass, 0.01))
        points["confidence"] = mass**2
        spreads = peaks[:, pk.ERRORS :] / NOMINAL_ERRORS
        spreads[:, 1] = spreads[:, 1] / np.sqrt(1 - sine**2) if self._has_azimuth else 1
        points["range_spread"], points["azimuth_spread"], points["speed_spread"] = spreads.T
        return points


def _summary(peaks: Array) -> Array:
    """(frame, 5 + RANKS): the head count's mean and variance, errors, speed, and the best peaks."""
    mass = peaks[..., pk.MASS]
    sideways_m = peaks[..., pk.ERRORS + 1] * peaks[..., pk.RANGE]
    terms = 0.5, 1 - mass, 3 * peaks[..., pk.ERRORS], 3 * sideways_m, abs(peaks[..., pk.SPEED]) / 2
    sums = [(mass * term).sum(axis=1) for term in terms]
    return np.c_[*sums, -np.sort(-mass, axis=1)[:, :RANKS]]
