"""The recordings of a site's radars: which belong together, and their frames in order of time."""

import csv
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import CloudRecording, Clouds
from radarlib.core.recording import Recording
from radarlib.files.clouds import read_clouds
from radarlib.files.disk import errors_named
from radarlib.files.folder import (
    FRAMES,
    TIMES,
    devices_in,
    find_device,
    is_cloud_file,
    read_recording,
)
from radarlib.files.point_tables import table_frames
from radarlib.files.tables import MIN_UNIX_S, timestamps
from radarlib.site.plan import Site

NOT_POINTS = (".cfg", ".yaml", ".yml", ".png", ".jpg", ".mp4")  # of files named after a radar
Recordings = Mapping[str, Recording | CloudRecording]
Blocks = dict[str, tuple[Any, Array]]  # some radars' next frames, with their times on one clock
Watcher = Callable[[Blocks], None]


def radar_name(path: Path) -> str:
    """That of the device's folder, or the stem of a file of points."""
    if is_cloud_file(path):
        return path.stem
    return Path(os.path.abspath(find_device(path))).name  # noqa: PTH100 (a link keeps its name)


def point_files(folder: Path) -> list[Path]:
    """Those in a folder that open as point clouds."""
    found = []
    for file in sorted(folder.glob("[!.]*")):
        if is_cloud_file(file) and file.suffix.lower() not in NOT_POINTS:
            with suppress(InputError):
                read_clouds(file, frame_period_s=1.0)
                found.append(file)
    return found


def radar_names(path: Path) -> list[str]:
    """Of all the radars in a recording's folder, or of the one that `path` is."""
    found = [*devices_in(path), *point_files(path)] if _holds_radars(path) else []
    return [radar_name(each) for each in found or [path]]


def _sole_radar(path: Path) -> dict[str, Path]:
    """A bad path is left for `open_radars` to explain."""
    with suppress(InputError, OSError):
        if _holds_radars(path) and not devices_in(path) and len(files := point_files(path)) == 1:
            path = files[0]
        return {radar_name(path): path}
    return {path.name: path}


def _radars_in(path: Path, site: Site) -> dict[str, Path]:
    paths = [path]
    if _holds_radars(path):
        files = (file for file in sorted(path.iterdir()) if file.stem in site.radars)
        named = [file for file in files if file.is_file() and file.suffix.lower() not in NOT_POINTS]
        paths = [*devices_in(path), *named] or point_files(path) or paths
    names = [radar_name(each) for each in paths]
    with errors_named(path):
        for name in names:
            site.pose(name)
            if names.count(name) > 1:
                raise InputError(f"holds two recordings of the radar {name}; name the one to use")
    return dict(zip(names, paths, strict=True))


def _holds_radars(path: Path) -> bool:
    return path.is_dir() and not (path / FRAMES).is_file()


def group_paths(
    paths: Sequence[Path],
    site: Site | None,
    caught: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> list[dict[str, Path]]:
    """The radars of each set of tracks, in the site's order. Each path is read within `caught`.

    Recordings' folders stay apart. Files and devices' folders join each other, and a sole
    recording's folder. If that would give a radar twice, only those in one folder join.
    """
    if site is None:
        return [_sole_radar(Path(path)) for path in paths]
    found: list[tuple[Path, dict[str, Path]]] = []
    for path in map(Path, paths):
        with caught():
            found.append((path, _radars_in(path, site)))
    names = [name for _, radars in found for name in radars]
    together = len(set(names)) == len(names) and sum(_holds_radars(p) for p, _ in found) < 2
    groups: dict[Path | None, dict[str, Path]] = {}
    for path, radars in found:
        folder = (path if _holds_radars(path) else path.parent).resolve()
        key = None if together else folder
        if any(name in groups.get(key, ()) for name in radars):
            key = path.resolve()
        groups.setdefault(key, {}).update(radars)
    return [{name: own[name] for name in site.radars if name in own} for own in groups.values()]


def open_radars(
    paths: Mapping[str, Path], config: Path | None = None, frame_period_s: float | None = None
) -> dict[str, Recording | CloudRecording]:
    """Without labels. Of several radars, each `start_time_s` is kept on whatever clock it is."""
    recordings: dict[str, Recording | CloudRecording] = {}
    for name, path in paths.items():
        recordings[name] = recording = (
            read_clouds(path, config=config, frame_period_s=frame_period_s)
            if is_cloud_file(path)
            else read_recording(path, labels=False)
        )
        if len(paths) > 1 and recording.start_time_s is None:
            recordings[name] = replace(recording, start_time_s=_first_timestamp(path))
    return recordings


def _first_timestamp(path: Path) -> float | None:
    with suppress(InputError, OSError, csv.Error):  # a capture has none, and radar.npy may not
        if is_cloud_file(path):
            return next(table_frames(path, None)).clock_s
        return next(timestamps(find_device(path) / TIMES))
    return None


def starts_s(recordings: Recordings) -> Iterator[float]:
    """When each begins. The first on Unix time and the first on another clock begin at 0."""
    origins_s: dict[bool, float] = {}
    for start_s in (recording.start_time_s for recording in recordings.values()):
        yield (
            0 if start_s is None else start_s - origins_s.setdefault(start_s > MIN_UNIX_S, start_s)
        )


def sliced(frames: Array | Clouds, start: int, stop: int) -> Any:
    if not isinstance(frames, Clouds):
        return frames[start:stop]
    first = frames.first[start : stop + 1]
    return Clouds(frames.points[first[0] : first[-1]], first - first[0])


def _from_zero(
    recording: Recording | CloudRecording, start_s: float
) -> Iterator[tuple[Any, Array]]:
    for frames, own_s in recording.blocks():
        time_s = np.round(own_s + start_s, 6)
        if (early := int(np.searchsorted(time_s, 0))) < len(time_s):
            yield sliced(frames, early, len(time_s)), time_s[early:]


def in_step(recordings: Recordings) -> Iterator[Blocks]:
    """All radars' frames, one short stretch of time after another, from the first one's start."""
    readers = dict(
        zip(recordings, map(_from_zero, recordings.values(), starts_s(recordings)), strict=True)
    )
    held = {name: block for name, reader in readers.items() if (block := next(reader, None))}
    while held:
        until_s, blocks = min(time_s[-1] for _, time_s in held.values()), {}
        for name, (frames, time_s) in list(held.items()):
            if count := int(np.searchsorted(time_s, until_s, "right")):
                blocks[name] = sliced(frames, 0, count), time_s[:count]
            if count < len(time_s):
                held[name] = sliced(frames, count, len(time_s)), time_s[count:]
            elif block := next(readers[name], None):
                held[name] = block
            else:
                del held[name]
        yield blocks


def time_order(time_s: Array, radar: Array) -> Array:
    """Of frames at one time the first radar's comes last, so that its tracks rest on them all."""
    return np.lexsort((-radar, time_s))


def frames_in_order(recordings: Recordings) -> Iterator[tuple[str, Array, float]]:
    """Each frame with its radar's name and its time, as `SiteTracker.update` takes them."""
    names = list(recordings)
    for blocks in in_step(recordings):
        each = [
            (name, frame, now_s)
            for name, (frames, time_s) in blocks.items()
            for frame, now_s in zip(_single(frames), time_s.tolist(), strict=True)
        ]
        keys = np.array([(now_s, names.index(name)) for name, _, now_s in each])
        yield from (each[index] for index in time_order(*keys.T))


def _single(frames: Array | Clouds) -> Sequence[Array]:
    return np.split(frames.points, frames.first[1:-1]) if isinstance(frames, Clouds) else [*frames]
