"""`radarlib track`"""

import json
from argparse import Namespace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from radarlib.base import Array
from radarlib.cli.common import Failures, say, warn, with_progress
from radarlib.cli.inputs import Source, open_model
from radarlib.files.disk import DRAFT, remove_abandoned, reserved, whole_folder
from radarlib.live import FRAME_ROW, TRACK_ROW
from radarlib.model import Model, default_name
from radarlib.viz.overview import PlotData, animate, save_overview

SUMMARY = "summary.json"
TRACKS, FRAMES, PICTURE, ANIMATION = "tracks.csv", "frames.csv", "tracks.png", "tracks.gif"
TRACK_FORMAT = "%d,%.6f,%d" + ",%.6f" * 6 + ",%.8g" * 3
FRAME_FORMAT = "%d,%.6f,%d,%.6g,%.0f,%.6g,%s"


def run(options: Namespace, failures: Failures) -> None:
    options.tracker = options.tracker or default_name()
    model = open_model(options.tracker)
    remove_abandoned(options.out.glob(f"*/{DRAFT}*"))
    for path in options.recordings:
        with failures.caught():
            track(Source.open(path, options, labelled=False), model, options)


def track(source: Source, model: Model, options: Namespace) -> None:
    tracker, data, people = source.tracker(model), PlotData(source.recording), 0
    start_s, is_free = source.recording.start_time_s, partial(_is_free, source=source)
    with reserved(options.out / source.name, is_free) as folder, whole_folder(folder) as draft:
        with (
            (draft / TRACKS).open("w", newline="") as tracks,
            (draft / FRAMES).open("w", newline="") as frames,
            with_progress(source.recording, source.name) as recording,
        ):
            tracks.write(",".join(TRACK_ROW.names or ()) + "\n")
            frames.write(",".join(FRAME_ROW.names or ()) + "\n")
            for codes, time_s in recording.blocks():
                block = tracker.process(codes, time_s)
                tracks.write(csv_lines(block.tracks, TRACK_FORMAT))
                frames.write(csv_lines(block.frames, FRAME_FORMAT))
                data.add(codes, block)
                people = int(block.tracks["track_id"].max(initial=people))
        save_overview(data, source.name, draft / PICTURE)
        if options.animate:
            animate(data, draft / ANIMATION)
        summary = {
            "source": str(source.device.resolve()),
            "tracker": options.tracker,
            "orientation": source.recording.sensor.orientation,
            "mirror": options.mirror,
            "angle_offset_deg": options.angle_offset,
            "phase_offset_deg": source.recording.sensor.phase_offset_deg,
            "start_time": start_s and datetime.fromtimestamp(start_s, UTC).isoformat(),
            "start_time_s": start_s,
            "warnings": tracker.warnings,
        }
        (draft / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
        if not options.animate and (folder / SUMMARY).exists():
            (folder / ANIMATION).unlink(missing_ok=True)  # it shows an earlier run
    for warning in tracker.warnings:
        warn(f"{source.path}: {warning}")
    counts = f"{len(source.recording.frames)} frames, {people} track{'' if people == 1 else 's'}"
    say(f"{source.path}: {counts} by {options.tracker}, in {folder}")


def _is_free(folder: Path, source: Source) -> bool:
    """Whether `folder` holds no results, or those of this recording."""
    if not (folder / SUMMARY).exists():
        return not any((folder / name).exists() for name in (TRACKS, FRAMES, PICTURE, ANIMATION))
    try:
        return json.loads((folder / SUMMARY).read_bytes())["source"] == str(source.device.resolve())
    except (ValueError, LookupError, TypeError):
        return False


def csv_lines(rows: Array, row_format: str) -> str:
    """NaN becomes an empty cell."""
    return "".join(row_format % row + "\n" for row in rows.tolist()).replace("nan", "")
