"""Tracks that rest on later frames too, a few minutes at a time.

Each detector also runs backwards through the frames, so what it learns late about somebody it
knows early then. Both runs' detections are gathered into short tracks, linked and smoothed.
"""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.blas import one_blas_thread
from radarlib.core.clouds import Clouds
from radarlib.core.detections import Detections, offsets
from radarlib.core.recording import BLOCK_SAMPLES, Recording
from radarlib.site.floor import Detected, Floor, Steps, joined, level_places_m
from radarlib.site.paths import best_tracks
from radarlib.site.presence import Patience, Presence
from radarlib.site.recordings import Blocks, Recordings, Watcher, in_step, sliced, starts_s
from radarlib.site.tracker import SiteBlock, SiteTracker
from radarlib.sources.ingest import Ingested
from radarlib.tracking.management import REPORT

WINDOW_S, MARGIN_S = 300.0, 15.0  # a window's tracks also rest on a margin to either side
SAME_M = 0.5  # two windows' tracks that are this near where the windows meet are one person


def hindsight(
    tracker: SiteTracker, recordings: Recordings, watch: Watcher | None = None
) -> Iterator[SiteBlock]:
    """Like `tracker.follow`, with later frames too. The tracker starts afresh."""
    tracker.reset()
    recordings = {name: recordings[name] for name in tracker.names}
    floor, presence = tracker.floor, Presence(tracker.site, Patience(0, 0, 0, 0))
    areas, identities = floor.new_areas(), _Identities()
    for window, start_s, end_s in _windows(floor, recordings, watch):
        with one_blas_thread():
            steps = window.steps()
        steps = identities.continued(steps, start_s, end_s)
        if len(steps.frames):
            yield tracker.block(floor.admitted(areas, steps) if areas else steps, presence)


def _windows(
    floor: Floor, recordings: Recordings, watch: Watcher | None
) -> Iterator[tuple["_Held", float, float]]:
    """What is held once it covers a window and its margins, and that window's start and end."""
    held, start_s = _Held(floor, recordings), 0.0
    for blocks in in_step(recordings):
        if watch:
            watch(blocks)
        with one_blas_thread():
            held.add(blocks)
        while held.until_s > start_s + WINDOW_S + MARGIN_S:
            end_s = start_s + WINDOW_S
            yield held.between(start_s - MARGIN_S, end_s + MARGIN_S), start_s, end_s
            held, start_s = held.between(end_s - MARGIN_S, np.inf), end_s
    yield held, start_s, np.inf


