"""The course that every SAC runs: one environment, one validation set and one clock."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from radarlib.agents.config import AgentConfig
from radarlib.agents.policy import Actor, Steered
from radarlib.base import Array, Config
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.settings import ActionSpace

CHECK_ROUNDS = 5  # of rolling out and updating, between two validations


class Course(Config):
    train: Path
    validation: Path
    space: ActionSpace
    agent: AgentConfig
    target: float
    limit_s: float

    def judge(self) -> Callable[[Actor], float]:
        """A function that gives an actor's mean reward over all validation recordings."""
        sequences = Sequences.load(self.validation)
        features = sequences.detections.features.shape[1]

        def validate(act: Actor) -> float:
            steered = Steered(act, self.space, self.agent.view, features, sequences.period_s)
            return sequences.mean_reward(steered.track(sequences.detections, sequences.starts))

        return validate

    def race(self, training: Callable[[Sequences], Iterator[Actor]]) -> tuple[float, Array]:
        """CPU seconds until the target or the limit, and the (seconds, reward) so far.

        Building and compiling the networks counts. Imports and validation do not.
        """
        validate, sequences = self.judge(), Sequences.load(self.train)
        validate(self.idle)
        curve, spent_s, start_s = [], 0.0, time.process_time()
        for act in training(sequences):
            spent_s += time.process_time() - start_s
            curve.append((spent_s, validate(act)))
            if curve[-1][1] >= self.target or spent_s > self.limit_s:
                break
            start_s = time.process_time()
        return spent_s, np.array(curve)

    def idle(self, observation: Array) -> Array:
        """The middle of every range, where each agent starts."""
        return np.zeros((len(observation), len(self.space.ranges)), np.float32)
