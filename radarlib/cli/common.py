"""What all commands share: the default sensor, one-line messages and progress bars."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TextIO

from numba.core import event
from tqdm import tqdm

from radarlib.base import Array, InputError
from radarlib.core.recording import Frames, Recording
from radarlib.core.sensor import Sensor
from radarlib.site.recordings import Blocks, Recordings

PAPER_SENSOR = Sensor(
    start_frequency_hz=60.5e9,
    end_frequency_hz=61.5e9,
    samples=64,
    chirps=64,
    sample_rate_hz=2e6,
    chirp_period_s=399e-6,
    frame_period_s=0.1,
    if_gain_db=45,
    rx_antennas=(1, 2, 3),
)


def say(message: str, stream: TextIO | None = None) -> None:
    """Print one line, whatever the file names in it hold."""
    stream = stream or sys.stdout
    line = "".join(char if char.isprintable() else repr(char)[1:-1] for char in message)
    encoding = stream.encoding or "utf-8"
    tqdm.write(line.encode(encoding, "backslashreplace").decode(encoding), stream)


def warn(message: str) -> None:
    say(f"radarlib: warning: {message}", sys.stderr)


def as_text(name: str) -> str:
    """So that a spreadsheet does not take a name for a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


class CompileNotice(event.Listener):
    """Explains the wait, once, when Numba starts to compile."""

    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            say("radarlib: compiling for this machine; later runs start at once", sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass


class Failures:
    """Reports bad input in one line and lets the command go on with the next recording."""

    def __init__(self) -> None:
        self.count = 0

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.count += 1
            say(f"radarlib: error: {error}", sys.stderr)


@dataclass
class _CountedFrames:
    frames: Frames
    bar: tqdm

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, frames: slice, /) -> Array:
        block = self.frames[frames]
        self.bar.update(len(block))
        return block


def _bar(label: str, total: int | None) -> tqdm:
    return tqdm(total=total, desc=label, unit="frame", disable=None, delay=1, leave=False)


@contextmanager
def with_progress(recording: Recording, label: str) -> Iterator[Recording]:
    """The same recording. On a terminal, a bar shows how much of it has been read."""
    with _bar(label, len(recording.frames)) as bar:
        yield replace(recording, frames=_CountedFrames(recording.frames, bar))


@contextmanager
def progress(recordings: Recordings, label: str) -> Iterator[Callable[[Blocks], None]]:
    """A function that moves such a bar on by the first radar's frames among some blocks."""
    first, recording = next(iter(recordings.items()))
    with _bar(label, len(recording.frames) if isinstance(recording, Recording) else None) as bar:

        def advance(blocks: Blocks) -> None:
            bar.update(len(blocks[first][1]) if first in blocks else 0)

        yield advance
