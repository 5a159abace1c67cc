"""Point clouds: what a radar sends if it detects on its own chip."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from radarlib.base import Array, Config
from radarlib.core.detections import Detections, offsets

# A cloud is float32 (point, 5), in the radar's axes: y is straight ahead and z is up. Speed is
# radial, and positive when receding. The last three columns are NaN if they are not measured.
COLUMNS = ("x_m", "y_m", "z_m", "speed_mps", "snr_db")
X, Y, Z, SPEED, SNR = range(5)
MAX_POINTS = 10_000  # in one frame
MAX_VALUE = 1000  # in any column
BLOCK_FRAMES, BLOCK_POINTS = 2048, 2**16


class CloudSensor(Config):
    """A radar that sends points."""

    frame_period_s: float = Field(ge=1e-3, le=60)
    height_m: float | None = Field(default=None, ge=0, le=100)  # above the floor, if known
    tilt_deg: float = Field(default=0, ge=-90, le=90)  # positive is down

    @property
    def has_azimuth(self) -> bool:
        return True

    @property
    def levelling(self) -> Array:
        """(3, 3): turns a point in the radar's axes into axes whose z is vertical."""
        sin, cos = math.sin(math.radians(self.tilt_deg)), math.cos(math.radians(self.tilt_deg))
        return np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])


class Clouds(NamedTuple):
    """Consecutive frames. Frame i has points[first[i] : first[i + 1]]."""

    points: Array  # (point, 5) float32
    first: Array  # (frame + 1,) int64

    @classmethod
    def of(cls, clouds: Sequence[Array]) -> Self:
        points = np.concatenate([np.empty((0, len(COLUMNS))), *clouds], dtype=np.float32)
        return cls(points, offsets([len(cloud) for cloud in clouds]))

    @property
    def frames(self) -> int:
        return len(self.first) - 1

    def per_point(self, values: Array) -> Array:
        """Repeat a value of each frame for each of its points."""
        return np.repeat(values, np.diff(self.first))

    def backwards(self) -> Self:
        """The last frame comes first, and every radial speed changes its sign."""
        points = self.points[::-1].copy()
        points[:, SPEED] *= -1
        return type(self)(points, self.first[-1] - self.first[::-1])


# As `detections.Detector`, for clouds with their dt_s.
CloudDetector = Callable[[Clouds, Array], Detections]
TimedClouds = Iterable[tuple[Array, float]]  # each frame's cloud and time


@dataclass(frozen=True)
class CloudRecording:
    """Like a Recording. Its length is known only once it has been read."""

    sensor: CloudSensor
    blocks: Callable[[], Iterator[tuple[Clouds, Array]]]  # frames, with their times from 0
    labels: Array | None = None
    counts: Array | None = None
    start_time_s: float | None = None
    renumbered: bool = False  # whether a table numbers its frames other than 0, 1, 2...
    warnings: list[str] = field(default_factory=list)  # complete once `blocks` has run to its end

    @property
    def time_s(self) -> Array:
        """(frame,). This reads the whole recording."""
        return np.concatenate([time_s for _, time_s in self.blocks()])


def in_blocks(frames: TimedClouds) -> Iterator[tuple[Clouds, Array]]:
    """Gather single frames into blocks of bounded size."""
    clouds, time_s, points = [], [], 0
    for cloud, now_s in frames:
        clouds.append(cloud)
        time_s.append(now_s)
        points += len(cloud)
        if len(clouds) == BLOCK_FRAMES or points >= BLOCK_POINTS:
            yield Clouds.of(clouds), np.array(time_s)
            clouds, time_s, points = [], [], 0
    if clouds:
        yield Clouds.of(clouds), np.array(time_s)


def is_plausible(cloud: Array) -> bool:
    """Whether every point has an x and a y, and no value is past MAX_VALUE."""
    return not ((np.abs(cloud) > MAX_VALUE).any() or np.isnan(cloud[:, :Z]).any())
