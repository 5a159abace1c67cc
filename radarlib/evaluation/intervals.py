"""Bootstrap intervals, and the rule that turns an interval into a verdict on a claim."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from radarlib.base import Array

RESAMPLES = 10_000


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        interval = f" ({self.low:{spec}} to {self.high:{spec}})" if self.low < self.high else ""
        return f"{self.value:{spec}}{interval}"


def bootstrap(
    *samples: npt.ArrayLike, statistic: Callable[..., Array] = np.asarray, paired: bool = False
) -> Estimate:
    """A percentile bootstrap of `statistic(mean of sample 1, mean of sample 2, ...)`.

    Each sample is one-dimensional. `paired` samples have one length and are resampled together.
    A sample of one says nothing about its scatter, so the interval is then NaN.
    """
    rng = np.random.default_rng(0)
    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    picks = [rng.integers(len(array), size=(RESAMPLES, len(array))) for array in arrays]
    if paired:
        picks = [picks[0]] * len(arrays)
    means = [array[pick].mean(axis=1) for array, pick in zip(arrays, picks, strict=True)]
    low, high = np.quantile(statistic(*means), [0.025, 0.975])
    if min(map(len, arrays)) < 2:
        low = high = np.nan
    return Estimate(float(statistic(*(array.mean() for array in arrays))), float(low), float(high))


def gain(ours: Any, *theirs: Any) -> Any:
    """From rewards or errors: the share of the least of their losses that we save."""
    return 1 - np.abs(ours) / np.min(np.abs(theirs), axis=0)


def rank_correlation(x: npt.ArrayLike, y: npt.ArrayLike, recording: Array) -> Estimate:
    """Spearman's correlation over frames, with an interval over the recordings that they are in."""
    from scipy.stats import rankdata  # slow to import, and only needed here

    a, b, index = rankdata(x), rankdata(y), np.unique(recording, return_inverse=True)[1]
    sums = [np.bincount(index, term) for term in (np.ones(len(a)), a, b, a * a, b * b, a * b)]

    def pearson(n: Array, a: Array, b: Array, aa: Array, bb: Array, ab: Array) -> Array:
        spread = (n * aa - a * a) * (n * bb - b * b)
        return (n * ab - a * b) / np.sqrt(np.maximum(spread, 1))

    return bootstrap(*sums, statistic=pearson, paired=True)


def verdict(ours: Estimate, claimed: float | None = None, no_effect: float = 0.0) -> str:
    """Judge a claim that something exceeds `no_effect`, and reaches `claimed` if that is given.

    holds: the interval lies above no effect and reaches the claimed size.
    smaller: it lies above no effect but below the claimed size.
    fails: it shows no effect and rules the claim out.
    undecided: it includes both no effect and the claim, or could not be measured.
    """
    ruled_out = ours.high <= no_effect if claimed is None else ours.high < claimed
    if ours.low > no_effect:
        return "smaller" if ruled_out else "holds"
    return "fails" if ruled_out else "undecided"


def claim(
    text: str, ours: Estimate, claimed: float | None = None, no_effect: float = 0.0
) -> dict[str, str | float | None]:
    """One row of a table of claims."""
    numbers = {"paper": claimed, "ours": ours.value, "low": ours.low, "high": ours.high}
    return {"claim": text, **numbers, "verdict": verdict(ours, claimed, no_effect)}
