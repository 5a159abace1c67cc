"""A recording of any length on one page: occupancy, a heat map, and the time in each zone."""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radarlib.base import Array
from radarlib.core.detections import PAUSE_S
from radarlib.site.plan import ALL
from radarlib.site.tracker import SiteBlock, SiteTracker
from radarlib.viz.plan import draw_plan, save_png, set_title, shortened

COLUMNS = 700  # of the occupancy's curves. Each shows the mean over its time
CELL_M, MOST_CELLS = 0.15, 200  # of the heat map. A wider one has larger cells
MOST_ZONES = 12  # the least used of any more are left out
UNITS_S = {"h": 3600, "min": 60, "s": 1}


def _unit(time_s: float) -> str:
    return next((name for name, size_s in UNITS_S.items() if time_s > 3 * size_s), "s")


class Report:
    """Sums up a tracker's blocks. It keeps the changes of occupancy, and nothing for each frame."""

    def __init__(self, tracker: SiteTracker) -> None:
        self._site, self._has_places = tracker.site, tracker.floor.radars[0].sensor.has_azimuth
        self._changes: dict[str, list[tuple[float, int]]] = {zone: [] for zone in tracker.zones}
        self._heat_s: Counter[complex] = Counter()  # by cell
        self._latest_s = self._until_s = 0.0
        self.frames = self.tracks = 0
        self.passages = {
            name: {"in": 0, "out": 0} for name in (self._site.doors if self._site else ())
        }

    def add(self, block: SiteBlock) -> None:
        tracks, time_s = block.tracks, np.r_[self._latest_s, block.frames["time_s"]]
        self._latest_s, self._until_s = time_s[-1], block.until_s
        self.frames += len(block.frames)
        self.tracks = int(tracks["track_id"].max(initial=self.tracks))
        for change in block.occupancy:
            self._changes[change.zone].append((change.time_s, change.count))
        for event in block.events:
            if event.event in ("in", "out"):
                self.passages[event.name][event.event] += 1
        if self._has_places:
            places = np.floor(tracks["x_m"] / CELL_M) + 1j * np.floor(tracks["y_m"] / CELL_M)
            cells, index = np.unique(places, return_inverse=True)
            dt_s = np.repeat(np.minimum(np.diff(time_s), PAUSE_S), block.frames["count"])
            self._heat_s.update(dict(zip(cells.tolist(), np.bincount(index, dt_s), strict=True)))

    def _steps(self, zone: str) -> tuple[Array, Array]:
        """The zone holds counts[i] people from edges_s[i] to edges_s[i + 1]."""
        time_s, counts = np.array(self._changes[zone]).T
        return np.r_[time_s, self._until_s], counts

    def zone_times(self) -> dict[str, dict[str, float]]:
        """For each zone, the seconds with anybody in it, and the sum of everybody's seconds."""
        times = {}
        for zone in self._changes:
            edges_s, counts = self._steps(zone)
            occupied_s, person_s = (np.diff(edges_s) @ np.c_[counts > 0, counts]).round(3).tolist()
            times[zone] = {"occupied_s": occupied_s, "person_s": person_s}
        return times

    def figure(self, title: str = "") -> Figure:
        figure, times = Figure(figsize=(11, 6.6), dpi=90), self.zone_times()
        set_title(figure, title)
        zones = sorted(times, key=lambda zone: (zone != ALL, -times[zone]["person_s"]))[:MOST_ZONES]
        unit = _unit(times[ALL]["person_s"])
        left, width = 0.14, 0.82 - 0.43 * self._has_places
        self._draw_occupancy(figure.add_axes((left, 0.6, 0.82, 0.31)), zones)
        bars = figure.add_axes((left, 0.08, width - 0.04, 0.38))
        rows = np.arange(len(zones))
        for key, label, shift, colour in (
            ("occupied_s", "occupied", -0.2, "tab:blue"),
            ("person_s", "sum over people", 0.2, "0.7"),
        ):
            spent = [times[zone][key] / UNITS_S[unit] for zone in zones]
            bars.bar_label(
                bars.barh(rows + shift, spent, 0.4, color=colour, label=label), fmt=" %.1f", size=8
            )
        bars.set_yticks(rows, list(map(shortened, zones)), parse_math=False)
        bars.set(ylim=(max(len(zones), 3) + 0.2, -0.6), xlabel=f"time ({unit})")
        bars.set_xlim(0, max(1.15 * times[ALL]["person_s"], 1) / UNITS_S[unit])
        bars.set_title("Time in each zone", y=1)
        bars.legend(loc="lower right", ncols=2, frameon=False, fontsize=8)
        if self._has_places:
            self._draw_heat(figure, figure.add_axes((0.55, 0.08, 0.34, 0.38)))
        return figure

    def save(self, title: str, path: Path) -> None:
        save_png(self.figure(title), path)

    def _draw_occupancy(self, axes: Axes, zones: list[str]) -> None:
        """The whole site as a curve, and below it a strip for each zone."""
        even_s = np.linspace(0, max(self._until_s, 1e-3), COLUMNS + 1)
        means, unit = [], _unit(self._until_s)
        for edges_s, counts in map(self._steps, zones):
            person_s = np.interp(even_s, edges_s, np.r_[0, np.cumsum(np.diff(edges_s) * counts)])
            means.append(np.diff(person_s) / np.diff(even_s))
        time, top = even_s / UNITS_S[unit], max(np.ceil(means[0].max() - 1e-6), 1)
        axes.stairs(means[0], time, fill=True, alpha=0.8)
        strip = top * min(0.2, 1.5 / len(zones))
        bottom, gap = -strip * (len(zones) - 1), 0.6 * strip * (len(zones) > 1)
        if len(zones) > 1:
            extent = (0, time[-1], bottom - gap, -gap)
            most = max(np.max(means[1:]), 1)
            axes.imshow(
                means[1:],
                "Blues",
                vmin=0,
                vmax=most,
                extent=extent,
                aspect="auto",
                interpolation="nearest",
            )
        levels = [
            count for count in MaxNLocator(4, integer=True).tick_values(0, top) if 0 <= count <= top
        ]
        ticks = [*levels, *(-gap - strip * (np.arange(len(zones) - 1) + 0.5))]
        labels = [*(f"{count:.0f}" for count in levels), *map(shortened, zones[1:])]
        axes.set_yticks(ticks, labels, parse_math=False, size=8)
        axes.set(xlim=(0, time[-1]), ylim=(bottom - gap, 1.08 * top), xlabel=f"time ({unit})")
        axes.set_title(
            "People in all" + ", and in each zone (darker is more)" * (len(zones) > 1), y=1
        )

    def _draw_heat(self, figure: Figure, axes: Axes) -> None:
        cells = np.array(list(self._heat_s), complex)
        cells = np.column_stack([cells.real, cells.imag]).astype(int)
        draw_plan(axes, self._site, CELL_M * (cells + 0.5))
        axes.set_title("Where people were", y=1)
        if self._heat_s.total() > 0:
            merged = 1 + np.ptp(cells, axis=0).max() // MOST_CELLS
            cells, cell_m = cells // merged, CELL_M * merged
            low, high = cells.min(axis=0), cells.max(axis=0) + 1
            heat_s = np.zeros(high - low)
            np.add.at(heat_s, tuple((cells - low).T), list(self._heat_s.values()))
            norm, extent = (
                LogNorm(heat_s.max() / 300, heat_s.max()),
                cell_m * np.c_[low, high].ravel(),
            )
            image = axes.imshow(
                heat_s.T,
                "YlOrRd",
                norm,
                origin="lower",
                extent=tuple(extent),
                interpolation="nearest",
            )
            scale = figure.add_axes((0.91, 0.08, 0.012, 0.38))
            figure.colorbar(
                image, scale, format="%g", label=f"seconds in a {100 * cell_m:.0f} cm square"
            ).minorticks_off()
