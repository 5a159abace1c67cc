"""`radarlib evaluate`"""

import csv
import math
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from radarlib.base import Array, InputError
from radarlib.cli.common import Failures, say, warn, with_progress
from radarlib.cli.inputs import Source, open_model
from radarlib.core.detections import offsets
from radarlib.evaluation.metrics import score_frames, summarise
from radarlib.evaluation.sequences import truth_of
from radarlib.files.disk import reserved, whole_file
from radarlib.model import Model, shipped_names

METRICS = ("reward", "gospa_m", "rmse_m", "count_accuracy", "id_switches")
COLUMNS = ("recording", "tracker", *METRICS)


def run(options: Namespace, failures: Failures) -> None:
    if options.out:
        check_replaceable(options.out)
    models = {name: open_model(name) for name in options.tracker or shipped_names()}
    with reserved(options.out.resolve()) if options.out else nullcontext() as out:
        rows = score_all(models, options, failures)
        if rows:
            show(rows)
        if rows and out:
            save(rows, out)
            if out != options.out.resolve():
                warn(f"another run is writing {options.out}, so the scores are in {out}")


def score_all(models: Mapping[str, Model], options: Namespace, failures: Failures) -> list[Any]:
    """The rows for each recording, and for all together."""
    scored = {}
    for path in options.recordings:
        with failures.caught():
            scored[str(path)] = score(Source.open(path, options, labelled=True), models)
    if len(scored) > 1:
        scored["(all)"] = pooled(list(scored.values()))
    return [row for name, scores in scored.items() for row in table(name, scores)]


def score(source: Source, models: Mapping[str, Model]) -> dict[str, Array]:
    """Each model's `metrics.SCORE` in every frame. The frames are read once for all of them."""
    trackers = {name: source.tracker(model) for name, model in models.items()}
    reports: dict[str, list[Array]] = {name: [] for name in models}
    counts: dict[str, list[Array]] = {name: [] for name in models}
    with with_progress(source.recording, source.name) as recording:
        for codes, time_s in recording.blocks():
            for name, tracker in trackers.items():
                block = tracker.process(codes, time_s)
                reports[name].append(block.reports)
                counts[name].append(block.frames["count"])
    for warning in next(iter(trackers.values())).warnings:
        warn(f"{source.path}: {warning}")
    truth = truth_of(source.recording)
    starts, join = offsets([len(truth)]), np.concatenate
    return {
        name: score_frames(join(reports[name]), join(counts[name]), truth, starts, False)
        for name in models
    }


def pooled(scored: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    return {name: np.concatenate([scores[name] for scores in scored]) for name in scored[0]}


def table(recording: str, scores: Mapping[str, Array]) -> list[list[Any]]:
    """A row of COLUMNS for each tracker."""
    summaries = {name: summarise(frames) for name, frames in scores.items()}
    return [[recording, name, *map(found.get, METRICS)] for name, found in summaries.items()]


def show(rows: Sequence[Sequence[Any]]) -> None:
    lines = [list(COLUMNS), *([_cell(value, 3) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, "<<" + ">" * len(METRICS), widths, strict=True)
        say("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells))


def check_replaceable(path: Path) -> None:
    """Only earlier scores are overwritten."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a file; --out takes a file's name, such as scores.csv")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if file.readline(1000).strip() != ",".join(COLUMNS).encode():
                raise InputError(f"{path}: exists and holds no scores, so it is not overwritten")


def save(rows: Sequence[Sequence[Any]], path: Path) -> None:
    with (
        whole_file(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for row in rows:
            writer.writerow([*map(_as_text, row[:2]), *(_cell(value, 6) for value in row[2:])])


def _cell(value: Any, digits: int) -> str:
    if not isinstance(value, float):
        return str(value)
    return "" if math.isnan(value) else f"{value:.{digits}f}"


def _as_text(name: str) -> str:
    """So that a spreadsheet does not take a name for a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
