"""The figures that Ott et al. publish, and the claims that two notebooks both test."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.evaluation.intervals import Estimate, bootstrap, claim, gain

GAIN_ON_FIXED, GAIN_ON_COMPARATORS, OOD_F1 = 0.35, 0.16, 0.72
COMPARATORS = ("maml", "reptile")  # the paper claims nothing about any other
RMSE = {"textbook": 1.94, "meta-rl": 1.45}  # of its Figure 7, without a unit
TABLE_I = {1: -0.58, 2: -0.51, 5: -0.61, 10: -0.68}  # each reward scale's peak test reward


def late_gains(curves: Array) -> Array:
    """From rewards (seed, checkpoint): the gain over the second half of each training."""
    return gain(curves[:, -1], curves[:, (curves.shape[1] - 1) // 2])


def method_claims(
    gain_on: Callable[..., Estimate], curves: Mapping[str, Array]
) -> list[dict[str, Any]]:
    """`gain_on(*names)` is meta-rl's gain on the best of those. `curves` hold test rewards."""
    claims = [
        claim(f"Reward gain on fixed parameters ({name})", gain_on(name), GAIN_ON_FIXED)
        for name in ("textbook", "tuned")
    ]
    if rivals := [name for name in COMPARATORS if name in curves]:
        for name in rivals:
            claims.append(claim(f"Reward gain on {name}", gain_on(name), GAIN_ON_COMPARATORS))
        theirs = np.concatenate([late_gains(curves[name]) for name in rivals])
        lead = bootstrap(late_gains(curves["meta-rl"]), theirs, statistic=np.subtract)
        claims += [
            claim("Reward gain on the better comparator", gain_on(*rivals), GAIN_ON_COMPARATORS),
            claim("The comparators saturate: meta-rl gains more in the second half", lead),
        ]
    return claims
