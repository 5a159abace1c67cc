"""A floor plan, and pictures that hold the user's own names."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radarlib.base import Array
from radarlib.site.plan import Site

BORDER_M = 0.5
LONGEST_NAME = 18


@contextmanager
def any_script() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def set_title(figure: Figure, title: str) -> None:
    figure.suptitle(title.encode(errors="replace").decode(), parse_math=False)


def save_png(figure: Figure, path: Path) -> None:
    with any_script():
        figure.savefig(path, pil_kwargs={"compress_level": 3})


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def draw_plan(axes: Axes, site: Site | None, places_m: Array, reach_m: float = 4.0) -> None:
    """The view holds `places_m` (place, 2) and the site, or else a radar's `reach_m`."""
    axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
    if site is None:
        side_m = max(0.6 * reach_m, 1.1 * np.abs(places_m[:, 0]).max(initial=0))
        behind_m = 1.1 * places_m[:, 1].min(initial=-0.04 * reach_m)
        axes.plot(0, 0, "k^")
        axes.set(xlim=(-side_m, side_m), ylim=(behind_m, places_m[:, 1].max(initial=reach_m)))
        return
    shown = [places_m]
    for pose in site.radars.values():
        radar_m, ahead_m, far_m = pose.to_floor(np.array([[0, 0], [0, 0.4], [0, 2]]))
        axes.plot(*np.transpose([radar_m, ahead_m]), "k", linewidth=1)
        axes.plot(*radar_m, "k", marker=(3, 0, -pose.facing_deg), markersize=11)
        shown.append(np.array([radar_m] if site.walls else [radar_m, far_m]))
    for outlines, style in (
        ({"": site.walls} if site.walls else {}, {"color": "k", "linewidth": 1.5}),
        (site.ignore, {"color": "0.6", "hatch": "//"}),
        (site.zones, {"color": "tab:blue"}),
        (site.doors, {"color": "tab:green", "linewidth": 4}),
    ):
        for name, corners in outlines.items():
            shown.append(np.array(corners))
            axes.fill(*shown[-1].T, fill=False, zorder=2, **style)
            shape = shapely.Polygon(corners) if len(corners) > 2 else shapely.LineString(corners)
            at = shape.representative_point() if len(corners) > 2 else shape.centroid
            box = {"color": "w", "alpha": 0.7, "pad": 1}
            label = axes.text(at.x, at.y, shortened(name), ha="center", va="center", size=8)
            label.set(bbox=box, parse_math=False)
    low_m, high_m = np.vstack(shown).min(axis=0) - BORDER_M, np.vstack(shown).max(axis=0) + BORDER_M
    axes.set(xlim=(low_m[0], high_m[0]), ylim=(low_m[1], high_m[1]))
