"""What the pictures of a recording show, gathered in bounded memory while it is tracked."""

import math
from dataclasses import replace

import numpy as np

from radarlib.base import Array
from radarlib.core.clouds import CloudRecording, Clouds, CloudSensor, Z
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.live import TRACK_ROW

MAX_COLUMNS = 1000  # of the range-time image
MAX_DRAWN_FRAMES = 5000  # longer recordings are thinned out
CLOUD_BINS = 200


class PlotData:
    """A recording's range profiles and tracks, subsampled for plotting, block by block."""

    background = "the echoes of motion (darker is stronger)"

    def __init__(self, recording: Recording) -> None:
        self.sensor, self.time_s = recording.sensor, recording.time_s
        self.bin_m = self.sensor.bin_m
        self._column_step = math.ceil(len(self.time_s) / MAX_COLUMNS)
        self._track_step = math.ceil(len(self.time_s) / MAX_DRAWN_FRAMES)
        self._powers: list[Array] = []
        self._tracks = [np.empty(0, TRACK_ROW)]
        self._frames = 0

    def add_frames(self, codes: Array, time_s: Array) -> None:
        """The next frames (frame, rx, chirp, sample)."""
        shown = (self._frames + np.arange(len(time_s))) % self._column_step == 0
        self._frames += len(time_s)
        chirps = codes[shown, self.sensor.azimuth_rows[-1]].astype(np.float32)
        chirps -= chirps.mean(axis=1, keepdims=True)
        chirps -= chirps.mean(axis=2, keepdims=True)
        spectra = np.fft.rfft(chirps * np.hanning(chirps.shape[2]).astype(np.float32))
        self._powers.append((np.abs(spectra) ** 2).mean(axis=1))

    def add_tracks(self, tracks: Array) -> None:
        if len(kept := tracks[tracks["frame"] % self._track_step == 0]):
            self._tracks.append(kept)

    @property
    def tracks(self) -> Array:
        return np.concatenate(self._tracks)

    @property
    def track_frames(self) -> Array:
        """The frames whose tracks are kept."""
        return np.arange(0, len(self.time_s), self._track_step)

    @property
    def track_time_s(self) -> Array:
        return self.time_s[:: self._track_step]

    @property
    def column_time_s(self) -> Array:
        return self.time_s[:: self._column_step]

    @property
    def motion_db(self) -> Array:
        """(range bin, column): the power of whatever moves, over each bin's quiet level."""
        power = np.concatenate(self._powers).T + 1e-3
        quiet = np.quantile(power, 0.1, axis=1, keepdims=True)
        return 10 * np.log10(power / np.minimum(quiet, 2 * np.median(quiet)))

    @property
    def reach_m(self) -> float:
        """How far out the pictures go."""
        farthest_m = self.tracks["range_m"].max(initial=0)
        return max(min(self.sensor.max_range_m, 6.0), 1.1 * farthest_m)


class CloudPlotData:
    """Like PlotData, for a recording of unknown length: it is thinned out as it grows."""

    background = "the points (darker is denser)"
    bin_m = 0.1

    def __init__(self, sensor: CloudSensor) -> None:
        self.sensor, self._step, self._frames = sensor, 1, 0
        self.tracks = np.empty(0, TRACK_ROW)
        self.track_frames, self.track_time_s = np.empty(0, int), np.empty(0)
        self._counts = np.empty((0, CLOUD_BINS))  # of points at each range, in the kept frames

    def add_frames(self, clouds: Clouds, time_s: Array) -> None:
        level = np.nan_to_num(clouds.points[:, : Z + 1]) @ self.sensor.levelling.T
        bins = np.rint(np.hypot(*level[:, :Z].T) / self.bin_m).astype(int)
        cells = clouds.per_point(np.arange(clouds.frames)) * CLOUD_BINS + bins
        counts = np.bincount(cells[bins < CLOUD_BINS], minlength=clouds.frames * CLOUD_BINS)
        frames = np.r_[self.track_frames, self._frames + np.arange(len(time_s))]
        self._frames += len(time_s)
        while frames[-1] // self._step >= MAX_DRAWN_FRAMES:
            self._step *= 2
        kept = frames % self._step == 0
        self.track_frames, self.track_time_s = frames[kept], np.r_[self.track_time_s, time_s][kept]
        self._counts = np.vstack([self._counts, counts.reshape(-1, CLOUD_BINS)])[kept]

    def add_tracks(self, tracks: Array) -> None:
        tracks = np.concatenate([self.tracks, tracks])
        self.tracks = tracks[tracks["frame"] % self._step == 0]

    @property
    def column_time_s(self) -> Array:
        return self.track_time_s

    @property
    def motion_db(self) -> Array:
        """(range bin, column): the number of points, on the scale of PlotData's echoes."""
        return 10 * np.log10(1 + 3 * self._counts.T)

    @property
    def reach_m(self) -> float:
        return max(6.0, 1.1 * self.tracks["range_m"].max(initial=0))


def plot_data(
    recording: Recording | CloudRecording, sensor: Sensor | CloudSensor
) -> PlotData | CloudPlotData:
    """`sensor` is the recording's, as it is mounted."""
    if isinstance(sensor, CloudSensor):
        return CloudPlotData(sensor)
    assert isinstance(recording, Recording)
    return PlotData(replace(recording, sensor=sensor))
