"""`radarlib track`"""

import json
from argparse import Namespace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from radarlib.base import Array
from radarlib.cli.common import Failures, say, shown_blocks, warn
from radarlib.cli.inputs import Source, open_model
from radarlib.core.recording import Recording
from radarlib.files.disk import DRAFT, remove_abandoned, reserved, whole_folder
from radarlib.live import FRAME_ROW, TRACK_ROW
from radarlib.model import Model, default_name
from radarlib.viz.overview import animate, save_overview
from radarlib.viz.plot_data import CloudPlotData, PlotData

SUMMARY = "summary.json"
TRACKS, FRAMES, PICTURE, ANIMATION = "tracks.csv", "frames.csv", "tracks.png", "tracks.gif"
TRACK_FORMAT = "%d,%.6f,%d" + ",%.6f" * 6 + ",%.8g" * 3
FRAME_FORMAT = "%d,%.6f,%d,%.6g,%.0f,%.6g,%s"


def run(options: Namespace, failures: Failures) -> None:
    model_of = cache(open_model)
    if options.tracker:
        model_of(options.tracker)
    remove_abandoned(options.out.glob(f"*/{DRAFT}*"))
    for path in options.recordings:
        with failures.caught():
            source = Source.open(path, options)
            name = options.tracker or default_name(source.has_clouds)
            track(source, name, model_of(name), options)


def track(source: Source, name: str, model: Model, options: Namespace) -> None:
    tracker, recording, length, people = source.tracker(model), source.recording, 0, 0
    start_s, sensor = recording.start_time_s, recording.sensor.model_dump()
    data = (
        PlotData(recording) if isinstance(recording, Recording) else CloudPlotData(recording.sensor)
    )
    is_free = partial(_is_free, source=source)
    with reserved(options.out / source.name, is_free) as folder, whole_folder(folder) as draft:
        with (
            (draft / TRACKS).open("w", newline="") as tracks,
            (draft / FRAMES).open("w", newline="") as frames,
        ):
            tracks.write(",".join(TRACK_ROW.names or ()) + "\n")
            frames.write(",".join(FRAME_ROW.names or ()) + "\n")
            for given, time_s in shown_blocks(recording, source.name):
                block = tracker.process(given, time_s)
                tracks.write(csv_lines(block.tracks, TRACK_FORMAT))
                frames.write(csv_lines(block.frames, FRAME_FORMAT))
                data.add(given, block)
                length += len(time_s)
                people = int(block.tracks["track_id"].max(initial=people))
        save_overview(data, source.name, draft / PICTURE)
        if options.animate:
            animate(data, draft / ANIMATION)
        summary = {
            "source": str(source.device.resolve()),
            "tracker": name,
            "orientation": sensor.get("orientation"),
            "mirror": options.mirror,
            "angle_offset_deg": options.angle_offset,
            "phase_offset_deg": sensor.get("phase_offset_deg"),
            **(sensor if source.has_clouds else {}),
            "start_time": start_s and datetime.fromtimestamp(start_s, UTC).isoformat(),
            "start_time_s": start_s,
            "warnings": source.warnings(tracker),
        }
        (draft / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
        if not options.animate and (folder / SUMMARY).exists():
            (folder / ANIMATION).unlink(missing_ok=True)  # it shows an earlier run
    for warning in source.warnings(tracker):
        warn(f"{source.path}: {warning}")
    counts = f"{length} frames, {people} track{'' if people == 1 else 's'}"
    say(f"{source.path}: {counts} by {name}, in {folder}")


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
