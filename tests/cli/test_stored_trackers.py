"""Trackers as each released format stored them. These files are never regenerated."""

from pathlib import Path

import numpy as np
import pytest

from radarlib.live import Tracker

STORED = sorted(Path(__file__).parents[1].glob("format-*/*.npz"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_tracker_still_follows_a_walker(walk, path):
    tracks = Tracker(walk.sensor, path).process(walk.frames).tracks
    true_x_m, true_y_m = walk.labels[tracks["frame"], 0].T
    near = np.hypot(tracks["x_m"] - true_x_m, tracks["y_m"] - true_y_m) < 0.45
    assert len(set(tracks["frame"][near])) > 0.7 * len(walk.frames)
