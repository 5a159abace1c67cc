"""The runs that train an agent, and that score it. Training never opens a test room."""

from pathlib import Path
from typing import Any

import numpy as np

from radarlib.agents.config import AgentConfig
from radarlib.agents.policy import PolicyConfig, track_scenes
from radarlib.agents.training import train_agent
from radarlib.base import Array
from radarlib.pipeline.sections import Trial
from radarlib.tracking.scenes import Scenes
from radarlib.tracking.settings import ActionSpace, Settings


def training_job(trial: Trial, base: Settings, people: int, seed: int) -> dict[str, Any]:
    """The arguments of `train_run`."""
    return {
        "train": Path("data/scenes/train.npz"),
        "validation": Path("data/scenes/validation.npz"),
        "people": people,
        "space": ActionSpace(base=base, ranges=trial.ranges),
        "agent": trial.agent,
        "from_base": trial.from_tuned,
        "seed": seed,
    }


def _rewards(policy: PolicyConfig, base: Settings, actors: Array, scenes: Scenes) -> Array:
    tracked = (track_scenes(policy, base, {"actor": actor}, scenes) for actor in actors)
    return np.array([scenes.score(each, reward_only=True)["reward"].mean() for each in tracked])


def train_run(
    train: Path,
    validation: Path,
    people: int,
    space: ActionSpace,
    agent: AgentConfig,
    from_base: bool,
    seed: int,
) -> dict[str, Array]:
    """Train on recordings of up to `people`, and keep the checkpoint that validates best.

    Returns that checkpoint's arrays; the `policy` as JSON; and for every checkpoint its weights
    (`actors`) and its reward (`validation`).
    """
    policy, training = train_agent(Scenes.load(train).up_to(people), space, agent, seed, from_base)
    checkpoints = list(training)
    actors = np.stack([checkpoint["actor"] for checkpoint in checkpoints])
    rewards = _rewards(policy, space.base, actors, Scenes.load(validation).up_to(people))
    history = {
        "policy": np.array(policy.model_dump_json()),
        "actors": actors,
        "validation": rewards,
    }
    return checkpoints[rewards.argmax()] | history


def curve_run(policy: PolicyConfig, base: Settings, actors: Array, test: Path) -> dict[str, Array]:
    """The reward of each checkpoint's actor on the test rooms."""
    return {"test": _rewards(policy, base, actors, Scenes.load(test))}
