"""The commands on real recordings and real settings files."""

import pandas as pd
import pytest

from radarlib.files.folder import read_recording
from radarlib.files.settings import read_sensor
from radarlib.live import Tracker

APPROACH_M = {120: 3.2, 138: 2.2, 150: 2.2, 179: 1.22, 210: 2.2, 240: 3.6}  # frame: range


def test_all_real_recordings(radarlib, shared, tracker, tmp_path):
    run = radarlib("track", *shared.glob("recordings/*"), "--out", tmp_path, "--tracker", tracker)
    assert run.status == 0 and len(list(tmp_path.glob("*/tracks.png"))) == 5
    assert len(run.errors) == 3 and all("-1rx" in error for error in run.errors)


@pytest.mark.parametrize("frame", APPROACH_M)
def test_the_real_approach_has_a_track_at_the_walkers_range(shared, tracker, frame, request):
    if (tracker, frame) == ("meta-rl", 120):
        late = "the shipped meta-rl confirms the walker one frame later"
        request.applymarker(pytest.mark.xfail(reason=late, strict=True))
    recording = read_recording(shared / "recordings/approach-1rx")
    tracks = pd.DataFrame(
        Tracker(recording.sensor, tracker).process(recording.frames[: frame + 1]).tracks
    )
    assert (tracks.range_m[tracks.frame == frame] - APPROACH_M[frame]).abs().min() < 0.45


@pytest.mark.parametrize(
    "name", ["gui-export", "portrait", "presence", "tracking-old-keys", "wide-band"]
)
def test_a_person_simulated_with_real_settings_is_found(walk_past, shared, tracker, name):
    walk = walk_past(read_sensor(shared / "configs" / f"{name}.json"))
    tracks = pd.DataFrame(Tracker(walk.sensor, tracker).process(walk.frames).tracks)
    true_m = (walk.labels[tracks.frame, 0] ** 2).sum(axis=1) ** 0.5
    assert tracks.frame[abs(tracks.range_m - true_m) < 0.45].nunique() > len(walk.frames) / 2


def test_one_chirp_is_refused_with_the_reason(radarlib, shared, tmp_path):
    config = shared / "configs/one-chirp.json"
    assert radarlib("simulate", tmp_path / "a", "--config", config, "--frames", 5).status == 0
    run = radarlib("track", tmp_path / "a", "--out", tmp_path / "out")
    assert run.status == 1 and "one chirp" in run.errors[0] and not (tmp_path / "out").exists()
