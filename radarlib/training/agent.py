"""Training an agent to tune the tracker, with rooms as its tasks."""

from collections.abc import Iterator

import numpy as np

from radarlib.agents.config import AgentConfig
from radarlib.agents.environment import TrackingEnvs
from radarlib.agents.meta import meta_train
from radarlib.agents.policy import PolicyConfig, mean_rewards
from radarlib.base import Array
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.settings import ActionSpace

MAX_TASKS = 6  # more rooms than this share tasks, so that a batch stays small


def task_pools(room: Array) -> list[Array]:
    """Each task's recordings. A lone room gives two tasks, as MAML holds one out."""
    task = np.unique(room, return_inverse=True)[1] % MAX_TASKS
    pools = [np.flatnonzero(task == number) for number in range(task.max() + 1)]
    return pools if len(pools) > 1 else pools * 2


def train_agent(
    sequences: Sequences,
    space: ActionSpace,
    config: AgentConfig,
    seed: int,
    from_base: bool = False,
) -> tuple[PolicyConfig, Iterator[dict[str, Array]]]:
    """The agent's description, and its arrays at each checkpoint. Training runs as they are read.

    The actor starts at the middle of each range or, with `from_base`, at the space's base settings.
    """
    pools = [
        pool for pool in task_pools(sequences.room) for _ in range(config.schedule.environments)
    ]
    envs = TrackingEnvs(sequences, space, config.view, pools, config.reward, config.schedule.copies)
    policy = PolicyConfig(
        ranges=space.ranges,
        view=config.view,
        network=config.network,
        features=sequences.detections.features.shape[1],
        observations=envs.single_observation_space.sample().size,
    )
    first_action = space.action(space.base) if from_base else None
    return policy, meta_train(envs, config.network, config.sac, config.schedule, seed, first_action)


def train_and_choose(
    sequences: Sequences,
    validation: Sequences,
    space: ActionSpace,
    config: AgentConfig,
    seed: int,
    from_base: bool,
) -> dict[str, Array]:
    """Train an agent, and keep the checkpoint that validates best.

    Returns that checkpoint's arrays; the `policy` as JSON; and for every checkpoint its weights
    (`actors`), its reward by Eq. 4 (`validation`), and that which it trained on (`chosen_by`).
    """
    policy, training = train_agent(sequences, space, config, seed, from_base)
    checkpoints = list(training)
    actors = np.stack([checkpoint["actor"] for checkpoint in checkpoints])
    rewards = {
        reward: mean_rewards(policy, space.base, actors, validation, reward)
        for reward in {config.reward, "paper"}
    }
    history = {
        "policy": np.array(policy.model_dump_json()),
        "actors": actors,
        "validation": rewards["paper"],
        "chosen_by": rewards[config.reward],
    }
    return checkpoints[rewards[config.reward].argmax()] | history
