"""A table of labels of any kind: positions, or head counts by frame or by stretches of time."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import CloudRecording
from radarlib.core.recording import UNLABELLED, Recording
from radarlib.files.disk import errors_named
from radarlib.files.tables import COLUMNS, frame_index, read_labels
from radarlib.files.text import BLANK, Table, number, open_text

BY_FRAME, BY_TIME = ("frame", "count"), ("start_s", "end_s", "count")
MAX_COUNT = 1000
ROUNDING_S = 1e-6
R = TypeVar("R", bound=Recording | CloudRecording)


def with_labels(recording: R, path: Path) -> R:
    """`recording` with the positions or head counts in the table at `path`."""
    time_s = recording.time_s
    with errors_named(path), open_text(path) as file:
        table = Table(file, COLUMNS, BY_FRAME, BY_TIME)
        if table.layout != COLUMNS:
            return replace(recording, labels=None, counts=_counts(table, time_s))
    labels, counts = read_labels(path, len(time_s))
    return replace(recording, labels=labels, counts=counts)


def _counts(table: Table, time_s: Array) -> Array:
    """A frame that no row covers is unlabelled. A stretch holds its start, but not its end."""
    counts = np.full(len(time_s), UNLABELLED)
    for line, (*where, text) in table.rows(table.layout):
        if text.lower() in BLANK:
            continue
        count = number(text, line, "count")
        if count % 1 or not 0 <= count <= MAX_COUNT:
            raise InputError(f"line {line}: count is not a whole number from 0 to {MAX_COUNT}")
        if table.layout == BY_FRAME:
            start = frame_index(where[0], line, len(time_s))
            stop = start + 1
        else:
            start_s, end_s = number(where[0], line, "start_s"), number(where[1], line, "end_s")
            if end_s <= start_s:
                raise InputError(f"line {line}: end_s is not after start_s")
            if start_s > time_s[-1]:
                raise InputError(
                    f"line {line}: start_s is {start_s:g}, "
                    f"but the recording runs from 0 to {time_s[-1]:g} s"
                )
            start, stop = np.searchsorted(time_s, [start_s - ROUNDING_S, end_s - ROUNDING_S])
        if ((counts[start:stop] != UNLABELLED) & (counts[start:stop] != count)).any():
            raise InputError(f"line {line}: an earlier row gives another count for the same frame")
        counts[start:stop] = count
    if (counts == UNLABELLED).all():
        raise InputError("gives no frame a count")
    return counts
