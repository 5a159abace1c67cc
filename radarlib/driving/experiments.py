"""The runs behind the notebooks: training a start, adapting it, and judging it on routes."""

import math
from typing import Literal

import numpy as np

from radarlib.base import Array
from radarlib.driving.agent import shared_learner
from radarlib.driving.config import Agent, Evaluation, Split, Training, World
from radarlib.driving.network import initial_weights, layout
from radarlib.driving.rollout import Fleet, drive_routes, policy_driver
from radarlib.driving.tasks import Task, draw_tasks
from radarlib.driving.worlds import open_world
from radarlib.nn.backend import tf
from radarlib.nn.optimisers import adam_start

Start = Literal["meta", "pretrained", "random"]
# Separate random streams, so that no stage meets the tasks or routes of another.
WEIGHTS, TRAINING, ADAPTATION, EVALUATION = range(4)


def _draw(
    split: Split, world: World, count: int, rng: np.random.Generator
) -> tuple[list[Task], int]:
    """Tasks, and a seed for their routes."""
    return draw_tasks(split, world, count, rng), int(rng.integers(2**62))


def train(
    start: Start, seed: int, split: Split, world: World, agent: Agent, training: Training
) -> dict[str, Array]:
    """The `weights` (n,) of a start, and the mean `reward` a step of each rollout on the way.

    For one seed, all starts begin at the same weights and meet the same tasks for as many steps
    and updates. In meta-training each rollout is driven with weights adapted on the task's previous
    one: it is the query of one update and the support of the next. The first has no support, and
    gives a plain update.
    """
    learner = shared_learner(agent, world.camera)
    weights = initial_weights(learner.shapes, np.random.default_rng([seed, WEIGHTS]))
    if start == "random":
        return {"weights": weights, "reward": np.zeros(0)}
    rng = np.random.default_rng([seed, TRAINING])
    state, rewards = adam_start(tf.constant(weights[None])), []
    updates = math.ceil(training.steps / (training.tasks * agent.horizon))
    with open_world(world, draw_tasks(split, world, training.tasks, rng)) as envs:
        fleet, support = Fleet(envs, learner.shapes, int(rng.integers(2**62))), None
        for update in range(updates):
            if update % training.updates_per_draw == 0:
                fleet.reset(*_draw(split, world, training.tasks, rng))
                support = None
            rate = tf.constant(training.outer_rate * (1 - update / updates))
            if support is None:
                rollout = fleet.roll_out(state.weights.numpy(), agent.horizon)
                state = learner.pretrain(state, rollout, rate)
            else:
                own, rates = learner.adapt(state.weights, support, training.inner_rate)
                rollout = fleet.roll_out(own.numpy(), agent.horizon)
                state = learner.meta_train(
                    state, support, rollout, rates, rate, training.first_order
                )
            support = rollout if start == "meta" else None
            rewards.append(rollout.reward.mean())
    return {"weights": state.weights.numpy()[0], "reward": np.array(rewards)}


def adapt(
    weights: Array,
    rate: float,
    seed: int,
    split: Split,
    world: World,
    agent: Agent,
    tasks: int,
    updates: int,
) -> dict[str, Array]:
    """Follow the inner loop from `weights` (n,), separately in each of `tasks` tasks.

    `reward` (tasks, updates) is the mean a step of the rollout before each update.
    """
    learner = shared_learner(agent, world.camera)
    rng = np.random.default_rng([seed, ADAPTATION])
    drawn, route_seed = _draw(split, world, tasks, rng)
    rewards = np.zeros((tasks, updates))
    with open_world(world, drawn) as envs:
        for env, rows in zip(envs, np.split(rewards, len(envs)), strict=True):
            fleet = Fleet([env], learner.shapes, int(rng.integers(2**62)))
            fleet.reset(env.tasks, route_seed)
            route_seed += env.num_envs
            own = tf.tile(weights[None], (env.num_envs, 1))
            for update in range(updates):
                rollout = fleet.roll_out(own.numpy(), agent.horizon)
                rows[:, update] = rollout.reward.mean(axis=1)
                if rate > 0:
                    own, _ = learner.adapt(own, rollout, tf.constant(rate, tf.float32))
    return {"reward": rewards}


def evaluate(
    weights: Array, seed: int, split: Split, world: World, agent: Agent, evaluation: Evaluation
) -> dict[str, Array]:
    """`drive_routes` without adaptation, and which tasks have `traffic` (tasks,)."""
    rng = np.random.default_rng([seed, EVALUATION])
    tasks, route_seed = _draw(split, world, evaluation.tasks, rng)
    driver = policy_driver(weights, layout(agent, world.camera), rng)
    with open_world(world, tasks) as envs:
        parts = [
            drive_routes(env, driver, evaluation.routes_per_task, route_seed + car, agent.discount)
            for car, env in enumerate(envs)
        ]
    traffic = np.array([task.traffic.cars + task.traffic.pedestrians > 0 for task in tasks])
    outcomes = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return {**outcomes, "traffic": traffic}
