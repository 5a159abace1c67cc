"""Which tracks count: those within the walls, and not in an ignored area.

What moves elsewhere is still followed, unseen, so that a fan's echoes go to the fan's own track.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from radarlib.base import Array
from radarlib.site.plan import Site, depth_m

CLEAR_M, CLEAR_S = 0.2, 2.0  # what was excluded counts once it is this far in, or this long
BEYOND_M = 0.5  # a track ends this far outside the walls
PROGRESS_M, STUCK_S = 0.3, 1.5  # and where it is excluded, unless it gets on by this in that time
FORGET_S = 600.0  # no tracker recalls a track later


@dataclass(slots=True)
class _State:
    seen_s: float
    shown: bool
    id: int = 0
    since_s: float = -np.inf  # if shown, when it last got on; if not, when it was last excluded
    left_at: complex = 0j  # its last place that was not excluded
    gone_m: float = 0.0  # how far it has got from there


class Areas:
    """Follows a tracker's reports, in blocks, and numbers the tracks that count from 1."""

    def __init__(self, site: Site) -> None:
        self._walls = shapely.Polygon(site.walls) if site.walls else None
        ignored = [shapely.Polygon(corners) for corners in site.ignore.values()]
        self._ignored = shapely.union_all(ignored) if ignored else None
        self._states: dict[int, _State] = {}
        self._last_id = 0

    def ids(self, ids: Array, time_s: Array, places_m: Array) -> Array:
        """For reports with these columns: each one's new id, or 0 if it does not count."""
        within_m = clear_m = np.full(len(ids), np.inf)
        if self._walls is not None:
            within_m = clear_m = depth_m(self._walls, places_m)
        if self._ignored is not None:
            clear_m = np.minimum(within_m, -depth_m(self._ignored, places_m))
        columns = ids, time_s, places_m @ [1, 1j], within_m, clear_m
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return np.array([self._id(*row) for row in rows], np.int64)

    def _id(self, own_id: int, now_s: float, at: complex, within_m: float, clear_m: float) -> int:
        if own_id not in self._states:
            self._states = {k: s for k, s in self._states.items() if now_s - s.seen_s < FORGET_S}
            self._states[own_id] = _State(now_s, shown=False)
        state = self._states[own_id]
        state.seen_s = now_s
        if clear_m >= 0:
            if state.shown or clear_m > CLEAR_M or now_s - state.since_s > CLEAR_S:
                state.shown, state.since_s, state.left_at, state.gone_m = True, now_s, at, 0.0
        elif not state.shown or within_m < -BEYOND_M or now_s - state.since_s > STUCK_S:
            state.shown, state.since_s = False, now_s
        elif within_m >= 0 and abs(at - state.left_at) > state.gone_m + PROGRESS_M:
            state.since_s, state.gone_m = now_s, abs(at - state.left_at)
        if state.shown and not state.id:
            state.id = self._last_id = self._last_id + 1
        return state.id * state.shown
