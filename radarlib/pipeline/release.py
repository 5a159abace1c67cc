"""An earlier release's default tracker on today's recordings. Its code comes from git's history."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.recording import Recording
from radarlib.evaluation.metrics import score_frames
from radarlib.evaluation.sequences import truth_of
from radarlib.files.folder import write_recording
from radarlib.tracking.management import REPORT
from radarlib.training.rooms import AnyRoom

# It uses only what every release documents.
SCRIPT = """
import numpy as np
from radarlib.files.folder import read_recording
from radarlib.live import Tracker
for folder in iter(input, ""):
    recording = read_recording(folder, labels=False)
    tracker = Tracker(recording.sensor, "learned")
    np.save("tracks.npy", np.concatenate([tracker.process(*b).tracks for b in recording.blocks()]))
    print(flush=True)
"""


def has_release(commit: str) -> bool:
    """False in a shallow clone, or outside a clone."""
    return subprocess.run(["git", "cat-file", "-e", commit], capture_output=True).returncode == 0


def score_release(room: AnyRoom, commit: str) -> dict[str, Array]:
    """A run: `scores`, the `metrics.SCORE` in each frame of the room's recordings."""
    root = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], text=True).strip()
    code = subprocess.check_output(["git", "archive", "--format=zip", commit, "radarlib"], cwd=root)
    scores, command = [], [sys.executable, "-c", SCRIPT]
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(code)).extractall(folder)
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        environment = os.environ | {"PYTHONPATH": folder}
        with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as release:
            assert release.stdin and release.stdout
            for recording in room.recordings():
                with tempfile.TemporaryDirectory() as copy:
                    write_recording(recording, Path(copy))
                    print(copy, file=release.stdin, flush=True)
                    if not release.stdout.readline():
                        raise RuntimeError(f"the release {commit} failed")
                scores.append(_score(np.load(Path(folder, "tracks.npy")), recording))
            print(file=release.stdin, flush=True)
    return {"scores": np.concatenate(scores)}


def _score(tracks: Array, recording: Recording) -> Array:
    reports, truth = np.zeros(len(tracks), REPORT), truth_of(recording)
    for name in ("x_m", "y_m", "var_x_m2", "var_y_m2", "cov_xy_m2"):
        reports[name] = np.nan_to_num(tracks[name])
    reports["id"] = tracks["track_id"]
    if not recording.sensor.has_azimuth:
        reports["y_m"] = tracks["range_m"]
    counts = np.bincount(tracks["frame"], minlength=len(truth))
    return score_frames(reports, counts, truth, np.array([0, len(truth)]), False)
