"""How well a score flags frames."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import precision_recall_curve

from radarlib.base import Array


def f1_above(positive: ArrayLike, score: ArrayLike, thresholds: ArrayLike) -> Array:
    """The F1 of flagging the frames whose `score` exceeds each threshold; NaN without positives."""
    if not np.any(positive):
        return np.full(np.shape(thresholds), np.nan)
    precision, recall, scores = precision_recall_curve(positive, score)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    return f1[np.searchsorted(scores, thresholds, "right")]
