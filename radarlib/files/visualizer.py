"""The JSON that TI's Industrial Visualizer saves."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import COLUMNS, MAX_POINTS, SNR, SPEED, CloudSensor, Z, is_plausible
from radarlib.files.point_tables import Frame
from radarlib.files.ti_config import TiConfig, parse_config
from radarlib.files.ti_packets import decibels

MAX_BYTES = 2**28  # the file is read whole


def read_visualizer(path: Path, period_s: float | None) -> tuple[CloudSensor, list[Frame], int]:
    """The radar, its frames, and how many more the Visualizer marked as damaged."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is past the limit of {MAX_BYTES >> 20} MB for JSON")
    try:
        saved = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {error!s:.100}") from None
    try:
        config = parse_config(saved["cfg"], period_s)
        # The demos that track send the SNR as a ratio, and the others in decibels.
        is_ratio = "tracking" in str(saved.get("demo")).lower()
        frames = [
            Frame(index, _seconds(entry["timestamp"]), _cloud(entry["frameData"], is_ratio))
            for index, entry in enumerate(saved["data"])
            if not float(entry["frameData"].get("error") or 0)
        ]
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(
            "is not the Industrial Visualizer's JSON, which has cfg, and data with a timestamp "
            f"and frameData for each frame ({error!r:.60})"
        ) from None
    _undo_mounting([frame.cloud for frame in frames], config)
    return config.sensor, frames, len(saved["data"]) - len(frames)


def _seconds(timestamp_ms: Any) -> float:
    if not math.isfinite(time_s := float(timestamp_ms) / 1000):
        raise InputError("a timestamp is not a number")
    return time_s


def _cloud(frame: Any, is_ratio: bool) -> Array:
    points = [point[: len(COLUMNS)] for point in frame.get("pointCloud") or []]
    cloud = np.array(points, float).reshape(len(points), len(COLUMNS))
    if is_ratio:
        cloud[:, SNR] = decibels(cloud[:, SNR])
    if len(cloud) > MAX_POINTS or not is_plausible(cloud) or np.isnan(cloud[:, Z]).any():
        raise InputError(f"a frame has over {MAX_POINTS:,} points, or a point out of range")
    return cloud


def _undo_mounting(clouds: list[Array], config: TiConfig) -> None:
    """The Visualizer turns and raises points by sensorPosition as it draws them.

    It saves a file before it draws the last frame, which is then in the radar's axes already.
    """
    sin, cos = math.sin(math.radians(config.yaw_deg)), math.cos(math.radians(config.yaw_deg))
    turning = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ config.sensor.levelling
    usual_z_m = None
    for cloud in filter(len, clouds):
        own = (cloud[:, :SPEED] - [0, 0, config.sensor.height_m or 0]) @ turning
        z_m = own[:, Z].mean()
        is_last = cloud is clouds[-1] and usual_z_m is not None
        if not (is_last and abs(cloud[:, Z].mean() - usual_z_m) < abs(z_m - usual_z_m)):
            cloud[:, :SPEED], usual_z_m = own, z_m
