"""Fetching, fitting and the data set. Nothing here reaches a network."""

import subprocess

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.evaluation.sequences import Sequences
from radarlib.files.counting_set import read_counting
from radarlib.pipeline import points
from radarlib.pipeline.dataset import detect_cloud_room, plan_rooms
from radarlib.pipeline.params import merge
from radarlib.pipeline.real_points import RealFile, Unavailable, real_files, real_folder
from radarlib.simulate.clouds import random_clouds
from radarlib.training.groups import GroupFit, Labelled, as_groups, fit_groups, group_config, loss


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A local repository: its address, and its one wanted file."""
    monkeypatch.delenv("RADARLIB_SHARED", raising=False)
    folder = tmp_path / "host/owner/data"
    folder.mkdir(parents=True)
    (folder / "a name.csv").write_text("points")

    def git(*arguments):
        command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@b", *arguments]
        return subprocess.check_output(command, text=True).strip()

    git("init", "-q"), git("add", "."), git("commit", "-qm", "Add data")
    git("config", "uploadpack.allowFilter", "true")
    git("config", "uploadpack.allowAnySHA1InWant", "true")
    ids = git("rev-parse", "HEAD", "HEAD:a name.csv").split()
    return (tmp_path / "host").as_uri(), RealFile("set/a.csv", "owner/data", *ids)


def test_files_are_fetched_once_and_again_if_damaged(remote, tmp_path):
    (host, file), cache, nowhere = remote, tmp_path / "cache", (tmp_path / "none").as_uri()
    assert (real_folder([file], cache, host) / file.path).read_text() == "points"
    assert real_folder([file], cache, nowhere) == cache
    (cache / file.path).write_text("pints")
    with pytest.raises(Unavailable, match="owner/data cannot be fetched"):
        real_folder([file], cache, nowhere)
    assert (real_folder([file], cache, host) / file.path).read_text() == "points"
    with pytest.raises(Unavailable):
        real_folder([file._replace(path="set/b.csv", blob="1" * 40)], cache, host)
    assert [path.name for path in (cache / "set").iterdir()] == ["a.csv"]


def test_shared_files_are_used_only_if_they_are_right(remote, tmp_path, monkeypatch):
    (host, file), cache = remote, tmp_path / "cache"
    monkeypatch.setenv("RADARLIB_SHARED", str(tmp_path))
    (tmp_path / "points/set").mkdir(parents=True)
    for text, folder in ("points", tmp_path / "points"), ("pints", cache):
        (tmp_path / "points" / file.path).write_text(text)
        assert real_folder([file], cache, host) == folder


def test_real_results_are_kept_without_the_real_data(params, tmp_path, monkeypatch, capsys):
    def offline(files):
        raise Unavailable("no network")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(points, "real_folder", offline)
    monkeypatch.setattr(points, "stage_params", lambda stage: params)
    with pytest.raises(SystemExit, match="no network"):
        points.main()
    for path in points.TRACKER, points.SCORES:
        path.parent.mkdir()
        path.write_text("data,wrong\nreal,0.1\n")
    points.main()
    assert "NOT RERUN" in capsys.readouterr().err
    with pytest.raises(InputError, match="holds real results"):
        points.load_cases(points.PointsConfig(**params["points"] | {"data": "simulated"}))
    assert points.SCORES.read_text() == "data,wrong\nreal,0.1\n"
    for path in points.RESULTS["real_counting"]:
        path.write_text("data,gain\nreal,0.1\n")
    points.main("real_counting")
    assert "real_counting: NOT RERUN" in capsys.readouterr().err
    with pytest.raises(InputError, match="holds real results"):
        points.counting_cases("simulated", 3, 5)


def test_simulated_points_say_so(params, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    small = {"data": "simulated", "seconds": 5, "simulated_rooms": 4}
    cases = points.load_cases(points.PointsConfig(**params["points"] | small))
    assert "simulated points" in capsys.readouterr().err
    assert len({(case.kind, case.fold) for case in cases}) == 9


def test_a_fit_finds_the_setting_that_the_data_needs_and_repeats(params):
    fit = GroupFit(**params["points"]["fit"])
    spans = dict(group_config(fit.groups)) | {"confirm_s": (0.2, 50), "merge": (0.2, 0.3)}
    search = {"generations": 5, "population": 6, "step": 0.5}
    fit = GroupFit(**dict(fit) | {"groups": spans, "search": search})
    rooms = [Labelled.of(random_clouds(1, 15, seed)) for seed in range(3)]
    first, again = (as_groups(fit_groups({"a": rooms}, {"a": 1}, fit, 0)) for _ in range(2))
    assert first == again and first.confirm_s < 1
    assert loss(rooms, first, fit) < loss(rooms, group_config(fit.groups), fit) / 2


def test_the_data_set_takes_rooms_of_point_files(params, table, textbook, tmp_path):
    for name in "a/1", "a/2", "b/1":
        table(name)
    plan = plan_rooms(merge(params, {"dataset": {"source": str(tmp_path)}}))
    assert [len(rooms[0].files) for rooms in plan.values()] == [1, 1, 1, 1]
    sequences = Sequences.from_arrays(detect_cloud_room(plan["test"][0]))
    assert sequences.score(sequences.track(textbook))["counted_right"].mean() > 0.8
    (tmp_path / "c/raw").mkdir(parents=True)
    with pytest.raises(InputError, match="some rooms hold raw frames"):
        plan_rooms(merge(params, {"dataset": {"source": str(tmp_path)}}))


def test_the_real_counting_set_gives_tis_published_score(shared):
    assert all(file.is_in(shared / "points") for file in real_files())
    read = [read_counting(path) for path in (shared / "points/counting").glob("*.mat")]
    right = np.concatenate([(r.counts == ti)[r.counts >= 0] for r, ti in read])
    assert len(right) == 8395 and round(right.mean(), 2) == 0.57
