import gymnasium as gym
import numpy as np
import pytest
from scipy.linalg import solve_discrete_are
from scipy.stats import norm

from radarlib.agents.config import NetworkConfig, SacConfig, ScheduleConfig
from radarlib.agents.meta import Buffers, meta_train
from radarlib.agents.networks import Networks, initial_weights
from radarlib.agents.sac import Batch, Learner, Losses, sample_action, update
from radarlib.nn.backend import tf
from radarlib.nn.ops import NUMPY, unflatten
from radarlib.nn.optimisers import adam_start, gradient

SMALL = NetworkConfig(hidden=32, embedding=32, head_hidden=16, heads=3, prior="context")
SCHEDULE = ScheduleConfig(
    reward_scale=1,
    checkpoints=1,
    rounds=60,
    steps=10,
    updates=50,
    warm_up_steps=50,
    environments=4,
    batch=128,
    buffer_steps=10_000,
)
SAME_STEP = gym.vector.AutoresetMode.SAME_STEP


@pytest.fixture
def sac(params):
    changes = {"learning_rate": 3e-3, "actor_learning_rate": 2e-3, "actor_ramp_updates": 1}
    return SacConfig(**params["agent"]["sac"] | changes | {"discount": 0.9, "entropy_weight": 0.02})


@pytest.fixture
def problem():
    rng, networks = np.random.default_rng(0), Networks(SMALL, 4, 2)
    shapes = [networks.actor_shapes] + 3 * [networks.critic_shapes]
    actor, critic, target, prior = (tf.constant(initial_weights(s, rng, 0.5)) for s in shapes)
    columns = [rng.normal(size=s) for s in [(6, 4), (6, 2), (6,), (6,), (6, 4), (6, 2), (4, 6, 32)]]
    columns[3] = np.array([1, 1, 0, 1, 1, 1])
    batch = Batch(*(tf.constant(column, tf.float32) for column in [*columns, [1, 0, 1]]))
    return networks, Learner(adam_start(actor), adam_start(critic), target, prior), batch


def q_by_hand(networks, weights, observation, action, noise):
    """Algorithm 1, a head and a sample at a time."""
    w = unflatten(NUMPY, weights.numpy(), networks.critic_shapes)
    q = np.empty((networks.config.heads, len(observation)))
    for head, n in np.ndindex(q.shape):
        x = np.r_[observation[n], 3 * action[n]]
        x = np.maximum(np.maximum(x @ w[0] + w[1][0], 0) @ w[2] + w[3][0], 0)
        z = observation[n, 0] + observation[n, 1] * noise[head, n]
        hidden = np.maximum((x + z) @ w[4][head] + w[5][head, 0], 0)
        q[head, n] = hidden @ w[6][head, :, 0] + w[7][head, 0, 0]
    return q


def test_the_log_density_is_that_of_a_squashed_gaussian(problem):
    networks, learner, batch = problem
    action, ours = sample_action(networks, learner.actor.weights, batch.observation, batch)
    layers = unflatten(NUMPY, learner.actor.weights.numpy(), networks.actor_shapes)
    noise = batch.context_noise[-1].numpy()
    mean, log_std = networks.actor(NUMPY, layers, batch.observation.numpy(), noise)
    raw = (mean + np.exp(log_std) * batch.action_noise.numpy()).astype(float)
    expected = np.log(norm.pdf(raw, mean, np.exp(log_std)) / (1 - np.tanh(raw) ** 2)).sum(axis=1)
    np.testing.assert_allclose(action, np.tanh(raw), atol=1e-5)
    np.testing.assert_allclose(ours, expected, atol=1e-3)


def test_the_critic_loss_is_equation_6_over_the_active_heads(problem, sac):
    networks, learner, batch = problem
    b = Batch(*(column.numpy() for column in batch))
    after, log_density = sample_action(networks, learner.actor.weights, b.next_observation, batch)
    value = q_by_hand(networks, learner.target, b.next_observation, after.numpy(), b.context_noise)
    target = b.reward + 0.9 * b.alive * (value - 0.02 * log_density.numpy())
    q = q_by_hand(networks, learner.critic.weights, b.observation, b.action, b.context_noise)
    ours = Losses(networks, sac, learner).critic(batch)(learner.critic.weights)
    assert ours.numpy() == pytest.approx(((q - target)[[0, 2]] ** 2).mean(), rel=1e-4)


def test_a_masked_head_gets_no_gradient(problem, sac):
    networks, learner, batch = problem
    grad = gradient(Losses(networks, sac, learner).critic(batch), learner.critic.weights)
    for layer in unflatten(NUMPY, grad.numpy(), networks.critic_shapes)[4:]:
        assert [bool(head.any()) for head in layer] == [True, False, True]


