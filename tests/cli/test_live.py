import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from radarlib.base import InputError
from radarlib.detection.capon import CaponDetector
from radarlib.live import Tracker
from radarlib.model import Model, load_model, shipped_names
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate_script


def tracks_of(recording, tracker="tuned", **mounting):
    controller = Tracker(recording.sensor, tracker, **mounting)
    return pd.DataFrame(controller.process(recording.frames, recording.time_s).tracks)


def test_live_frames_give_the_command_lines_results(radarlib, saved, walk, tracker, tmp_path):
    time_s = np.round(walk.time_s + np.random.default_rng(0).uniform(0, 0.03, 60), 3)
    folder = saved(time_s=time_s)
    assert radarlib("track", folder, "--out", tmp_path / "out", "--tracker", tracker).status == 0
    live = Tracker(folder / "RadarIfxAvian_00/config.json", tracker)
    floats = 2 * walk.frames.astype(np.float32) / 4095 - 1
    results = [live.update(frame, 1.7e9 + s) for frame, s in zip(floats, time_s, strict=True)]
    tracks = pd.DataFrame(track for result in results for track in result.tracks)
    frames = pd.DataFrame(results).assign(tracks=[len(result.tracks) for result in results])
    frames = frames.rename(columns={"tracks": "count"}).astype(float)
    frames["health"] = [result.health for result in results]
    assert len(tracks) > 30
    for name, table in ("tracks", tracks), ("frames", frames):
        written = pd.read_csv(tmp_path / "out/walk" / f"{name}.csv")
        pd.testing.assert_frame_equal(table, written, check_dtype=False, atol=1e-4, rtol=1e-4)


def test_no_frame_depends_on_a_later_one(walk, tracker):
    frames = walk.frames.copy()
    frames[40:] = frames[:20]
    blocks = [Tracker(walk.sensor, tracker).process(codes) for codes in (walk.frames, frames)]
    for table in ("tracks", "frames"):
        early = [pd.DataFrame(getattr(block, table)).query("frame < 40") for block in blocks]
        pd.testing.assert_frame_equal(*early)


def test_the_walker_is_found_where_the_labels_say(walk, tracker):
    tracks = tracks_of(walk, tracker)
    error_m = np.hypot(*(tracks[["x_m", "y_m"]].to_numpy() - walk.labels[tracks.frame, 0]).T)
    assert tracks.frame[error_m < 0.5].nunique() > 40
    np.testing.assert_allclose(tracks.range_m * np.sin(np.radians(tracks.azimuth_deg)), tracks.x_m)


def test_dropped_frames_keep_the_speed_right(walk, tracker):
    def speed_mps(**times):
        tracks = Tracker(walk.sensor, tracker).process(walk.frames[::2], **times).tracks
        return np.median(np.hypot(tracks["vx_mps"], tracks["vy_mps"]))

    true_mps = np.median(np.hypot(*np.diff(walk.labels[:, 0], axis=0).T)) / 0.1
    assert speed_mps(time_s=walk.time_s[::2]) == pytest.approx(true_mps, abs=0.3)


def test_a_mirror_and_a_quarter_turn_swap_x_and_y(walk):
    plain, turned = tracks_of(walk), tracks_of(walk, mirror=True, angle_offset_deg=90)
    np.testing.assert_allclose(turned.azimuth_deg, 90 - plain.azimuth_deg)
    same = ["x_m", "y_m", "vx_mps", "vy_mps", "var_x_m2", "var_y_m2", "cov_xy_m2"]
    swapped = ["y_m", "x_m", "vy_mps", "vx_mps", "var_y_m2", "var_x_m2", "cov_xy_m2"]
    np.testing.assert_allclose(turned[same], plain[swapped], atol=1e-12)
    np.testing.assert_allclose(
        tracks_of(walk, angle_offset_deg=8).azimuth_deg, plain.azimuth_deg + 8
    )


