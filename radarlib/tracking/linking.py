"""Which pieces of tracks are people, and which belong together: a min-cost flow over tracklets.

Tracks are cut into short pieces, so that a swap can be undone. A path of pieces earns the evidence
of their detections. It pays for its time, for its two ends, and for each unlikely step. The best
set of paths is one assignment of successors to pieces, in which a piece that follows itself is
left out. Earnings and costs are in seconds of a sure detection.
"""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.tracking import ukf
from radarlib.tracking.assignment import assign
from radarlib.tracking.smoothing import backwards, coast, forwards

PIECE_S = 0.9
END_COST = 1.25  # of a person's appearing, or vanishing
EDGE_COST = 0.3  # the least of that, where the data begins or ends
GAP_COST = 0.2  # for each second in which they are not detected
STEP_COST = 0.08  # for each unit of a step's negative log-likelihood
LONGEST_GAP_S = 2 * END_COST / GAP_COST
BRIEF_GAP_S = 1.5  # a longer one leads from the end of a track, or to the start of one
STEP_NOISE, LEAST_VARIANCE, USUAL_DEVIATION = 0.5, 0.01, 0.25


GATE = 16.0  # the squared Mahalanobis distance of a step
FAR_M, FAR_COST = 1.0, 0.5  # and each further metre that somebody goes unseen costs this


@jit
def _surprise(ends: Array, starts: Array, i: Array, j: Array, gap_s: Array) -> Array:
    """The negative log-likelihood of the STATE starts[j], `gap_s` after ends[i]."""
    surprise, state = np.zeros(len(i)), ends[:1].copy()
    root, y = np.empty((ukf.N, ukf.N)), np.empty(ukf.N)
    for pair in range(len(i)):
        state[0], start = ends[i[pair]], starts[j[pair]]
        coast(state[0], gap_s[pair], STEP_NOISE)
        x, S = state[0].x, state[0].P
        for a in range(ukf.N):
            for b in range(ukf.N):
                S[a, b] += start.P[a, b] + LEAST_VARIANCE * (a == b)
        ukf.cholesky(S, root, ukf.N)
        distance = 0.0
        for a in range(ukf.N):
            y[a] = start.x[a] - x[a]
            for b in range(a):
                y[a] -= root[a, b] * y[b]
            y[a] /= root[a, a]
            distance += y[a] ** 2
            surprise[pair] += np.log(root[a, a] / USUAL_DEVIATION)
        surprise[pair] += distance / 2 if distance < GATE else np.inf
    return surprise


def _pairs(first_s: Array, last_s: Array, heads: Array, period_s: float) -> tuple[Array, Array]:
    """Each piece i with the pieces j that may follow it. `heads` marks each track's first piece."""
    order, tails = np.argsort(first_s, kind="stable"), np.r_[heads[1:], True]
    low, high = (np.searchsorted(first_s[order], last_s + s, "right") for s in (0, LONGEST_GAP_S))
    i = np.repeat(np.arange(len(low)), high - low)
    j = order[np.arange(len(i)) + np.repeat(high - np.cumsum(high - low), high - low)]
    allowed = tails[i] | heads[j] | (first_s[j] - last_s[i] < BRIEF_GAP_S + period_s)
    return i[allowed], j[allowed]


def link(rows: Array, span_s: tuple[float, float], period_s: float, rent: float) -> Array:
    """For the SIGHTINGs of tracks, sorted by `path` and time: each one's person from 1, or 0.

    Frames come every `period_s` throughout `span_s`. A piece costs `rent` for each second.
    """
    if len(rows) == 0:
        return rows["path"]
    is_head = np.r_[True, np.diff(rows["path"]) != 0]
    is_first = is_head | np.r_[True, np.diff((rows["time_s"] + 1e-6) // PIECE_S) != 0]
    first, pieces = np.flatnonzero(is_first), rows.copy()
    last, pieces["path"] = np.r_[first[1:], len(rows)] - 1, is_first.cumsum() - 1
    first_s, last_s = rows["time_s"][first], rows["time_s"][last]
    seen_s = np.zeros((len(first), rows["radar"].max() + 1))  # the best radar's evidence counts
    np.add.at(seen_s, (pieces["path"], rows["radar"]), rows["seen_s"])
    worth = seen_s.max(axis=1) - rent * (last_s - first_s + period_s)
    appearing, vanishing = (
        np.minimum(EDGE_COST + GAP_COST * unseen_s, END_COST)
        for unseen_s in (first_s - span_s[0], span_s[1] - last_s)
    )
    i, j = _pairs(first_s, last_s, is_head[first], period_s)
    gap_s, ends, starts = first_s[j] - last_s[i], forwards(pieces)[last], backwards(pieces)[first]
    cost = STEP_COST * _surprise(ends, starts, i, j, gap_s) + GAP_COST * (gap_s - period_s)
    cost += FAR_COST * np.maximum(np.hypot(*(ends["x"][i, :2] - starts["x"][j, :2]).T) - FAR_M, 0)
    # Gains are against leaving every piece as a path of its own.
    each = np.arange(len(first))
    gain = np.r_[vanishing[i] + appearing[j] - cost, appearing + vanishing - worth]
    i, j, gain = (column[gain > 0] for column in (np.r_[i, each], np.r_[j, each], gain))
    order = np.argsort(i, kind="stable")
    chosen = assign(
        np.searchsorted(i[order], np.arange(len(each) + 1)), j[order], gain[order], len(each)
    )
    return _numbered(np.r_[j[order], -1][chosen], first_s)[pieces["path"]]


def _numbered(successors: Array, first_s: Array) -> Array:
    """Each piece's path, in order of their starts. A successor is -1 if there is none."""
    paths, count = np.zeros(len(successors), np.int64), 0
    for piece in np.argsort(first_s, kind="stable").tolist():
        if (successor := successors[piece]) != piece:
            if not paths[piece]:
                paths[piece] = count = count + 1
            if successor >= 0:
                paths[successor] = paths[piece]
    return paths
