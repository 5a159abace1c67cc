"""Driving with a policy: a few steps to learn from, or whole routes to judge it by."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.driving.env import DrivingEnv, Observation
from radarlib.driving.network import Shapes, encode, forward, logits
from radarlib.driving.tasks import BRAKE, OPPOSITE_LANE, SIDEWALK, Task
from radarlib.nn.ops import NUMPY, unflatten

Driver = Callable[[Observation], Array]
TOTALS = "completed", "collided", "discounted", "steps", "braking", "off_lane"


class Rollout(NamedTuple):
    """H steps of each car, as arrays or tensors."""

    pixels: Any  # (cars, H + 1, values)
    state: Any  # (cars, H + 1, STATE)
    action: Any  # (cars, H)
    reward: Any  # (cars, H)
    terminated: Any  # (cars, H)
    restarted: Any  # (cars, H): the step only moved the car to a new route


def policy(weights: Array, shapes: Shapes, rng: np.random.Generator | None) -> Callable[..., Array]:
    """Actions for what `encode` returns: sampled, or without `rng` the most likely ones.

    `weights` is (1, n) or (cars, n).
    """
    arrays = unflatten(NUMPY, weights, shapes)

    def act(pixels: Array, state: Array) -> Array:
        scores = logits(NUMPY, forward(NUMPY, arrays, pixels, state))
        return (scores if rng is None else scores + rng.gumbel(size=scores.shape)).argmax(axis=1)

    return act


def policy_driver(weights: Array, shapes: Shapes, rng: np.random.Generator | None = None) -> Driver:
    """A driver that follows `weights` (n,)."""
    act = policy(weights[None], shapes, rng)
    return lambda observation: act(*encode(observation))


class Fleet:
    """The cars of several environments, which carry on from one rollout to the next."""

    def __init__(self, envs: Sequence[DrivingEnv], shapes: Shapes, seed: int) -> None:
        self.envs, self.shapes = envs, shapes
        self._rng = np.random.default_rng(seed)
        self._cars = np.split(
            np.arange(sum(env.num_envs for env in envs)),
            np.cumsum([env.num_envs for env in envs])[:-1],
        )
        self._latest: list[Observation] = []

    def reset(self, tasks: Sequence[Task], seed: int) -> None:
        self._latest = [
            env.reset(seed=seed + int(cars[0]), options={"tasks": [tasks[car] for car in cars]})[0]
            for env, cars in zip(self.envs, self._cars, strict=True)
        ]

    def roll_out(self, weights: Array, horizon: int) -> Rollout:
        """`weights` is (1, n) for all cars, or (cars, n)."""
        parts = []
        for number, (env, cars) in enumerate(zip(self.envs, self._cars, strict=True)):
            own = weights if len(weights) == 1 else weights[cars[0] : cars[-1] + 1]
            act = policy(own, self.shapes, self._rng)
            seen, steps = [encode(self._latest[number])], []
            for _ in range(horizon):
                action, restarted = act(*seen[-1]), env.ended
                observation, reward, terminated, _, _ = env.step(action)
                seen.append(encode(observation))
                steps.append((action, reward.astype(np.float32), terminated, restarted))
            self._latest[number] = observation
            rows = (*zip(*seen, strict=True), *zip(*steps, strict=True))
            parts.append([np.stack(row, axis=1) for row in rows])
        if len(parts) == 1:  # saves a copy of the pictures
            return Rollout(*parts[0])
        return Rollout(*map(np.concatenate, zip(*parts, strict=True)))


def drive_routes(
    env: DrivingEnv, driver: Driver, routes: int, seed: int, discount: float
) -> dict[str, Array]:
    """Each car's first `routes` routes: arrays (cars, routes).

    They say whether it `completed` the route or `collided`, and give the `discounted` reward, its
    `steps`, and how many of those it spent `braking` and, by share of the car, `off_lane`.
    """
    observation, _ = env.reset(seed=seed)
    cars, now = np.arange(env.num_envs), env.simulator.measurements
    totals = np.zeros((len(TOTALS), env.num_envs, routes + 1))  # the last column takes the rest
    route, weight = np.zeros(env.num_envs, int), np.ones(env.num_envs)
    while route.min() < routes:
        moving, action = ~env.ended, driver(observation)
        observation, reward, _, _, info = env.step(action)
        habits = moving, moving & (action % 3 == BRAKE), now[:, SIDEWALK] + now[:, OPPOSITE_LANE]
        totals[:, cars, route] += info["completed"], info["collided"], weight * reward, *habits
        weight = np.where(moving, weight * discount, 1)
        route = np.minimum(route + env.ended, routes)
    return dict(zip(TOTALS, totals[..., :routes], strict=True))
