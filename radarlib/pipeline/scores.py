"""Per-frame scores as small tables that can be added up in any grouping."""

import pandas as pd

from radarlib.base import Array
from radarlib.tracking.metrics import summarise
from radarlib.tracking.scenes import Scenes


def totals(scenes: Scenes, scores: Array) -> pd.DataFrame:
    """The sums of `scores` for each room and number of people present."""
    frames = pd.DataFrame(scores).assign(room=scenes.per_frame(scenes.room))
    return frames.groupby(["room", "people"], as_index=False).sum()


def summary(sums: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`metrics.summarise` for each group of rows from `totals`, in order of appearance."""
    groups = sums.groupby(by, sort=False)
    return pd.DataFrame([dict(zip(by, key, strict=True)) | summarise(rows) for key, rows in groups])
