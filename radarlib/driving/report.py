"""What the driving notebooks share in summing up and drawing their results."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from radarlib.base import Array
from radarlib.driving.config import Camera

STARTS = ("meta", "pretrained", "random")
COLOURS = {
    "meta": "C0",
    "pretrained": "C1",
    "random": "C7",
    "short": "C9",
    "short, no controller": "C4",
    "seen": "C2",
    "unseen": "C3",
}


def curve(reward: Array, steps_per_update: int, points: int) -> pd.DataFrame:
    """`reward` (updates,) averaged over at most `points` stretches, each with its last `step`."""
    stretches = np.array_split(reward, min(points, len(reward)))
    steps = steps_per_update * np.cumsum([len(stretch) for stretch in stretches])
    return pd.DataFrame({"step": steps, "reward": [stretch.mean() for stretch in stretches]})


def plot_curves(axis: Axes, curves: pd.DataFrame, by: str) -> None:
    """A line for each value in column `by`: the mean over seeds, with its 95% interval."""
    table = curves.reset_index(drop=True)
    sns.lineplot(table, x="step", y="reward", hue=by, palette=COLOURS, seed=0, ax=axis)
    axis.set(ylabel="reward a step")
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.18), "ncols": 3}
    sns.move_legend(axis, **below, title=None, frameon=False)


def route_scores(routes: dict[str, Array], without_traffic: Array) -> dict[str, float]:
    """Means of what `drive_routes` returns. `without_traffic` (cars,) marks the empty towns."""
    empty = routes["completed"][without_traffic]
    return {
        "completed": routes["completed"].mean(),
        "collided": routes["collided"].mean(),
        "completed_without_traffic": empty.mean() if empty.size else np.nan,
        "discounted_reward": routes["discounted"].mean(),
        "braking": routes["braking"].sum() / routes["steps"].sum(),
        "off_lane": routes["off_lane"].sum() / routes["steps"].sum(),
    }


def finer(camera: Camera) -> Camera:
    """The same view for people to look at: enlarged by a whole factor, to about 384 pixels."""
    scale = max(384 // max(camera.width_px, camera.height_px), 1)
    size = {"width_px": scale * camera.width_px, "height_px": scale * camera.height_px}
    return camera.model_copy(update=size)
