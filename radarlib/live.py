"""Tracks people in raw frames or point clouds as they arrive. The command line does the same.

tracker = Tracker("config.json")
for frame in frames:
    for track in tracker.update(frame).tracks:
        print(track.track_id, track.x_m, track.y_m)
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from radarlib.agents.ood import ood_score
from radarlib.agents.policy import Policy
from radarlib.base import Array, InputError
from radarlib.core.blas import one_blas_thread
from radarlib.core.clouds import Clouds, CloudSensor
from radarlib.core.detections import Detections
from radarlib.core.mounting import Mounting, installed
from radarlib.core.sensor import Sensor
from radarlib.dsp.smoothing import running_mean
from radarlib.files.frames import to_codes
from radarlib.files.settings import read_sensor
from radarlib.files.ti_config import read_config
from radarlib.model import Model, default_name, load_model
from radarlib.sources.clouds import CloudIngest, as_cloud
from radarlib.sources.health import STATES
from radarlib.sources.ingest import Ingest, Ingested
from radarlib.tracking.reliability import Reliability
from radarlib.tracking.tracker import Tracked

MAX_RANGE_M = 10_000  # no chirp settings see this far
BLIND = ("blank", "saturated", "frozen")  # of `health.STATES`


class Track(NamedTuple):
    """A confirmed track in one frame. Without an azimuth pair, all after `range_m` are NaN."""

    frame: int
    time_s: float
    track_id: int
    range_m: float
    azimuth_deg: float
    x_m: float
    y_m: float
    vx_mps: float
    vy_mps: float
    var_x_m2: float
    var_y_m2: float
    cov_xy_m2: float


class _Estimates(NamedTuple):
    frame: int
    time_s: float
    tracks: list[Track]
    ood_score: float | None
    crowded: bool | None  # whether the scene seems to hold more than three people
    expected_error_m: float | None  # the predicted GOSPA


class Result(_Estimates):
    """One frame. An estimate is None if the tracker does not give it.

    `health` is "ok" or the sensor's fault. It is read by name only: the tuple has six items.
    """

    health: str

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, health={self.health!r})"


TRACK_ROW = np.dtype(list(Track.__annotations__.items()))
FRAME_ROW = np.dtype(
    [
        ("frame", int),
        ("time_s", float),
        ("count", int),
        ("ood_score", float),
        ("crowded", float),
        ("expected_error_m", float),
        ("health", STATES.dtype),
    ]
)


class Block(NamedTuple):
    """Several frames, as the rows of tracks.csv and frames.csv with NaN for an empty cell."""

    tracks: Array  # of TRACK_ROW
    frames: Array  # of FRAME_ROW
    reports: Array  # the same tracks in the sensor's own axes, as `evaluation.metrics` takes them


def _array(values: ArrayLike) -> Array:
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError("the rows of the given array differ in length") from None


def as_clouds(frames: Any) -> Clouds:
    """From Clouds, or from an array of points for each frame."""
    if isinstance(frames, Clouds):
        return frames
    return Clouds.of([as_cloud(_array(frame)) for frame in frames])


def open_sensor(sensor: Sensor | CloudSensor | str | Path) -> Sensor | CloudSensor:
    """A path is that of a config.json, or of a TI board's .cfg."""
    if isinstance(sensor, Sensor | CloudSensor):
        return sensor
    path = Path(sensor)
    return read_config(path) if path.suffix.lower() == ".cfg" else read_sensor(path)


def track_rows(reports: Array, frames: Array, mounting: Mounting, has_azimuth: bool) -> Array:
    """A TRACK_ROW for each report, whose `frame` is an index into the FRAME_ROWs `frames`."""

    def stacked(*names: str) -> Array:
        return np.array([reports[name] for name in names]).T

    rows, of_frame = np.empty(len(reports), TRACK_ROW), frames[reports["frame"]]
    rows["frame"], rows["time_s"] = of_frame["frame"], of_frame["time_s"]
    rows["track_id"] = reports["id"]
    rows["range_m"] = np.hypot(reports["x_m"], reports["y_m"])
    x_m, y_m = mounting.to_user(stacked("x_m", "y_m")).T
    velocity = mounting.to_user(stacked("vx_mps", "vy_mps")).T
    own = stacked("var_x_m2", "cov_xy_m2", "cov_xy_m2", "var_y_m2").reshape(-1, 2, 2)
    (var_x, cov_xy), (_, var_y) = mounting.covariance_to_user(own).transpose(1, 2, 0)
    planar = np.degrees(np.arctan2(x_m, y_m)), x_m, y_m, *velocity, var_x, var_y, cov_xy
    known = planar if has_azimuth else [np.nan] * len(planar)
    for name, column in zip(Track._fields[4:], known, strict=True):
        rows[name] = column
    return rows


