"""The runs that train an agent, and that score it. Training never opens a test room."""

from pathlib import Path
from typing import Any

from radarlib.agents.config import AgentConfig
from radarlib.agents.policy import PolicyConfig, mean_rewards
from radarlib.base import Array
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.sections import Trial
from radarlib.tracking.settings import ActionSpace, Settings
from radarlib.training.agent import train_and_choose


def training_job(trial: Trial, base: Settings, people: int, seed: int) -> dict[str, Any]:
    """The arguments of `train_run`."""
    return {
        "train": Path("data/sequences/train.npz"),
        "validation": Path("data/sequences/validation.npz"),
        "people": people,
        "space": ActionSpace(base=base, ranges=trial.ranges),
        "agent": trial.agent,
        "from_base": trial.from_tuned,
        "seed": seed,
    }


def train_run(
    train: Path,
    validation: Path,
    people: int,
    space: ActionSpace,
    agent: AgentConfig,
    from_base: bool,
    seed: int,
) -> dict[str, Array]:
    """`train_and_choose` on the recordings of up to `people`."""
    sequences, held_out = (Sequences.load(path).up_to(people) for path in (train, validation))
    return train_and_choose(sequences, held_out, space, agent, seed, from_base)


def curve_run(policy: PolicyConfig, base: Settings, actors: Array, test: Path) -> dict[str, Array]:
    """The reward of each checkpoint's actor on the test rooms."""
    return {"test": mean_rewards(policy, base, actors, Sequences.load(test))}
