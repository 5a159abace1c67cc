"""Constant false-alarm rate detection along range (Rohling 1983).

Both forms take images (frame, range cell, angle) and return each cell's power over its background.
The background comes from up to `training` cells on each side, beyond `guard` cells.
"""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit_fast


@jit_fast
def _window(cell: int, cells: int, guard: int, training: int) -> tuple[int, int, int, int]:
    """The start and stop of the nearer training cells, then of the farther ones."""
    return (
        max(cell - guard - training, 0),
        max(cell - guard, 0),
        min(cell + guard + 1, cells),
        min(cell + guard + 1 + training, cells),
    )


@jit_fast
def cell_averaging(images: Array, guard: int, training: int) -> Array:
    """The background is the training cells' mean."""
    count, cells, angles = images.shape
    ratio = np.empty_like(images)
    sums = np.zeros((cells + 1, angles))
    for f in range(count):
        for k in range(cells):
            for a in range(angles):
                sums[k + 1, a] = sums[k, a] + images[f, k, a]
        for k in range(cells):
            p, q, r, s = _window(k, cells, guard, training)
            used = np.float32(q - p + s - r)
            for a in range(angles):
                total = np.float32(sums[q, a] - sums[p, a] + sums[s, a] - sums[r, a])
                ratio[f, k, a] = images[f, k, a] * used / total
    return ratio


@jit_fast
def ordered_statistic(images: Array, guard: int, training: int, quantile: float) -> Array:
    """The background is the k-th smallest of n training cells, k = floor(quantile n) + 1."""
    count, cells, angles = images.shape
    ratio = np.empty_like(images)
    smallest = np.empty((2 * training, angles), images.dtype)
    for f in range(count):
        for k in range(cells):
            p, q, r, s = _window(k, cells, guard, training)
            rank = int(quantile * (q - p + s - r))
            smallest[: rank + 1] = np.inf
            for other in range(p, s):
                if not q <= other < r:
                    _insert(images[f, other], smallest, rank)
            for a in range(angles):
                ratio[f, k, a] = images[f, k, a] / smallest[rank, a]
    return ratio


@jit_fast
def _insert(row: Array, smallest: Array, rank: int) -> None:
    """Keep each column's smallest values sorted, without branches, so all angles go at once."""
    for place in range(rank, 0, -1):
        held, before = smallest[place], smallest[place - 1]
        for a in range(len(row)):
            new = row[a] if row[a] > before[a] else before[a]
            held[a] = new if new < held[a] else held[a]
    for a in range(len(row)):
        smallest[0, a] = row[a] if row[a] < smallest[0, a] else smallest[0, a]