class _Held:
    """Recent frames' causal results. Points are kept too, and raw frames are read again."""

    def __init__(self, floor: Floor, recordings: Recordings) -> None:
        self._floor, self.until_s = floor, 0.0
        self._detected: list[Detected] = []
        self._rows: list[tuple[Array, Array]] = []  # the radars and FRAME_ROWs of Steps
        self._clouds: dict[int, list[Clouds]] = {}
        self._raw: dict[int, tuple[Recording, int]] = {}  # with its frames before the site's start
        for (name, recording), start_s in zip(
            recordings.items(), starts_s(recordings), strict=True
        ):
            if isinstance(recording, Recording):
                early = int(np.searchsorted(np.round(recording.time_s + start_s, 6), 0))
                self._raw[floor.names.index(name)] = recording, early

    def add(self, blocks: Blocks) -> None:
        detected = self._floor.detect(blocks)
        steps = self._floor.follow(detected)
        self._detected.append(detected)
        self._rows.append((steps.radar, steps.frames))
        self.until_s = steps.frames["time_s"][-1]
        for k in detected.keys() - self._raw.keys():
            self._clouds.setdefault(k, []).append(blocks[self._floor.names[k]][0])

    def between(self, start_s: float, end_s: float) -> "_Held":
        part, detected = copy.copy(self), dict[int, Ingested]()
        part._detected, part._clouds = [detected], {}
        radar, rows = map(np.concatenate, zip(*self._rows, strict=True))
        kept = (start_s <= rows["time_s"]) & (rows["time_s"] < end_s)
        part._rows = [(radar[kept], rows[kept])]
        for k, own in joined(self._detected).items():
            start, stop = np.searchsorted(own.time_s, [start_s, end_s]).tolist()
            if start < stop:
                detected[k] = _some(own, start, stop)
                if k in self._clouds:
                    part._clouds[k] = [sliced(_as_one(self._clouds[k]), start, stop)]
        return part

    def steps(self) -> Steps:
        radar, rows = map(np.concatenate, zip(*self._rows, strict=True))
        rows["expected_error_m"] = np.nan  # it is that of the causal tracks
        views, count = joined(self._detected), len(self._floor.radars)
        views |= {count + k: self._backwards(k, own) for k, own in views.items()}
        reports = best_tracks(self._floor, views, rows["time_s"]) if views else np.empty(0, REPORT)
        return Steps(radar, rows, reports).with_reports(reports)

    def _backwards(self, k: int, own: Ingested) -> Ingested:
        """What radar k's detector finds in the same frames if time runs the other way."""
        radar, parts = copy.copy(self._floor.radars[k]), []
        radar.tracker = copy.copy(radar.tracker)
        radar.reset()
        for frames, time_s in self._reversed_blocks(k, own):
            parts.append({k: radar.detect(frames, -time_s)})
        found = joined(parts)[k].detections
        points = found.points[::-1].copy()
        points["speed_mps"] *= -1
        first, dt_s = offsets(np.diff(found.first)[::-1]), own.detections.dt_s
        return own._replace(detections=Detections(points, first, found.features[::-1], dt_s))

    def _reversed_blocks(self, k: int, own: Ingested) -> Iterator[tuple[Any, Array]]:
        if k in self._clouds:
            yield _as_one(self._clouds[k]).backwards(), own.time_s[::-1]
            return
        recording, early = self._raw[k]
        size = max(1, BLOCK_SAMPLES // int(np.prod(recording.sensor.frame_shape)))
        for stop in range(len(own.frame), 0, -size):
            start, first = max(stop - size, 0), early + own.frame[0]
            frames = recording.frames[first + start : first + stop]
            yield frames[::-1, :, ::-1], own.time_s[start:stop][::-1]


def _as_one(parts: list[Clouds]) -> Clouds:
    first = offsets(np.concatenate([np.diff(part.first) for part in parts]))
    return Clouds(np.concatenate([part.points for part in parts]), first)


def _some(own: Ingested, start: int, stop: int) -> Ingested:
    (points, first, features, dt_s), some = own.detections, slice(start, stop)
    points, first = points[first[start] : first[stop]], first[start : stop + 1] - first[start]
    detections = Detections(points, first, features[some], dt_s[some])
    return Ingested(own.frame[some], own.time_s[some], own.health[some], detections)


class _Identities:
    """Numbers people from 1, across windows."""

    def __init__(self) -> None:
        self._latest, self._count = np.empty(0, REPORT), 0  # the reports of the last frame given

    def continued(self, steps: Steps, start_s: float, end_s: float) -> Steps:
        """The frames from `start_s` to `end_s`. The one before them ended the previous call."""
        time_s, reports, ids = steps.frames["time_s"], steps.reports, dict[int, int]()
        before = reports[reports["frame"] == np.searchsorted(time_s, start_s) - 1]
        apart_m = np.linalg.norm(
            level_places_m(before)[:, None] - level_places_m(self._latest), axis=2
        )
        for pair in np.argsort(apart_m, axis=None)[: np.count_nonzero(apart_m < SAME_M)]:
            new, old = np.unravel_index(pair, apart_m.shape)
            if self._latest["id"][old] not in ids.values():
                ids.setdefault(before["id"][new], self._latest["id"][old])
        steps = steps.of_frames((start_s <= time_s) & (time_s < end_s))
        paths, index = np.unique(steps.reports["id"], return_inverse=True)
        for path in paths:
            if path not in ids:
                ids[path] = self._count = self._count + 1
        steps.reports["id"] = np.array([ids[path] for path in paths], np.int64)[index]
        self._latest = steps.reports[steps.reports["frame"] == len(steps.frames) - 1]
        return steps
