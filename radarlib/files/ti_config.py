"""The .cfg file of commands that sets a TI board up."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from radarlib.base import InputError, explain
from radarlib.core.clouds import CloudSensor
from radarlib.files.disk import errors_named
from radarlib.files.text import number, open_text

MAX_BYTES = 2**20


class TiConfig(NamedTuple):
    sensor: CloudSensor
    yaw_deg: float  # tracks stay in the radar's own azimuth, so only the Visualizer's files need it


def cloud_sensor(**fields: float | None) -> CloudSensor:
    """A CloudSensor from a user's values."""
    try:
        return CloudSensor.model_validate(fields)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def parse_config(lines: Iterable[str], frame_period_s: float | None = None) -> TiConfig:
    """The last frameCfg and sensorPosition count. `frame_period_s` overrides the first."""
    commands = {}
    for line, text in enumerate(lines, 1):
        name, *words = text.partition("%")[0].partition("#")[0].split() or [""]
        if name.lower() in ("framecfg", "sensorposition"):
            commands[name.lower()] = [number(word, line, f"a value of {name}") for word in words]
    if frame_period_s is None:
        frame = commands.get("framecfg", [])
        if len(frame) < 5:
            raise InputError("has no frameCfg line with a frame period; give --frame-period")
        # The AWR2x44's frameCfg has eight values, with the number of samples before the period.
        frame_period_s = frame[5 if len(frame) == 8 else 4] / 1000
    position = commands.get("sensorposition")
    if position is None:
        return TiConfig(cloud_sensor(frame_period_s=frame_period_s), 0.0)
    if len(position) not in (3, 5):
        raise InputError("sensorPosition must end with a height, a yaw and a tilt")
    height_m, yaw_deg, tilt_deg = position[-3:]  # the xWRL6432's begins with an x and a y
    # Examples leave the height at 0 where it does not matter.
    fields = {"height_m": height_m or None, "tilt_deg": tilt_deg}
    return TiConfig(cloud_sensor(frame_period_s=frame_period_s, **fields), yaw_deg)


def read_config(path: Path, frame_period_s: float | None = None) -> CloudSensor:
    with errors_named(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"is larger than {MAX_BYTES >> 20} MB, so it is not a .cfg file")
        with open_text(path) as file:
            return parse_config(file, frame_period_s).sensor
