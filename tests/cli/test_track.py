import json
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from PIL import Image

from radarlib.files.folder import read_recording

TRACKS = (
    "frame,time_s,track_id,range_m,azimuth_deg,x_m,y_m,vx_mps,vy_mps,var_x_m2,var_y_m2,cov_xy_m2"
)
FRAMES = "frame,time_s,count,ood_score,crowded,expected_error_m,health"


def test_simulate_then_track(radarlib, tmp_path):
    for name, seed in ("a", 0), ("b", 0), ("c", 1):
        run = radarlib("simulate", tmp_path / name, "--people", 3, "--frames", 30, "--seed", seed)
        assert run.status == 0
    a, b, c = (read_recording(tmp_path / name) for name in "abc")
    assert (a.frames[:] == b.frames[:]).all() and (a.frames[:] != c.frames[:]).any()
    assert a.labels.shape == (30, 3, 2)
    assert radarlib("simulate", tmp_path / "a").status == 1

    run = radarlib("track", tmp_path / "a", "--out", tmp_path / "out", "--animate")
    assert run.status == 0 and run.errors == []
    tracks, frames = (pd.read_csv(tmp_path / "out/a" / f"{n}.csv") for n in ("tracks", "frames"))
    assert ",".join(tracks) == TRACKS and ",".join(frames) == FRAMES and len(tracks) > 10
    assert frames["count"].tolist() == np.bincount(tracks.frame, minlength=30).tolist()
    with Image.open(tmp_path / "out/a/tracks.png") as picture:
        assert np.ptp(np.asarray(picture.convert("RGB")), axis=2).max() > 100  # tracks are coloured
    with Image.open(tmp_path / "out/a/tracks.gif") as animation:
        assert animation.n_frames == 30


def test_other_forms_give_the_same_files(radarlib, saved, walk, tracker, tmp_path):
    def sensor(**changes):
        return walk.sensor.model_copy(update=changes)

    portrait = {"sensor": sensor(rx_antennas=(2, 3)), "frames": walk.frames[:, ::2]}
    odd = saved(
        "Büro $x^$ 室", sensor=sensor(orientation="portrait"), frames=walk.frames[:, [1, 0, 2]]
    )
    device = odd / "RadarIfxAvian_00"
    samples = 2 * np.load(device / "radar.npy")[:, None].astype(np.float32) / 4095 - 1
    np.save(device / "radar.npy", np.asfortranarray(samples))
    np.savetxt(device / "radar_timestamp.csv", 1.7e9 + walk.time_s, "%.7f")
    (odd / "labels.csv").write_text("of no use to track")
    out = "--out", tmp_path / "out", "--tracker", tracker
    assert radarlib("track", saved(), device, *out).errors == []
    assert (
        radarlib("track", saved("pair", **portrait), *out, "--orientation", "portrait").errors == []
    )
    for name in "tracks.csv", "frames.csv":
        texts = [(tmp_path / "out" / of / name).read_text() for of in ("walk", odd.name, "pair")]
        assert len(set(texts)) == 1 and texts[0].count("\n") > 30


def test_one_antenna_gives_ranges_and_says_so(radarlib, saved, walk, tracker, tmp_path):
    sensor = walk.sensor.model_copy(update={"rx_antennas": (2,)})
    folder = saved(sensor=sensor, frames=walk.frames[:, 1:2])
    run = radarlib("track", folder, "--out", tmp_path / "out", "--tracker", tracker)
    assert run.status == 0 and "range only" in run.errors[0]
    tracks = pd.read_csv(tmp_path / "out/walk/tracks.csv", keep_default_na=False)
    assert (tracks.loc[:, "azimuth_deg":] == "").all(axis=None)
    near = abs(tracks.range_m - np.hypot(*walk.labels[tracks.frame, 0].T)) < 0.3
    assert tracks.frame[near].nunique() > 40


@pytest.mark.filterwarnings("error")
def test_one_blank_frame_is_no_error(radarlib, saved, walk, tmp_path):
    folder = saved(frames=0 * walk.frames[:1], time_s=np.zeros(1), labels=None)
    run = radarlib("track", folder, "--out", tmp_path / "out", "--animate")
    assert run.status == 0 and "warning" in run.errors[0] and "all zero" in run.errors[0]
    assert (tmp_path / "out/walk/tracks.csv").read_text() == TRACKS + "\n"


