"""labels.csv and radar_timestamp.csv, as programs write them and as people save or type them."""

import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.recording import UNLABELLED
from radarlib.files.disk import errors_named
from radarlib.files.text import BLANK, Table, number, open_text

COLUMNS = ("frame", "person", "x_m", "y_m")
MAX_POSITION_M = 1000
MAX_USUAL_M = 50  # far past where this radar sees people
MAX_LABEL_CELLS = 50_000_000  # frames times people
MAX_JITTER_S = 1.0
MAX_PERIODS = 200  # between most timestamps; in milliseconds they are 1,000 apart
MIN_UNIX_S = 1e9  # in 2001; anything earlier is on another clock
MAX_UNIX_S = 1e11  # anything later is in milliseconds or finer


def read_labels(path: Path, frames: int) -> tuple[Array, Array | None]:
    """A Recording's `labels` and `counts`.

    If nobody is labelled in two frames running, only the frames with rows are labelled: they are
    keyframes. Otherwise a frame without rows is empty, and there are no `counts`.
    """
    empty: list[int] = []
    people: dict[str, dict[int, tuple[float, float]]] = {}
    with errors_named(path), open_text(path) as file:
        for line, (frame_text, person, x_text, y_text) in Table(file, COLUMNS).rows(COLUMNS):
            if {x_text.lower(), y_text.lower()} <= BLANK:
                if (digits := re.fullmatch(r"(\d{1,12})([.,]0*)?", frame_text)) is not None:
                    empty.append(int(digits[1]))
                continue  # nobody is there
            frame = frame_index(frame_text, line, frames)
            position = number(x_text, line, "x_m"), number(y_text, line, "y_m")
            if math.hypot(*position) > MAX_POSITION_M:
                raise InputError(f"line {line}: the position is past {MAX_POSITION_M} m")
            if not person:
                raise InputError(f"line {line}: person is empty")
            path_m = people.setdefault(person.casefold().removesuffix(".0"), {})
            if path_m.setdefault(frame, position) != position:
                raise InputError(f"line {line}: person {person!r:.40} is in this frame twice")
            if frames * len(people) > MAX_LABEL_CELLS:
                raise InputError(f"frames times people is past the limit of {MAX_LABEL_CELLS:,}")
        far = [math.hypot(*xy) > MAX_USUAL_M for way in people.values() for xy in way.values()]
        if sum(far) > len(far) / 2:
            raise InputError(f"most positions are past {MAX_USUAL_M} m, so they are not in metres")
    labels = np.full((frames, len(people), 2), np.nan)
    for column, person in enumerate(sorted(people, key=lambda name: (len(name), name))):
        labels[list(people[person]), column] = list(people[person].values())
    present = np.isfinite(labels[:, :, 0])
    labelled = present.any(axis=1) | np.isin(np.arange(frames), empty)
    if not people or labelled.all() or (present[1:] & present[:-1]).any():
        return labels, None
    return labels, np.where(labelled, present.sum(axis=1), UNLABELLED)


def frame_index(text: str, line: int, frames: int) -> int:
    """A label's frame, in a recording of so many `frames`."""
    frame = number(text, line, "frame")
    if frame % 1 or not 0 <= frame < frames:
        raise InputError(
            f"line {line}: frame is {text!r:.40}, "
            f"but the recording has the frames 0 to {frames - 1}"
        )
    return int(frame)


def write_labels(labels: Array, counts: Array | None, path: Path) -> None:
    """The inverse of `read_labels`. A keyframe with nobody in it gets a row without a position."""
    present = np.isfinite(labels).all(axis=-1)
    rows = np.column_stack([*np.nonzero(present), labels[present]])
    if counts is not None:
        rows = np.vstack([rows, np.outer(np.flatnonzero(counts == 0), [1, 0, np.nan, np.nan])])
    np.savetxt(path, rows, "%d,%d,%.4f,%.4f", header=",".join(COLUMNS), comments="")


def timestamps(path: Path) -> Iterator[float]:
    """A column of numbers, below any title."""
    with open_text(path) as file:
        cells = ((line, text.strip().strip('",;\t ')) for line, text in enumerate(file, 1))
        below_title = itertools.dropwhile(lambda cell: not _is_number(cell[1]), cells)
        yield from (number(text, line, "the time") for line, text in below_title if text)


def read_times(
    path: Path, frames: int, frame_period_s: float, is_cut: bool = False
) -> tuple[Array, float | None]:
    """From a column of seconds: the times since the first frame, and its Unix time if it is one.

    If the recording `is_cut` off, lines past its `frames` are left unread.
    """
    with errors_named(path):
        time_s = np.fromiter(itertools.islice(timestamps(path), frames if is_cut else None), float)
        if len(time_s) != frames:
            raise InputError(
                f"has {len(time_s)} timestamps for {frames} frames; "
                "it needs one number a line, as UTF-8 text"
            )
        steady_s = never_falling(time_s)
        _check_pace(steady_s, frame_period_s)
        start_s = float(time_s[0]) if time_s[0] > MIN_UNIX_S else None
        return np.round(steady_s - time_s[0], 6), start_s  # all the digits of a Unix time


def _check_pace(time_s: Array, period_s: float) -> None:
    """Refuse times that jitter, dropped frames and pauses cannot explain."""
    if np.abs(time_s).max() > MAX_UNIX_S:
        raise InputError(f"the times reach {np.abs(time_s).max():g}, so they are not seconds")
    steps_s, pace = np.diff(time_s), f"frame_repetition_time_s is {period_s:g}"
    if len(steps_s) > 2 and (usual_s := np.median(steps_s)) > MAX_PERIODS * period_s:
        raise InputError(f"the times are {usual_s:g} apart but {pace}, so they are not seconds")
    if len(time_s) * period_s <= 2 or period_s >= 0.5:
        return
    if not (time_s % 1).any():
        raise InputError("the times are whole numbers, too coarse for the frame rate")
    if time_s[0] < 2 and (np.diff(time_s // 1) == 1).all():
        raise InputError("the lines begin with the frame's number; they must hold the time alone")
    if steps_s.sum() < len(steps_s) * period_s / 10:
        raise InputError(f"the {len(time_s)} times span only {steps_s.sum():.3g} s, but {pace}")


def never_falling(time_s: Array, first_frame: int = 0) -> Array:
    """A host's jitter may swap neighbouring times; the earlier one is then raised to the later."""
    steady_s = np.maximum.accumulate(time_s)
    falls = np.flatnonzero(steady_s - time_s > MAX_JITTER_S)
    if len(falls):
        raise InputError(f"the time jumps backwards at frame {first_frame + falls[0]}")
    return steady_s


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?\d[\d.,]*(e[-+]?\d+)?|nan", text, re.IGNORECASE) is not None
