"""Bootstrap intervals, and the rule that turns an interval into a verdict on a claim."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from radarlib.base import Array

RESAMPLES = 10_000


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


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
