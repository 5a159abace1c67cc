"""What live sources deliver, and one queue that gathers it from their threads."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from radarlib.base import Array

MAX_WAITING = 64  # frames; a source then waits for the tracker
TICK_S = 0.25
CLOSING_S = 3.0  # for the sources to stop their boards


class Frame(NamedTuple):
    radar: str
    data: Array  # raw samples, or a cloud
    time_s: float  # on the run's clock


class Outage(NamedTuple):
    radar: str
    cause: str


class Run:
    """What all sources share: a clock that starts now, and the signal to stop."""

    def __init__(self) -> None:
        self.start_unix_s = round(time.time(), 3)
        self.stop = threading.Event()
        self._start_s = time.monotonic()

    def now_s(self) -> float:
        return time.monotonic() - self._start_s


Feed = Generator[Frame | Outage, None, None]
Source = Callable[[Run], Feed]


def arrivals(sources: Sequence[Source], run: Run) -> Generator[Frame | Outage | None, None, None]:
    """All that the sources deliver until they have ended, and None for each TICK_S of silence.

    A source's error is raised here. Closing the generator stops the sources.
    """
    waiting: queue.Queue[Frame | Outage | Exception] = queue.Queue(MAX_WAITING)

    def pump(source: Source) -> None:
        try:
            with closing(source(run)) as feed:
                for item in feed:
                    if run.stop.is_set():
                        return
                    waiting.put(item)
            waiting.put(StopIteration())
        except Exception as error:
            waiting.put(error)

    threads = [threading.Thread(target=pump, args=[source], daemon=True) for source in sources]
    try:
        for thread in threads:
            thread.start()
        running = len(threads)
        while running:
            try:
                item = waiting.get(timeout=TICK_S)
            except queue.Empty:
                item = None
            if isinstance(item, StopIteration):
                running -= 1
            elif isinstance(item, Exception):
                raise item
            else:
                yield item
    finally:
        run.stop.set()
        with suppress(queue.Empty):
            while True:  # so that no source stays blocked on a full queue
                waiting.get_nowait()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(CLOSING_S)
