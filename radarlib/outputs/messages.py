"""From what the sources deliver to the messages that every output is given."""

import math
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from radarlib.core.clouds import CloudSensor
from radarlib.core.sensor import Sensor
from radarlib.site.floor import WORKING
from radarlib.site.plan import ALL
from radarlib.site.presence import Event
from radarlib.site.tracker import SiteResult, SiteTracker
from radarlib.sources.arrivals import Frame
from radarlib.sources.board import stall_s

Message = dict[str, Any]  # docs/live.md lists its keys
UNAVAILABLE = "unavailable"
BLIND = "blank", "saturated", "frozen"  # nobody is seen in such frames
REMINDER_S = 1.0  # between messages while no radar sends
SETTLE_S = 5.0  # after an outage, the tracker has this long to find everybody again


class Monitor:
    """Tracks the frames, and knows which radars are available.

    A message is made for each frame of the first radar that is not silent. `now_s` is the time of
    arrival, on the frames' clock, whose 0 is at `start_unix_s`.
    """

    def __init__(
        self,
        tracker: SiteTracker,
        sensors: Mapping[str, Sensor | CloudSensor],
        start_unix_s: float,
        warn: Callable[[str], None],
    ) -> None:
        self._tracker, self._start_unix_s, self._warn = tracker, start_unix_s, warn
        self._stall_s = {name: stall_s(sensors[name]) for name in tracker.names}
        self._due_s = dict(self._stall_s)  # a radar is silent from then on
        self._health = dict.fromkeys(tracker.names, UNAVAILABLE)
        self._causes: dict[str, str] = {}  # of the outages that were announced
        self._seeing: set[str] = set()
        self._events: list[Event] = []
        self._first_s: float | None = None
        self._latest_s = self._reminder_s = 0.0
        self._people = self._people_before = 0  # the last count given, and that before an outage
        self._settled_s: float | None = None  # None during an outage

    def frame(self, frame: Frame, now_s: float) -> Message | None:
        name, result = frame.radar, self._tracker.update(*frame)
        if self._first_s is None:
            self._first_s = frame.time_s
        if self._causes.pop(name, None):
            self._warn(f"{name} is available again")
        if self._sees(result.health):
            self._seeing.add(name)
        elif not self._sees(self._health[name]):  # one bad frame is no outage
            self._seeing.discard(name)
        self._health[name], self._due_s[name] = result.health, now_s + self._stall_s[name]
        self._events += result.events
        self._latest_s, self._reminder_s = frame.time_s, now_s
        return self._message(frame.time_s, result) if self._leader(now_s) == name else None

    def outage(self, name: str, cause: str) -> None:
        if self._causes.get(name) != cause:
            self._warn(f"{name} is unavailable: {cause}")
        self._causes[name], self._health[name], self._due_s[name] = cause, UNAVAILABLE, -math.inf
        self._seeing.discard(name)

    def silence(self, now_s: float) -> Message | None:
        """Call this when no frame has come."""
        if self._leader(now_s) is not None or now_s < self._reminder_s:
            return None
        self._reminder_s = now_s + REMINDER_S
        return self._message(max(now_s, self._latest_s), None)

    def _sees(self, health: str) -> bool:
        """Fusion needs azimuths, which a sole radar can do without."""
        return health in WORKING if len(self._health) > 1 else health not in BLIND

    def _leader(self, now_s: float) -> str | None:
        for name, due_s in self._due_s.items():
            if now_s > due_s and self._health[name] != UNAVAILABLE:
                self.outage(name, "it sends no frames")
        return next((name for name, due_s in self._due_s.items() if now_s <= due_s), None)

    def _message(self, clock_s: float, result: SiteResult | None) -> Message:
        if not self._seeing:
            self._settled_s, self._people_before = None, self._people
        moment = datetime.fromtimestamp(self._start_unix_s + clock_s, UTC)
        events, self._events = self._events, []
        message: Message = {
            "time": moment.isoformat(timespec="milliseconds"),
            "time_s": None if self._first_s is None else round(clock_s - self._first_s, 6),
            "radar": None,
            "frame": None,
            "available": False,
            "health": UNAVAILABLE,
            "radars": dict(self._health),
            "zones": dict.fromkeys(self._tracker.zones),
            "events": [event._asdict() for event in events],
            "tracks": None,
            "ood_score": None,
            "crowded": None,
            "expected_error_m": None,
        }
        if result is None:
            return message
        for key in "time_s", "radar", "frame", "health", "ood_score", "crowded", "expected_error_m":
            message[key] = getattr(result, key)
        message["tracks"] = [_known(track._asdict()) for track in result.tracks]
        if self._can_count(result):
            message["available"], message["zones"] = True, result.counts
        return message

    def _can_count(self, result: SiteResult) -> bool:
        """Not while no radar sees, nor while the count may still be too low after that."""
        if not self._seeing:
            return False
        if self._settled_s is None:
            self._settled_s = result.time_s + SETTLE_S
        if result.time_s < self._settled_s and result.counts[ALL] < self._people_before:
            return False
        self._people = result.counts[ALL]
        return True


def _known(values: dict[str, float]) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {key: value if math.isfinite(value) else None for key, value in values.items()}
