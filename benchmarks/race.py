"""The course that every SAC runs: one environment, one validation set and one clock."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from radarlib.agents.config import AgentConfig
from radarlib.agents.observation import Observer, whole_frames
from radarlib.base import Array, Config
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.settings import ActionSpace
from radarlib.tracking.tracker import Trackers

Actor = Callable[[Array], Array]  # observations (batch, observation) to actions (batch, action)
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
        view = Observer(self.agent.view, sequences.detections.features.shape[1])
        view.look(sequences.detections, sequences.starts)
        hold_frames = whole_frames(self.agent.view.decide_s, sequences.period_s)

        def validate(act: Actor) -> float:
            def choose(frames: Array, states: Array) -> Array:
                return self.space.vectors(act(view.observe(frames, states)))

            trackers, starts = Trackers(len(sequences.room)), sequences.starts
            tracked = trackers.follow(
                sequences.detections, starts[:-1], starts[1:], choose, hold_frames
            )
            return sequences.mean_reward(tracked)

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
