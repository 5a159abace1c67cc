"""From tracks to answers: steady head counts, and who enters, leaves or passes a door.

Tracks flicker and people do not. So a track counts as a person only once it has lasted, a person
is held for a while after their track ends, and a new track nearby takes that person over.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from radarlib.base import Array
from radarlib.site.doors import Passages
from radarlib.site.plan import ALL, Site, depth_m

# A zone is entered this far inside or after this long inside, and left likewise.
ENTER_M, ENTER_S, LEAVE_M, LEAVE_S = 0.15, 1.0, 0.3, 5.0
NEAR_M, WALK_MPS = 1.0, 1.0  # a missing person is looked for this near, and farther as time passes
STILL_M, STILL_S = 0.6, 3.0  # somebody who has stayed this near for this long is at rest
GONE_S = 0.5  # a person who is missing this long may have left by a door


class Patience(NamedTuple):
    """In seconds."""

    first_s: float = 1.0  # until a track counts, in an empty room
    further_s: float = 2.0  # and beside other people, whose echoes make ghosts
    walker_s: float = 2.0  # for which a missing person is held
    sitter_s: float = 20.0  # if they were at rest; but no longer than they had been


class Event(NamedTuple):
    time_s: float
    track_id: int
    event: str  # enter or leave, in or out
    name: str  # of the zone or the door


class Change(NamedTuple):
    time_s: float
    zone: str
    count: int  # type: ignore[assignment]


@dataclass(slots=True)
class _Person:
    track_id: int
    first_s: float
    passages: Passages | None
    at: complex
    rest: complex  # they have been near here since `rest_s`
    rest_s: float
    seen_s: float = 0.0
    counted: bool = False
    gone: bool = False
    zones: dict[str, int] = field(default_factory=dict)  # with the track that entered each
    crossed_s: dict[str, float] = field(default_factory=dict)  # when they crossed a zone's edge


class Presence:
    """Follows the tracks of consecutive frames. `counts` has each zone's, after the latest."""

    def __init__(self, site: Site | None, patience: Patience | None = None) -> None:
        self._patience = patience or Patience()
        self._zones, self._doors = (list(site.zones), site.doors) if site else ([], {})
        self._areas = np.array([shapely.Polygon(c) for c in site.zones.values()] if site else [])
        self._people: dict[int, _Person] = {}  # by their latest track
        self._started = False
        self.counts = dict.fromkeys([ALL, *self._zones], 0)

    def follow(
        self, time_s: Array, counts: Array, ids: Array, places_m: Array
    ) -> tuple[list[Change], list[Event]]:
        """Frame i has counts[i] of the tracks `ids` at `places_m` (track, 2).

        The very first frame gives a Change for every zone.
        """
        depths_m = depth_m(self._areas, places_m[:, None]) if self._zones else places_m[:, :0]
        tracks = list(zip(ids.tolist(), (places_m @ [1, 1j]).tolist(), depths_m.tolist()))  # noqa: B905
        changes, self._events, done = [], list[Event](), 0
        for now_s, count in zip(time_s.tolist(), counts.tolist(), strict=True):
            before = self.counts.copy() if self._started else {}
            self._step(now_s, tracks[done : done + count])
            self._started, done = True, done + count
            if self.counts != before:
                changes += [
                    Change(now_s, *c) for c in self.counts.items() if c not in before.items()
                ]
        return changes, self._events

    def _step(self, now_s: float, tracks: list[tuple[int, complex, list[float]]]) -> None:
        tracked = {track[0] for track in tracks}
        for track_id, at, depths_m in tracks:
            person = self._people.get(track_id) or self._begin(now_s, track_id, at)
            person.at, person.seen_s, person.gone = at, now_s, False
            if abs(at - person.rest) > STILL_M:
                person.rest, person.rest_s = at, now_s
            if not person.counted:
                person = self._settle(person, tracked)
            if person.passages:
                self._tell(now_s, person, person.passages.move(now_s, at))
            if person.counted and depths_m:
                self._place(person, depths_m)
        if len(self._people) > len(tracked):
            for track_id in [each for each in self._people if each not in tracked]:
                self._miss(now_s, self._people[track_id])

    def _begin(self, now_s: float, track_id: int, at: complex) -> _Person:
        passages = Passages(self._doors) if self._doors else None
        self._people[track_id] = _Person(track_id, now_s, passages, at, at, now_s)
        return self._people[track_id]

    def _settle(self, new: _Person, tracked: set[int]) -> _Person:
        """A track that does not count yet takes over a missing person, or in time is a new one."""
        now_s, patience = new.seen_s, self._patience
        missing = [p for p in self._people.values() if p.counted and p.track_id not in tracked]
        old = min(missing, key=lambda person: abs(person.at - new.at), default=None)
        lasted = now_s - new.first_s >= (
            patience.further_s if self.counts[ALL] else patience.first_s
        )
        if old and abs(old.at - new.at) < NEAR_M + lasted * WALK_MPS * (now_s - old.seen_s):
            del self._people[old.track_id]
            new.counted, new.zones = True, old.zones
            if abs(old.at - new.at) < NEAR_M:
                new.rest_s = min(new.rest_s, old.rest_s)
            if not old.gone and new.first_s == now_s:
                new.passages = old.passages
            elif not old.gone and old.passages:
                self._tell(now_s, old, old.passages.vanish())
        elif lasted:
            new.counted = True
            self.counts[ALL] += 1
        return new

    def _place(self, person: _Person, depths_m: list[float]) -> None:
        now_s = person.seen_s
        for zone, depth in zip(self._zones, depths_m, strict=True):
            is_in = zone in person.zones
            if (depth >= 0) == is_in:
                person.crossed_s.pop(zone, None)
                continue
            far_m, long_s = (LEAVE_M, LEAVE_S) if is_in else (ENTER_M, ENTER_S)
            if abs(depth) >= far_m or now_s - person.crossed_s.setdefault(zone, now_s) >= long_s:
                self._cross(now_s, person, zone)

    def _cross(self, now_s: float, person: _Person, zone: str) -> None:
        person.crossed_s.pop(zone, None)
        if zone in person.zones:
            self._events.append(Event(now_s, person.zones.pop(zone), "leave", zone))
            self.counts[zone] -= 1
        else:
            self._events.append(Event(now_s, person.track_id, "enter", zone))
            person.zones[zone] = person.track_id
            self.counts[zone] += 1

    def _miss(self, now_s: float, person: _Person) -> None:
        missing_s, rested_s = now_s - person.seen_s, person.seen_s - person.rest_s
        held_s = self._patience.walker_s
        if rested_s >= STILL_S:
            held_s = max(held_s, min(rested_s, self._patience.sitter_s))
        if not person.gone and missing_s >= min(GONE_S, held_s):
            person.gone = True
            if person.passages:
                self._tell(now_s, person, person.passages.vanish())
        if missing_s >= held_s or (person.gone and not person.counted):
            for zone in list(person.zones):
                self._cross(now_s, person, zone)
            self.counts[ALL] -= person.counted
            del self._people[person.track_id]

    def _tell(self, now_s: float, person: _Person, passages: list[tuple[str, str]]) -> None:
        self._events += [Event(now_s, person.track_id, *passage) for passage in passages]
