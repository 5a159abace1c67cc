import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from radarlib.files.clouds import read_clouds
from radarlib.live import Tracker
from radarlib.model import load_model
from radarlib.viz.plot_data import MAX_DRAWN_FRAMES, CloudPlotData


def test_files_of_all_kinds_are_tracked_at_once(
    command, table, packet, stroll, each_cloud, tmp_path
):
    packets = [packet("tracking", n, cloud) for n, cloud in enumerate(each_cloud(stroll), 50)]
    packets[20], packets[30] = packets[20][:60], packets[30][:9]
    (tmp_path / "capture.dat").write_bytes(b"".join(packets))
    (tmp_path / "bad.csv").write_text("nothing")
    files, out = [table(), tmp_path / "bad.csv", tmp_path / "capture.dat"], tmp_path / "out"
    status, errors = command("track", *files, "--out", out, "--frame-period", 0.1, "--mirror")
    assert status == 1 and len(errors) == 2 and "bad.csv: has no header" in errors[0]
    assert errors[1].endswith("capture.dat: 2 torn packets were dropped")
    assert sorted(path.name for path in out.iterdir()) == ["capture", "stroll"]
    frames = pd.read_csv(out / "capture/frames.csv")
    np.testing.assert_allclose(frames.time_s, np.delete(stroll.time_s, [20, 30]))
    for name in "capture", "stroll":
        tracks = pd.read_csv(out / name / "tracks.csv")
        truth = stroll.labels[np.rint(tracks.time_s * 10).astype(int), 0] * [-1, 1]
        assert len(tracks) > 70 and np.abs(tracks[["x_m", "y_m"]] - truth).mean().max() < 0.15
        assert json.loads((out / name / "summary.json").read_text())["tracker"] == "points"


def test_an_empty_room_of_one_frame_gets_its_pictures(command, tmp_path):
    (tmp_path / "a.csv").write_text("frame,time_s,x_m,y_m\n0,0,,\n")
    assert command("track", tmp_path / "a.csv", "--out", tmp_path, "--animate") == (0, [])
    assert (tmp_path / "a/tracks.png").exists() and (tmp_path / "a/tracks.gif").exists()


def test_a_long_capture_takes_no_more_memory_than_a_short_one(packet, tmp_path):
    def peak_bytes(frames):
        (tmp_path / "a").write_bytes(packet("older", 1, [[1, 2, 0, 1, 9]] * 3) * frames)
        recording = read_clouds(tmp_path / "a", frame_period_s=0.1)
        tracker, data = Tracker(recording.sensor), CloudPlotData(recording.sensor)
        tracemalloc.start()
        for clouds, time_s in recording.blocks():
            data.add_frames(clouds, time_s)
            data.add_tracks(tracker.process(clouds, time_s).tracks)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert MAX_DRAWN_FRAMES / 2 <= len(data.track_frames) <= MAX_DRAWN_FRAMES
        return peak

    assert peak_bytes(20_000) < 1.2 * peak_bytes(10_000)


def test_head_counts_score_what_they_can_for_either_radar(command, table, tmp_path):
    command("simulate", tmp_path / "raw", "--people", 0, "--frames", 40)
    (tmp_path / "raw/labels.csv").write_text("frame,count\n0,0\n1,0\n")
    counted, out = table("counted"), tmp_path / "scores.csv"
    counted.with_suffix(".labels.csv").write_text("start_s,end_s,count\n2,5,1\n5,6,2\n")
    files = table(), counted, tmp_path / "raw"
    assert command("evaluate", *files, "--tracker", "textbook", "--out", out) == (0, [])
    raw = pd.read_csv(out).iloc[2]
    assert raw.count_accuracy == 1 and np.isnan(raw.gospa_m)
    assert command("evaluate", *files[:2], "--out", out) == (0, [])
    placed, counts, _ = pd.read_csv(out).itertuples()
    assert placed.tracker == "points" and placed.gospa_m < 0.25 and placed.id_switches == 0
    assert (counts.count_accuracy, counts.reward) == (0.75, -0.125)
    assert np.isnan([counts.gospa_m, counts.rmse_m, counts.id_switches]).all()


def test_labels_for_a_table_with_its_own_frame_numbers_get_a_warning(command, tmp_path):
    (tmp_path / "a.csv").write_text("frame,time_s,x_m,y_m\n1,0,,\n2,0.1,,\n")
    (tmp_path / "a.labels.csv").write_text("frame,count\n1,0\n")
    status, (warning,) = command("evaluate", tmp_path / "a.csv")
    assert status == 0 and "not by this table's own frame numbers" in warning


def test_tuning_on_head_counts_mends_a_slow_tracker(command, table, tmp_path):
    slow, counts, out = load_model("points"), tmp_path / "one.csv", tmp_path / "mine.npz"
    settings = slow.description.settings.model_copy(update={"confirm_s": 2.0})
    slow.changed(settings=settings).save(tmp_path / "slow.npz")
    counts.write_text("start_s,end_s,count\n0,8,1\n")
    fit = "tune", table("a"), table("b"), *["--labels", counts] * 2, "--out", out
    assert command(*fit, "--tracker", tmp_path / "slow.npz") == (0, [])
    assert load_model(out).description.settings.confirm_s < 1.5
    assert "GOSPA needs positions" in command(*fit, "--objective", "gospa")[1][0]
    assert "once for each of the 2" in command(*fit, "--labels", counts)[1][0]


def real_counts(path, **options):
    recording = read_clouds(path, **options)
    tracker = Tracker(recording.sensor)
    blocks = [tracker.process(*block) for block in recording.blocks()]
    ids = np.concatenate([block.tracks["track_id"] for block in blocks])
    return np.concatenate([block.frames["count"] for block in blocks]), len(set(ids))


@pytest.mark.parametrize("name", ["room1-77ghz", "room2-60ghz", "room2-77ghz"])
def test_a_real_walker_is_one_person(shared, name):
    counts, identities = real_counts(shared / f"points/walkers/{name}.csv")
    assert (counts == 1).mean() >= 0.97 and identities <= 3


@pytest.mark.parametrize(
    "name", ["uart/tracking3d-seated.bin", "uart/tracking3d-standing.bin", "visualizer/replay.json"]
)
def test_a_real_person_who_keeps_still_is_held(shared, name):
    counts, _ = real_counts(shared / "points" / name)
    found = counts.astype(bool).argmax()
    assert found < 60 and (counts[found:] == 1).mean() >= 0.95


def test_real_captures_have_their_known_frames(shared):
    recording = read_clouds(shared / "points/uart/out-of-box.bin", frame_period_s=0.1)
    assert len(recording.time_s) == 686 - 4
    assert recording.warnings == ["4 torn packets were dropped"]


def test_the_real_visualizers_points_return_to_the_boards_steps_of_angle(shared, each_cloud):
    points = np.concatenate(each_cloud(read_clouds(shared / "points/visualizer/replay.json")))
    steps = np.arcsin(points[:, 2] / np.linalg.norm(points[:, :3], axis=1)) / 0.01
    np.testing.assert_allclose(steps, steps.round(), atol=0.01)
