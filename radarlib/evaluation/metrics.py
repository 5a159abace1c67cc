"""Tracking metrics: the paper's reward (Eq. 4), GOSPA, RMSE, count and identity switches."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.core.recording import UNLABELLED
from radarlib.tracking.assignment import assign
from radarlib.tracking.neighbours import in_boxes

CUTOFF_M = 1.0  # GOSPA's c, with p = 1 and alpha = 2. Closer pairs count as matched.
CHI2_95 = 5.991  # two degrees of freedom
VANISHING = 72.0  # at this squared Mahalanobis distance, a density is lost in rounding
NO_POSITIONS = np.inf  # see `score_frames`

SCORE = np.dtype(
    [(name, "f8") for name in ("reward", "gospa_m", "square_m2", "square_x_m2", "nees")]
    + [(name, "i8") for name in ("frames", "people", "tracks", "counted_right")]
    + [(name, "i8") for name in ("matched", "in_ellipse", "switches", "located")]
)  # of one frame; square_m2, square_x_m2, nees and in_ellipse are sums over its matched pairs
# `frames` is 1 for a labelled frame, and `located` is 1 if its labels are positions.


@jit
def _mahalanobis(track: Any, dx: float, dy: float) -> tuple[float, float]:
    """The squared distance under the track's covariance, and that covariance's determinant."""
    determinant = track.var_x_m2 * track.var_y_m2 - track.cov_xy_m2**2
    form = track.var_y_m2 * dx * dx - 2 * track.cov_xy_m2 * dx * dy + track.var_x_m2 * dy * dy
    return form / determinant, determinant


@jit
def reward(tracks: Array, people: Array) -> float:
    """Eq. 4 for REPORT records and true positions (person, 2). At best 0."""
    count_error = abs(len(tracks) - len(people)) / max(len(people), 1)
    if len(people) == 0 or len(tracks) == 0:
        return -count_error - (len(people) > 0)
    boxes = np.empty((len(tracks), 4))
    for i, track in enumerate(tracks):
        boxes[i, 0], boxes[i, 2] = track.x_m, np.sqrt(VANISHING * track.var_x_m2)
        boxes[i, 1], boxes[i, 3] = track.y_m, np.sqrt(VANISHING * track.var_y_m2)
    first, near = in_boxes(boxes, people)
    density = np.empty(len(near))
    for i, track in enumerate(tracks):
        for k in range(first[i], first[i + 1]):
            dx, dy = people[near[k], 0] - track.x_m, people[near[k], 1] - track.y_m
            distance, determinant = _mahalanobis(track, dx, dy)
            density[k] = min(np.exp(-distance / 2) / (2 * np.pi * np.sqrt(determinant)), 1.0)
    total = 0.0
    for k in assign(first, near, density, len(people)):
        total += density[k] if k >= 0 else 0.0
    return -count_error - (1 - total / min(len(people), len(tracks)))


@jit
def _match(tracks: Array, people: Array, who: Array, last_id: Array, score: Any) -> None:
    """Fill in all of `score` that depends on GOSPA's matching. people[j] is person who[j]."""
    boxes = np.full((len(tracks), 4), CUTOFF_M)
    for i, track in enumerate(tracks):
        boxes[i, 0], boxes[i, 1] = track.x_m, track.y_m
    first, near = in_boxes(boxes, people)
    saved_m = np.empty(len(near))  # against a missed person and a false track
    for i, track in enumerate(tracks):
        for k in range(first[i], first[i + 1]):
            dx, dy = people[near[k], 0] - track.x_m, people[near[k], 1] - track.y_m
            saved_m[k] = CUTOFF_M - np.sqrt(dx * dx + dy * dy)
    for i, k in enumerate(assign(first, near, saved_m, len(people))):
        if k >= 0:
            track, j = tracks[i], near[k]
            dx, dy = people[j, 0] - track.x_m, people[j, 1] - track.y_m
            nees = _mahalanobis(track, dx, dy)[0]
            score.matched += 1
            score.gospa_m += CUTOFF_M - saved_m[k]
            score.square_m2 += dx * dx + dy * dy
            score.square_x_m2 += dx * dx
            score.nees += nees
            score.in_ellipse += nees <= CHI2_95
            score.switches += last_id[who[j]] != 0 and last_id[who[j]] != track.id
            last_id[who[j]] = track.id
    score.gospa_m += CUTOFF_M / 2 * (len(people) + len(tracks) - 2 * score.matched)


@jit
def _count(tracks: int, people: int, score: Any) -> None:
    """Fill in all of `score` that a head count gives."""
    score.frames, score.people, score.tracks = 1, people, tracks
    score.counted_right = people == tracks
    score.reward = -abs(tracks - people) / max(people, 1)


@jit
def score_frames(
    reports: Array, counts: Array, truth: Array, starts: Array, reward_only: bool
) -> Array:
    """A SCORE for each frame.

    Frame i has counts[i] of the `reports` and the people truth[i] (person, 2), NaN if absent.
    If the positions are unknown, truth[i, 0] is (NO_POSITIONS, the head count or UNLABELLED). A
    count is scored by the reward's first term, and an unlabelled frame's SCORE is all zero.

    Recording r is frames starts[r] to starts[r + 1]. A person's identity switches when the track
    matched to them is not the one that was last, however long ago, in that recording.
    """
    scores = np.zeros(len(truth), SCORE)
    people, who = np.empty((truth.shape[1], 2)), np.empty(truth.shape[1], np.int64)
    done = 0
    for r in range(len(starts) - 1):
        last_id = np.zeros(truth.shape[1], np.int64)
        for frame in range(starts[r], starts[r + 1]):
            tracks, present, score = reports[done : done + counts[frame]], 0, scores[frame]
            done += counts[frame]
            if truth.shape[1] and truth[frame, 0, 0] == NO_POSITIONS:
                if truth[frame, 0, 1] != UNLABELLED:
                    _count(len(tracks), int(truth[frame, 0, 1]), score)
                continue
            for person in range(truth.shape[1]):
                if not np.isnan(truth[frame, person, 0]):
                    people[present, 0] = truth[frame, person, 0]
                    people[present, 1] = truth[frame, person, 1]
                    who[present] = person
                    present += 1
            _count(len(tracks), present, score)
            score.located, score.reward = 1, reward(tracks, people[:present])
            if not reward_only:
                _match(tracks, people[:present], who, last_id, score)
    return scores


def summarise(scores: Any) -> dict[str, float]:
    """From SCOREs or their sums: means over labelled frames or matched pairs, and all switches."""
    frames, located, matched = (scores[n].sum() or np.nan for n in ("frames", "located", "matched"))
    return {
        "reward": float(scores["reward"].sum() / frames),
        "gospa_m": float(scores["gospa_m"].sum() / located),
        "rmse_m": float(np.sqrt(scores["square_m2"].sum() / matched)),
        "count_accuracy": float(scores["counted_right"].sum() / frames),
        "id_switches": int(scores["switches"].sum()),
        "rmse_x_m": float(np.sqrt(scores["square_x_m2"].sum() / matched)),
        "nees": float(scores["nees"].sum() / matched),
        "in_ellipse": float(scores["in_ellipse"].sum() / matched),
    }
