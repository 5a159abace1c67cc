"""The actor and the bootstrap critic, written once for NumPy (tracking) and TensorFlow (training).

A network is a list of weights and biases, stored as one flat vector.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarlib.agents.config import NetworkConfig
from radarlib.base import Array
from radarlib.nn.ops import Ops, Tensor

Shapes = list[tuple[int, ...]]
LOG_STD_RANGE = (-4.0, 0.5)
ACTION_GAIN = 3.0  # actions move the reward little, so the critic's inputs amplify them
LAST_LAYER_GAIN = 0.1  # so that actions start in the middle of their range


@dataclass(frozen=True)
class Networks:
    """Both have a base of two layers, whose embedding x goes to heads of one hidden layer."""

    config: NetworkConfig
    observations: int
    actions: int

    def _shapes(self, inputs: int, heads: tuple[int, ...], width: int, outputs: int) -> Shapes:
        hidden, embedding = self.config.hidden, self.config.embedding
        matrices: Shapes = [(inputs, hidden), (hidden, embedding)]
        matrices += [(*heads, embedding, width), (*heads, width, outputs)]
        return [shape for m in matrices for shape in (m, (*m[:-2], 1, m[-1]))]

    @property
    def actor_shapes(self) -> Shapes:
        return self._shapes(self.observations, (), self.config.hidden, 2 * self.actions)

    @property
    def critic_shapes(self) -> Shapes:
        inputs = self.observations + self.actions
        return self._shapes(inputs, (self.config.heads,), self.config.head_hidden, 1)

    @property
    def critic_owners(self) -> Array:
        """For each of the critic's flat weights, its head; those of the base have `heads`."""
        heads, sizes = self.config.heads, [math.prod(shape) for shape in self.critic_shapes]
        own = [np.repeat(np.arange(heads), size // heads) for size in sizes[4:]]
        return np.concatenate([np.full(sum(sizes[:4]), heads), *own]).astype(np.int32)

    def _embed(
        self, ops: Ops, layers: Sequence[Tensor], inputs: Tensor, noise: Tensor | None
    ) -> Tensor:
        """x + z, where z = mean + deviation * noise is a draw from the image's context prior."""
        x = ops.relu(ops.relu(inputs @ layers[0] + layers[1]) @ layers[2] + layers[3])
        if noise is None or self.config.prior != "context":
            return x
        return x + inputs[:, 0:1] + inputs[:, 1:2] * noise

    def actor(
        self, ops: Ops, layers: Sequence[Tensor], observation: Tensor, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The mean and log deviation (batch, action) before the tanh. noise: (batch, embedding)."""
        out = _head(ops, layers, self._embed(ops, layers, observation, noise))
        low, high = LOG_STD_RANGE
        log_std = low + (high - low) * (ops.tanh(out[:, self.actions :] + 0.5) + 1) / 2
        return out[:, : self.actions], log_std

    def critic(
        self, ops: Ops, layers: Sequence[Tensor], observation: Tensor, action: Tensor, noise: Tensor
    ) -> Tensor:
        """Algorithm 1, lines 11-13: Q (head, batch). noise: (head, batch, embedding)."""
        inputs = ops.concat([observation, ACTION_GAIN * action], 1)
        return _head(ops, layers, self._embed(ops, layers, inputs, noise))[:, :, 0]


def _head(ops: Ops, layers: Sequence[Tensor], x: Tensor) -> Tensor:
    return ops.relu(x @ layers[4] + layers[5]) @ layers[6] + layers[7]


def initial_weights(shapes: Shapes, rng: np.random.Generator, last_gain: float) -> Array:
    """He's initialisation with zero biases, as one flat vector."""
    layers = [rng.normal(0, np.sqrt(2 / shape[-2]), shape) for shape in shapes]
    for bias in layers[1::2]:
        bias[:] = 0
    layers[-2] *= last_gain
    return np.concatenate([layer.ravel() for layer in layers]).astype(np.float32)
