"""One tracker for several radars. Each frame of each radar updates the same tracks, in turn.

A track also keeps each radar's trust, which rises with its detections and falls while it should
see the track and does not. A mirror image lies elsewhere for each radar, so it loses the others'.
"""

from typing import Any, NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.core.detections import PAUSE_S
from radarlib.tracking import ukf
from radarlib.tracking.clustering import detect
from radarlib.tracking.management import (
    LOOK_S,
    MAX_TRACKS,
    REPORT,
    ROUNDING_S,
    TALLY,
    TRACK,
    add_evidence,
    begin,
    hold_s,
    longer,
    measurement,
    note_rest,
    pair,
    predict_track,
    write_report,
)
from radarlib.tracking.settings import RECORD

MAX_RADARS = 16
VIEW_CELLS = 48
NEVER_S = 1e9  # since a radar saw a track that it never saw
SILENT_S = 1.0  # a radar whose frame is this late has dropped out, and has no say

# Trust is in seconds. A sure detection adds TRUST_GAIN for each second, and a miss takes up to 1.
TRUST_GAIN, MOST_TRUST_S, LEAST_TRUST_S = 3.0, 5.0, -2.0
DOUBT_S = -1.0  # below this, a radar votes against a track
FIRST_DOUBT_S, YOUNG_S = -0.1, 1.0  # or below this, if the track is young or not shown
FAINT = 0.25  # a miss where the view is worse than this restores lost trust
HASTE = 2.0  # a miss in full view counts as this many more
DOUBLE_M, DOUBLE_S = 0.5, 1.5  # see `_is_double`
WALK_MPS = 0.6  # slower people are easier to miss
SHADOW, SHADOW_M = 0.9, 0.3  # the share of the view that is lost behind a person, and its width

RADAR = np.dtype(
    [
        ("settings", RECORD),
        ("turn", "f8", (2, 2)),  # a place in its own axes is turn @ (the place - origin_m)
        ("origin_m", "f8", (2,)),
        ("period_s", "f8"),
        ("reach_m", "f8"),
        (
            "coverage",
            "f8",
            (VIEW_CELLS, VIEW_CELLS),
        ),  # by range and azimuth: 1 where it sees everybody
        ("at_rest", "f8"),  # a factor on that for a still track, if it has never seen the track
        ("latest_s", "f8"),  # the time of its latest frame
        ("working", "?"),  # in that frame
    ],
    align=True,
)
FUSED = np.dtype(
    [
        ("unseen_s", "f8", (MAX_RADARS,)),  # each radar's own `missed_s`
        ("trust_s", "f8", (MAX_RADARS,)),
        ("shown", "i8"),
        ("detection", "i8"),  # its own in the latest frame, or -1
        *TRACK.descr,  # last, or Numba warns that it takes this for a subtype of TRACK
    ]
)


class Frames(NamedTuple):
    """Several radars' frames in order of time. Each column but `points` is (frame,)."""

    radar: Array  # an index
    working: Array  # if not, the frame only lets time pass
    time_s: Array
    dt_s: Array  # since that radar's frame before
    start: Array  # the frame has points[start:stop]
    stop: Array
    points: Array


class Fused(NamedTuple):
    reports: Array  # of REPORT, after each frame
    detections: Array  # each frame's clusters, from its `start` on
    owners: Array  # for each of those, the id of its track; 0 for none, and past the clusters


@jit
def _turn(track: Any, a: float, b: float, c: float, d: float) -> None:
    """Multiply the position and the velocity by [[a, b], [c, d]]."""
    x, P = track.x, track.P
    for i in (0, 2):
        x[i], x[i + 1] = a * x[i] + b * x[i + 1], c * x[i] + d * x[i + 1]
        for j in range(ukf.N):
            P[i, j], P[i + 1, j] = a * P[i, j] + b * P[i + 1, j], c * P[i, j] + d * P[i + 1, j]
    for i in (0, 2):
        for j in range(ukf.N):
            P[j, i], P[j, i + 1] = a * P[j, i] + b * P[j, i + 1], c * P[j, i] + d * P[j, i + 1]


@jit
def _to_radar(track: Any, radar: Any) -> None:
    track.x[0] -= radar.origin_m[0]
    track.x[1] -= radar.origin_m[1]
    _turn(track, radar.turn[0, 0], radar.turn[0, 1], radar.turn[1, 0], radar.turn[1, 1])