def as_result(tracks: Array, frame: np.void) -> Result:
    """From one frame's TRACK_ROWs and its FRAME_ROW."""
    row: Any = frame.item()
    number, since_first_s, _, *extras, health = row
    score, crowded, error_m = (None if math.isnan(value) else value for value in extras)
    flag = None if crowded is None else bool(crowded)
    rows = [Track(*row) for row in tracks.tolist()]
    result = Result(number, since_first_s, rows, score, flag, error_m)
    result.health = health
    return result


class Tracker:
    """Follows the people in front of one sensor.

    `sensor` is a Sensor or the path of its config.json; or, for point clouds, a CloudSensor or the
    path of a TI board's .cfg. `tracker` is a shipped tracker's name or a tracker's file; the
    default is the best shipped one for such a sensor. `orientation` and `phase_offset_deg` override
    a Sensor's. See Mounting for `mirror` and `angle_offset_deg`.
    """

    def __init__(
        self,
        sensor: Sensor | CloudSensor | str | Path,
        tracker: Model | str | Path | None = None,
        *,
        orientation: str | None = None,
        mirror: bool = False,
        angle_offset_deg: float = 0.0,
        phase_offset_deg: float | None = None,
    ) -> None:
        sensor = open_sensor(sensor)
        if isinstance(sensor, Sensor):
            sensor = installed(sensor, orientation, phase_offset_deg)
        elif orientation is not None or phase_offset_deg is not None:
            raise InputError("an orientation or a phase offset is for raw frames, not for points")
        self.sensor = sensor
        if tracker is None:
            tracker = default_name(clouds=isinstance(sensor, CloudSensor))
        self.model = tracker if isinstance(tracker, Model) else load_model(tracker)
        self.mounting = Mounting(mirror, angle_offset_deg)
        try:  # a trial frame loads the compiled code, so that the first real frame is not late
            self.reset()
            self.update(self.blank_frame)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, ArithmeticError, MemoryError) as error:
            what = "point clouds" if isinstance(sensor, CloudSensor) else "its description"
            raise InputError(f"the tracker's arrays do not fit {what} ({error!r:.80})") from error
        self.reset()

    def reset(self) -> None:
        """Forget everything: the next frame is frame 0."""
        described, period_s = self.model.description, np.r_[self.sensor.frame_period_s]
        self._ingest = (
            Ingest(self.sensor, self.model.detector(self.sensor))
            if isinstance(self.sensor, Sensor)
            else CloudIngest(self.sensor, self.model.cloud_detector(self.sensor))
        )
        self._controller = self.model.controller(period_s)
        self._reliability = None
        if described.reliability is not None:
            self._reliability = Reliability(described.reliability, self.model.arrays)
        self._score_carry, self._blind_s = np.zeros(2), 0.0

    @property
    def blank_frame(self) -> Array:
        return np.zeros(self.sensor.frame_shape if isinstance(self.sensor, Sensor) else 0, "u2")

    @property
    def warnings(self) -> list[str]:
        """What limits the results so far, a line each."""
        if isinstance(self._ingest, CloudIngest):
            return self._ingest.warnings()
        assert isinstance(self.sensor, Sensor)
        if self.sensor.has_azimuth:
            return self._ingest.health.warnings()
        range_only = (
            f"the antennas {list(self.sensor.rx_antennas)} hold no azimuth pair in "
            f"{self.sensor.orientation} mounting, so tracks have a range only, and no angle, x or y"
        )
        for orientation, *_ in self.sensor.chip.azimuth_pairs:
            if self.sensor.mounted(orientation).has_azimuth:
                range_only += f"; if the board is mounted so, use --orientation {orientation}"
        return [range_only, *self._ingest.health.warnings()]

    def update(self, frame: ArrayLike, time_s: float | None = None) -> Result:
        """Track one frame (rx, chirp, sample) of ADC codes or of the SDK's floats, or one cloud.

        A cloud has a row for each point: x_m, y_m, and optionally z_m, speed_mps and snr_db.
        `time_s` is on any clock; without it, frames are one frame period apart.
        A frame that raises InputError changes nothing.
        """
        block = self.process([frame], None if time_s is None else [time_s])
        return as_result(block.tracks, block.frames[0])

    def process(self, frames: Any, time_s: ArrayLike | None = None) -> Block:
        """Like `update` on each of `frames`, but much faster. They may also be Clouds."""
        with one_blas_thread():
            return self.follow(self.detect(frames, time_s))

    def detect(self, frames: Any, time_s: ArrayLike | None = None) -> Ingested:
        """The first half of `process`."""
        clock_s = None if time_s is None else _array(time_s)
        if isinstance(self._ingest, Ingest):
            return self._ingest(self._codes(_array(frames)), clock_s)
        return self._ingest(as_clouds(frames), clock_s)

    def follow(self, ingested: Ingested) -> Block:
        """The second half."""
        rows = np.empty(len(ingested.frame), FRAME_ROW)
        tracked = self._controller.track(ingested.detections, np.array([0, len(rows)]))
        if self.model.description.settings.rest_s > 0:
            tracked = self._unless_blind(ingested, tracked)
        estimates = self._estimates(ingested.detections, tracked)
        if not (np.hypot(tracked.reports["x_m"], tracked.reports["y_m"]) < MAX_RANGE_M).all():
            raise InputError(f"the tracker's weights are unusable: a track is past {MAX_RANGE_M} m")
        columns = ingested.frame, ingested.time_s, tracked.counts, *estimates, ingested.health
        for name, column in zip(FRAME_ROW.names or (), columns, strict=True):
            rows[name] = column
        tracks = track_rows(tracked.reports, rows, self.mounting, self.sensor.has_azimuth)
        return Block(tracks, rows, tracked.reports)

    def _unless_blind(self, ingested: Ingested, tracked: Tracked) -> Tracked:
        """A sensor that sees nothing for `delete_s` shows no track, not even one at rest."""
        shown = np.empty(len(ingested.frame), bool)
        for frame, dt_s in enumerate(ingested.detections.dt_s.tolist()):
            self._blind_s = self._blind_s + dt_s if ingested.health[frame] in BLIND else 0.0
            shown[frame] = self._blind_s <= self.model.description.settings.delete_s
        reports = tracked.reports[shown[tracked.reports["frame"]]]
        return Tracked(tracked.frames, reports, tracked.states * shown[:, None])

    def _codes(self, frames: Array) -> Array:
        assert isinstance(self.sensor, Sensor)
        shape = self.sensor.frame_shape
        if frames.shape[1:] not in (shape, (1, *shape)):
            raise InputError(
                f"a frame has the shape {frames.shape[1:]}, but the settings imply {shape} "
                "for antennas, chirps and samples"
            )
        if len(frames) == 0:
            raise InputError("there are no frames")
        return to_codes(frames, self.sensor.chip).reshape(-1, *shape)

    def _estimates(
        self, detections: Detections, tracked: Tracked
    ) -> tuple[ArrayLike, ArrayLike, ArrayLike]:
        """ood_score, crowded and expected_error_m; NaN where this tracker has no estimate."""
        flag, starts = self.model.description.flag, np.array([0, len(detections.dt_s)])
        if self._reliability is not None:
            return self._reliability(detections, tracked)
        if not isinstance(self._controller, Policy) or flag is None:
            return np.nan, np.nan, np.nan
        score = ood_score(self._controller.values(tracked), flag.score)[:, None]
        score = running_mean(score, detections.dt_s, starts, flag.memory_s, self._score_carry)[:, 0]
        # A blank frame also has a high score, so a frame without tracks is never flagged.
        return score, (score > flag.threshold) & (tracked.counts > 0), np.nan
