"""Running a trained agent, in NumPy and with repeatable output."""

from collections.abc import Callable, Mapping

import numpy as np

from radarlib.agents.config import NetworkConfig, ViewConfig
from radarlib.agents.networks import Networks
from radarlib.agents.observation import Observer, whole_frames
from radarlib.base import Array, Config
from radarlib.core.detections import Detections
from radarlib.evaluation.rewards import Reward, mean_reward
from radarlib.evaluation.sequences import Sequences
from radarlib.nn.ops import NUMPY, unflatten
from radarlib.tracking.settings import ActionSpace, Ranges, Settings
from radarlib.tracking.tracker import Tracked, Trackers

CHUNK_FRAMES = 1024  # the critic's heads fit in the cache at this many frames
Actor = Callable[[Array], Array]  # observations (batch, observation) to actions (batch, action)


class PolicyConfig(Config):
    """All that a stored agent needs besides its arrays and its base settings."""

    ranges: Ranges
    view: ViewConfig
    network: NetworkConfig
    features: int
    observations: int


class Steered:
    """Follows one set of recordings, which may arrive in blocks, with the settings of any actor."""

    def __init__(
        self, act: Actor, space: ActionSpace, view: ViewConfig, features: int, period_s: Array
    ) -> None:
        self.space, self._act, self._features = space, act, features
        self._view = Observer(view, features)
        self._hold_frames = whole_frames(view.decide_s, period_s)
        self._trackers = Trackers(len(period_s))

    def track(self, detections: Detections, starts: Array) -> Tracked:
        """Track the recordings that begin at `starts` (recording + 1,)."""
        if detections.features.shape[1] != self._features:  # compiled code checks no bounds
            raise ValueError("the policy expects other features")

        def choose(frames: Array, states: Array) -> Array:
            return self.space.vectors(self._act(self._view.observe(frames, states)))

        self._view.look(detections, starts)
        return self._trackers.follow(detections, starts[:-1], starts[1:], choose, self._hold_frames)


class Policy(Steered):
    """The tracker as a trained agent steers it.

    `arrays` has the flat weights `actor` and, for `values`, also `critic`, `prior` and `noise`.
    The actor takes its context prior's mean, and each critic head one fixed draw from it.
    """

    def __init__(
        self, config: PolicyConfig, base: Settings, arrays: Mapping[str, Array], period_s: Array
    ) -> None:
        space = ActionSpace(base=base, ranges=config.ranges)
        super().__init__(self.act, space, config.view, config.features, period_s)
        self._networks = Networks(config.network, config.observations, len(config.ranges))
        self._actor = unflatten(NUMPY, arrays["actor"], self._networks.actor_shapes)
        self._arrays = arrays

    def act(self, observation: Array) -> Array:
        return np.tanh(self._networks.actor(NUMPY, self._actor, observation, 0.0)[0])

    def actions(self, tracked: Tracked) -> Array:
        """What the actor would choose in each of the frames just tracked: (frame, action)."""
        return self.act(self._view.observe(tracked.frames, tracked.states))

    def values(self, tracked: Tracked) -> Array:
        """Each head's Q for the agent's own action, in the frames just tracked: (frame, head)."""
        networks, noise, parts = self._networks, self._arrays["noise"][:, None], []
        names = ["critic", "prior"] if networks.config.prior == "random" else ["critic"]
        critics = [unflatten(NUMPY, self._arrays[name], networks.critic_shapes) for name in names]
        for start in range(0, len(tracked.frames), CHUNK_FRAMES):
            chunk = slice(start, start + CHUNK_FRAMES)
            observation = self._view.observe(tracked.frames[chunk], tracked.states[chunk])
            action = self.act(observation)
            q = [networks.critic(NUMPY, layers, observation, action, noise) for layers in critics]
            parts.append(np.sum(q, axis=0).T)
        return np.concatenate(parts)


def track_sequences(
    config: PolicyConfig, base: Settings, arrays: Mapping[str, Array], sequences: Sequences
) -> Tracked:
    return Policy(config, base, arrays, sequences.period_s).track(
        sequences.detections, sequences.starts
    )


def mean_rewards(
    config: PolicyConfig,
    base: Settings,
    actors: Array,
    sequences: Sequences,
    reward: Reward = "paper",
) -> Array:
    """(actor,) for the flat weights `actors` (actor, weight)."""
    tracked = (track_sequences(config, base, {"actor": actor}, sequences) for actor in actors)
    return np.array([mean_reward(sequences, each, reward) for each in tracked])
