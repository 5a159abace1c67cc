"""`python -m benchmarks [JOB...]` reruns those jobs' rows of figures/speed*.csv, and the chart."""

import argparse
import importlib
import os
from pathlib import Path

for variable in ("OMP", "OPENBLAS", "MKL", "RAYON"):  # before any library reads them
    os.environ[f"{variable}_NUM_THREADS"] = "1"

import pandas as pd  # noqa: E402

from benchmarks.chart import ratio_chart  # noqa: E402

JOBS = (
    "images",
    "clustering",
    "tracking",
    "points",
    "simulation",
    "sac",
    "commands",
    "site",
    "live",
    "day",
)
GOAL = 2


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    options = parser.parse_args()
    if set(options.jobs) - set(JOBS):
        parser.error(f"the jobs are {', '.join(JOBS)}")
    options.out.mkdir(parents=True, exist_ok=True)
    for job in options.jobs or JOBS:
        print(f"\n{job}", flush=True)
        table = pd.DataFrame(importlib.import_module(f"benchmarks.{job}").rows())
        if job == "commands":
            save(table, options.out / "speed_commands.csv")
            missed = table.seconds > table.target_s
        elif job in ("site", "live", "day"):
            save(table, options.out / f"speed_{job}.csv")
            missed = table.value > table.target
        else:
            table["ratio"] = table.peer_s / table.ours_s
            save_ratios(table, options.out / "speed.csv")
            missed = table.ratio < GOAL
        shown = table.assign(**{"": missed.map({True: "MISSED", False: ""})})
        print(shown.to_string(index=False, float_format="{:.4g}".format, na_rep=""))


def save(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, index=False, float_format="%.4g", lineterminator="\n")


def save_ratios(table: pd.DataFrame, path: Path) -> None:
    """Other jobs' rows stay."""
    if path.exists():
        old = pd.read_csv(path)
        table = pd.concat([old[~old.peer.isin(table.peer)], table])
    table = table.sort_values(["job", "ratio"])
    save(table, path)
    ratio_chart(table, GOAL).savefig(path.with_suffix(".png"), metadata={"Software": None})


main()
