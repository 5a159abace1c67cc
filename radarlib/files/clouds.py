"""A file of point clouds, of whichever kind its content shows."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import CloudRecording, Clouds, CloudSensor, Z, in_blocks
from radarlib.files.disk import errors_named
from radarlib.files.point_tables import Frame, table_frames
from radarlib.files.tables import MAX_UNIX_S, MAX_USUAL_M, MIN_UNIX_S, never_falling
from radarlib.files.ti_config import cloud_sensor, read_config
from radarlib.files.ti_packets import MAGIC, MAX_PACKET, PacketParser
from radarlib.files.visualizer import read_visualizer

LABELS = ".labels.csv"  # in place of the file's suffix
CHUNK_BYTES = 2**18
FRAMES_CHECKED = 500  # a table's first frames give its frame period, and show its units
MAX_PERIOD_S = 5.0
DEFAULT_PERIOD_S = 0.1  # of a table whose times do not advance

Frames = Callable[[list[str]], Iterable[Frame]]  # reads from the start, and adds to the warnings


def read_clouds(
    path: Path, *, config: Path | None = None, frame_period_s: float | None = None
) -> CloudRecording:
    """Open a serial capture, the Visualizer's JSON or a table of points.

    Captures and tables stay on disk, so a fault far into one raises InputError only in `blocks`.
    """
    path = Path(path)
    given = None if config is None else read_config(Path(config), frame_period_s)
    with errors_named(path):
        if frame_period_s is not None:
            cloud_sensor(frame_period_s=frame_period_s)
        with path.open("rb") as file:
            head = file.read(2 * MAX_PACKET)
        if MAGIC in head:
            sensor = given or _sensor_beside(path, frame_period_s)
            return _recording(path, sensor, lambda notes: _capture_frames(path, sensor, notes))
        if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return _from_visualizer(path, frame_period_s)
        if b"\0" in head[:4096]:
            raise InputError("is neither UTF-8 text nor a capture with one of TI's packets")
        if given is None and path.with_suffix(".cfg").is_file():
            given = read_config(path.with_suffix(".cfg"), frame_period_s)
        return _from_table(path, given, frame_period_s)


def labels_beside(path: Path) -> Path:
    return path.with_suffix(LABELS)


def configs_beside(path: Path) -> list[Path]:
    files = path.parent.glob("[!.]*")
    return sorted(file for file in files if file.suffix.lower() == ".cfg" and file.is_file())


def _recording(path: Path, sensor: CloudSensor, frames: Frames) -> CloudRecording:
    first = next(iter(frames([])), None)
    if first is None:
        raise InputError("holds no whole frame")
    start_s, warnings = first.clock_s, list[str]()

    def blocks() -> Iterator[tuple[Clouds, Array]]:
        warnings.clear()
        done, latest_s = 0, 0.0
        with errors_named(path):
            for clouds, clock_s in in_blocks((f.cloud, f.clock_s) for f in frames(warnings)):
                if abs(clock_s).max() > MAX_UNIX_S:
                    raise InputError(f"the times reach {clock_s.max():g}, so they are not seconds")
                time_s = never_falling(np.r_[latest_s, clock_s - start_s].round(6), done - 1)[1:]
                done, latest_s = done + len(time_s), time_s[-1]
                yield clouds, time_s

    unix_s = start_s if MIN_UNIX_S < start_s < MAX_UNIX_S else None
    return CloudRecording(sensor, blocks, start_time_s=unix_s, warnings=warnings)


def _sensor_beside(path: Path, frame_period_s: float | None) -> CloudSensor:
    found = configs_beside(path)
    found = [config for config in found if config.stem == path.stem] or found
    if len(found) == 1:
        return read_config(found[0], frame_period_s)
    if frame_period_s is None:
        raise InputError(
            f"a capture holds no times, and {len(found) or 'no'} .cfg files lie beside it; "
            "give --config FILE or --frame-period SECONDS"
        )
    return cloud_sensor(frame_period_s=frame_period_s)


def _torn(count: int) -> list[str]:
    return [f"{count} torn packet{' was' if count == 1 else 's were'} dropped"] if count else []


def _capture_frames(path: Path, sensor: CloudSensor, warnings: list[str]) -> Iterator[Frame]:
    parser = PacketParser()
    with path.open("rb") as file:
        for chunk in itertools.chain(iter(lambda: file.read(CHUNK_BYTES), b""), [b""]):
            for packet in parser.feed(chunk, final=not chunk):
                yield Frame(packet.number, packet.periods * sensor.frame_period_s, packet.cloud)
    warnings += _torn(parser.torn)


def _from_visualizer(path: Path, frame_period_s: float | None) -> CloudRecording:
    sensor, frames, torn = read_visualizer(path, frame_period_s)

    def replay(warnings: list[str]) -> list[Frame]:
        warnings += _torn(torn)
        return frames

    return _recording(path, sensor, replay)


def _from_table(path: Path, given: CloudSensor | None, period_s: float | None) -> CloudRecording:
    period_s = given.frame_period_s if given else period_s
    first = list(itertools.islice(table_frames(path, period_s), FRAMES_CHECKED))
    steps_s = np.diff([frame.clock_s for frame in first])
    usual_s = float(np.median(steps_s[steps_s > 0])) if (steps_s > 0).any() else DEFAULT_PERIOD_S
    if usual_s > MAX_PERIOD_S:
        raise InputError(f"the frames are {usual_s:g} apart, so the times are not seconds")
    if len(steps_s) > 2 and (steps_s == 0).mean() > 0.75:
        raise InputError("most frames have the time of the one before, so the times are too coarse")
    range_m = np.hypot(*Clouds.of([frame.cloud for frame in first]).points[:, :Z].T)
    if (range_m > MAX_USUAL_M).sum() > len(range_m) / 2:
        raise InputError(f"most points are past {MAX_USUAL_M} m, so they are not in metres")
    sensor = given or cloud_sensor(frame_period_s=max(round(usual_s, 6), 1e-3))
    recording = _recording(path, sensor, lambda _: table_frames(path, period_s))
    return replace(recording, renumbered=any(f.number != index for index, f in enumerate(first)))
