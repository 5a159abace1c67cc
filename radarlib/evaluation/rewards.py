"""What agents and tuning maximise: Eq. 4 (`paper`), its count term alone, or negated GOSPA."""

from typing import Literal

import numpy as np

from radarlib.base import Array, InputError
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.tracker import Tracked

Reward = Literal["paper", "count", "gospa"]


def frame_rewards(scores: Array, reward: Reward) -> tuple[Array, Array]:
    """From `metrics.SCORE`s: each frame's reward, and 1 where its labels give one (else both 0)."""
    if reward == "gospa":
        return -scores["gospa_m"], scores["located"]
    if reward == "count":
        people = scores["people"]
        return -abs(scores["tracks"] - people) / np.maximum(people, 1), scores["frames"]
    return scores["reward"], scores["frames"]


def mean_of(scores: Array, reward: Reward) -> float:
    values, scored = frame_rewards(scores, reward)
    if not scored.any():
        needed = "positions" if reward == "gospa" else "labels"
        raise InputError(f"the reward {reward} needs {needed}, and these recordings have none")
    return float(values.sum() / scored.sum())


def mean_reward(sequences: Sequences, tracked: Tracked, reward: Reward) -> float:
    return mean_of(sequences.score(tracked, reward != "gospa"), reward)
