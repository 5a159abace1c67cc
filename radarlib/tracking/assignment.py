"""Optimal one-to-one assignment, callable from compiled code."""

import numpy as np

from radarlib.base import Array
from radarlib.compiled import jit


@jit
def assign(cost: Array) -> Array:
    """Each row's column in the cheapest matching of a finite `cost` matrix; -1 for spare rows."""
    rows, columns = cost.shape
    if rows > columns:
        return _hungarian(cost.T)
    column_of = np.empty(rows, np.int64)
    for column, row in enumerate(_hungarian(cost)):
        if row >= 0:
            column_of[row] = column
    return column_of


@jit
def _hungarian(cost: Array) -> Array:
    """Each column's row, or -1, by shortest augmenting paths. Needs rows <= columns."""
    rows, columns = cost.shape
    root = columns  # an extra column, at which each path starts
    floats, integers = np.zeros((3, columns + 1)), np.full((3, columns + 1), -1)
    row_price, column_price, distance = floats[0], floats[1], floats[2]
    row_of, came_from, visited_by = integers[0], integers[1], integers[2]
    for new_row in range(rows):
        row_of[root] = new_row
        distance[:] = np.inf
        at = root
        while row_of[at] >= 0:
            visited_by[at] = new_row
            row, step, nearest = row_of[at], np.inf, -1
            for j in range(columns):
                if visited_by[j] != new_row:
                    reduced = cost[row, j] - row_price[row] - column_price[j]
                    if reduced < distance[j]:
                        distance[j], came_from[j] = reduced, at
                    free_tie = distance[j] == step and row_of[j] < 0
                    if distance[j] < step or free_tie:
                        step, nearest = distance[j], j
            if not np.isfinite(step):
                raise ValueError("the costs of an assignment must be finite")
            for j in range(columns + 1):
                if visited_by[j] == new_row:
                    row_price[row_of[j]] += step
                    column_price[j] -= step
                else:
                    distance[j] -= step
            at = nearest
        while at != root:
            row_of[at] = row_of[came_from[at]]
            at = came_from[at]
    return row_of[:columns]
