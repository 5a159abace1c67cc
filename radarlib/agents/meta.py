"""Meta-training (Algorithm 2): roll out in every task, keep a buffer for each, update on all.

Scenes move the reward far more than actions do. So with `twins`, two environments play the same
frames with opposite exploration noise, and enter each batch together with one draw of the context
prior. The scene's share of their rewards then cancels in the gradient for the actions.
"""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from radarlib.agents.config import NetworkConfig, SacConfig, ScheduleConfig
from radarlib.agents.networks import LAST_LAYER_GAIN, Networks, initial_weights
from radarlib.agents.sac import Learner, compiled_updates
from radarlib.base import Array
from radarlib.nn.backend import tf
from radarlib.nn.ops import NUMPY, unflatten
from radarlib.nn.optimisers import adam_start

NOISE_POOL_BATCHES = 16
XLA_UPDATES = 1000  # a shorter training would spend more on compiling than that saves
LAST_DECAY = 0.05  # the learning rates fall linearly to this share


class Buffers:
    """The latest transitions of each environment. A task is `environments` neighbouring ones."""

    def __init__(self, tasks: int, schedule: ScheduleConfig, columns: int) -> None:
        self._tasks, self._schedule, self._added = tasks, schedule, 0
        shape = (schedule.buffer_steps, tasks * schedule.environments, columns)
        self._rows = np.empty(shape, np.float32)

    def add(self, transitions: Array) -> None:
        self._rows[self._added % len(self._rows)] = transitions
        self._added += 1

    def sample(self, rng: np.random.Generator) -> Array:
        """A round's batches (update, task x batch, column), each with its tasks in a new order."""
        schedule = self._schedule
        shape = (schedule.updates, self._tasks, schedule.batch // schedule.copies)
        task = rng.random(shape[:2]).argsort(axis=1)[:, :, None]
        groups = schedule.environments // schedule.copies
        group = task * groups + rng.integers(groups, size=shape)
        step = rng.integers(min(self._added, len(self._rows)), size=shape)
        grouped = self._rows.reshape(len(self._rows), self._tasks * groups, -1)
        return grouped[step, group].reshape(schedule.updates, -1, self._rows.shape[2])


def _start(networks: Networks, rng: np.random.Generator, first_action: Array | None) -> Learner:
    actor = initial_weights(networks.actor_shapes, rng, LAST_LAYER_GAIN)
    if first_action is not None:
        bias = unflatten(NUMPY, actor, networks.actor_shapes)[-1]  # a view of `actor`
        bias[0, : networks.actions] = np.arctanh(np.clip(first_action, -0.95, 0.95))
    weights = initial_weights(networks.critic_shapes, rng, LAST_LAYER_GAIN)
    # Actions move the reward far less than scenes do, so the actor would follow a random gradient.
    unflatten(NUMPY, weights, networks.critic_shapes)[0][networks.observations :] = 0
    critic = tf.constant(weights)
    prior = tf.constant(initial_weights(networks.critic_shapes, rng, 1.0))
    return Learner(adam_start(tf.constant(actor)), adam_start(critic), critic, prior)


def meta_train(
    envs: gym.vector.VectorEnv[Any, Any, Any],
    network: NetworkConfig,
    sac: SacConfig,
    schedule: ScheduleConfig,
    seed: int,
    first_action: Array | None = None,
) -> Iterator[dict[str, Array]]:
    """Train, and yield at each checkpoint the arrays that `policy.Policy` takes.

    `envs` has `schedule.environments` environments for each task, takes actions in [-1, 1] and
    resets in the same step. The actor starts around `first_action`, or else around 0.
    """
    rng, tasks = np.random.default_rng(seed), envs.num_envs // schedule.environments
    observation = envs.reset(seed=seed)[0]
    networks = Networks(network, observation.shape[1], envs.single_action_space.sample().size)
    xla = schedule.checkpoints * schedule.rounds * schedule.updates >= XLA_UPDATES
    learner, run = _start(networks, rng, first_action), compiled_updates(networks, sac, tasks, xla)
    buffers = Buffers(tasks, schedule, 2 * networks.observations + networks.actions + 2)

    def normal(*shape: int) -> Array:
        return rng.standard_normal(shape, np.float32)

    def roll_out(steps: int) -> None:
        nonlocal observation
        layers = unflatten(NUMPY, learner.actor.weights.numpy(), networks.actor_shapes)
        for _ in range(steps):
            noise = normal(envs.num_envs, network.embedding)
            mean, log_std = networks.actor(NUMPY, layers, observation, noise)
            explore = normal(*mean.shape)
            if schedule.twins:
                explore[1::2] = -explore[::2]
            action = np.tanh(mean + np.exp(log_std) * explore)
            following, reward, terminated, truncated, info = envs.step(action)
            after, done = following.copy(), terminated | truncated
            if done.any():
                after[done] = np.stack(info["final_obs"][done])
            scaled = schedule.reward_scale * reward
            buffers.add(np.column_stack([observation, action, scaled, ~terminated, after]))
            observation = following

    size, copies = tasks * schedule.batch, schedule.copies
    pool = normal(network.heads + 1, (NOISE_POOL_BATCHES + 1) * size // copies, network.embedding)
    fixed_draw, pool_tensor = pool[:-1, 0].copy(), tf.constant(pool.repeat(copies, axis=1))
    decays = np.linspace(1, LAST_DECAY, schedule.checkpoints * schedule.rounds, dtype=np.float32)
    roll_out(schedule.warm_up_steps)
    for checkpoint in decays.reshape(schedule.checkpoints, -1):
        for decay in checkpoint:
            roll_out(schedule.steps)
            action_noise = normal(schedule.updates, size, networks.actions)
            transitions = np.concatenate([buffers.sample(rng), action_noise], axis=2)
            rows = rng.integers(
                NOISE_POOL_BATCHES * size // copies, size=schedule.updates, dtype=np.int32
            )
            masks = rng.random((schedule.updates, network.heads)) < sac.mask_probability
            drawn = transitions, pool_tensor, rows * copies, masks.astype(np.float32), decay
            learner = run(learner, *map(tf.convert_to_tensor, drawn))
        weights = {"actor": learner.actor.weights, "critic": learner.critic.weights}
        weights |= {"prior": learner.prior} if network.prior == "random" else {}
        yield {name: value.numpy() for name, value in weights.items()} | {"noise": fixed_draw}
