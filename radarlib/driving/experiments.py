"""The runs behind the notebooks: training a start, adapting it, and judging it on routes."""

import math
from typing import Literal

import numpy as np

from radarlib.base import Array
from radarlib.driving.agent import Step, shared_learner
from radarlib.driving.config import Agent, Evaluation, Split, Training, World
from radarlib.driving.network import initial_weights, layout
from radarlib.driving.rollout import Fleet, drive_routes, policy_driver
from radarlib.driving.tasks import Task, draw_tasks
from radarlib.driving.worlds import open_world
from radarlib.nn.backend import tf
from radarlib.nn.optimisers import Adam, adam_start

Start = Literal["meta", "pretrained", "random"]
# Separate random streams, so that no stage meets the tasks or routes of another.
WEIGHTS, TRAINING, ADAPTATION, EVALUATION = range(4)
RESUMED = "weights", "mean", "square"  # what a training needs of its optimiser to go on


def _draw(
    split: Split, world: World, count: int, rng: np.random.Generator
) -> tuple[list[Task], int]:
    """Tasks, and a seed for their routes."""
    return draw_tasks(split, world, count, rng), int(rng.integers(2**62))


def train(
    start: Start,
    seed: int,
    split: Split,
    world: World,
    agent: Agent,
    training: Training,
    until: float = 1.0,
    before: dict[str, Array] | None = None,
) -> dict[str, Array]:
    """The `weights` (n,) of a start, and the mean `reward` a step of each rollout on the way.

    It stops at the share `until` of the steps, and goes on from the result `before` if given one.
    For one seed, all starts begin at the same weights and meet the same tasks for as many steps
    and updates. In meta-training each task has weights of its own: the start plus the inner steps
    taken since the task was drawn. A rollout's gradient at those weights improves the start, and
    is also the task's next inner step.
    """
    learner = shared_learner(agent, world.camera)
    weights = initial_weights(learner.shapes, np.random.default_rng([seed, WEIGHTS]))
    if start == "random":
        return {"weights": weights, "reward": np.zeros(0)}
    state, rewards = adam_start(tf.constant(weights[None])), []
    if before is not None:
        rewards = list(before["reward"])
        arrays = {name: tf.constant(before[name][None]) for name in RESUMED}
        state = Adam(**arrays, steps=tf.constant(float(len(rewards))))
    first, updates = len(rewards), math.ceil(training.steps / (training.tasks * agent.horizon))
    rng, inner_rate = np.random.default_rng([seed, TRAINING, first]), training.inner_rate
    split = split.model_copy(update={"traffic": training.traffic})
    with open_world(world, draw_tasks(split, world, training.tasks, rng)) as envs:
        fleet = Fleet(envs, learner.shapes, int(rng.integers(2**62)))
        for update in range(first, round(until * updates)):
            if (update - first) % training.updates_per_draw == 0:
                fleet.reset(*_draw(split, world, training.tasks, rng))
                adapted = tf.zeros((training.tasks if start == "meta" else 1, len(weights)))
                latest: Step | None = None
            for env in envs:
                env.impact_share = min((update + 1) / max(training.warm_up * updates, 1), 1)
            left = 1 - update / updates
            entropy_weight = tf.constant(agent.entropy_weight + left * training.exploration)
            own = state.weights + adapted
            rollout = fleet.roll_out(own.numpy(), agent.horizon)
            grads = learner.gradients(own, rollout, entropy_weight)
            outer_grads = grads if latest is None else learner.through_step(grads, latest)
            state = learner.outer_step(state, outer_grads, tf.constant(left * training.outer_rate))
            if start == "meta":
                adapted, rates = learner.inner_step(adapted, grads, tf.constant(inner_rate))
                latest = None if training.first_order else Step(own, rollout, entropy_weight, rates)
            rewards.append(rollout.reward.mean())
    kept = {name: getattr(state, name).numpy()[0] for name in RESUMED}
    return {**kept, "reward": np.array(rewards)}


def afresh(weights: Array) -> dict[str, Array]:
    """A `before` with which `train` begins a whole new training at `weights` (n,)."""
    return {name: weights * (name == "weights") for name in RESUMED} | {"reward": np.zeros(0)}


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
                    grads = learner.gradients(own, rollout, tf.constant(agent.entropy_weight))
                    own, _ = learner.inner_step(own, grads, tf.constant(rate, tf.float32))
    return {"reward": rewards}


def evaluate(
    weights: Array, seed: int, split: Split, world: World, agent: Agent, evaluation: Evaluation
) -> dict[str, Array]:
    """`drive_routes` without adaptation, and which tasks have `traffic` (tasks,)."""
    rng = np.random.default_rng([seed, EVALUATION])
    tasks, route_seed = _draw(split, world, evaluation.tasks, rng)
    driver = policy_driver(
        weights, layout(agent, world.camera), rng if evaluation.sampled else None
    )
    with open_world(world, tasks) as envs:
        parts = [
            drive_routes(env, driver, evaluation.routes_per_task, route_seed + car, agent.discount)
            for car, env in enumerate(envs)
        ]
    traffic = np.array([task.traffic.cars + task.traffic.pedestrians > 0 for task in tasks])
    outcomes = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return {**outcomes, "traffic": traffic}
