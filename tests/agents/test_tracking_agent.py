import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sklearn.metrics import f1_score as peer_f1

from radarlib.agents.config import AgentConfig, ViewConfig
from radarlib.agents.environment import TrackingEnv, TrackingEnvs
from radarlib.agents.observation import running_mean
from radarlib.agents.ood import ood_score, threshold
from radarlib.agents.policy import Policy, track_sequences
from radarlib.core.detections import offsets
from radarlib.evaluation.flags import f1_above
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.params import merge
from radarlib.training.agent import task_pools, train_agent
from radarlib.training.tuning import objective_of

RICH_VIEW = ViewConfig(hold_s=0.5, decide_s=0.5, history_s=(1.0,), tracker_state=True)


@pytest.fixture(scope="module")
def ghost_scenes(sequences_of):
    """A person and a ghost, whose scores differ from scene to scene as the image's mean does.

    The best threshold lies between the two scores. No single threshold suits both scenes.
    """
    person = np.tile([0.0, 2.0], (60, 1, 1))
    both = np.hstack([person, person + 2])
    return Sequences.join(
        [
            sequences_of(
                both, person, score_db=scores, features=np.tile([mean, 0.1], (60, 1)), room=room
            )
            for room in range(2)
            for mean, scores in [(0.2, [7, 3]), (1.0, [20, 9])]
        ]
    )


def test_the_environment_passes_gymnasiums_checker(ghost_scenes, space):
    env = TrackingEnv(ghost_scenes, space, RICH_VIEW)
    check_env(env, skip_render_check=True)
    assert env.observation_space.shape == (2 + 2 + 7,)


def test_an_episode_earns_what_scoring_the_recording_gives(ghost_scenes, space):
    sequences = ghost_scenes.recording(1)
    env = TrackingEnv(sequences, space, RICH_VIEW.model_copy(update={"hold_s": 0.1}))
    env.reset(seed=0)
    steps = [env.step(space.action(space.base)) for _ in range(60)]
    _, rewards, terminated, truncated, _ = zip(*steps, strict=True)
    np.testing.assert_allclose(
        rewards, sequences.score(sequences.track(space.base))["reward"], atol=1e-6
    )
    assert not any(terminated)
    assert truncated == (False,) * 59 + (True,)


@pytest.mark.parametrize(("reward", "value"), [("paper", -1), ("count", -1), ("gospa", -0.5)])
def test_agents_and_tuning_get_the_same_reward_for_a_ghost(ghost_scenes, space, reward, value):
    """One false track beside a person who is tracked exactly."""
    sequences = ghost_scenes.recording(1)
    space = space.model_copy(
        update={
            "base": space.base.model_copy(update={"confirm_s": 0}),
            "ranges": {"threshold_db": (2, 25)},
        }
    )
    env = TrackingEnv(sequences, space, RICH_VIEW.model_copy(update={"hold_s": 0.1}), reward)
    env.reset(seed=0)
    earned = np.mean([env.step([-1])[1] for _ in range(60)])
    assert earned == pytest.approx(value, abs=0.03)
    assert -objective_of(reward).loss(sequences, space.settings(np.r_[-1])) == pytest.approx(earned)


def test_twins_play_the_same_frames(ghost_scenes, space):
    envs = TrackingEnvs(ghost_scenes, space, RICH_VIEW, [np.arange(4)] * 6, copies=2)
    envs.reset(seed=0)
    seen = np.array([envs.step(np.zeros(envs.action_space.shape))[0] for _ in range(50)])
    assert (seen[:, ::2] == seen[:, 1::2]).all()
    assert (seen[:, 0] != seen[:, 2]).any()


@pytest.mark.parametrize(
    "method",
    ["joint", *(pytest.param(name, marks=pytest.mark.slow) for name in ("maml", "reptile"))],
)
def test_the_agent_finds_each_scenes_best_threshold(ghost_scenes, space, params, method):
    space = space.model_copy(update={"ranges": {"threshold_db": (2, 25)}})
    changes = {
        "view": {"hold_s": 3, "features": None},
        "network": {"heads": 3},
        "sac": {
            "method": method,
            "actor_learning_rate": 1e-3,
            "entropy_weight": 0.05,
            "actor_ramp_updates": 300,
        },
        "schedule": {"checkpoints": 1, "rounds": 40, "environments": 4, "steps": 8, "updates": 50},
    }
    config, checkpoints = train_agent(
        ghost_scenes, space, AgentConfig(**merge(params["agent"], changes)), 0
    )
    (arrays,) = checkpoints
    policy = Policy(config, space.base, arrays, ghost_scenes.period_s)
    low, high = (
        space.settings(a).threshold_db for a in policy.act(np.float32([[0.2, 0.1], [1, 0.1]]))
    )
    assert 3 < low <= 7
    assert 9 < high <= 20
    tracked = track_sequences(config, space.base, arrays, ghost_scenes)
    assert ghost_scenes.score(tracked)["reward"].mean() > -0.1
    values = policy.values(policy.track(ghost_scenes.detections, ghost_scenes.starts))
    assert values.shape == (240, 3)
    assert abs(values.mean()) < 0.7  # a ghost or a miss would cost 2 or 4, once scaled


def test_rooms_become_tasks():
    assert [pool.tolist() for pool in task_pools(np.array([7, 3, 7, 5]))] == [[1], [3], [0, 2]]
    assert [pool.tolist() for pool in task_pools(np.array([4, 4]))] == [[0, 1], [0, 1]]


def test_a_running_mean_starts_as_the_plain_mean_and_restarts_with_each_recording():
    values = np.c_[[1.0, 3, 8, 4, 10, 20]]
    means = running_mean(values, np.ones(6), offsets([4, 2]), 3.0, np.zeros(2))
    np.testing.assert_allclose(means[:, 0], [1, 2, 4, 4, 10, 15])


def test_equation_7_and_its_scores():
    values = np.array([[-1.0, -3.0], [0.0, 0.0]])
    assert ood_score(values, "head spread").tolist() == [1, 0]
    assert ood_score(values, "head mean").tolist() == [2, 0]
    assert threshold(np.array([1.0, 5.0]), 0.17) == pytest.approx(3 + 0.17 * 2)


def test_f1_equals_scikit_learns():
    crowded, flagged = np.random.default_rng(0).random((2, 200)) < [[0.3], [0.6]]
    assert f1_above(crowded, flagged, 0.5) == pytest.approx(peer_f1(crowded, flagged))
    assert np.isnan(f1_above(np.zeros(5, bool), np.ones(5), 0.5))
