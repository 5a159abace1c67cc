"""The chart of figures/speed.csv."""

import pandas as pd
from matplotlib.figure import Figure

from radarlib.pipeline.report import use_style


def ratio_chart(table: pd.DataFrame, goal: float) -> Figure:
    use_style()
    figure = Figure(figsize=(8, 1.2 + 0.34 * len(table)))
    axes = figure.subplots()
    colours = [f"C{number}" for number in pd.factorize(table.job)[0]]
    bars = axes.barh(table.job + ": " + table.peer, table.ratio - 1, left=1, color=colours)
    labels = [f"{ratio:,.{1 if ratio < 10 else 0}f}" for ratio in table.ratio]
    axes.bar_label(bars, labels, padding=3)
    axes.axvline(goal, color="black", linestyle=":", label=f"{goal:g} times as fast")
    limits = min(1, table.ratio.min() / 4), 6 * max(goal, table.ratio.max())
    axes.set(xscale="log", xlim=limits, xlabel="the peer's time over radarlib's")
    axes.invert_yaxis()
    figure.legend(loc="outside lower left", frameon=False)
    return figure
