"""Wall time and memory of each command and of the Python interface, on small and large inputs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import crowds, points
from benchmarks.harness import ROOT
from radarlib.cli.common import PAPER_SENSOR
from radarlib.files.folder import read_recording
from radarlib.files.settings import write_sensor
from radarlib.live import Tracker
from radarlib.model import default_name, shipped_names

HOUR_FRAMES = 36_000
OTHER_SENSOR = PAPER_SENSOR.model_copy(
    update={
        "start_frequency_hz": 58e9,
        "end_frequency_hz": 63e9,
        "samples": 512,
        "chirps": 32,
        "frame_period_s": 0.04,
    }
)


class Timing(NamedTuple):
    task: str
    input: str
    seconds: float
    target_s: float | None = None
    peak_mb: float | None = None


def timed(task: str, given: str, *arguments: object, target_s: float | None = None) -> Timing:
    """One run of `radarlib`, from the start of its process to the end."""
    command = [sys.executable, "-m", "benchmarks.stopwatch", "-m", "radarlib", *map(str, arguments)]
    user = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    seconds, peak_mb = map(float, subprocess.check_output(command, cwd=ROOT, env=user).split())
    return Timing(task, given, seconds, target_s, peak_mb)


def warmed(task: str, given: str, *arguments: object, target_s: float | None = None) -> Timing:
    """The median of three runs, after one that may have to compile."""
    runs = [timed(task, given, *arguments, target_s=target_s) for _ in range(4)]
    return sorted(runs[1:], key=lambda run: run.seconds)[1]


def command_line(folder: Path) -> Iterator[Timing]:
    yield warmed("--help", "", "--help", target_s=0.5)
    out, default = ("--out", folder / "out"), default_name()
    short, name = folder / "short", "78 frames"
    timed("", "", "simulate", short, "--frames", 78)
    if shared := os.environ.get("RADARLIB_SHARED"):
        short, name = Path(shared, "recordings", "walker-3rx").resolve(), "walker-3rx"
    yield warmed("track, tuned", name, "track", short, *out, "--tracker", "tuned", target_s=2)
    yield warmed(f"track, {default}", name, "track", short, *out, target_s=6)
    yield timed(f"track --animate, {default}", name, "track", short, *out, "--animate")

    for frames, target_s in (HOUR_FRAMES // 10, None), (HOUR_FRAMES, 36):
        path, name = folder / f"{frames}", f"{frames} frames"
        yield timed("simulate", name, "simulate", path, "--frames", frames, "--people", 3)
        yield timed("track, tuned", name, "track", path, *out, "--tracker", "tuned")
        yield timed(f"track, {default}", name, "track", path, *out, target_s=target_s)
        yield timed("evaluate, tuned", name, "evaluate", path, "--tracker", "tuned")
    fitted = folder / f"{HOUR_FRAMES // 10}", "--held-out", folder / "short"
    tune = "tune", *fitted, "--out", folder / "mine.npz"
    yield timed(f"tune, {default}", f"{HOUR_FRAMES // 10} frames", *tune)

    for people in 5, 50:
        path, name = folder / f"{people} people", f"{people} people, 3000 frames"
        yield timed("simulate", name, "simulate", path, "--frames", 3000, "--people", people)
        yield timed(f"track, {default}", name, "track", path, *out)
        yield timed(f"evaluate, {default}", name, "evaluate", path, "--tracker", default)

    write_sensor(OTHER_SENSOR, folder / "config.json")
    path, name = folder / "other", "1000 frames of 3 x 32 x 512"
    other = "--frames", 1000, "--config", folder / "config.json"
    yield timed("simulate", name, "simulate", path, *other)
    yield timed(f"track, {default}", name, "track", path, *out)


def captures(folder: Path) -> Iterator[Timing]:
    options = "--out", folder / "out", "--frame-period", points.PERIOD_S
    for minutes, target_s in (6, None), (60, 10):
        path, name = folder / f"{minutes}.bin", f"a TI capture of {minutes} minutes"
        points.write_capture(path, 60 * minutes)
        yield warmed("track, points", name, "track", path, *options, target_s=target_s)


def python_interface(folder: Path) -> Iterator[Timing]:
    recording = read_recording(folder / f"{HOUR_FRAMES // 10}")
    for name in shipped_names():
        tracker, times_s = Tracker(recording.sensor, name), []
        for frame in recording.frames[:1000]:
            start_s = time.perf_counter()
            tracker.update(frame)
            times_s.append(time.perf_counter() - start_s)
        slow_s = float(np.quantile(times_s, 0.99))
        yield Timing(f"Tracker.update, {name}", "one frame, 99th percentile", slow_s, 0.005)
    for layout, people, frames in product(crowds.LAYOUTS, (5, 50), (3000, 30_000)):
        for task, seconds in crowds.times_s(layout, people, frames).items():
            yield Timing(task, f"{people} targets {layout}, {frames} frames", seconds)


def rows() -> Iterator[Timing]:
    (ROOT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        yield from command_line(Path(folder))
        yield from captures(Path(folder))
        yield from python_interface(Path(folder))
