"""Tuning the tracker, as Gymnasium environments.

An action sets the tracker's parameters for the next few frames, and the reward is the mean
over those that are labelled. An episode is one recording; its end is a time limit, not a terminal
state.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import batch_space

from radarlib.agents.config import ViewConfig
from radarlib.agents.observation import Observer, whole_frames
from radarlib.base import Array
from radarlib.core.detections import offsets
from radarlib.evaluation.metrics import score_frames
from radarlib.evaluation.rewards import Reward, frame_rewards
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.settings import ActionSpace
from radarlib.tracking.tracker import Trackers

Info = dict[str, Any]
OBSERVATION_LIMIT = 1e4  # far beyond any feature


class TrackingEnvs(gym.vector.VectorEnv[Any, Any, Any]):
    """Many environments, stepped in one compiled call. Number i plays recordings of pools[i].

    Each `copies` neighbours play the same frames, so their rewards differ only by their actions.
    """

    metadata = {"autoreset_mode": gym.vector.AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self,
        sequences: Sequences,
        space: ActionSpace,
        view: ViewConfig,
        pools: Sequence[Array],
        reward: Reward = "paper",
        copies: int = 1,
    ) -> None:
        self.num_envs, self._reward = len(pools), reward
        self._copies = copies
        self._sequences, self._space, self._pools = sequences, space, pools
        self._view = Observer(view, sequences.detections.features.shape[1])
        self._view.look(sequences.detections, sequences.starts)
        self._hold_frames = whole_frames(view.hold_s, sequences.period_s)
        self._trackers = Trackers(self.num_envs)
        self._recording = np.zeros(self.num_envs, np.int64)
        self._frame = np.zeros(self.num_envs, np.int64)
        size = self._observe().shape[1]
        self.single_observation_space = gym.spaces.Box(
            -OBSERVATION_LIMIT, OBSERVATION_LIMIT, (size,)
        )
        self.single_action_space = gym.spaces.Box(-1.0, 1.0, (len(space.ranges),))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _observe(self) -> Array:
        last = self._sequences.starts[self._recording + 1] - 1
        return self._view.observe(np.minimum(self._frame, last), self._trackers.state)

    def _begin(self, which: Array) -> None:
        pools = [self._pools[i] for i in which[:: self._copies]]
        recordings = np.array([pool[self.np_random.integers(len(pool))] for pool in pools])
        # Skipping part of a hold lets the agent act on every frame, not on the same few.
        starts, hold = self._sequences.starts, self._hold_frames[recordings]
        skipped = self.np_random.integers(np.minimum(hold, np.diff(starts)[recordings]))
        self._recording[which] = recordings.repeat(self._copies)
        self._frame[which] = (starts[recordings] + skipped).repeat(self._copies)
        self._trackers.reset(which)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._begin(np.arange(self.num_envs))
        return self._observe(), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        sequences, starts = self._sequences, self._frame
        ends = sequences.starts[self._recording + 1]
        stops = np.minimum(starts + self._hold_frames[self._recording], ends)
        tracked = self._trackers.advance(
            sequences.detections, starts, stops, self._space.vectors(actions)
        )
        truth, bounds = sequences.truth[tracked.frames], offsets(stops - starts)
        scores = score_frames(
            tracked.reports, tracked.counts, truth, bounds, self._reward != "gospa"
        )
        total, labelled = (
            np.add.reduceat(x, bounds[:-1]) for x in frame_rewards(scores, self._reward)
        )
        reward = total / np.maximum(labelled, 1)
        self._frame, truncated, info = stops, stops == ends, {}
        if truncated.any():
            info = {"final_obs": self._observe(), "_final_obs": truncated}
            self._begin(np.flatnonzero(truncated))
        return self._observe(), reward, np.zeros_like(truncated), truncated, info


class TrackingEnv(gym.Env[Any, Any]):
    """One environment over all recordings of `sequences`."""

    def __init__(
        self, sequences: Sequences, space: ActionSpace, view: ViewConfig, reward: Reward = "paper"
    ) -> None:
        self._envs = TrackingEnvs(sequences, space, view, [np.arange(len(sequences.room))], reward)
        self.observation_space = self._envs.single_observation_space
        self.action_space = self._envs.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._envs.np_random = self.np_random
        return self._envs.reset()[0][0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        observation, reward, _, truncated, info = self._envs.step(np.asarray(action)[None])
        return (
            info.get("final_obs", observation)[0],
            float(reward[0]),
            False,
            bool(truncated[0]),
            {},
        )
