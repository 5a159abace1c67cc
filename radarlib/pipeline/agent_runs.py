"""The runs that train an agent, and that score it. Training never opens a test room."""

from pathlib import Path
from typing import Any

from radarlib.agents.config import AgentConfig
from radarlib.agents.policy import Policy, PolicyConfig, mean_rewards
from radarlib.base import Array
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.sections import Trial
from radarlib.tracking.settings import ActionSpace, Settings
from radarlib.training.agent import train_and_choose

SEQUENCES = Path("data/sequences")


def training_job(
    trial: Trial, base: Settings, people: int, seed: int, folder: Path = SEQUENCES
) -> dict[str, Any]:
    """The arguments of `train_run`."""
    return {
        "train": folder / "train.npz",
        "validation": folder / "validation.npz",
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


def policy_config(run: dict[str, Array]) -> PolicyConfig:
    return PolicyConfig.model_validate_json(str(run["policy"]))


def policy_for(sequences: Sequences, run: dict[str, Array], base: Settings) -> Policy:
    """The agent that `train_run` chose, ready to follow `sequences`."""
    return Policy(policy_config(run), base, run, sequences.period_s)


def curve_job(run: dict[str, Array], base: Settings, folder: Path = SEQUENCES) -> dict[str, Any]:
    """The arguments of `curve_run`."""
    return {
        "policy": policy_config(run),
        "base": base,
        "actors": run["actors"],
        "test": folder / "test.npz",
    }


def curve_run(policy: PolicyConfig, base: Settings, actors: Array, test: Path) -> dict[str, Array]:
    """The reward of each checkpoint's actor on the test rooms."""
    return {"test": mean_rewards(policy, base, actors, Sequences.load(test))}
