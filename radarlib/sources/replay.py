"""Recorded frames, delivered at their own pace."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from radarlib.base import Array
from radarlib.sources.arrivals import Feed, Frame, Run


@dataclass(frozen=True)
class Replay:
    frames: Callable[[], Iterable[tuple[str, Array, float]]]  # each radar's, in the order of time
    period_s: float  # between the last frame and the first of the next round
    speed: float = 1.0
    loop: bool = False

    def __call__(self, run: Run) -> Feed:
        start_s, time_s, opened_s = 0.0, 0.0, None
        while True:
            for radar, data, since_s in self.frames():
                time_s = start_s + since_s
                opened_s = run.now_s() if opened_s is None else opened_s
                early_s = opened_s + time_s / self.speed - run.now_s()
                if early_s > 0 and run.stop.wait(early_s):
                    return
                yield Frame(radar, data, time_s)
            if not self.loop:
                return
            start_s = time_s + self.period_s
