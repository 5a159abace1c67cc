from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.sequences import Sequences
from radarlib.files.folder import read_recording
from radarlib.live import Tracker
from radarlib.model import load_model, shipped_names


@pytest.fixture
def evaluate(radarlib, tmp_path):
    def scores(*arguments):
        run = radarlib("evaluate", *arguments, "--out", tmp_path / "scores.csv")
        assert run.status == 0 and "gospa_m" in run.out
        return pd.read_csv(tmp_path / "scores.csv")

    return scores


def test_labels_at_a_known_distance_from_the_tracks(evaluate, saved, walk, tracker):
    tracks = Tracker(walk.sensor, tracker).process(walk.frames).tracks
    labels = np.full((60, tracks["track_id"].max(), 2), np.nan)
    labels[tracks["frame"], tracks["track_id"] - 1] = np.c_[tracks["x_m"] + 0.1, tracks["y_m"]]
    row = evaluate(saved(labels=labels), "--tracker", tracker).iloc[0]
    assert row.rmse_m == pytest.approx(0.1, abs=1e-3)
    assert row.gospa_m == pytest.approx(0.1 * len(tracks) / 60, abs=1e-3)
    assert (row.count_accuracy, row.id_switches) == (1, 0)


def test_labels_are_in_the_users_axes(evaluate, saved, walk):
    plain = evaluate(saved())
    turned = evaluate(
        saved("turned", labels=walk.labels[..., ::-1]), "--mirror", "--angle-offset", 90
    )
    assert plain.tracker.tolist() == shipped_names()
    pd.testing.assert_frame_equal(plain.iloc[:, 1:], turned.iloc[:, 1:], atol=1e-5)


def test_recordings_are_pooled_and_their_names_stay_text(evaluate, saved, monkeypatch):
    monkeypatch.chdir(saved("=1+1").parent)
    empty = saved("empty", labels=np.zeros((60, 0, 2)))
    scores = evaluate("=1+1", empty.name, "--tracker", "tuned")
    assert scores.recording.tolist() == ["'=1+1", "empty", "(all)"]
    assert scores.gospa_m[2] == pytest.approx(scores.gospa_m[:2].mean(), abs=1e-5)
    assert np.isnan(scores.rmse_m[1])


def test_tuning_helps_and_its_file_is_a_tracker(radarlib, evaluate, saved, tmp_path):
    deaf = load_model("tuned")
    settings = deaf.description.settings.model_copy(update={"confirm_s": 2.0, "delete_s": 0.1})
    deaf.changed(settings=settings).save(tmp_path / "deaf.npz")
    start, out = ("--tracker", tmp_path / "deaf.npz"), tmp_path / "new folder/mine"
    run = radarlib("tune", saved("a"), saved("b"), *start, "--out", out, "--generations", 8)
    assert run.status == 0 and run.errors == []
    before, after = evaluate(tmp_path / "b", *start, "--tracker", out).reward
    assert after > before + 0.2
    assert f"{before:.3f}" in run.out and f"{after:.3f}" in run.out


def test_held_out_labels_do_not_reach_the_fit(radarlib, saved, walk, tracker, tmp_path):
    fit, results = ("tune", saved(), "--tracker", tracker, "--generations", 2), []
    for held_out in saved("right"), saved("wrong", labels=walk.labels + 1):
        assert radarlib(*fit, "--held-out", held_out, "--out", tmp_path / "mine.npz").status == 0
        results.append(load_model(tmp_path / "mine.npz").description)
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate bare", "bare: has no labels.csv"),
        ("evaluate a --out a/labels.csv", "not overwritten"),
        ("tune a --out new.npz", "two or more"),
        ("tune a a/RadarIfxAvian_00 --out new.npz", "named twice"),
        ("tune a bare --out new.npz", "bare: has no labels.csv"),
        ("tune a b --out a/RadarIfxAvian_00/radar.npy", "not overwritten"),
        ("tune a b --tracker old.npz --out old.npz", "not overwritten"),
    ],
)
def test_refusals_write_nothing(radarlib, saved, tmp_path, monkeypatch, command, cause):
    saved("a"), saved("b"), saved("bare", labels=None)
    load_model("tuned").save(tmp_path / "old.npz")
    monkeypatch.chdir(tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    run = radarlib(*command.split())
    assert run.status == 1 and len(run.errors) == 1 and cause in run.errors[0]
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}


