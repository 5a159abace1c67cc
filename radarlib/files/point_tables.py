"""Tables with a row for each point: ours, and those of the data sets mmGait and MARS."""

import itertools
import math
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import COLUMNS, MAX_POINTS, MAX_VALUE, CloudRecording
from radarlib.files.disk import unfinished_mark
from radarlib.files.text import BLANK, Table, number, open_text
from radarlib.files.ti_packets import decibels, periods_between

OURS = ("frame", "time_s", "x_m", "y_m")
HEADER = ",".join([*OURS[:2], *COLUMNS]) + "\n"
MMGAIT = ("frame", "obj", "x", "y", "z", "doppler")  # then the intensity, whose name may be empty
CALENDAR = ["y", "m", "d", "h", "m", "s"]
MARS_PERIOD_S = 0.1

Rows = list[tuple[int, list[str]]]


class Frame(NamedTuple):
    number: float  # as the file counts
    clock_s: float
    cloud: Array


def table_frames(path: Path, frame_period_s: float | None) -> Iterator[Frame]:
    """A frame is a run of rows with one frame number. Only a table without times needs a period."""
    with open_text(path) as file:
        table = Table(file, OURS, MMGAIT, is_cut=unfinished_mark(path).exists())
        if table.layout == OURS:
            yield from _our_frames(table)
        else:
            yield from _mmgait_frames(table, frame_period_s or MARS_PERIOD_S)


def _our_frames(table: Table) -> Iterator[Frame]:
    given = [name for name in COLUMNS if name in table.names]
    for frame, rows in _by_frame(table.rows(["frame", "time_s", *given], least=2)):
        line, cells = rows[0]
        yield Frame(frame, number(cells[1], line, "time_s"), _cloud(rows, 2, given))


def _mmgait_frames(table: Table, period_s: float) -> Iterator[Frame]:
    """Columns are found by position, as `Y` and `y` are both there."""
    if tuple(table.names[:6]) != MMGAIT or len(table.names) < 7:
        raise InputError("the columns must begin with Frame #,# Obj,X,Y,Z,Doppler,Intensity")
    calendar = range(7, 13) if table.names[7:13] == CALENDAR else range(0)
    last, periods = math.inf, -1
    for frame, rows in _by_frame(table.cells([0, *calendar, *range(2, 7)])):
        cloud = _cloud(rows, 1 + len(calendar), list(COLUMNS), intensity=True)
        last, periods = frame, periods + periods_between(last, frame)
        yield Frame(frame, _calendar_s(*rows[0]) if calendar else periods * period_s, cloud)


def _calendar_s(line: int, cells: list[str]) -> float:
    """The file names no time zone, so its clock is taken as UTC."""
    *date, hours, minutes, seconds = (number(cell, line, "the time") for cell in cells[1:7])
    if any(part % 1 for part in date):
        raise InputError(f"line {line}: y, m and d are not whole numbers")
    try:
        midnight = datetime(int(date[0]), int(date[1]), int(date[2]), tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError(f"line {line}: y, m and d are not a date") from None
    return midnight.timestamp() + 3600 * hours + 60 * minutes + seconds


def _by_frame(rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[float, Rows]]:
    for frame, run in itertools.groupby(rows, lambda row: number(row[1][0], row[0], "frame")):
        own = list(itertools.islice(run, MAX_POINTS + 1))
        if len(own) > MAX_POINTS:
            raise InputError(f"line {own[-1][0]}: a frame has over {MAX_POINTS:,} points")
        yield frame, own


def _cloud(rows: Rows, skipped: int, names: list[str], intensity: bool = False) -> Array:
    """`names` are those of the cells after the `skipped` ones, and begin with x_m and y_m."""
    try:
        values = np.array([list(map(float, cells[skipped:])) for _, cells in rows])
    except ValueError:  # decimal commas, empty cells or mistakes
        values = np.array([_values(line, cells[skipped:], names) for line, cells in rows])
    cloud = np.full((len(rows), len(COLUMNS)), np.nan)
    cloud[:, [COLUMNS.index(name) for name in names]] = values
    if intensity:
        cloud[:, -1] = decibels(cloud[:, -1])
    no_x, no_y = np.isnan(cloud[:, :2]).T
    for wrong, cause in (
        (no_x != no_y, "has only one of x and y"),
        ((abs(cloud) > MAX_VALUE).any(axis=1), f"has a value past {MAX_VALUE}; check its units"),
    ):
        if wrong.any():
            raise InputError(f"line {rows[wrong.argmax()][0]} {cause}")
    return cloud[~no_x]


def _values(line: int, cells: list[str], names: list[str]) -> list[float]:
    return [
        math.nan if cell.lower() in BLANK else number(cell, line, name)
        for cell, name in zip(cells, names, strict=True)
    ]


def write_table(recording: CloudRecording, path: Path) -> None:
    """A table that `table_frames` reads."""
    frames = itertools.count()
    with path.open("w", newline="") as file:
        file.write(HEADER)
        for clouds, time_s in recording.blocks():
            each = np.split(clouds.points, clouds.first[1:-1])
            for cloud, now_s, frame in zip(each, time_s, frames, strict=False):
                file.write(table_rows(frame, now_s, cloud))


def table_rows(frame: int, time_s: float, cloud: Array, digits: int = 6) -> str:
    """One frame. Without points it has a row of empty cells."""
    row = f"{frame},{time_s:.6f}" + f",%.{digits}g" * len(COLUMNS) + "\n"
    points = cloud.tolist() or [[math.nan] * len(COLUMNS)]
    return "".join(row % tuple(point) for point in points).replace("nan", "")
