"""Out-of-distribution scores from the critic's heads, and the threshold of Eq. 7."""

from typing import Literal

from pydantic import Field

from radarlib.base import Array, Config

Score = Literal["head spread", "head mean"]


def ood_score(values: Array, kind: Score) -> Array:
    """From Q (frame, head) to (frame,). Hard scenes have a lower Q, so the mean is negated."""
    return values.std(axis=1) if kind == "head spread" else -values.mean(axis=1)


def threshold(in_distribution: Array, alpha: Array | float) -> Array:
    """Eq. 7: c = mean + alpha * deviation of the score on training data. Above c is OOD."""
    return in_distribution.mean() + alpha * in_distribution.std()


class Flag(Config):
    """How a stored agent flags crowds: the score's running mean exceeds the threshold."""

    score: Score
    memory_s: float = Field(gt=0)
    threshold: float