def test_a_refused_frame_changes_nothing(walk):
    live, clean = Tracker(walk.sensor, "tuned"), Tracker(walk.sensor, "tuned")
    for frame, time_s in zip(walk.frames[:20], walk.time_s, strict=False):
        assert live.update(frame, time_s) == clean.update(frame)
        for bad, bad_s, cause in [
            (frame[:2], time_s, r"shape \(2, 64, 64\)"),
            (frame * np.nan, time_s, "NaN"),
            (frame * 1j, time_s, "complex"),
            ([frame[0], frame[1, :9]], time_s, "differ in length"),
            (frame, np.nan, "finite"),
            (frame, np.datetime64("2022-05-25T18:53:49.100"), "seconds"),
            (frame, time_s - 5, "backwards"),
        ]:
            with pytest.raises(InputError, match=cause):
                live.update(bad, bad_s)


def test_reset_starts_afresh(walk, tracker):
    live = Tracker(walk.sensor, tracker)
    first = live.process(walk.frames)
    live.reset()
    assert live.process(walk.frames).tracks.tolist() == first.tracks.tolist()


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (np.zeros_like, "all zero"),
        (lambda codes: np.full_like(codes, 4095), "saturated"),
        (lambda codes: np.where(codes > codes.mean(axis=3, keepdims=True), 4095, 0), "saturated"),
    ],
)
def test_blind_frames_give_no_tracks_and_a_warning(walk, tracker, spoil, warning):
    live = Tracker(walk.sensor, tracker)
    block = live.process(spoil(walk.frames))
    assert len(block.tracks) == 0 and not (block.frames["crowded"] == 1).any()
    assert (
        len(live.warnings) == 1 and warning in live.warnings[0] and "60 of 60" in live.warnings[0]
    )


@pytest.mark.parametrize(("health", "buffers"), [("blank", 0), ("frozen", 1), ("frozen", 3)])
def test_a_sitters_track_ends_when_the_sensor_dies(sensor, tracker, health, buffers):
    config = SimulatorConfig(fan_chance=0, curtain_chance=0)
    way = [Waypoint(0, 0.5, 3.5), Waypoint(3, 0, 1.5), Waypoint(20, 0, 1.5)]
    room = random_room(1, config, sensor.max_range_m)
    frames = simulate_script(sensor, room, [way], 200, 1, config).frames[:]
    frames[60:] = np.resize(frames[60 - buffers : 60], frames[60:].shape)
    live, single = Tracker(sensor, tracker), Tracker(sensor, tracker)
    rows = live.process(frames).frames
    assert rows["health"].tolist() == ["ok"] * 60 + [health] * 140
    described = live.model.description
    delete_s = described.ranges["delete_s"][1] if described.policy else described.settings.delete_s
    assert rows["count"][:60].any() and not rows["count"][62 + round(10 * delete_s) :].any()
    assert len(live.warnings) == 1 and "140 of 200" in live.warnings[0]
    results = [single.update(frame) for frame in frames]
    assert [(len(one.tracks), one.health) for one in results] == rows[["count", "health"]].tolist()


def test_frames_that_arrive_twice_are_still_tracked(walk, tracker):
    block = Tracker(walk.sensor, tracker).process(walk.frames[::2].repeat(2, axis=0))
    assert block.frames["health"].tolist() == ["ok", "frozen"] * 30
    assert (block.frames["count"] > 0).sum() > 40


def test_a_result_unpacks_into_six_items(walk):
    frame, time_s, tracks, score, crowded, error_m = Tracker(walk.sensor, "tuned").update(
        walk.frames[0]
    )
    assert (frame, time_s, tracks, score, crowded, error_m) == (0, 0, [], None, None, None)


def test_a_dead_antenna_is_reported(walk, tracker):
    live = Tracker(walk.sensor, tracker)
    tracks = live.process(walk.frames * np.reshape([0, 1, 1], (3, 1, 1))).tracks
    assert np.isfinite(tracks.tolist()).all() and "dead antenna" in live.warnings[0]


@pytest.mark.parametrize("warning", ["dead antenna", "identical antennas"])
def test_an_antenna_that_adds_nothing_is_reported(walk, warning):
    frames, live = walk.frames.copy(), Tracker(walk.sensor, "tuned")
    hiss = np.random.default_rng(0).normal(1500, 2, frames[:, 0].shape)
    frames[:, 0] = hiss if warning == "dead antenna" else frames[:, 2]
    live.process(frames)
    assert len(live.warnings) == 1 and warning in live.warnings[0]


