"""Whether people are found, kept and let go, in one recording."""

import numpy as np

from radarlib.base import Array

SETTLING_S = 1.0  # at a recording's start, in which nobody need be found yet


def presence(scores: Array, period_s: float) -> dict[str, float]:
    """From a recording's `metrics.SCORE`s.

    `right` is the share of frames with as many tracks as people, and `tracked` that of people with
    a track. `found_s` is the time until the first is found, `identities` is 1 plus the switches,
    and `gone_s` is how long any track outlasts the last person.
    """
    present, matched = np.flatnonzero(scores["people"]), np.flatnonzero(scores["matched"])
    right = float(scores["counted_right"][round(SETTLING_S / period_s) :].mean())
    if len(present) == 0:
        return {"right": right}
    return {
        "right": right,
        "tracked": float(scores["matched"].sum() / scores["people"].sum()),
        "found_s": float((matched[0] - present[0]) * period_s) if len(matched) else np.inf,
        "identities": float(1 + scores["switches"].sum()) if len(matched) else 0.0,
        "gone_s": float(np.flatnonzero(scores["tracks"][present[-1] :]).max(initial=0) * period_s),
    }
