"""From the frames of a site's radars to one set of tracks, in the first radar's level axes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from radarlib.base import Array, InputError
from radarlib.core.detections import join, offsets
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


def joined(parts: Sequence[Detected]) -> Detected:
    """Consecutive parts as one."""
    whole = {}
    for k in sorted({k for part in parts for k in part}):
        *columns, detections = zip(*(part[k] for part in parts if k in part), strict=True)
        frame, time_s, health = map(np.concatenate, columns)
        whole[k] = Ingested(frame, time_s, health, join(detections))
    return whole


def interleaved(detected: Detected) -> tuple[Frames, Array]:
    """All frames in order of time, and the index that each had when they lay end to end."""
    each = detected.values()
    radar = np.repeat(list(detected), [len(own.time_s) for own in each])
    first = offsets(np.concatenate([np.diff(own.detections.first) for own in each]))
    time_s = np.concatenate([own.time_s for own in each])
    working = np.isin(np.concatenate([own.health for own in each]), WORKING)
    dt_s = np.concatenate([own.detections.dt_s for own in each])
    points, order = (
        np.concatenate([own.detections.points for own in each]),
        time_order(time_s, radar),
    )
    columns = (
        radar[order],
        working[order],
        time_s[order],
        dt_s[order],
        first[order],
        first[order + 1],
    )
    return Frames(*columns, points), order


class Floor:
    """A sole radar is followed by its own tracker, and several by `fusion.Fusion`."""

    def __init__(self, radars: Mapping[str, Radar], site: Site | None) -> None:
        self.names, self.radars, self.site = list(radars), list(radars.values()), site
        self.first = self.radars[0].pose
        self._records = np.concatenate([radar.record(self.first, site) for radar in self.radars])
        is_neural = any(radar.model.description.detector for radar in self.radars)
        self._records["at_rest"] = NEURAL_AT_REST if is_neural else 1
        self.reset()

    @property
    def records(self) -> Array:
        """(radar,) of `fusion.RADAR`."""
        records = self._records.copy()
        records["settings"] = [tuple(r.model.description.settings.vector()) for r in self.radars]
        return records

    def new_areas(self) -> Areas | None:
        """Fusion hides some of its tracks, so those that it shows are numbered anew too."""
        site = self.site
        return Areas(site) if site and (site.walls or site.ignore or len(self.radars) > 1) else None

    def reset(self) -> None:
        for radar in self.radars:
            radar.reset()
        self._fusion = Fusion(self.records) if len(self.radars) > 1 else None
        self._areas = self.new_areas()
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
        rows = np.concatenate([block.frames for block in blocks])
        if self._fusion is None:
            steps = Steps(np.zeros(len(rows), np.int64), rows, blocks[0].reports)
        else:
            steps = self._fused(self._fusion, rows, detected)
        return steps if self._areas is None else self.admitted(self._areas, steps)

    def _fused(self, fusion: Fusion, rows: Array, detected: Detected) -> Steps:
        frames, order = interleaved(detected)
        rows, time_s = rows[order], np.maximum(frames.time_s, self._now_s)
        working = frames.working & (frames.time_s > self._now_s - LATE_S)
        rows["time_s"], self._now_s = time_s, time_s[-1]
        rows["expected_error_m"] = np.nan  # it is that of one radar alone
        fused = fusion.track(frames._replace(time_s=time_s, working=working))
        return Steps(frames.radar, rows, fused.reports)

    def admitted(self, areas: Areas, steps: Steps) -> Steps:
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
