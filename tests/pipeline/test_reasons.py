import numpy as np
import pytest
from scipy.stats import spearmanr

from radarlib.core.clouds import SPEED
from radarlib.evaluation.intervals import Estimate, gain, rank_correlation
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline import points
from radarlib.pipeline.ceilings import ceilings
from radarlib.pipeline.claims import late_gains, method_claims
from radarlib.pipeline.control import control_rooms
from radarlib.pipeline.counting import groups_of
from radarlib.pipeline.sections import ControlConfig
from radarlib.simulate.clouds import random_clouds
from radarlib.training.augment import backwards, thinned
from radarlib.training.groups import Labelled
from radarlib.training.tuning import TuningConfig


@pytest.fixture
def control(params):
    return ControlConfig(**params["control"] | {"recordings": 8, "frames": 60, "spread_db": 0})


@pytest.mark.parametrize("level_db", [6, 20])
def test_a_control_room_is_tracked_only_near_its_level(control, textbook, level_db):
    room = control_rooms(control, [level_db], 0)
    low, right, high = (
        room.mean_reward(room.track(textbook.model_copy(update={"threshold_db": level_db + off})))
        for off in (-5, 0, 5)
    )
    assert right > -0.3 and max(low, high) < -1


def test_only_an_oracle_that_knows_something_gains(control, space, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "params.yaml").write_text("execution: {jobs: 1}")
    rooms = control_rooms(control, [6, 20], 0)
    rooms = Sequences.join([rooms, control_rooms(control, [6, 20], 1)])
    space = space.model_copy(update={"ranges": {"threshold_db": (2, 25)}})
    index, search = np.arange(32), TuningConfig(generations=4, population=8, step=0.6)
    oracles = {"room": rooms.room, "nothing": index // 4 % 2}
    found = ceilings(rooms, oracles, [index < 16, index >= 16], space, search)
    assert found["room"].low > 0.5
    assert abs(found["nothing"].value) < 0.15


def test_augmented_copies_keep_each_point_in_its_frame():
    recording = Labelled.of(random_clouds(2, 5, 0))

    def frames(each):
        return [
            {*map(tuple, np.nan_to_num(part))} for part in np.split(each.points, each.first[1:-1])
        ]

    back = backwards(recording)
    back.points[:, SPEED] *= -1
    assert frames(back)[::-1] == frames(recording)
    np.testing.assert_array_equal(back.truth[::-1], recording.truth)
    thin = thinned(recording, 0.5, np.random.default_rng(0))
    assert all(few <= many for few, many in zip(frames(thin), frames(recording), strict=True))
    assert len(thin.points) / len(recording.points) == pytest.approx(0.5, abs=0.1)


def test_the_rank_correlation_is_scipys_and_its_interval_is_over_recordings():
    rng = np.random.default_rng(0)
    people = rng.integers(5, size=12).repeat(50)
    score = people + rng.normal(size=12).repeat(50)
    ours, as_frames = (rank_correlation(score, people, np.arange(600) // n) for n in (50, 1))
    assert ours.value == pytest.approx(spearmanr(score, people).statistic)
    assert ours.high - ours.low > 3 * (as_frames.high - as_frames.low)


def test_gains_are_shares_of_the_best_rivals_loss():
    assert gain(-0.3, -0.6, -0.4) == pytest.approx(0.25)
    assert late_gains(np.array([[-9, -0.5, -9, -0.4]])) == pytest.approx([0.2])


def test_the_papers_figures_are_claimed_only_of_its_own_comparators():
    curves = dict.fromkeys(["meta-rl", "maml", "mine"], -np.ones((2, 4)))
    texts = [row["claim"] for row in method_claims(lambda *_: Estimate(0, -1, 1), curves)]
    assert "Reward gain on maml" in texts
    assert not any("mine" in text or "reptile" in text for text in texts)


def test_the_groups_are_those_of_the_counting_sets_index(shared):
    rows = [line.split(",") for line in (shared / "points/counting/index.csv").read_text().split()]
    for name, experiment, _, activity, *_ in rows[1:]:
        expected = {"experiment": int(experiment), "activity": activity == "seated"}
        assert groups_of(points.Case("counting", name, None)) == expected
