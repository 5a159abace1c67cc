import numpy as np
import pandas as pd
import pytest

from radarlib.agents.config import ViewConfig
from radarlib.base import InputError
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.own import Task, as_reports, as_tracked, follow_all, run_own
from radarlib.pipeline.params import check, merge
from radarlib.pipeline.sections import Experiments, plan_trials

FIXED = (
    "def fit(task):\n    return lambda found: {'frame': [0], 'id': ['a'], 'x_m': [%d], 'y_m': [2]}"
)


@pytest.fixture
def walks(sequences_of):
    path = np.c_[np.linspace(-1, 1, 40), np.full(40, 2.0)][:, None]
    return Sequences.join([sequences_of(path), sequences_of(path[:30] + 1)])


@pytest.fixture
def task(walks, space, params):
    return Task(walks, walks, space, ViewConfig(**params["agent"]["view"]), "paper", 0)


def test_the_built_in_tracker_scores_the_same_as_ones_own(task, walks, space):
    action = np.linspace(-0.5, 0.5, len(space.ranges))
    expected = walks.mean_reward(walks.track(space.settings(action)))
    steered = task.with_actor(lambda seen: np.tile(action, (len(seen), 1)))
    assert task.validate(steered) == pytest.approx(expected, abs=1e-4)
    assert task.validate(task.with_settings(space.settings(action))) == pytest.approx(expected)
    with pytest.raises(InputError, match="9 finite numbers"):
        task.validate(task.with_actor(lambda seen: [0.0]))


def test_a_table_of_the_true_positions_in_any_order_scores_perfectly(walks):
    def follow(found):
        r, azimuth = found.points["range_m"], found.points["azimuth_rad"]
        columns = {"x_m": r * np.sin(azimuth), "y_m": r * np.cos(azimuth), "id": 0}
        return pd.DataFrame(columns).reset_index(names="frame")[::-1]

    scores = walks.score(as_tracked(follow_all(follow, walks), walks))
    assert (scores["reward"] == 0).all() and (scores["matched"] == 1).all()
    assert scores["gospa_m"].max() < 1e-5
    assert (walks.score(as_tracked(follow_all(lambda _: [], walks), walks))["reward"] == -2).all()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"frame": 5}, "from 0 to 4"),
        ({"frame": 0.5}, "whole numbers"),
        ({"x_m": np.nan}, "NaN"),
        ({"y_m": "far"}, "must be a table"),
        ({"cov_xy_m2": 1}, "positive definite"),
    ],
)
def test_unusable_tracks_are_refused(change, said):
    with pytest.raises(InputError, match=said):
        as_reports([{"frame": 0, "id": 1, "x_m": 0, "y_m": 1} | change], 5)


@pytest.mark.parametrize("typed", ["own.mine:fit", "own/mine.py:fit", "./own/mine.py:fit"])
def test_a_function_may_be_named_by_its_file(params, typed):
    assert Experiments(**params["experiments"] | {"own": {"a": typed}}).own == {"a": "own.mine:fit"}


@pytest.mark.parametrize(
    ("own", "said"), [({"a": "fit"}, "name a function"), ({"maml": "a:b"}, "already taken")]
)
def test_a_bad_entry_is_named(params, own, said):
    with pytest.raises(InputError, match=said):
        check(merge(params, {"experiments": {"own": own}}))


def test_a_run_is_kept_until_the_users_file_changes(
    params, walks, textbook, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "params.yaml").write_text("execution: {jobs: 1}")
    for split in ("train", "validation"):
        walks.save(tmp_path / f"{split}.npz")

    def run(function):
        changed = merge(params, {"experiments": {"seeds": [0], "own": {"a": function}}})
        return run_own(changed, textbook, tmp_path, ["train", "validation"])["a", 0]

    for x_m, said in [(1, "0 kept"), (1, "1 kept"), (2, "0 kept")]:
        (tmp_path / "mine.py").write_text(FIXED % x_m)
        assert run("mine:fit")["validation"]["frame"].tolist() == [0, 40]
        assert said in capsys.readouterr().err
    with pytest.raises(InputError, match=r"experiments\.own: mine:fitt"):
        run("mine:fitt")


def test_every_agent_trains_on_the_reward_unless_its_variant_says_otherwise(params):
    variant = {"ablations": {"x": {"agent": {"reward": "count"}}}}
    trials = plan_trials(merge(params, {"reward": "gospa", "experiments": variant}))
    assert {t.name for t in trials if t.agent.reward != "gospa"} == {"x"}
