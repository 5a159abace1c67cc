"""What all boards share: the time of their frames, and connecting again after a fault."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from threading import Event

from radarlib.base import Array, InputError
from radarlib.core.clouds import CloudSensor
from radarlib.core.detections import PAUSE_S
from radarlib.core.sensor import Sensor
from radarlib.sources.arrivals import Feed, Frame, Outage, Run

RETRY_S = 1.0
MAX_QUEUED_S = 10.0  # of frames, in the SDK or the serial driver
DRIFT_WINDOW_S = 30.0

Acquired = Generator[tuple[Array, float], None, None]  # frames with their times


def stall_s(sensor: Sensor | CloudSensor) -> float:
    """A radar that is silent for this long is unavailable."""
    return max(PAUSE_S, 3 * sensor.frame_period_s)


class BoardClock:
    """Times frames by counting them: they wait in queues, so their arrival says little.

    The host's clock is read after a fault, and slowly corrects the drift of the board's crystal.
    """

    def __init__(self, now_s: Callable[[], float]) -> None:
        self._now_s = now_s
        self._time_s = self._arrival_s = self._window_end_s = -math.inf
        self._least_late_s = math.inf
        self._is_lost = True

    def lose_count(self) -> None:
        self._is_lost = True

    def stamp(self, period_s: float, periods: int = 1) -> float:
        """The time of a frame that has just arrived, and says it is so many `periods` on."""
        now_s = self._now_s()
        if periods * period_s > now_s - self._arrival_s + MAX_QUEUED_S:  # a damaged frame number
            periods = 1
        self._time_s, self._arrival_s = self._time_s + periods * period_s, now_s
        if self._is_lost:
            self._time_s, self._is_lost = round(max(self._time_s, now_s), 6), False
            self._least_late_s, self._window_end_s = math.inf, now_s + DRIFT_WINDOW_S
        # The promptest frame of a window has hardly waited, so its lateness is the drift.
        self._least_late_s = min(self._least_late_s, now_s - self._time_s)
        if now_s >= self._window_end_s:
            self._time_s += max(-period_s / 2, min(self._least_late_s, period_s / 2))
            self._least_late_s, self._window_end_s = math.inf, now_s + DRIFT_WINDOW_S
        return round(self._time_s, 6)


class Board(ABC):
    """A source that never ends."""

    name: str
    sensor: Sensor | CloudSensor

    @abstractmethod
    def acquire(self, clock: BoardClock, stop: Event) -> Acquired:
        """Connect, and read until `stop`. A fault is an OSError; refused settings an InputError."""

    def __call__(self, run: Run) -> Feed:
        clock, has_worked = BoardClock(run.now_s), False
        while not run.stop.is_set():
            try:
                with closing(self.acquire(clock, run.stop)) as frames:
                    for data, time_s in frames:
                        has_worked = True
                        yield Frame(self.name, data, time_s)
            except (OSError, InputError) as error:
                if isinstance(error, InputError) and not has_worked:
                    raise
                yield Outage(self.name, str(getattr(error, "strerror", None) or error))
            clock.lose_count()
            run.stop.wait(RETRY_S)
