"""What an agent observes: a frame's features, their running means, and the tracker's state."""

import numpy as np

from radarlib.agents.config import ViewConfig
from radarlib.base import Array
from radarlib.core.detections import Detections
from radarlib.dsp.smoothing import running_mean


class Observer:
    """Observations for the frames last given to `look`."""

    def __init__(self, config: ViewConfig, features: int) -> None:
        self.config = config
        self._carries = np.zeros(
            (len(config.history_s), min(config.features or features, features) + 1)
        )

    def look(self, detections: Detections, starts: Array) -> None:
        """Take in recordings that begin at `starts`; the first continues the previous call's."""
        features = np.ascontiguousarray(detections.features[:, : self.config.features])
        history = [
            running_mean(features, detections.dt_s, starts, memory_s, carry)
            for memory_s, carry in zip(self.config.history_s, self._carries, strict=True)
        ]
        self._table = np.hstack([features, *history])

    def observe(self, frames: Array, states: Array) -> Array:
        """(batch, observation), from frame indices (batch,) and tracker STATEs (batch, state)."""
        rows = self._table[frames]
        return np.hstack([rows, np.log1p(states)]) if self.config.tracker_state else rows


def whole_frames(duration_s: float, period_s: Array) -> Array:
    """The nearest number of frames, and at least one."""
    return np.maximum(np.round(duration_s / period_s), 1).astype(np.int64)
