"""The scores that may flag a crowd, and Eq. 7's alpha for each."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from radarlib.agents.ood import Score, ood_score, threshold
from radarlib.agents.policy import Policy
from radarlib.base import Array
from radarlib.dsp.smoothing import running_mean
from radarlib.evaluation.flags import f1_above
from radarlib.evaluation.sequences import Sequences

CRITIC_SCORES: tuple[Score, ...] = ("head spread", "head mean")
TRACK_COUNT = "textbook's track count"


def score_table(
    policy: Policy, sequences: Sequences, rivals: Mapping[str, Array], memory_s: float
) -> pd.DataFrame:
    """For each labelled frame: the critic's scores and `rivals`, their running means, and more.

    The rest are the frame's `recording`, and its `metrics.SCORE` under the agent.
    """
    tracked = policy.track(sequences.detections, sequences.starts)
    values = policy.values(tracked)
    raw = pd.DataFrame(
        {kind: ood_score(values, kind) for kind in CRITIC_SCORES} | dict(rivals), dtype=float
    )
    dt_s, carry = sequences.detections.dt_s, np.zeros(raw.shape[1] + 1)
    means = running_mean(np.array(raw, order="C"), dt_s, sequences.starts, memory_s, carry)
    smooth = pd.DataFrame(means, columns=raw.columns).add_suffix(", running mean")
    table = pd.concat([raw, smooth, pd.DataFrame(sequences.score(tracked))], axis=1)
    return table.assign(recording=sequences.per_frame(np.arange(len(sequences.room))))[
        sequences.labelled
    ]


def f1_at(
    alphas: Array | float, score: str, train: pd.DataFrame, frames: pd.DataFrame, limit: int
) -> Array:
    """Of flagging those of `frames` with more than `limit` people, by Eq. 7 on `train`."""
    cuts = threshold(train[score].to_numpy(), alphas)
    return f1_above(frames.people > limit, frames[score], cuts)[()]


def best_alpha(
    ood: Mapping[str, Any], score: str, train: pd.DataFrame, validation: pd.DataFrame, limit: int
) -> float:
    """Of the section `ood`'s alphas. Without any crowd in `validation`, it is the paper's."""
    alphas = np.linspace(*ood["alphas"])
    f1 = f1_at(alphas, score, train, validation, limit)
    return float(ood["paper_alpha"] if np.isnan(f1).all() else alphas[f1.argmax()])