@pytest.mark.parametrize("pause_s", [2.5, 4, 10, 3600])
def test_no_track_flies_off_in_a_pause(walk, tracker, pause_s):
    live = Tracker(walk.sensor, tracker)
    tracks = live.process(walk.frames, walk.time_s + pause_s * (np.arange(60) >= 20)).tracks
    before, after = tracks[tracks["frame"] < 20], tracks[tracks["frame"] >= 20]
    assert tracks["range_m"].max() < walk.sensor.max_range_m
    assert len(before) > 5 and len(set(after["frame"])) > 20
    assert pause_s < 10 or not set(before["track_id"]) & set(after["track_id"])
    assert len(live.warnings) == 1 and "1 of 60 frames follow a pause" in live.warnings[0]


@pytest.mark.parametrize(("chirps", "antennas"), [(2, (1, 3)), (4, (1, 3)), (4, (3,))])
def test_few_chirps_do_not_turn_noise_into_people(sensor, walk_past, tracker, chirps, antennas):
    few = sensor.model_copy(update={"chirps": chirps, "rx_antennas": antennas})
    noise = np.random.default_rng(0).normal(1500, 4, (300, *few.frame_shape)).round()
    assert Tracker(few, tracker).process(noise).frames["count"].mean() < 0.1
    assert tracks_of(walk_past(few), tracker).frame.nunique() > 30


def test_portrait_mounting_reads_the_second_antenna(walk):
    upright = replace(walk, frames=walk.frames[:, [1, 0, 2]])
    pd.testing.assert_frame_equal(tracks_of(upright, orientation="portrait"), tracks_of(walk))
    with pytest.raises(InputError, match="not landscape or portrait"):
        Tracker(walk.sensor, orientation="upright")


@pytest.mark.parametrize("name", [name for name in shipped_names() if load_model(name).arrays])
def test_arrays_that_do_not_fit_their_description_are_refused(sensor, name):
    model = load_model(name)
    for arrays in {}, {key: np.atleast_1d(array)[:-1] for key, array in model.arrays.items()}:
        with pytest.raises(InputError, match="array"):
            Tracker(sensor, Model(model.description, arrays))


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_trackers_that_overlap_in_two_threads_restore_the_blas_threads(walk, monkeypatch):
    first, second = Tracker(walk.sensor, "tuned"), Tracker(walk.sensor, "tuned")
    inside, leave, see = threading.Semaphore(0), {}, CaponDetector.__call__

    def held(detector, frames, dt_s):
        inside.release()
        assert leave[len(frames)].wait(30)
        return see(detector, frames, dt_s)

    monkeypatch.setattr(CaponDetector, "__call__", held)
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        runs = {}
        for size, live in enumerate((first, second), 1):
            leave[size] = threading.Event()
            runs[size] = pool.submit(live.process, walk.frames[:size])
            assert inside.acquire(timeout=30)
        for size, run in runs.items():  # the first in is the first out
            leave[size].set()
            run.result()
        assert threads() == {2}


def test_tracking_uses_one_blas_thread_and_restores_the_callers(sensor, monkeypatch):
    live, during, see = Tracker(sensor, "tuned"), [], CaponDetector.__call__
    monkeypatch.setattr(
        CaponDetector, "__call__", lambda *args: during.append(threads()) or see(*args)
    )
    with threadpool_limits(2):
        live.update(np.zeros(sensor.frame_shape))
        assert (during, threads()) == ([{1}], {2})


def test_weights_that_put_people_kilometres_away_are_refused(walk, monkeypatch):
    def far(*arguments, detect=CaponDetector.__call__):
        detections = detect(*arguments)
        detections.points["range_m"] = 1e6
        return detections

    monkeypatch.setattr(CaponDetector, "__call__", far)
    with pytest.raises(InputError, match="weights are unusable"):
        Tracker(walk.sensor, "textbook").process(walk.frames)
