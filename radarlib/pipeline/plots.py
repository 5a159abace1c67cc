"""The panels that several of the radar paper's notebooks draw."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from radarlib.base import Array
from radarlib.evaluation.intervals import Estimate
from radarlib.evaluation.sequences import Sequences


def example_index(sequences: Sequences, people: int = 2) -> int:
    """The first recording with this many people, or the nearest head count, whatever its score."""
    return int(np.abs(sequences.head_count - people).argmin())


def draw_x(ax: Axes, one: Sequences, reports: Array) -> None:
    """One recording's tracks with their deviations, and the truth dashed, as x against time."""
    time_s = one.detections.dt_s.cumsum()
    ax.plot(time_s, one.truth[:, :, 0], "k--", linewidth=1)
    for _, track in pd.DataFrame(reports).groupby("id"):
        t, spread = time_s[track.frame], np.sqrt(track.var_x_m2)
        (line,) = ax.plot(t, track.x_m)
        ax.fill_between(
            t, track.x_m - spread, track.x_m + spread, color=line.get_color(), alpha=0.25
        )
    ax.set_ylabel("x (m)")


def draw_counts(ax: Axes, one: Sequences, counts: Mapping[str, Array]) -> None:
    """One recording's head count, and each tracker's, a little apart so that none hides another."""
    time_s, people = one.detections.dt_s.cumsum(), np.where(one.labelled, one.people, np.nan)
    ax.plot(time_s, people, color="0.85", linewidth=10, label="people", solid_capstyle="butt")
    for place, (name, own) in enumerate(counts.items()):
        ax.plot(time_s, own + 0.08 * (place - (len(counts) - 1) / 2), linewidth=1.2, label=name)
    ax.set_ylabel("tracks")
    ax.locator_params(axis="y", integer=True)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def draw_intervals(ax: Axes, estimates: Mapping[str, Estimate], label: str) -> None:
    value, low, high = np.array(list(estimates.values())).T
    ax.errorbar(
        value, list(estimates), xerr=np.abs([value - low, high - value]), fmt="o", capsize=3
    )
    ax.set(xlabel=label, ylim=(len(value) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=6)
    ax.grid(axis="x")
