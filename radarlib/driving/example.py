"""One route of the built-in world that calls for braking, and a figure of drivers on it."""

from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from radarlib.base import Array
from radarlib.driving.builtin.scripted import Scripted
from radarlib.driving.config import Split, World
from radarlib.driving.env import KMH_PER_MPS, DrivingEnv
from radarlib.driving.rollout import Driver
from radarlib.driving.tasks import Task
from radarlib.driving.worlds import builtin_env

PICTURES = 5
MOST_TRIES = 50


class Drive(NamedTuple):
    """A value after each step of one route."""

    images: Array
    speed_kmh: Array
    reward: Array
    outcome: str


def outcome(info: dict[str, Array]) -> str:
    """How the first car's route ended, from the `info` of its last step."""
    return next((name for name in info if info[name][0]), "not completed")


def drive(env: DrivingEnv, driver: Driver, seed: int) -> Drive:
    """`env` has one car."""
    (observation, info), steps = env.reset(seed=seed), []
    while not env.ended[0]:
        observation, reward, _, _, info = env.step(driver(observation))
        steps.append(
            (observation["image"][0], KMH_PER_MPS * observation["speed_mps"][0], reward[0])
        )
    images, speed_kmh, reward = map(np.array, zip(*steps, strict=True))
    return Drive(images, speed_kmh, reward, outcome(info))


def route_with_obstacle(world: World, split: Split) -> tuple[DrivingEnv, int]:
    """An environment, and the first seed whose route only a driver who heeds traffic completes."""
    traffic = max(split.traffic, key=lambda each: each.cars + each.pedestrians)
    env = builtin_env(world, [Task(split.towns[0], split.weathers[0], traffic, turning=True)])
    drivers = Scripted(env), Scripted(env, heeds_traffic=False)
    for seed in range(MOST_TRIES):
        if [drive(env, driver, seed).outcome for driver in drivers] == ["completed", "collided"]:
            break
    return env, seed


def plot_drives(drives: dict[str, Drive], step_s: float) -> Figure:
    """What the first driver sees, and every driver's speed and summed reward."""
    figure = plt.figure(figsize=(11, 4.6))
    above, below = figure.subfigures(2, squeeze=False, height_ratios=(1, 3)).flat
    first = next(iter(drives.values()))
    shown = np.linspace(0, len(first.images) - 1, PICTURES).astype(int)
    for axis, step in zip(above.subplots(1, PICTURES), shown, strict=True):
        axis.imshow(first.images[step])
        axis.set_title(f"{(step + 1) * step_s:.1f} s")
        axis.set_axis_off()
    speed, reward = below.subplots(1, 2)
    for name, each in drives.items():
        time_s = step_s * np.arange(1, len(each.reward) + 1)
        speed.plot(time_s, each.speed_kmh, label=f"{name}: {each.outcome}")
        reward.plot(time_s, each.reward.cumsum())
    speed.set(xlabel="time (s)", ylabel="speed (km/h)")
    reward.set(xlabel="time (s)", ylabel="reward so far")
    below.legend(loc="outside lower center", ncols=len(drives), frameon=False)
    return figure
