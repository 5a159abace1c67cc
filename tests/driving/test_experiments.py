import sys
from collections import Counter

import numpy as np
import pytest
from pydantic import ValidationError

from radarlib.base import InputError
from radarlib.driving.config import DrivingConfig, Traffic
from radarlib.driving.experiments import adapt, afresh, evaluate, train
from radarlib.driving.network import initial_weights, layout
from radarlib.driving.rollout import Fleet, policy_driver
from radarlib.driving.tasks import draw_tasks
from radarlib.driving.worlds import builtin_env, open_world
from radarlib.pipeline.params import merge


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seen": {"towns": [5]}, "unseen": {"towns": [5]}}, "town 5 is in more than one"),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": [1], "adaptation": {"tuning_seeds": 2}}, "tuning_seeds exceeds"),
        ({"control": {"adaptation": {"tuning_seeds": 99}}}, "control.adaptation.tuning_seeds"),
        ({"seen": {"weathers": ["Sunny"]}}, "ClearNoon"),
        ({"world": {"leg_m": [40, 20]}}, "shortest, longest"),
        ({"world": {"tick_s": 0.2}}, "tick_s"),
        ({"world": {"camera": {"width_px": 50}}}, "multiple of 8"),
    ],
)
def test_bad_settings_are_named(params, change, message):
    with pytest.raises(ValidationError, match=message):
        DrivingConfig(**merge(params["driving"], change))


def test_tasks_cover_a_split_evenly_and_are_grouped_by_town(config, world):
    split = config.seen
    count = 2 * len(split.towns) * len(split.weathers) * len(split.traffic)
    tasks = draw_tasks(split, world, count, np.random.default_rng(0))
    towns, weathers, traffic, turning, crossed = zip(*tasks, strict=True)
    assert set(crossed) == {"nothing"}
    assert list(towns) == sorted(towns, key=split.towns.index)
    assert Counter(weathers) == dict.fromkeys(split.weathers, count / len(split.weathers))
    assert list(Counter(zip(traffic, turning, strict=True)).values()) == [
        count / (2 * len(split.traffic))
    ] * (2 * len(split.traffic))


def test_a_missing_extra_is_named(world, tasks, monkeypatch):
    monkeypatch.setitem(sys.modules, "radarlib.driving.carla_client.server", None)
    in_carla = world.model_copy(update={"simulator": "carla"})
    with pytest.raises(InputError, match="install the extra"), open_world(in_carla, tasks):
        pass


def test_each_car_follows_its_own_weights_and_rollouts_join_up(small_agent, world, tasks):
    shapes = layout(small_agent.model_copy(update={"controller": False}), world.camera)
    weights = np.tile(initial_weights(shapes, np.random.default_rng(0)), (3, 1))
    weights[:, -6:] = 50 * np.array([[1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0, 1], [0, 0, 1, 1, 0, 0]])
    fleet = Fleet([builtin_env(world, tasks[:2]), builtin_env(world, tasks[2:3])], shapes, seed=0)
    fleet.reset(tasks[:3], seed=0)
    first, second = fleet.roll_out(weights, 100), fleet.roll_out(weights, 3)
    assert (first.action.T == [0, 5, 6]).all()
    assert np.array_equal(first.pixels[:, -1], second.pixels[:, 0])
    assert first.restarted.any() and not first.reward[first.restarted].any()
    assert first.restarted[:, 1:][first.terminated[:, :-1]].all()


def test_without_a_generator_a_driver_takes_the_most_likely_action(small_agent, world, tasks):
    shapes = layout(small_agent, world.camera)
    weights = initial_weights(shapes, np.random.default_rng(0))
    weights[-7:] = 0, 0, 1, 0, 1, 0, 0  # to the right, coasting
    observation, _ = builtin_env(world, tasks).reset(seed=0)
    assert set(policy_driver(weights, shapes)(observation)) == {7}
    assert len(set(policy_driver(weights, shapes, np.random.default_rng(0))(observation))) > 3


@pytest.fixture
def forgiving(world):
    """Impacts are free, as at the beginning of training. At full price a beginner stands still."""
    reward = world.reward.model_copy(update={"per_kmh_of_impact": 0})
    return world.model_copy(update={"reward": reward})


@pytest.mark.slow
def test_training_repeats_and_learns_to_move(config, forgiving):
    common = {"seed": 0, "split": config.seen, "world": forgiving, "agent": config.agent}
    short, long = (config.training.model_copy(update={"steps": n}) for n in (1000, 20_000))
    again = [train("pretrained", **common, training=short)["weights"] for _ in range(2)]
    assert np.array_equal(*again)
    evaluation = config.evaluation.model_copy(update={"tasks": 12, "routes_per_task": 2})
    trained, random = (
        evaluate(train(start, **common, training=long)["weights"], **common, evaluation=evaluation)
        for start in ("pretrained", "random")
    )
    assert trained["discounted"].mean() > random["discounted"].mean() + 3


@pytest.mark.slow
def test_only_inner_steps_and_their_curvature_set_meta_training_apart(config, world, small_agent):
    def weights(start, **changes):
        changes |= {"steps": 60, "tasks": 2, "traffic": [Traffic(cars=0, pedestrians=0)]}
        training = config.training.model_copy(update=changes)
        return train(start, 0, config.seen, world, small_agent, training)["weights"]

    pretrained = weights("pretrained")
    np.testing.assert_allclose(weights("meta", inner_rate=0.0), pretrained, atol=1e-3)
    first, second = (weights("meta", inner_rate=1.0, first_order=flag) for flag in (True, False))
    assert np.abs(first - pretrained).max() > 3e-3 and np.abs(first - second).max() > 3e-3


@pytest.mark.slow
def test_training_goes_on_from_where_it_stopped(config, world, small_agent):
    training = config.training.model_copy(update={"steps": 100, "tasks": 2})
    job = "pretrained", 0, config.seen, world, small_agent, training
    early = train(*job, until=0.7)
    whole = train(*job, before=early)
    assert (len(early["reward"]), len(whole["reward"])) == (7, 10)
    assert np.array_equal(whole["reward"][:7], early["reward"])
    assert np.array_equal(train(*job, before=whole)["weights"], whole["weights"])
    again = train(*job, until=0, before=afresh(whole["weights"]))
    assert np.array_equal(again["weights"], whole["weights"]) and not again["square"].any()


@pytest.mark.slow
def test_adapting_improves_a_random_start(config, forgiving):
    common = {"seed": 0, "split": config.unseen, "world": forgiving, "agent": config.agent}
    weights = train("random", **common, training=config.training)["weights"]
    still, adapting = (
        adapt(weights, rate, **common, tasks=3, updates=100)["reward"] for rate in (0, 0.1)
    )
    assert np.array_equal(still[:, 0], adapting[:, 0])
    assert adapting[:, -30:].mean() > still[:, -30:].mean() + 0.3
