"""Optimal one-to-one assignment among a few allowed pairs, callable from compiled code."""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit

COLUMN = np.dtype(
    [
        ("price", "f8"),  # what its owner would have to be paid to give it up
        ("owner", "i8"),  # a row, or -1
        ("search", "i8"),  # the last row whose search reached it; the rest is of that search
        ("loss", "f8"),  # of the cheapest way to it
        ("by_row", "i8"),  # that way's last step
        ("by_pair", "i8"),
        ("earlier", "i8"),  # the column that it reached before this one, or -1
        ("settled", "?"),  # whether no way can be cheaper
    ],
    align=True,
)


@jit
def assign(first: Array, near: Array, gain: Array, columns: int) -> Array:
    """Each row's pair in the matching with the most gain, or -1 if the row stays single.

    Row i has the pairs first[i] to first[i + 1]; pair k is with column near[k] and gives gain[k].
    This is Jonker and Volgenant's method. Each row in turn takes the cheapest chain of swaps that
    ends at a free column or leaves a row single. Dijkstra's search finds it among the row's rivals.
    """
    pair_of = np.empty(len(first) - 1, np.int64)
    state: Array = np.empty(columns, COLUMN)
    for j in range(columns):
        column = state[j]
        column.price, column.owner, column.search = 0.0, -1, -1
    for new_row in range(len(pair_of)):
        row, loss, latest = new_row, 0.0, -1  # `loss` is that of leaving `row` single
        single, least, pair_of[row] = row, loss, -1
        while row >= 0:
            if loss < least:
                single, least = row, loss
            for k in range(first[row], first[row + 1]):
                column = state[near[k]]
                way = loss + column.price - gain[k]
                if way < least and column.search != new_row:
                    column.search, column.loss, column.settled = new_row, np.inf, False
                    column.earlier, latest = latest, near[k]
                if way < least and way < column.loss and not column.settled:
                    column.loss, column.by_row, column.by_pair = way, row, k
            end, nearest, j = -1, least, latest
            while j >= 0:
                if state[j].loss < nearest and not state[j].settled:
                    end, nearest = j, state[j].loss
                j = state[j].earlier
            if end < 0:
                break
            state[end].settled, row = True, state[end].owner
            if row >= 0:
                loss = nearest + gain[pair_of[row]] - state[end].price
        while latest >= 0:
            state[latest].price += max(nearest - state[latest].loss, 0.0)
            latest = state[latest].earlier
        if end < 0 and single != new_row:
            end, pair_of[single] = near[pair_of[single]], -1
        while end >= 0:
            column = state[end]
            given_up = pair_of[column.by_row]
            column.owner, pair_of[column.by_row] = column.by_row, column.by_pair
            end = near[given_up] if given_up >= 0 else -1
    return pair_of