@jit
def _from_radar(track: Any, radar: Any) -> None:
    _turn(track, radar.turn[0, 0], radar.turn[1, 0], radar.turn[0, 1], radar.turn[1, 1])
    track.x[0] += radar.origin_m[0]
    track.x[1] += radar.origin_m[1]


@jit
def _in_view(tracks: Array, i: int, radar: Any, k: int) -> float:
    """How surely the radar should see track i, in its own axes: not if it is behind somebody."""
    x_m, y_m = tracks[i].x[0], tracks[i].x[1]
    range_m = np.sqrt(x_m**2 + y_m**2)
    if not (radar.working and y_m > 0 and range_m < radar.reach_m):
        return 0.0
    column = min(int((np.arctan2(x_m, y_m) / np.pi + 0.5) * VIEW_CELLS), VIEW_CELLS - 1)
    view = radar.coverage[int(range_m / radar.reach_m * VIEW_CELLS), column]
    for j in range(len(tracks)):
        along_m = (tracks[j].x[0] * x_m + tracks[j].x[1] * y_m) / range_m
        across_m = (tracks[j].x[0] * y_m - tracks[j].x[1] * x_m) / range_m
        if j != i and tracks[j].shown and 0 < along_m < range_m + SHADOW_M:
            view *= 1 - SHADOW * np.exp(-0.5 * (across_m / SHADOW_M) ** 2)
    speed_mps = np.sqrt(tracks[i].x[2] ** 2 + tracks[i].x[3] ** 2)
    return view * min(speed_mps / WALK_MPS + radar.at_rest * (tracks[i].unseen_s[k] >= NEVER_S), 1)


@jit
def _hit(track: Any, k: int, point: Any, dt_s: float, settings: Any) -> None:
    confidence = point.confidence
    share = confidence * min(dt_s / LOOK_S, 1.0)
    add_evidence(track, point, dt_s, settings)
    track.unseen_s[k] = min(track.unseen_s[k], hold_s(track, settings)) * (1 - share)
    trust_s = max(track.trust_s[k], track.trust_s[k] * (1 - share / 2))
    track.trust_s[k] = min(trust_s + TRUST_GAIN * confidence * min(dt_s, 2 * LOOK_S), MOST_TRUST_S)


@jit
def _miss(track: Any, k: int, view: float, dt_s: float, settings: Any) -> None:
    if track.unseen_s[k] <= track.missed_s + ROUNDING_S:  # no other radar has seen it since
        track.evidence_s -= dt_s / settings.patience if track.id else min(dt_s, 2 * LOOK_S)
    track.unseen_s[k] += dt_s * (1 + HASTE * view)
    trust_s = track.trust_s[k] - (view - FAINT) * min(dt_s, 2 * LOOK_S)
    track.trust_s[k] = min(max(trust_s, LEAST_TRUST_S), max(track.trust_s[k], 0.0))


@jit
def _judge(track: Any, tally: Any, radars: Array, k: int, now_s: float) -> bool:
    """Confirm, show or hide a track by what all radars say. Returns whether it lives on."""
    overdue_s, track.missed_s, votes, doubted = NEVER_S, NEVER_S, 0, False
    recall_s, doubt_s = 0.0, DOUBT_S if track.shown and track.age_s > YOUNG_S else FIRST_DOUBT_S
    for r in range(len(radars)):
        radar = radars[r]
        late_s = max(now_s - radar.latest_s - 2 * radar.period_s, 0.0)
        unseen_s, held_s = track.unseen_s[r] + late_s, hold_s(track, radar.settings)
        if unseen_s - held_s < overdue_s:
            overdue_s, recall_s = unseen_s - held_s, radar.settings.recall_s
        track.missed_s = min(track.missed_s, unseen_s)
        if radar.working and late_s < SILENT_S and track.trust_s[r] < doubt_s:
            votes, doubted = votes - 1, True
        elif unseen_s <= held_s + ROUNDING_S:
            votes += 1
    sees = track.unseen_s[k] < NEVER_S
    if track.id == 0 and sees and track.evidence_s >= radars[k].settings.confirm_s - ROUNDING_S:
        tally.last_id += 1
        track.id = tally.last_id
    track.hidden = overdue_s > ROUNDING_S and track.id != 0
    track.shown = track.id != 0 and not track.hidden and (votes > 0 or not doubted)
    return (
        track.evidence_s > ROUNDING_S
        and overdue_s <= max(recall_s, 0 if track.id else SILENT_S) + ROUNDING_S
    )


