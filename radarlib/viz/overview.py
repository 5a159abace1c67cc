"""Pictures of a recording's tracks: from above, as range against time, and animated."""

import math
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import TABLEAU_COLORS, to_rgba_array
from matplotlib.figure import Figure

from radarlib.base import Array
from radarlib.site.plan import Site
from radarlib.viz.gif import save_gif
from radarlib.viz.plan import any_script, draw_plan, save_png, set_title
from radarlib.viz.plot_data import MAX_COLUMNS, CloudPlotData, PlotData

MAX_PICTURES = 600  # of an animation; a longer one plays faster
MIN_PICTURE_S = 0.1
TRAIL_S = 2.0
COLOURS = to_rgba_array([colour for name, colour in TABLEAU_COLORS.items() if name != "tab:gray"])

Shown = PlotData | CloudPlotData


def overview(data: Shown, title: str = "", site: Site | None = None) -> Figure:
    """The view from above, if there are azimuths, beside range against time."""
    figure = Figure(figsize=(11, 4.4), dpi=90)
    set_title(figure, title)
    left = 0.06
    if data.sensor.has_azimuth:
        above, left = figure.add_axes((left, 0.12, 0.36, 0.74)), 0.49
        _set_up_plan_view(above, data, site)
        _draw_tracks(above, data.tracks, "x_m", "y_m")
    axes = figure.add_axes((left, 0.12, 0.98 - left, 0.74))
    _draw_motion(axes, data)
    _draw_tracks(axes, data.tracks, "time_s", "range_m")
    return figure


def save_overview(data: Shown, title: str, path: Path, site: Site | None = None) -> None:
    save_png(overview(data, title, site), path)


def animate(data: Shown, path: Path, site: Site | None = None) -> None:
    """A GIF of the tracks with their trails: from above, or without azimuths over time."""
    figure = Figure(figsize=(5.5, 4.4), dpi=80)
    axes = figure.add_axes((0.12, 0.12, 0.84, 0.8))
    if data.sensor.has_azimuth:
        _set_up_plan_view(axes, data, site)
        across, up = "x_m", "y_m"
    else:
        _draw_motion(axes, data)
        across, up = "time_s", "range_m"
    dots, clock = axes.scatter([], []), axes.text(0.02, 0.95, "", transform=axes.transAxes)
    tracks, time_s = data.tracks, data.track_time_s
    period_s = max(time_s[-1] / max(len(time_s) - 1, 1), data.sensor.frame_period_s)
    step = max(math.ceil(len(time_s) / MAX_PICTURES), round(MIN_PICTURE_S / period_s))

    def update(frame: int) -> list[Artist]:
        now_s = time_s[np.searchsorted(data.track_frames, frame)]
        trail = tracks[(now_s - TRAIL_S <= tracks["time_s"]) & (tracks["frame"] <= frame)]
        dots.set_offsets(np.column_stack([trail[across], trail[up]]))
        dots.set(color=_colour(trail["track_id"]), sizes=np.where(trail["frame"] == frame, 110, 6))
        clock.set_text(f"{now_s:.1f} s")
        return [dots, clock]

    picture_s = min(step * period_s, 2 * MIN_PICTURE_S)
    with any_script():
        save_gif(path, figure, update, data.track_frames[::step], picture_s)


def _colour(track_id: Array) -> Array:
    return COLOURS[(track_id - 1) % len(COLOURS)]


def _set_up_plan_view(axes: Axes, data: Shown, site: Site | None) -> None:
    places_m = np.column_stack([data.tracks["x_m"], data.tracks["y_m"]])
    draw_plan(axes, site, places_m, data.reach_m)
    axes.set_title(f"From above; ▲ is {'a' if site else 'the'} radar", y=1)
    axes.grid(alpha=0.3)


def _draw_motion(axes: Axes, data: Shown) -> None:
    """Each column lasts until the next, so that dropped frames keep their place in time."""
    motion_db, time_s = data.motion_db, data.column_time_s
    end_s = max(time_s[-1], data.track_time_s[-1]) + data.sensor.frame_period_s
    even_s = np.linspace(0, end_s, MAX_COLUMNS)
    columns = np.searchsorted(time_s, even_s, "right") - 1
    near_m, far_m = np.array([-0.5, len(motion_db) - 0.5]) * data.bin_m
    axes.imshow(
        motion_db[:, columns],
        "Greys",
        vmin=0,
        vmax=max(1.3 * motion_db.max(), 20),
        extent=(0, end_s, near_m, far_m),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    axes.set(xlim=(0, end_s), ylim=(0, data.reach_m), xlabel="time (s)", ylabel="range (m)")
    axes.set_title(f"Tracks over {data.background}", y=1)


def _draw_tracks(axes: Axes, tracks: Array, across: str, up: str) -> None:
    """A line for each track, with a dot at its end, and its number there if there are few."""
    tracks = tracks[np.argsort(tracks["track_id"], kind="stable")]
    ids, firsts = np.unique(tracks["track_id"], return_index=True)
    if len(ids) == 0:
        axes.text(0.5, 0.5, "no tracks", ha="center", transform=axes.transAxes)
        return
    lines = np.split(np.column_stack([tracks[across], tracks[up]]), firsts[1:])
    ends = np.array([line[-1] for line in lines])
    axes.add_collection(LineCollection(lines, colors=_colour(ids), linewidths=1.6))
    axes.scatter(ends[:, 0], ends[:, 1], s=18, color=_colour(ids))
    if len(ids) <= 20:
        for number, end, colour in zip(ids, ends, _colour(ids), strict=True):
            axes.annotate(str(number), end, (3, 3), textcoords="offset points", color=colour)
