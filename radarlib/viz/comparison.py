"""An animation of several trackers side by side, each over the true positions."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarlib.base import Array
from radarlib.evaluation.metrics import CHI2_95
from radarlib.viz.gif import save_gif

TRAIL_FRAMES = 15
CIRCLE = np.array([np.cos(np.linspace(0, 2 * np.pi, 30)), np.sin(np.linspace(0, 2 * np.pi, 30))])


def _draw_tracks(axis: Axes, reports: Array, frame: int) -> None:
    recent = reports[(frame - TRAIL_FRAMES < reports["frame"]) & (reports["frame"] <= frame)]
    for track in recent[recent["frame"] == frame]:
        trail, colour = recent[recent["id"] == track["id"]], f"C{track['id'] % 7}"
        shared = track["cov_xy_m2"]
        root = np.linalg.cholesky([[track["var_x_m2"], shared], [shared, track["var_y_m2"]]])
        x_m, y_m = np.sqrt(CHI2_95) * root @ CIRCLE
        axis.plot(trail["x_m"], trail["y_m"], color=colour)
        axis.fill(track["x_m"] + x_m, track["y_m"] + y_m, color=colour, alpha=0.45, lw=0)


def save_comparison(
    path: Path, truth: Array, trackers: Mapping[str, Array], frames: range, picture_s: float
) -> Figure:
    """A GIF of `truth` (frame, person, 2) and each tracker's REPORTs. Returns the figure."""
    figure = Figure(figsize=(3 + 3 * len(trackers), 2.9), dpi=90)
    figure.set_layout_engine("none")
    truth = np.where(np.isfinite(truth[..., :1]), truth, np.nan)
    margins = {"left": 0.06, "right": 0.99, "bottom": 0.17, "top": 0.9, "wspace": 0.05}
    axes = figure.subplots(1, 1 + len(trackers), sharey=True, gridspec_kw=margins)
    reach_m = np.nanmax(np.linalg.norm(truth, axis=2), initial=1) + 0.5
    for axis in axes:
        axis.set(
            xlim=(-0.68 * reach_m, 0.68 * reach_m), ylim=(0, reach_m), xlabel="x (m)", aspect=1
        )
    axes[0].set(ylabel="y (m)")

    def update(frame: int) -> Iterator[Artist]:
        for axis in axes:
            for artist in [*axis.lines, *axis.patches]:
                artist.remove()
            axis.plot(*truth[frame].T, "ko", ms=4, zorder=3)
        axes[0].plot(
            *truth[max(frame - TRAIL_FRAMES, 0) : frame + 1].transpose(2, 0, 1), color="0.5"
        )
        axes[0].set_title(f"truth: {np.isfinite(truth[frame, :, 0]).sum()}")
        for axis, (name, reports) in zip(axes[1:], trackers.items(), strict=True):
            _draw_tracks(axis, reports, frame)
            axis.set_title(f"{name}: {(reports['frame'] == frame).sum()}")
        for axis in axes:
            yield from sorted([*axis.patches, *axis.lines, axis.title], key=Artist.get_zorder)

    save_gif(path, figure, update, frames, picture_s)
    return figure
