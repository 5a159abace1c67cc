"""An animation of a policy at the wheel."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from radarlib.base import Array
from radarlib.driving.builtin.simulator import BuiltinSimulator
from radarlib.driving.config import Agent, World
from radarlib.driving.env import KMH_PER_MPS, DrivingEnv, Observation
from radarlib.driving.example import outcome
from radarlib.driving.network import layout
from radarlib.driving.report import finer
from radarlib.driving.rollout import policy_driver
from radarlib.driving.tasks import Task
from radarlib.driving.worlds import open_world

COMMAND_NAMES = ("turn left", "go straight", "turn right", "follow the lane")
CAPTION_PX = 16
SPEED_UP = 2
PAUSE_MS = 1000  # at the end of a route
MOST_FRAMES = 180  # keeps the file small


def _frame(env: DrivingEnv, observation: Observation, ending: str = "") -> Image.Image:
    """A caption, a finer picture if the simulator can draw one, and the agent's own."""
    camera = finer(env.world.camera)
    scale = camera.width_px // env.world.camera.width_px
    views = [observation["image"][0].repeat(scale, axis=0).repeat(scale, axis=1)]
    if isinstance(env.simulator, BuiltinSimulator):
        views.insert(0, env.simulator.images(camera)[0])
    frame = Image.fromarray(np.pad(np.vstack(views), ((CAPTION_PX, 0), (0, 0), (0, 0))))
    speed_kmh, command = KMH_PER_MPS * observation["speed_mps"][0], observation["command"][0]
    caption = f"simulated town {env.tasks[0].town}, {speed_kmh:.0f} km/h: "
    ImageDraw.Draw(frame).text((4, 2), caption + (ending or COMMAND_NAMES[command]), "white")
    return frame.quantize(64, dither=Image.Dither.NONE)


def save_drive(
    path: Path, weights: Array, tasks: Sequence[Task], world: World, agent: Agent
) -> None:
    """Write a GIF of `weights` (n,) driving one route in each of `tasks`, cut at MOST_FRAMES."""
    driver = policy_driver(weights, layout(agent, world.camera))
    frames, durations_ms = [], []
    for seed, task in enumerate(tasks):
        with open_world(world, [task]) as (env,):
            observation, info = env.reset(seed=seed)
            while not env.ended[0]:
                frames.append(_frame(env, observation))
                durations_ms.append(1000 * world.step_s / SPEED_UP)
                observation, *_, info = env.step(driver(observation))
            frames.append(_frame(env, observation, outcome(info).upper()))
            durations_ms.append(PAUSE_MS)
    first, *rest = frames[:MOST_FRAMES]
    first.save(path, save_all=True, append_images=rest, duration=durations_ms, loop=0)