@pytest.mark.parametrize("method", ["joint", "maml", "reptile"])
def test_momentum_does_not_move_a_masked_head(problem, sac, method):
    networks, learner, batch = problem
    sac = sac.model_copy(update={"method": method})
    before = update(networks, sac, 2, learner, batch._replace(mask=tf.ones(3)), 1.0)
    after = update(networks, sac, 2, before, batch, 1.0)
    for new, old in zip(after.critic[:3], before.critic[:3], strict=True):
        moved = unflatten(NUMPY, (new != old).numpy(), networks.critic_shapes)
        assert all(layer.any() for layer in moved[:4])
        for layer in moved[4:]:
            assert [bool(head.any()) for head in layer] == [True, False, True]


def test_twins_enter_a_batch_together():
    buffers = Buffers(3, SCHEDULE.model_copy(update={"twins": True}), 2)
    for step in range(5):
        buffers.add(np.c_[np.arange(12), np.full(12, step)])
    batches = buffers.sample(np.random.default_rng(0))
    assert (batches[:, 1::2] - batches[:, ::2] == [1, 0]).all()
    assert set(batches[:, ::2, 0].ravel()) == set(range(0, 12, 2))


def test_a_random_prior_adds_its_own_value(problem, sac):
    _, learner, batch = problem
    plain, with_prior = (
        Losses(Networks(SMALL.model_copy(update={"prior": prior}), 4, 2), sac, learner)
        for prior in ("none", "random")
    )
    inputs = batch.observation, batch.action, batch
    expected = plain.q(learner.target, *inputs) + plain.q(learner.prior, *inputs)
    np.testing.assert_allclose(with_prior.q(learner.target, *inputs), expected, atol=1e-5)


def test_every_batch_holds_each_task_once_in_a_changing_order():
    buffers = Buffers(3, SCHEDULE, 1)
    buffers.add(np.repeat([0.0, 1.0, 2.0], SCHEDULE.environments)[:, None])
    tasks = buffers.sample(np.random.default_rng(0)).reshape(SCHEDULE.updates, 3, SCHEDULE.batch)
    assert (np.sort(tasks, axis=1) == np.c_[0:3]).all()
    assert set(tasks[:, -1, 0]) == {0, 1, 2}


class Regulator(gym.Env):
    """x' = x + u / 2, at a cost of x² + u²: the optimum follows from the Riccati equation."""

    observation_space, action_space = gym.spaces.Box(-99, 99, (1,)), gym.spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-1, 1, 1).astype("f4")
        return self.x, {}

    def step(self, u):
        cost, self.x = self.x @ self.x + u @ u, self.x + u / 2
        return self.x, -float(cost), False, False, {}


def trained_actor(envs, sac, schedule):
    network = SMALL.model_copy(update={"prior": "none", "hidden": 64})
    *_, arrays = meta_train(envs, network, sac, schedule, seed=0)
    networks = Networks(network, envs.single_observation_space.shape[0], 1)
    layers = unflatten(NUMPY, arrays["actor"], networks.actor_shapes)
    return lambda observation: np.tanh(networks.actor(NUMPY, layers, observation, None)[0])


def test_sac_finds_the_optimal_regulator(sac):
    make = [lambda: gym.wrappers.TimeLimit(Regulator(), 5)] * SCHEDULE.environments
    act = trained_actor(gym.vector.SyncVectorEnv(make, autoreset_mode=SAME_STEP), sac, SCHEDULE)
    a, b = np.sqrt(sac.discount), np.sqrt(sac.discount) / 2
    p = solve_discrete_are([[a]], [[b]], [[1]], [[1]]).item()
    x = np.linspace(-0.8, 0.8, 9)[:, None]
    np.testing.assert_allclose(act(x), -a * b * p / (1 + b * b * p) * x, atol=0.06)


@pytest.mark.slow
def test_sac_swings_up_gymnasiums_pendulum(sac):
    """Random actions return about -1200, and the best policies about -150."""
    make = [
        lambda: gym.wrappers.RescaleAction(gym.make("Pendulum-v1"), np.float32(-1), np.float32(1))
    ]
    envs = gym.vector.SyncVectorEnv(make * 16, autoreset_mode=SAME_STEP)
    changes = {"reward_scale": 0.1, "rounds": 200, "environments": 16, "warm_up_steps": 200}
    act = trained_actor(
        envs, sac.model_copy(update={"discount": 0.98}), SCHEDULE.model_copy(update=changes)
    )
    observation, total = envs.reset(seed=1)[0], 0
    for _ in range(3 * 200):
        observation, reward, *_ = envs.step(act(observation))
        total += reward.mean() / 3
    assert total > -190
