"""A recording in Infineon's layout: <recording>/<device>/radar.npy, beside its config.json."""

import json
from pathlib import Path

import numpy as np

from radarlib.base import InputError
from radarlib.core.recording import Recording
from radarlib.files.disk import errors_named, unfinished_mark, whole_folder
from radarlib.files.frames import FrameFile, read_header, write_frames
from radarlib.files.labels import with_labels
from radarlib.files.settings import read_sensor, write_sensor
from radarlib.files.tables import read_times, write_labels

DEVICE = "RadarIfxAvian_00"
FRAMES, SETTINGS, TIMES, LABELS = "radar.npy", "config.json", "radar_timestamp.csv", "labels.csv"


def is_cloud_file(path: Path) -> bool:
    """Any file but those of this layout is taken to hold point clouds."""
    return path.is_file() and path.name not in (FRAMES, SETTINGS, TIMES)


def devices_in(path: Path) -> list[Path]:
    """The folders directly below `path` that hold a radar.npy."""
    return sorted(file.parent for file in path.glob(f"[!.]*/{FRAMES}") if file.is_file())


def find_device(path: Path) -> Path:
    """The folder that holds radar.npy, given that folder, the recording's or the file itself."""
    path = Path(path)
    with errors_named(path):
        if not path.exists():
            raise InputError("no such folder or file")
        if not path.is_dir():
            if path.name == FRAMES:
                return path.parent
            raise InputError(f"is a file; name the recording's folder, which holds {FRAMES}")
        if (path / FRAMES).is_file():
            return path
        devices = devices_in(path)
        if not devices:
            raise InputError(f"no {FRAMES} in this folder or directly below it")
        if len(devices) > 1:
            names = ", ".join(device.name for device in devices[:5])
            raise InputError(
                f"holds several sensors ({names}); name the folder of one, or give --site"
            )
        return devices[0]


def read_recording(path: Path, *, labels: bool = True) -> Recording:
    """Open a recording, with its labels.csv if it has one and `labels` is set.

    Frames stay on disk until they are sliced, so a bad sample raises InputError only then.
    """
    device = find_device(path)
    with errors_named(device / FRAMES):
        shape = read_header(device / FRAMES)[0]
    sensor = read_sensor(device / SETTINGS, shape)
    frames = FrameFile(device / FRAMES, sensor)
    if (device / TIMES).exists():
        is_cut = unfinished_mark(device / FRAMES).exists()
        time_s, start_s = read_times(device / TIMES, len(frames), sensor.frame_period_s, is_cut)
    else:
        time_s, start_s = np.arange(len(frames)) * sensor.frame_period_s, None
    recording, table = Recording(sensor, frames, time_s, start_time_s=start_s), find_labels(path)
    return with_labels(recording, table) if labels and table.exists() else recording


def find_labels(path: Path) -> Path:
    """Where a recording's labels are, if it has any: beside radar.npy, or in the folder above."""
    device = find_device(path)
    above = Path(path) if device.parent == Path(path) != device else device.resolve().parent
    return device / LABELS if (device / LABELS).exists() else above / LABELS


def check_file_name(radar: str) -> None:
    if Path(radar).name != radar or radar.startswith("."):
        raise InputError(f"the radar's name {radar!r} cannot be that of a file")


def check_vacant(path: Path) -> None:
    """Refuse a folder in which a new recording would replace, or mix with, another."""
    taken = [path / name for name in (DEVICE, FRAMES, LABELS, "meta.json")]
    if any(file.exists() for file in taken) or any(path.glob(f"[!.]*/{FRAMES}")):
        raise InputError(f"{path}: already holds a recording, which is never overwritten")


def write_recording(recording: Recording, path: Path) -> None:
    """Write a new recording, with its labels, and with timestamps unless they are 0, T, 2T...."""
    path = Path(path)
    check_vacant(path)
    with whole_folder(path) as draft:
        write_device(recording, draft / DEVICE)
        if recording.labels is not None:
            write_labels(recording.labels, recording.counts, draft / LABELS)


def write_device(recording: Recording, device: Path) -> None:
    """One sensor's new folder."""
    sensor = recording.sensor
    device.mkdir()
    write_frames(recording, device / FRAMES)
    write_sensor(sensor, device / SETTINGS)
    (device / "format.version").write_text("1.0.0\n")
    meta = {
        "adc_resolution": sensor.chip.adc_max.bit_length(),
        "description": f"{sensor.chip.name} frames, written by radarlib",
    }
    (device / "meta.json").write_text(json.dumps(meta, indent=4) + "\n")
    even_s = np.arange(len(recording.frames)) * sensor.frame_period_s
    if recording.start_time_s or not np.allclose(recording.time_s, even_s, rtol=0, atol=1e-6):
        np.savetxt(device / TIMES, (recording.start_time_s or 0) + recording.time_s, "%.6f")