@jit
def _is_double(track: Any, others: Array, radars: int) -> bool:
    """Whether an older track nearby is the same person: both are seen, but by no one radar."""
    for other in others:
        apart_m2 = (track.x[0] - other.x[0]) ** 2 + (track.x[1] - other.x[1]) ** 2
        if apart_m2 < DOUBLE_M**2 and max(track.missed_s, other.missed_s) < LOOK_S and other.id:
            resolved_s = NEVER_S
            for r in range(radars):
                resolved_s = min(resolved_s, max(track.unseen_s[r], other.unseen_s[r]))
            if resolved_s > DOUBLE_S:
                return True
    return False


@jit
def _step(
    tracks: Array,
    tally: Any,
    radars: Array,
    k: int,
    detections: Array,
    owners: Array,
    now_s: float,
    dt_s: float,
) -> None:
    """Advance by one frame of radar k, whose frame before was `dt_s` ago.

    `owners` gets the id of each detection's track, if that is shown.
    """
    radar, settings, latest_s = radars[k], radars[k].settings, 0.0
    for other in radars:
        latest_s = max(latest_s, other.latest_s)
    radar.latest_s = now_s
    if now_s - latest_s - PAUSE_S > settings.delete_s:
        tally.tracks = 0
    known = tracks[: tally.tracks]
    for track in known:
        _to_radar(track, radar)
        predict_track(track, now_s - latest_s, settings)
    chosen, used = pair(known, detections, settings)
    note_rest(known, detections, chosen, dt_s, settings)
    looks = min(max(dt_s / LOOK_S, 1e-3), 1.0)
    for i, j in enumerate(chosen):
        known[i].detection = j
        if j >= 0:
            z, variance = measurement(detections[j], settings, looks * detections[j].confidence)
            ukf.update(known[i], z, variance)
            _hit(known[i], k, detections[j], dt_s, settings)
        else:
            _miss(known[i], k, _in_view(known, i, radar, k), dt_s, settings)
    count = tally.tracks
    for j in range(len(detections)):
        if not used[j] and detections[j].score_db >= settings.birth_db and count < len(tracks):
            track = tracks[count]
            begin(track, detections[j], settings)
            track.shown, track.detection = 0, j
            for r in range(MAX_RADARS):
                track.unseen_s[r], track.trust_s[r] = NEVER_S * (r != k), 0.0
            _hit(track, k, detections[j], dt_s, settings)
            count += 1
    kept = 0
    for i in range(count):
        _from_radar(tracks[i], radar)
        alive = _judge(tracks[i], tally, radars, k, now_s)
        if alive and not _is_double(tracks[i], tracks[:kept], len(radars)):
            if tracks[i].shown and tracks[i].detection >= 0:
                owners[tracks[i].detection] = tracks[i].id
            tracks[kept] = tracks[i]
            kept += 1
    tally.tracks = kept


@jit
def _advance(
    tracks: Array, tallies: Array, radars: Array, frames: Frames, detections: Array, owners: Array
) -> Array:
    tally, written = tallies[0], 0
    reports = np.empty(4 * len(frames.radar) + MAX_TRACKS, REPORT)
    for frame, k in enumerate(frames.radar):
        start, now_s, dt_s = frames.start[frame], frames.time_s[frame], frames.dt_s[frame]
        radars[k].working = frames.working[frame]
        points = frames.points[start : frames.stop[frame] if radars[k].working else start]
        stop = start + detect(points, radars[k].settings, detections[start:])
        _step(tracks, tally, radars, k, detections[start:stop], owners[start:stop], now_s, dt_s)
        if written + tally.tracks > len(reports):
            reports = longer(reports, written, 2 * len(reports))
        for track in tracks[: tally.tracks]:
            if track.shown:
                write_report(track, frame, radars[0].settings.extent_m, reports[written])
                written += 1
    return reports[:written]


class Fusion:
    """Follows the frames of `radars` (radar,) of RADAR, which may arrive in blocks."""

    def __init__(self, radars: Array) -> None:
        self._state = np.zeros(MAX_TRACKS, FUSED), np.zeros(1, TALLY), radars.copy()

    def track(self, frames: Frames) -> Fused:
        detections, owners = np.empty_like(frames.points), np.zeros(len(frames.points), np.int64)
        return Fused(_advance(*self._state, frames, detections, owners), detections, owners)
