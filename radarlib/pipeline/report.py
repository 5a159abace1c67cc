"""One plot style, and figures and tables saved so that a rerun gives the same bytes."""

from pathlib import Path

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

FIGURES = Path("figures")


def use_style() -> None:
    pd.set_option("display.max_colwidth", None)
    extras = {"figure.dpi": 80, "savefig.dpi": 110, "figure.constrained_layout.use": True}
    sns.set_theme("notebook", "ticks", "colorblind", font_scale=0.9, rc=extras)


def save_figure(figure: Figure, name: str) -> None:
    figure.savefig(FIGURES / f"{name}.png", metadata={"Software": None})


def save_table(table: pd.DataFrame, name: str) -> None:
    table.to_csv(FIGURES / f"{name}.csv", index=False, float_format="%.5g", lineterminator="\n")
