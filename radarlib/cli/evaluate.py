"""`radarlib evaluate`"""

import csv
import math
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from radarlib.base import Array, InputError
from radarlib.cli.common import Failures, as_text, progress, say, warn
from radarlib.cli.inputs import Source, label_tables, open_model, open_site
from radarlib.core.detections import offsets
from radarlib.evaluation.metrics import score_frames, summarise
from radarlib.files.disk import reserved, whole_file
from radarlib.model import Model, shipped_names
from radarlib.site.hindsight import hindsight
from radarlib.site.recordings import group_paths, in_step
from radarlib.site.tracker import SiteBlock, SiteTracker

METRICS = ("reward", "gospa_m", "rmse_m", "count_accuracy", "id_switches")
COLUMNS = ("recording", "tracker", *METRICS)


def run(options: Namespace, failures: Failures) -> None:
    if options.out:
        check_replaceable(options.out)
    models = {name: open_model(name) for name in options.tracker or []}
    with reserved(options.out.resolve()) if options.out else nullcontext() as out:
        rows = score_all(models, options, failures)
        if rows:
            show(rows)
        if rows and out:
            save(rows, out)
            if out != options.out.resolve():
                warn(f"another run is writing {options.out}, so the scores are in {out}")


def score_all(models: Mapping[str, Model], options: Namespace, failures: Failures) -> list[Any]:
    """The rows for each recording, and for all together; by default, of shipped trackers."""
    scored, site = {}, open_site(options)
    # --labels go by their order, so with them a recording that is not found stops the command.
    caught = nullcontext if site and options.labels else failures.caught
    groups = group_paths(options.recordings, site, caught)
    for radars, labels in zip(groups, label_tables(len(groups), options), strict=True):
        with failures.caught():
            source = Source.open(radars, site, options).labelled(labels)
            chosen = models or {name: open_model(name) for name in shipped_names(source.has_clouds)}
            scored[str(source.path)] = score(source, chosen, options.offline)
    if len(scored) > 1:
        scored["(all)"] = pooled(list(scored.values()))
    return [row for name, scores in scored.items() for row in table(name, scores)]


def score(source: Source, models: Mapping[str, Model], offline: bool = False) -> dict[str, Array]:
    """Each model's `metrics.SCORE` in every frame. Causal trackers share one reading of those."""
    trackers = {name: source.tracker(model) for name, model in models.items()}
    kept: dict[str, list[tuple[Array, Array]]] = {name: [] for name in models}
    for name, block in _blocks(source, trackers, offline):
        kept[name].append((block.reports, block.frames["count"].copy()))
    first = next(iter(trackers.values()))
    for warning in source.warnings(first):
        warn(f"{source.path}: {warning}")
    truth, scores = source.truth(first), {}
    for name, parts in kept.items():
        reports, counts = map(np.concatenate, zip(*parts, strict=True))
        scores[name] = score_frames(reports, counts, truth, offsets([len(truth)]), False)
    return scores


def _blocks(
    source: Source, trackers: Mapping[str, SiteTracker], offline: bool
) -> Iterator[tuple[str, SiteBlock]]:
    if offline:
        for name, tracker in trackers.items():
            with progress(source.recordings, source.name) as advance:
                yield from ((name, each) for each in hindsight(tracker, source.recordings, advance))
        return
    with progress(source.recordings, source.name) as advance:
        for blocks in in_step(source.recordings):
            yield from ((name, tracker.process(blocks)) for name, tracker in trackers.items())
            advance(blocks)


def pooled(scored: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Each tracker's scores in all the recordings that it has tracked."""
    names = dict.fromkeys(name for scores in scored for name in scores)
    return {name: np.concatenate([own[name] for own in scored if name in own]) for name in names}


def table(recording: str, scores: Mapping[str, Array]) -> list[list[Any]]:
    """A row of COLUMNS for each tracker."""
    summaries = {name: summarise(frames) for name, frames in scores.items()}
    for name, frames in scores.items():
        if not frames["located"].any():  # head counts cannot show a switch
            summaries[name]["id_switches"] = math.nan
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
            writer.writerow([*map(as_text, row[:2]), *(_cell(value, 6) for value in row[2:])])


def _cell(value: Any, digits: int) -> str:
    if not isinstance(value, float):
        return str(value)
    return "" if math.isnan(value) else f"{value:.{digits}f}"
