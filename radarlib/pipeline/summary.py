"""The tables that the radar paper's summary and the last one share."""

import json
from typing import Any

import pandas as pd

from radarlib.evaluation.intervals import Estimate, bootstrap
from radarlib.evaluation.tables import summary
from radarlib.pipeline.report import FIGURES, save_table
from radarlib.pipeline.sections import Experiments

METRICS = ["reward", "gospa_m", "rmse_m", "count_accuracy", "id_switches"]


def measured(row: Any, spec: str) -> str:
    """Our figure in a row of `intervals.claim`, with its interval."""
    return "" if pd.isna(row.ours) else format(Estimate(row.ours, row.low, row.high), spec)


def markdown(table: pd.DataFrame, name: str | None = None) -> str:
    """With a `name`, the text is also kept in figures/, for the README."""
    text = table.fillna("").to_markdown(index=False, disable_numparse=True) + "\n"
    if name:
        (FIGURES / f"{name}.md").write_text(text, encoding="utf-8", newline="\n")
    return text


def all_claims(claims: pd.DataFrame) -> str:
    """Rows of `intervals.claim` in Markdown."""
    ours = [measured(row, "z.3f") for row in claims.itertuples()]
    theirs = claims.paper.map("{:.2f}".format, na_action="ignore")
    columns = {"Claim": claims.claim, "Theirs": theirs, "Ours (95% interval)": ours}
    return markdown(pd.DataFrame(columns | {"Verdict": claims.verdict}))


def tally(verdicts: pd.Series) -> str:
    """How often each verdict comes first in a cell, as in `holds 2, fails 1`."""
    counts = verdicts.str.split(";").str[0].value_counts()
    return ", ".join(f"{verdict} {count}" for verdict, count in counts.items())


def scores_on_test(experiments: dict[str, Any]) -> pd.DataFrame:
    """The test rooms' `totals` of the paper's trackers and the user's own."""
    plan = Experiments(**experiments)
    names = ["textbook", "tuned", "meta-rl", *plan.comparators, *plan.own]
    scores = pd.concat(pd.read_csv(f"data/{part}_scores.csv") for part in ("baseline", "agent"))
    return scores[(scores.split == "test") & scores.tracker.isin(names)]


def publish_tracking(scores: pd.DataFrame, prefix: str) -> str:
    """From the test rooms' `totals`, write tracking.csv, tracking.md and metrics.json."""
    tracking = summary(scores, ["tracker", "seed"])[["tracker", "seed", *METRICS]]
    save_table(tracking, f"{prefix}tracking")
    trackers = tracking.groupby("tracker", sort=False)
    means = trackers[["reward", "gospa_m"]].mean().round(4).to_dict("index")
    (FIGURES / f"{prefix}metrics.json").write_text(json.dumps(means, indent=1) + "\n", newline="\n")
    rows = [
        {
            "Tracker": f"`{name}`",
            "Seeds": "" if name == "textbook" else len(own),
            "Reward (Eq. 4)": f"{bootstrap(own.reward):.3f}",
            "GOSPA (m)": f"{own.gospa_m.mean():.3f}",
            "RMSE (m)": f"{own.rmse_m.mean():.3f}",
            "Count right": f"{own.count_accuracy.mean():.0%}",
            "Identity switches": f"{own.id_switches.mean():.0f}",
        }
        for name, own in trackers
    ]
    return markdown(pd.DataFrame(rows), f"{prefix}tracking")
