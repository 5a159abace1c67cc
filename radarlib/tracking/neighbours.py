"""Which points lie near which, without comparing each with each."""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit

POINTS_PER_STRIP = 4


@jit
def _strip(depth: float, least: float, strips_per_unit: float, strips: int) -> int:
    place = (depth - least) * strips_per_unit
    return int(min(place, strips - 1)) if place > 0 else 0  # 0 for NaN too


@jit
def _deal(points: Array, edge: Array, order: Array) -> tuple[float, float]:
    """A counting sort, after which strip s is order[edge[s] : edge[s + 1]].

    Returns the least depth, and the strips in a unit of depth.
    """
    strips, least, most = len(edge) - 1, np.inf, -np.inf
    for j in range(len(points)):
        least, most = min(least, points[j, 1]), max(most, points[j, 1])
    per_unit = strips / (most - least)
    for strip in range(len(edge)):
        edge[strip] = 0
    for j in range(len(points)):
        edge[_strip(points[j, 1], least, per_unit, strips)] += 1
    for strip in range(strips):
        edge[strip + 1] += edge[strip]
    for j in range(len(points)):
        strip = _strip(points[j, 1], least, per_unit, strips)
        edge[strip] -= 1
        order[edge[strip]] = j
    return least, per_unit


@jit
def in_boxes(boxes: Array, points: Array) -> tuple[Array, Array]:
    """Box i holds the points near[first[i] : first[i + 1]]; returns `first` and `near`.

    A row of `points` starts with a side and a depth, such as x and y. A row of `boxes` has its
    centre, and then its reach either way. The points are dealt into strips of equal depth, and a
    box looks only at the strips that it covers.
    """
    count, strips = len(points), len(points) // POINTS_PER_STRIP + 1
    order_at = len(boxes) * count  # one allocation: with few points, they are most of the cost
    edge_at = order_at + count
    work = np.empty(edge_at + strips + len(boxes) + 2, np.int32)
    near, order = work[:order_at], work[order_at:edge_at]
    edge, first = work[edge_at : edge_at + strips + 1], work[edge_at + strips + 1 :]
    least, per_unit = _deal(points, edge, order)
    first[0] = found = 0
    for i in range(len(boxes)):
        side, depth, wide, deep = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        start = edge[_strip(depth - deep, least, per_unit, strips)]
        for k in range(start, edge[_strip(depth + deep, least, per_unit, strips) + 1]):
            near[found] = j = order[k]
            found += (abs(points[j, 0] - side) <= wide) & (abs(points[j, 1] - depth) <= deep)
        first[i + 1] = found
    return first, near[:found]
