"""Running means over frames that may be unevenly spaced."""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit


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
