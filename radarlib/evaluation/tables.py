"""Per-frame scores as small tables that can be added up in any grouping."""

import pandas as pd

from radarlib.base import Array
from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.sequences import Sequences


def totals(sequences: Sequences, scores: Array) -> pd.DataFrame:
    """The sums of `scores` for each room and number of people present."""
    frames = pd.DataFrame(scores).assign(room=sequences.per_frame(sequences.room))
    return frames.groupby(["room", "people"], as_index=False).sum()


def summary(sums: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`metrics.summarise` for each group of rows from `totals`, in order of appearance."""
    groups = sums.groupby(by, sort=False)
    return pd.DataFrame([dict(zip(by, key, strict=True)) | summarise(rows) for key, rows in groups])
