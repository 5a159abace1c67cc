"""`radarlib track`"""

import csv
import json
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from radarlib.base import Array
from radarlib.cli.common import Failures, as_text, progress, say, warn
from radarlib.cli.inputs import Source, open_model, open_site
from radarlib.files.disk import DRAFT, remove_abandoned, reserved, whole_folder
from radarlib.files.tables import MIN_UNIX_S
from radarlib.live import FRAME_ROW, TRACK_ROW
from radarlib.model import Model, default_name
from radarlib.site.hindsight import hindsight
from radarlib.site.presence import Change, Event
from radarlib.site.recordings import Blocks, group_paths
from radarlib.site.tracker import SiteBlock, SiteTracker
from radarlib.viz.overview import animate, save_overview
from radarlib.viz.plot_data import plot_data
from radarlib.viz.report import Report

SUMMARY = "summary.json"
TRACKS, FRAMES, OCCUPANCY, EVENTS = "tracks.csv", "frames.csv", "occupancy.csv", "events.csv"
PICTURE, REPORT, ANIMATION = "tracks.png", "report.png", "tracks.gif"
HEADERS = {
    TRACKS: TRACK_ROW.names or (),
    FRAMES: FRAME_ROW.names or (),
    OCCUPANCY: Change._fields,
    EVENTS: Event._fields,
}
TRACK_FORMAT = "%d,%.6f,%d" + ",%.6f" * 6 + ",%.8g" * 3
FRAME_FORMAT = "%d,%.6f,%d,%.6g,%.0f,%.6g,%s"


def run(options: Namespace, failures: Failures) -> None:
    model_of, site = cache(open_model), open_site(options)
    if options.tracker:
        model_of(options.tracker)
    remove_abandoned(options.out.glob(f"*/{DRAFT}*"))
    for paths in group_paths(options.recordings, site, failures.caught):
        with failures.caught():
            source = Source.open(paths, site, options)
            name = options.tracker or default_name(source.has_clouds)
            track(source, name, model_of(name), options)


def track(source: Source, name: str, model: Model, options: Namespace) -> None:
    tracker, recording = source.tracker(model), source.recording
    sensor, report = tracker.floor.radars[0].sensor, Report(tracker)
    data = plot_data(recording, sensor)
    is_free = partial(_is_free, source=source)
    with reserved(options.out / source.name, is_free) as folder, whole_folder(folder) as draft:
        with progress(source.recordings, source.name) as advance:

            def watch(blocks: Blocks) -> None:
                advance(blocks)
                if source.first in blocks:
                    data.add_frames(*blocks[source.first])

            follow = hindsight if options.offline else SiteTracker.follow
            for block in _written(follow(tracker, source.recordings, watch), draft):
                data.add_tracks(block.tracks)
                report.add(block)
        save_overview(data, source.name, draft / PICTURE, tracker.site)
        report.save(source.name, draft / REPORT)
        if options.animate:
            animate(data, draft / ANIMATION, tracker.site)
        summary = {"source": str(source.device.resolve()), "tracker": name}
        text = json.dumps(summary | _summary(source, tracker, report, options), indent=2)
        (draft / SUMMARY).write_text(text + "\n")
        if not options.animate and (folder / SUMMARY).exists():
            (folder / ANIMATION).unlink(missing_ok=True)  # it shows an earlier run
    for warning in source.warnings(tracker):
        warn(f"{source.path}: {warning}")
    counts = f"{report.frames} frames, {report.tracks} track{'' if report.tracks == 1 else 's'}"
    radars = f" from {len(tracker.names)} radars" if len(tracker.names) > 1 else ""
    say(f"{source.path}: {counts} by {name}{radars}, in {folder}")


def _written(blocks: Iterable[SiteBlock], folder: Path) -> Iterator[SiteBlock]:
    """The same blocks, each once it is in the tables."""
    with ExitStack() as stack:
        files = {}
        for name, header in HEADERS.items():
            files[name] = stack.enter_context(
                (folder / name).open("w", encoding="utf-8", newline="")
            )
            files[name].write(",".join(header) + "\n")
        for block in blocks:
            files[TRACKS].write(csv_lines(block.tracks, TRACK_FORMAT))
            files[FRAMES].write(csv_lines(block.frames, FRAME_FORMAT))
            for name, rows in (OCCUPANCY, block.occupancy), (EVENTS, block.events):
                cells = (
                    [f"{row[0]:.6f}", *(as_text(str(cell)) for cell in row[1:])] for row in rows
                )
                csv.writer(files[name], lineterminator="\n").writerows(cells)
            yield block


def _summary(
    source: Source, tracker: SiteTracker, report: Report, options: Namespace
) -> dict[str, Any]:
    """The mounting is the first radar's."""
    first, start_s = tracker.floor.radars[0], source.recording.start_time_s
    sensor, site = first.sensor.model_dump(), tracker.site
    start_s = start_s if start_s and start_s > MIN_UNIX_S else None
    return {
        "orientation": sensor.get("orientation"),
        "mirror": first.pose.mirror,
        "angle_offset_deg": options.angle_offset,
        "phase_offset_deg": sensor.get("phase_offset_deg"),
        **(sensor if source.has_clouds else {}),
        "site": site and site.model_dump(mode="json", exclude_unset=True),
        "radars": tracker.names,
        "offline": options.offline,
        "start_time": start_s and datetime.fromtimestamp(start_s, UTC).isoformat(),
        "start_time_s": start_s,
        "zones": report.zone_times(),
        "doors": report.passages,
        "warnings": source.warnings(tracker),
    }


def _is_free(folder: Path, source: Source) -> bool:
    """Whether `folder` holds no results, or those of this recording."""
    if not (folder / SUMMARY).exists():
        return not any((folder / name).exists() for name in (*HEADERS, PICTURE, REPORT, ANIMATION))
    try:
        return json.loads((folder / SUMMARY).read_bytes())["source"] == str(source.device.resolve())
    except (ValueError, LookupError, TypeError):
        return False


def csv_lines(rows: Array, row_format: str) -> str:
    """NaN becomes an empty cell."""
    return "".join(row_format % row + "\n" for row in rows.tolist()).replace("nan", "")
