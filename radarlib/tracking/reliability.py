"""An estimate of the tracker's error: a small network on the detections and the tracker's state.

It is supervised: it was shown crowds and true errors. It does not detect the unfamiliar.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field, PositiveFloat

from radarlib.base import Array, Config
from radarlib.core.detections import Detections, offsets
from radarlib.detection.neural.detector import FEATURES, LEVELS
from radarlib.dsp.smoothing import running_mean
from radarlib.nn.ops import NUMPY, Ops
from radarlib.tracking.management import STATE_SIZE
from radarlib.tracking.tracker import Tracked

CROWD = 3  # more people than this are a crowd
INDICATORS = FEATURES - LEVELS + STATE_SIZE


class ReliabilityConfig(Config):
    history_s: tuple[PositiveFloat, ...] = Field(max_length=16)
    hidden: int = Field(ge=1, le=1024)
    threshold: float = Field(ge=0, le=1)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        inputs = INDICATORS * (1 + len(self.history_s))
        layers = {"trust_in": (inputs, self.hidden), "trust_out": (self.hidden, 2)}
        return layers | {f"{name}_bias": shape[1:] for name, shape in layers.items()}


class Indicators:
    """The network's inputs: this frame's features and tracker state, and their running means."""

    def __init__(self, config: ReliabilityConfig) -> None:
        self._history_s = config.history_s
        self._carries = np.zeros((len(config.history_s), INDICATORS + 1))

    def __call__(self, detections: Detections, tracked: Tracked, starts: Array) -> Array:
        """(frame, input) for recordings that begin at `starts`. The first goes on from before."""
        now = np.hstack([detections.features[:, LEVELS:], np.log1p(tracked.states)])
        means = [
            running_mean(now, detections.dt_s, starts, memory_s, carry)
            for memory_s, carry in zip(self._history_s, self._carries, strict=True)
        ]
        return np.hstack([now, *means])


def head_outputs(ops: Ops, weights: Mapping[str, Any], indicators: Any) -> Any:
    """(..., 2): the log-odds of a crowd, and the expected GOSPA before a softplus."""
    hidden = ops.tanh(indicators @ weights["trust_in"] + weights["trust_in_bias"])
    return hidden @ weights["trust_out"] + weights["trust_out_bias"]


class Reliability:
    """Follows one recording in blocks, or several that are laid end to end."""

    def __init__(self, config: ReliabilityConfig, arrays: Mapping[str, Array]) -> None:
        self.config = config
        self._weights = {name: arrays[name].astype(np.float32) for name in config.shapes}
        self._indicators = Indicators(self.config)

    def __call__(
        self, detections: Detections, tracked: Tracked, starts: Array | None = None
    ) -> tuple[Array, Array, Array]:
        """For each frame: the probability of a crowd, the crowd flag, and the expected GOSPA."""
        starts = offsets([len(detections.dt_s)]) if starts is None else starts
        # One product a frame, so that rounding does not depend on the size of the block.
        indicators = self._indicators(detections, tracked, starts)[:, None]
        log_odds, error = head_outputs(NUMPY, self._weights, indicators)[:, 0].astype(float).T
        probability = 0.5 + 0.5 * np.tanh(log_odds / 2)
        return probability, probability > self.config.threshold, np.logaddexp(0, error)