def test_a_result_named_like_a_shipped_tracker_is_not_mistaken_for_it(radarlib, saved, monkeypatch):
    monkeypatch.chdir(saved("a").parent)
    deaf = load_model("tuned")
    settings = deaf.description.settings.model_copy(update={"confirm_s": 2.0, "delete_s": 0.1})
    deaf.changed(settings=settings).save("deaf.npz")
    run = radarlib("tune", "a", saved("b"), "--tracker", "deaf.npz", "--out", "learned")
    assert load_model(run.out.split()[-1]).description.detector is None


def test_tuning_sees_what_tracking_sees(walk, tracker):
    frames, model = walk.frames.copy(), load_model(tracker)
    frames[20:30] = np.where(frames[20:30] > frames[20:30].mean(axis=3, keepdims=True), 4095, 0)
    sequences = Sequences.of(replace(walk, frames=frames), model.detector(walk.sensor))
    live = Tracker(walk.sensor, model).process(frames).reports
    np.testing.assert_allclose(model.track(sequences).reports["y_m"], live["y_m"], atol=1e-4)


def test_only_keyframes_are_scored(radarlib, saved, walk, tmp_path):
    keys, model = np.arange(60) % 10 == 5, load_model("tuned")
    folder = saved(labels=np.where(keys[:, None, None], walk.labels, np.nan))
    run = radarlib("evaluate", folder, "--tracker", "tuned", "--out", tmp_path / "scores.csv")
    assert len(run.errors) == 1 and "keyframes" in run.errors[0] and "6 of 60" in run.errors[0]
    dense, sparse = (
        Sequences.of(one, model.detector(walk.sensor)) for one in (walk, read_recording(folder))
    )
    right = dense.score(model.track(dense))[keys]
    row = pd.read_csv(tmp_path / "scores.csv").iloc[0]
    assert row.gospa_m == pytest.approx(right["gospa_m"].mean(), abs=1e-3)
    assert row.count_accuracy == pytest.approx(right["counted_right"].mean(), abs=1e-3)
    assert sparse.mean_reward(model.track(sparse)) == pytest.approx(right["reward"].mean(), 1e-2)
    np.testing.assert_array_equal(Sequences.join([dense, sparse]).recording(1).labelled, keys)


def test_tuning_on_keyframes_keeps_the_walker(radarlib, saved, walk, tmp_path):
    labels = np.where(np.arange(60)[:, None, None] % 10 == 5, walk.labels, np.nan)
    folders, out = [saved(name, labels=labels) for name in "ab"], tmp_path / "mine.npz"
    assert radarlib("tune", *folders, "--tracker", "tuned", "--out", out).status == 0
    assert (Tracker(walk.sensor, out).process(walk.frames).frames["count"] == 1).sum() > 45


def test_head_counts_are_scored_without_positions(walk):
    counts, model = np.repeat([-1, 0, 2], 20), load_model("tuned")
    sequences = Sequences.of(replace(walk, labels=None, counts=counts), model.detector(walk.sensor))
    tracked = model.track(sequences)
    errors = abs(tracked.counts - counts)[20:]
    found = summarise(sequences.score(tracked))
    np.testing.assert_array_equal(sequences.people, counts)
    assert found["count_accuracy"] == (errors == 0).mean()
    assert found["reward"] == pytest.approx(-(errors[:20].sum() + errors[20:].sum() / 2) / 40)
    assert np.isnan(found["gospa_m"]) and np.isnan(found["rmse_m"])


def test_evaluate_works_in_the_devices_folder(evaluate, saved, monkeypatch):
    right = evaluate(folder := saved(), "--tracker", "tuned")
    monkeypatch.chdir(folder / "RadarIfxAvian_00")
    assert evaluate(".", "--tracker", "tuned").gospa_m[0] == right.gospa_m[0]


@pytest.mark.parametrize(
    ("change", "verdict"), [({"extent_m": 1e-6}, "unchanged"), ({"confirm_s": 5}, "got worse")]
)
def test_tune_recommends_only_a_better_tracker(radarlib, saved, monkeypatch, change, verdict):
    def fit(_, space, __):
        changed = {name: getattr(space.base, name) + step for name, step in change.items()}
        return space.base.model_copy(update=changed)

    monkeypatch.setattr("radarlib.cli.tune.fit", fit)
    monkeypatch.chdir(saved("a").parent)
    run = radarlib("tune", "a", saved("b"), "--tracker", "tuned", "--out", "mine.npz")
    said = run.out + "".join(run.errors)
    assert [word for word in ("unchanged", "got worse", "Use it") if word in said] == [verdict]
