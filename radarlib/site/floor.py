"""From the frames of a site's radars to one set of tracks, in the first radar's level axes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from radarlib.base import Array, InputError
from radarlib.core.detections import offsets
from radarlib.live import FRAME_ROW
from radarlib.site.areas import Areas
from radarlib.site.plan import Site
from radarlib.site.radar import Radar
from radarlib.site.recordings import time_order
from radarlib.sources.ingest import Ingested
from radarlib.tracking.fusion import Frames, Fusion
from radarlib.tracking.reliability import CROWD

WORKING = ("ok", "clipped")  # of `health.STATES`
# The neural detector takes few still things for people, and misses some sitters altogether.
NEURAL_AT_REST = 0.35
LATE_S = 1.0  # a frame that is this much older than another radar's is not used

Detected = dict[int, Ingested]  # by the radar's index, with times on the site's clock


class Steps(NamedTuple):
    """Frames of all radars in order of time, and the tracks after each."""

    radar: Array  # (frame,): an index
    frames: Array  # (frame,) of FRAME_ROW
    reports: Array  # of REPORT, whose `frame` is an index into `frames`

    def of_frames(self, kept: Array) -> "Steps":
        """Those where the mask `kept` (frame,) is set."""
        reports = self.reports[kept[self.reports["frame"]]]
        reports["frame"] = (kept.cumsum() - 1)[reports["frame"]]
        return Steps(self.radar[kept], self.frames[kept], reports)

    def with_reports(self, reports: Array) -> "Steps":
        frames = self.frames.copy()
        frames["count"] = np.bincount(reports["frame"], minlength=len(frames))
        return Steps(self.radar, frames, reports)


def level_places_m(reports: Array) -> Array:
    """(report, 2)"""
    return np.column_stack([reports["x_m"], reports["y_m"]])


class Floor:
    """A sole radar is followed by its own tracker, and several by `fusion.Fusion`."""

    def __init__(self, radars: Mapping[str, Radar], site: Site | None) -> None:
        self.names, self.radars, self.site = list(radars), list(radars.values()), site
        self.first = self.radars[0].pose
        if len(radars) > 1:
            self._records = np.concatenate([r.record(self.first, site) for r in self.radars])
            is_neural = any(radar.model.description.detector for radar in self.radars)
            self._records["at_rest"] = NEURAL_AT_REST if is_neural else 1
        self.reset()

    def reset(self) -> None:
        for radar in self.radars:
            radar.reset()
        site, several = self.site, len(self.radars) > 1
        self._fusion = Fusion(self._records) if several else None
        self._areas = Areas(site) if site and (several or site.walls or site.ignore) else None
        self.starts_s: dict[int, float] = {}  # of each radar that has sent a frame
        self.ends_s: dict[int, float] = {}
        self._origin_s: float | None = None
        self._now_s = 0.0

    def detect(self, blocks: Mapping[str, tuple[Any, ArrayLike | None]]) -> Detected:
        """Each radar's next frames, with their times on one clock or None."""
        if unknown := [name for name in blocks if name not in self.names]:
            raise InputError(f"the radar {unknown[0]} is none of {', '.join(self.names)}")
        if not blocks:
            raise InputError("there are no frames")
        detected = {self.names.index(name): block for name, block in blocks.items()}
        stamps_s = {k: time_s for k, (_, time_s) in detected.items() if time_s is not None}
        own = {k: self.radars[k].detect(*block) for k, block in detected.items()}
        for k in sorted(own.keys() - self.starts_s.keys(), key=lambda k: _first(stamps_s.get(k))):
            if self._origin_s is None and k in stamps_s:
                self._origin_s = _first(stamps_s[k]) - self._now_s
            self.starts_s[k] = _first(stamps_s[k]) - (self._origin_s or 0) if k in stamps_s else 0
        for k, ingested in own.items():
            if self.starts_s[k]:
                own[k] = ingested._replace(time_s=np.round(ingested.time_s + self.starts_s[k], 6))
            self.ends_s[k] = own[k].time_s[-1]
        return own

    def follow(self, detected: Detected) -> Steps:
        blocks = [self.radars[k].tracker.follow(ingested) for k, ingested in detected.items()]
        radar = np.repeat(list(detected), [len(block.frames) for block in blocks])
        if self._fusion is None:
            steps = Steps(radar, blocks[0].frames, blocks[0].reports)
        else:
            rows = np.concatenate([block.frames for block in blocks], dtype=FRAME_ROW)
            steps = self._fused(self._fusion, radar, rows, detected)
        return steps if self._areas is None else self._admitted(self._areas, steps)

    def _fused(self, fusion: Fusion, radar: Array, rows: Array, detected: Detected) -> Steps:
        each = [ingested.detections for ingested in detected.values()]
        first = offsets(np.concatenate([np.diff(own.first) for own in each]))
        order = time_order(rows["time_s"], radar)
        radar, rows = radar[order], rows[order]
        working = np.isin(rows["health"], WORKING) & (rows["time_s"] > self._now_s - LATE_S)
        rows["time_s"] = time_s = np.maximum(rows["time_s"], self._now_s)
        self._now_s = time_s[-1]
        dt_s = np.concatenate([own.dt_s for own in each])[order]
        points = np.concatenate([own.points for own in each])
        frames = Frames(radar, working, time_s, dt_s, first[order], first[order + 1], points)
        rows["expected_error_m"] = np.nan  # it is that of one radar alone
        return Steps(radar, rows, fusion.track(frames).reports)

    def _admitted(self, areas: Areas, steps: Steps) -> Steps:
        """A radar's crowd flag knows nothing of the site, so the head count corrects it."""
        reports, time_s = steps.reports, steps.frames["time_s"]
        places_m = self.first.to_floor(level_places_m(reports))
        reports["id"] = areas.ids(reports["id"], time_s[reports["frame"]], places_m)
        steps = steps.with_reports(reports[reports["id"] > 0])
        corrected = np.full(len(time_s), self._fusion is not None)
        corrected[reports["frame"][reports["id"] == 0]] = True
        corrected &= np.isfinite(steps.frames["crowded"])
        steps.frames["crowded"][corrected] = steps.frames["count"][corrected] > CROWD
        return steps


def _first(time_s: ArrayLike | None) -> float:
    return np.inf if time_s is None else float(np.asarray(time_s)[0])
