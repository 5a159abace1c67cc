"""What an agent observes: a frame's features, their running means, and the tracker's state."""

import numpy as np

from radarlib.agents.config import ViewConfig
from radarlib.base import Array
from radarlib.compiled import jit
from radarlib.sightings import Sightings


@jit
def running_mean(values: Array, dt_s: Array, starts: Array, memory_s: float, carry: Array) -> Array:
    """Exponential means of `values` (frame, column), begun anew at each of `starts` but the first.

    `carry` (column + 1,) holds the means and the time that they cover. It starts as zeros.
    """
    means = np.empty_like(values)
    for r in range(len(starts) - 1):
        if r > 0:
            carry[:] = 0
        for frame in range(starts[r], starts[r + 1]):
            carry[-1] = min(carry[-1] + dt_s[frame], memory_s)
            rate = min(dt_s[frame] / max(carry[-1], 1e-9), 1.0)
            for column in range(values.shape[1]):
                carry[column] += rate * (values[frame, column] - carry[column])
                means[frame, column] = carry[column]
    return means


class View:
    """Observations for the frames last given to `look`."""

    def __init__(self, config: ViewConfig, features: int) -> None:
        self.config = config
        self._carries = np.zeros(
            (len(config.history_s), min(config.features or features, features) + 1)
        )

    def look(self, seen: Sightings, starts: Array) -> None:
        """Take in recordings that begin at `starts`; the first continues the previous call's."""
        features = np.ascontiguousarray(seen.features[:, : self.config.features])
        history = [
            running_mean(features, seen.dt_s, starts, memory_s, carry)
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