def test_bad_recordings_cost_only_their_own_results(radarlib, saved, walk, tmp_path):
    late_nan, samples = saved("nan"), np.zeros((200, 3, 64, 64), np.float16)
    samples[-1, 0, 0, 0] = np.nan
    np.save(late_nan / "RadarIfxAvian_00/radar.npy", samples)
    one_chirp = walk.sensor.model_copy(update={"chirps": 1})
    single = saved("single", sensor=one_chirp, frames=walk.frames[:, :, :1])
    run = radarlib("track", late_nan, tmp_path / "a\nb", single, saved(), "--out", tmp_path / "out")
    assert run.status == 1
    causes = [("radar.npy", "NaN"), ("a\\nb", "no such"), ("config.json", "one chirp")]
    for line, (file, cause) in zip(run.errors, causes, strict=True):
        assert file in line and cause in line
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["walk"]


def test_namesakes_never_share_an_output(radarlib, saved, tmp_path):
    first, second, third = (saved(f"{day}/walk") for day in "abc")
    assert radarlib("track", first, second, "--out", tmp_path / "out").status == 0
    assert radarlib("track", third, first, "--out", tmp_path / "out").status == 0
    summaries = {path.parent.name: path.read_text() for path in tmp_path.glob("out/*/summary.json")}
    sources = {name: json.loads(text)["source"] for name, text in summaries.items()}
    assert sources == {
        name: str(folder / "RadarIfxAvian_00")
        for name, folder in [("walk", first), ("walk-2", second), ("walk-3", third)]
    }


def test_results_may_go_into_the_recordings_own_folder(radarlib, saved, tmp_path):
    folder = saved()
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert radarlib("track", folder, "--out", tmp_path).status == 0
    assert (folder / "tracks.csv").exists()
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--tracker", "best"], "best: neither a file nor one of"),
        (["--tracker", "walk/labels.csv"], "labels.csv: not a usable tracker"),
        (["--angle-offset", "nan"], "angle offset"),
        (["--phase-offset", "nan"], "phase offset"),
        (["--phase-offset", "181"], "phase offset"),
        (["--out", "walk/labels.csv"], "labels.csv"),
        (["--orientation", "up"], "--orientation"),
    ],
)
def test_a_bad_option_gets_one_line(radarlib, saved, monkeypatch, options, cause):
    monkeypatch.chdir(saved().parent)
    run = radarlib("track", "walk", "--out", "out", *options)
    assert run.status != 0 and len(run.errors) == 1 and cause in run.errors[0]


def test_commands_import_only_what_they_need(saved, tmp_path):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "radarlib", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}

    assert "numpy" not in imported("--help")
    tracking = imported("track", saved(), "--out", tmp_path / "out")
    assert "numba" in tracking
    assert not tracking & {"tensorflow", "dvc", "jupyterlab", "papermill", "gymnasium", "pandas"}


def test_a_folder_with_somebodys_own_picture_is_left_alone(radarlib, saved, tmp_path):
    (tmp_path / "out/walk").mkdir(parents=True)
    (tmp_path / "out/walk/tracks.png").write_text("mine")
    assert radarlib("track", saved(), "--out", tmp_path / "out").status == 0
    assert (tmp_path / "out/walk/tracks.png").read_text() == "mine"
    assert (tmp_path / "out/walk-2/tracks.csv").exists()


def test_the_animation_marks_each_track_where_it_is_now(radarlib, saved, tmp_path, monkeypatch):
    sizes, set_sizes = [], PathCollection.set_sizes
    monkeypatch.setattr("radarlib.cli.track.save_overview", lambda *_: None)
    monkeypatch.setattr(
        PathCollection, "set_sizes", lambda *args: sizes.append(args[1:]) or set_sizes(*args)
    )
    assert radarlib("track", saved(), "--out", tmp_path / "out", "--animate").status == 0
    marked = [(given[0] > 100).sum() for given in sizes if len(given) == 1][-60:]
    assert marked == pd.read_csv(tmp_path / "out/walk/frames.csv")["count"].tolist()


def test_the_version_is_the_packages(radarlib):
    assert radarlib("--version").out == f"radarlib {version('radarlib')}\n"


@pytest.mark.parametrize(
    ("first_s", "start"), [(1653497629.25, "2022-05-25T16:53:49.250000+00:00"), (8000.0, None)]
)
def test_the_summary_has_the_start_of_unix_timestamps(radarlib, saved, tmp_path, first_s, start):
    radarlib("track", saved(start_time_s=first_s), "--out", tmp_path / "out", "--tracker", "tuned")
    summary = json.loads((tmp_path / "out/walk/summary.json").read_text())
    assert (summary["start_time"], summary["start_time_s"]) == (start, start and first_s)


def test_rx2_and_rx3_suggest_portrait(radarlib, saved, walk, tmp_path):
    sensor = walk.sensor.model_copy(update={"rx_antennas": (2, 3)})
    run = radarlib("track", saved(sensor=sensor, frames=walk.frames[:, 1:]), "--out", tmp_path)
    assert run.errors[0].endswith("--orientation portrait")
