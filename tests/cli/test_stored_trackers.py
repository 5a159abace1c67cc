"""Trackers as each released format stored them. These files are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest

from radarlib.files.folder import read_recording
from radarlib.live import Tracker
from radarlib.model import load_model

STORED = sorted(Path(__file__).parents[1].glob("format-*/*.npz"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_tracker_still_follows_a_walker(walk, path):
    tracks = Tracker(walk.sensor, path).process(walk.frames).tracks
    true_x_m, true_y_m = walk.labels[tracks["frame"], 0].T
    near = np.hypot(tracks["x_m"] - true_x_m, tracks["y_m"] - true_y_m) < 0.45
    assert len(set(tracks["frame"][near])) > 0.7 * len(walk.frames)


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_tracker_keeps_every_weight_and_setting(path, tmp_path):
    load_model(path).save(tmp_path / "again.npz")
    model, stored = load_model(tmp_path / "again.npz"), dict(np.load(path))
    now = model.description.model_dump(mode="json", exclude_none=True)
    for key, value in json.loads(str(stored.pop("json"))).items():
        if key != "format":
            assert (now[key] | value if isinstance(value, dict) else value) == now[key], key
    for name, array in stored.items():
        np.testing.assert_array_equal(model.arrays[name][tuple(map(slice, array.shape))], array)
    assert sum(map(np.count_nonzero, model.arrays.values())) == sum(
        map(np.count_nonzero, stored.values())
    )


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_tracker_still_follows_the_real_walker(shared, path):
    walk = read_recording(shared / "recordings/walker-3rx")
    tracks = Tracker(walk.sensor, path).process(walk.frames[:]).tracks
    near = [
        set(
            tracks["track_id"][
                (tracks["frame"] == frame) & (abs(tracks["range_m"] - range_m) < 0.45)
            ]
        )
        for frame, range_m in [(40, 2.35), (50, 3.55), (60, 4.8)]
    ]
    assert len(set.intersection(*near)) == 1
