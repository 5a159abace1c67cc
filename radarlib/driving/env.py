"""The Gymnasium environment: routes, rewards and the ends of episodes, over either simulator."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from radarlib.base import Array, InputError
from radarlib.driving.config import World
from radarlib.driving.tasks import (
    ACTIONS,
    COLLIDED,
    COMMANDS,
    CROSSED,
    FOLLOW,
    OPPOSITE_LANE,
    SIDEWALK,
    SPEED_MPS,
    X_M,
    Y_M,
    Route,
    Task,
)

ROUTE_POINTS = 128
KMH_PER_MPS = 3.6
Observation = dict[str, Array]


class Simulator(Protocol):
    """Independent cars, each in a task of its own."""

    measurements: Array  # (cars, MEASUREMENTS), as of the last `place` or `drive`

    def place(self, car: int, task: Task, rng: np.random.Generator) -> Route:
        """Put `car` at rest at the start of a new route."""

    def drive(self, actions: Array, moving: Array) -> None:
        """Hold `actions` (cars,) for one step, for the cars that `moving` (cars,) marks."""

    def images(self) -> Array:
        """What each car sees: (cars, height, width, 3), RGB bytes."""

    def close(self) -> None: ...


class DrivingEnv(VectorEnv):
    """One car for each task. A car whose episode has ended starts a new route on its next step.

    A collision or leaving the route terminates an episode, and costs an impact at the car's speed.
    Arriving or running out of time only truncates it: the car cannot see either coming, and the
    road goes on.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": ["rgb_array"]}  # noqa: RUF012
    render_mode = "rgb_array"

    def __init__(self, simulator: Simulator, world: World, tasks: Sequence[Task]) -> None:
        self.simulator, self.world, self.tasks = simulator, world, list(tasks)
        self.num_envs = cars = len(tasks)
        image_shape = (world.camera.height_px, world.camera.width_px, 3)
        self.single_observation_space = spaces.Dict(
            image=spaces.Box(0, 255, image_shape, np.uint8),
            speed_mps=spaces.Box(0, np.inf, (), np.float32),
            command=spaces.Discrete(COMMANDS),
        )
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, cars)
        self.action_space = batch_space(self.single_action_space, cars)
        self.route_m = np.zeros((cars, ROUTE_POINTS), complex)  # evenly spaced
        self.length_m, self.progress_m = np.zeros(cars), np.zeros(cars)
        self.ended = np.zeros(cars, bool)
        self.impact_share = 1.0  # of an impact's cost is charged; training starts with less
        self._turn, self._junction_m = np.zeros(cars, int), np.zeros((cars, 2))
        self._time_left_s, self._effects = np.zeros(cars), np.zeros((cars, ACTIONS), np.int64)
        self._rngs: list[np.random.Generator] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start new routes, in `options["tasks"]` if given. Car i draws them from `seed + i`."""
        tasks = list((options or {}).get("tasks", self.tasks))
        if len(tasks) != self.num_envs:
            raise InputError(f"{len(tasks)} tasks were given for {self.num_envs} cars")
        self.tasks = tasks
        if seed is not None or not self._rngs:
            seeds = [None if seed is None else seed + car for car in range(self.num_envs)]
            self._rngs = [np.random.default_rng(each) for each in seeds]
        for car in range(self.num_envs):
            self._begin_route(car)
        self.ended = np.zeros(self.num_envs, bool)
        return self.observe(), {}

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """`info` marks the cars that have just `completed` their route or `collided`."""
        actions = self._checked(actions)
        moving = ~self.ended
        now, weights = self.simulator.measurements, self.world.reward
        before = now.copy()
        self.simulator.drive(self._effects[np.arange(self.num_envs), actions], moving)
        progress_m, offset_m = self._locate()
        collided = moving & (now[:, COLLIDED] > 0)
        terminated = collided | moving & (offset_m > self.world.off_route_m)
        change = now - before
        impact_mps = terminated * np.maximum(before[:, SPEED_MPS], now[:, SPEED_MPS])
        reward = moving * (
            weights.per_metre * (progress_m - self.progress_m)
            + weights.per_kmh_gained * KMH_PER_MPS * change[:, SPEED_MPS]
            - weights.per_kmh_of_impact * KMH_PER_MPS * impact_mps * self.impact_share
            - weights.sidewalk * change[:, SIDEWALK]
            - weights.opposite_lane * change[:, OPPOSITE_LANE]
        )
        self.progress_m = progress_m
        self._time_left_s -= self.world.step_s
        going = moving & ~terminated
        completed = going & (progress_m >= self.length_m)
        truncated = completed | going & (self._time_left_s <= 0)
        for car in np.flatnonzero(self.ended):
            self._begin_route(int(car))
        self.ended = terminated | truncated
        info = {"completed": completed, "collided": collided}
        return self.observe(), reward, terminated, truncated, info

    def observe(self) -> Observation:
        enters_m, leaves_m = self._junction_m.T
        near = (self.progress_m > enters_m - self.world.command_m) & (self.progress_m < leaves_m)
        return {
            "image": self.simulator.images(),
            "speed_mps": self.simulator.measurements[:, SPEED_MPS].astype(np.float32),
            "command": np.where(near, self._turn, FOLLOW),
        }

    def render(self) -> tuple[Array, ...]:
        return tuple(self.simulator.images())

    def close_extras(self, **_: Any) -> None:
        self.simulator.close()

    def _checked(self, actions: Array) -> Array:
        if not self._rngs:
            raise InputError("call reset before step")
        actions = np.asarray(actions)
        whole = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
        if not whole or actions.min() < 0 or actions.max() >= ACTIONS:
            raise InputError(f"actions must be {self.num_envs} integers from 0 to {ACTIONS - 1}")
        return actions.astype(np.int64, copy=False)

    def _begin_route(self, car: int) -> None:
        route = self.simulator.place(car, self.tasks[car], self._rngs[car])
        along_m = np.append(0, np.abs(np.diff(route.points_m)).cumsum())
        even_m = np.linspace(0, along_m[-1], ROUTE_POINTS)
        self.route_m[car] = np.interp(even_m, along_m, route.points_m)
        self.length_m[car], self.progress_m[car] = along_m[-1], 0
        self._effects[car] = CROSSED[self.tasks[car].crossed].ravel()
        self._turn[car], self._junction_m[car] = route.turn, route.junction_m
        self._time_left_s[car] = along_m[-1] * KMH_PER_MPS / self.world.slowest_kmh

    def _locate(self) -> tuple[Array, Array]:
        """Each car's distance along its route and away from it: two arrays (cars,)."""
        now, cars = self.simulator.measurements, np.arange(self.num_envs)
        from_route_m = (now[:, X_M] + 1j * now[:, Y_M])[:, None] - self.route_m[:, :-1]
        distance_m = np.abs(from_route_m)
        nearest = distance_m.argmin(axis=1)
        segment_m = self.route_m[cars, nearest + 1] - self.route_m[cars, nearest]
        segments = nearest + (from_route_m[cars, nearest] / segment_m).real
        return segments * self.length_m / (ROUTE_POINTS - 1), distance_m[cars, nearest]
