"""The multi-target tracker's compiled step: gate, assign, update, confirm and delete."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.core.detections import PAUSE_S
from radarlib.tracking import ukf
from radarlib.tracking.assignment import assign
from radarlib.tracking.clustering import detect
from radarlib.tracking.neighbours import in_boxes
from radarlib.tracking.settings import RECORD

MAX_TRACKS = 128  # with tentative ones; further detections start no track
# Frames that come faster than this repeat each other's errors, so each counts as part of a look.
LOOK_S = 0.1
TENTATIVE_PRIORITY = 0.01  # confirmed tracks choose their detections first
ROUNDING_S = 1e-4  # so that three frames of 0.1 s make 0.3 s, whatever their timestamps' rounding
UNMEASURED = 1e12  # the variance of a speed that the detector does not give

TRACK = np.dtype(
    [
        *ukf.FILTER,
        ("id", "i8"),
        ("evidence_s", "f8"),
        ("missed_s", "f8"),
        ("age_s", "f8"),
        ("hidden", "i8"),
        ("walked_m", "f8"),
        ("rest", "f8"),  # from 0 to 1: how surely the person has come to rest
    ]
)  # id is 0 until the track is confirmed; a hidden track has ended, but can still be recalled
TALLY = np.dtype([("tracks", "i8"), ("last_id", "i8")])
REPORT = np.dtype(
    [("frame", "i8"), ("id", "i8")]
    + [(name, "f8") for name in ("x_m", "y_m", "vx_mps", "vy_mps")]
    + [(name, "f8") for name in ("var_x_m2", "var_y_m2", "cov_xy_m2", "missed_s", "age_s")]
)
# The tracker after a frame, as an agent sees it. The last three are sums over confirmed tracks.
STATE = ("detections", "tentative", "confirmed", "coasting", "missed_s", "spread_m", "speed_mps")
STATE_SIZE = len(STATE)
# These two are records because passing arrays to and from Python is most of a single frame's cost.
VISIT = np.dtype([("frame", "i8"), ("state", "f4", (STATE_SIZE,))], align=True)
TRACKER = np.dtype(
    [
        ("tracks", TRACK, (MAX_TRACKS,)),
        ("tally", TALLY),
        ("settings", RECORD),
        ("state", "f4", (STATE_SIZE,)),  # after its latest frame
    ],
    align=True,
)


@jit
def measurement(point: Any, settings: Any, looks: float) -> tuple[ukf.Triple, ukf.Triple]:
    """A detection's z, and its variances if it is worth `looks` independent looks."""
    has_speed = not np.isnan(point.speed_mps)
    speed_mps = float(point.speed_mps) if has_speed else 0.0
    return (np.float64(point.range_m), np.float64(point.azimuth_rad), speed_mps), (
        (settings.range_std_m * point.range_spread) ** 2 / looks,
        (settings.azimuth_std_rad * point.azimuth_spread) ** 2 / looks,
        (settings.speed_std_mps * point.speed_spread) ** 2 / looks if has_speed else UNMEASURED,
    )


@jit
def _expect(track: Any) -> None:
    """Work out the measurement that the track expects."""
    ukf.draw_sigma_points(track)
    ukf.measure_sigma_points(track)
    ukf.unscented_transform(track)


@jit
def predict_track(track: Any, dt_s: float, settings: Any) -> None:
    """The radar loses people mostly when they stop, so a missed track slows down and settles."""
    speed_mps = np.sqrt(track.x[2] ** 2 + track.x[3] ** 2)
    q, damping = (settings.acceleration_mps2 + settings.agility_hz * speed_mps) ** 2, 1.0
    if track.missed_s > LOOK_S / 2:
        q *= np.exp(-2 * track.missed_s / settings.coast_s)
        damping = np.exp(-dt_s / settings.coast_s)
    ukf.predict(track, min(dt_s, PAUSE_S), q, damping)
    _expect(track)
    track.age_s += dt_s


@jit
def _pair_gain(track: Any, point: Any, settings: Any) -> float:
    """Twice the log-likelihood, shifted to be above 0 inside the gate; 0 outside."""
    active = track.id != 0 and not track.hidden
    least_db = settings.keep_db + track.rest * (settings.threshold_db - settings.keep_db)
    if point.score_db < (least_db if active else settings.birth_db):
        return 0.0
    distance = ukf.innovate(track, *measurement(point, settings, 1.0))
    if not distance < settings.gate:
        return 0.0
    gain = settings.gate - distance - min(2 * np.log(track.root[0, 0] * track.root[1, 1]), 0.0)
    gain *= (1 + 2 * point.confidence) / 3  # a track prefers a confident point
    return gain if active else TENTATIVE_PRIORITY * gain


@jit
def _associate(tracks: Array, detections: Array, settings: Any) -> Array:
    """Each predicted track's detection, or -1. Only those in a box around its gate are tried."""
    measured, boxes = np.empty((len(detections), 2)), np.empty((len(tracks), 4))
    widest = (0.0, 0.0)
    for j in range(len(detections)):
        z, variance = measurement(detections[j], settings, 1.0)
        measured[j, 0], measured[j, 1] = z[1], z[0]
        widest = max(widest[0], variance[0]), max(widest[1], variance[1])
    for i in range(len(tracks)):
        track = tracks[i]
        boxes[i, 0], boxes[i, 1] = track.z[1], track.z[0]
        boxes[i, 2] = np.sqrt(settings.gate * (track.Pzz[1, 1] + widest[1]))
        boxes[i, 3] = np.sqrt(settings.gate * (track.Pzz[0, 0] + widest[0]))
    first, near = in_boxes(boxes, measured)
    gain = np.empty(len(near))
    for i in range(len(tracks)):
        for k in range(first[i], first[i + 1]):
            gain[k] = _pair_gain(tracks[i], detections[near[k]], settings)
    chosen = assign(first, near, gain, len(detections))
    for i in range(len(chosen)):
        chosen[i] = near[chosen[i]] if chosen[i] >= 0 else -1
    return chosen


@jit
def _recover(tracks: Array, detections: Array, chosen: Array, used: Array, settings: Any) -> None:
    """Rather than start a track, a detection goes to the nearest missed one within `recover_m`.

    That person has made a sudden move, or moved unseen, so the filter is told to expect one.
    """
    for j in range(len(detections)):
        point, best, least_m = detections[j], -1, settings.recover_m
        if used[j] or point.score_db < settings.birth_db:
            continue
        x_m, y_m = (
            point.range_m * np.sin(point.azimuth_rad),
            point.range_m * np.cos(point.azimuth_rad),
        )
        for i in range(len(tracks)):
            apart_m = np.sqrt((x_m - tracks[i].x[0]) ** 2 + (y_m - tracks[i].x[1]) ** 2)
            if chosen[i] < 0 and tracks[i].id != 0 and apart_m < least_m:
                best, least_m = i, apart_m
        if best >= 0:
            chosen[best], used[j] = j, True
            for axis in range(2):
                tracks[best].P[axis, axis] += least_m**2
                tracks[best].P[axis + 2, axis + 2] += ukf.START_SPEED_STD_MPS**2
            _expect(tracks[best])


@jit
def pair(tracks: Array, detections: Array, settings: Any) -> tuple[Array, Array]:
    """Each predicted track's detection or -1, and whether each detection has a track."""
    chosen = _associate(tracks, detections, settings)
    used = np.zeros(len(detections), np.bool_)
    for i in range(len(chosen)):
        if chosen[i] >= 0:
            used[chosen[i]] = True
    if settings.recover_m > 0:
        _recover(tracks, detections, chosen, used, settings)
    return chosen, used


@jit
def note_rest(tracks: Array, detections: Array, chosen: Array, dt_s: float, settings: Any) -> None:
    """Somebody who walks in and stops is likely still there, however faint. Leaves never walk in.

    That belief fades, or leaves beside the seat would keep the track for ever. Beside another
    person it is dropped, as a track that lingers there takes their detections.
    """
    for i in range(len(tracks) if settings.rest_mps > 0 else 0):
        track = tracks[i]
        if chosen[i] < 0 or detections[chosen[i]].score_db < settings.keep_db:
            track.rest = max(track.rest - dt_s / settings.fade_s, 0.0)
        else:
            seen_s = detections[chosen[i]].confidence * min(dt_s, 2 * LOOK_S)
            track.walked_m += seen_s * max(abs(track.z[2]) - settings.rest_mps, 0.0)
            slow = track.x[2] ** 2 + track.x[3] ** 2 < settings.rest_mps**2
            resting = slow * min(track.walked_m / settings.rest_m, 1.0)
            track.rest += (resting - track.rest) * min(seen_s / settings.coast_s, 1.0)
        for k in range(len(tracks) if track.rest > 0 else 0):
            apart_m2 = (tracks[k].x[0] - track.x[0]) ** 2 + (tracks[k].x[1] - track.x[1]) ** 2
            if k != i and tracks[k].id and chosen[k] >= 0 and apart_m2 < settings.rest_m**2:
                track.rest = 0.0


@jit
def hold_s(track: Any, settings: Any) -> float:
    """The misses that end a confirmed track."""
    return settings.delete_s + settings.rest_s * track.rest


@jit
def begin(track: Any, point: Any, settings: Any) -> None:
    """Start a tentative track at a detection."""
    z, variance = measurement(point, settings, 1.0)
    ukf.start(track, z, variance)
    track.id = track.hidden = 0
    track.evidence_s = track.missed_s = track.age_s = track.walked_m = track.rest = 0.0


@jit
def add_evidence(track: Any, point: Any, dt_s: float, settings: Any) -> None:
    doubtful = track.id == 0 and 0 <= point.score_db < settings.sure_db
    weight = (point.score_db / settings.sure_db) ** 2 if doubtful else 1.0
    track.evidence_s += weight * point.confidence * min(dt_s, 2 * LOOK_S)


@jit
def _hit(track: Any, tally: Any, point: Any, dt_s: float, settings: Any) -> None:
    track.hidden = 0
    add_evidence(track, point, dt_s, settings)
    track.missed_s *= 1 - point.confidence * min(dt_s / LOOK_S, 1.0)
    if track.id == 0 and track.evidence_s >= settings.confirm_s - ROUNDING_S:
        tally.last_id += 1
        track.id = tally.last_id


@jit
def step(tracks: Array, tally: Any, detections: Array, dt_s: float, settings: Any) -> None:
    """Advance one tracker by one frame. Its tracks are tracks[: tally.tracks], oldest first."""
    if dt_s - PAUSE_S > settings.delete_s:
        tally.tracks = 0
    for i in range(tally.tracks):
        predict_track(tracks[i], dt_s, settings)
    chosen, used = pair(tracks[: tally.tracks], detections, settings)
    note_rest(tracks[: tally.tracks], detections, chosen, dt_s, settings)
    looks = min(max(dt_s / LOOK_S, 1e-3), 1.0)
    kept = 0
    for i in range(tally.tracks):
        track, j = tracks[i], chosen[i]
        if j >= 0:
            z, variance = measurement(detections[j], settings, looks)
            ukf.update(track, z, variance)
            _hit(track, tally, detections[j], dt_s, settings)
            alive = True
        else:
            track.missed_s += dt_s
            track.evidence_s -= dt_s / settings.patience if track.id else min(dt_s, 2 * LOOK_S)
            overdue_s = track.missed_s - (hold_s(track, settings) + ROUNDING_S) if track.id else 0.0
            track.hidden, lost = overdue_s > 0, overdue_s > settings.recall_s
            alive = track.evidence_s > ROUNDING_S and not lost
        if alive and kept != i:
            tracks[kept] = track
        kept += alive
    for j in range(len(detections)):
        if not used[j] and detections[j].score_db >= settings.birth_db and kept < len(tracks):
            begin(tracks[kept], detections[j], settings)
            _hit(tracks[kept], tally, detections[j], dt_s, settings)
            kept += 1
    tally.tracks = kept


@jit
def write_report(track: Any, frame: int, extent_m: float, report: Any) -> None:
    report.frame, report.id = frame, track.id
    report.x_m, report.y_m = track.x[0], track.x[1]
    report.vx_mps, report.vy_mps = track.x[2], track.x[3]
    report.var_x_m2, report.var_y_m2 = track.P[0, 0] + extent_m**2, track.P[1, 1] + extent_m**2
    report.cov_xy_m2 = track.P[0, 1]
    report.missed_s, report.age_s = track.missed_s, track.age_s


@jit
def longer(reports: Array, written: int, size: int) -> Array:
    """Room for `size` reports, with the first `written` of these."""
    more = np.empty(size, REPORT)
    for i in range(written):
        more[i] = reports[i]
    return more


@jit
def _add_to_state(track: Any, state: Array) -> None:
    state[2] += 1
    state[3] += track.missed_s > LOOK_S / 2
    state[4] += track.missed_s
    state[5] += np.sqrt(track.P[0, 0] + track.P[1, 1])
    state[6] += np.sqrt(track.x[2] ** 2 + track.x[3] ** 2)


@jit
def advance(
    trackers: Array, points: Array, first: Array, dt_s: Array, starts: Array, stops: Array
) -> tuple[Array, Array]:
    """Run TRACKER b over frames starts[b] to stops[b], for every b.

    Returns a VISIT for each frame, in the order visited, and their confirmed tracks' REPORTs.
    """
    total = 0
    for b in range(len(trackers)):
        total += stops[b] - starts[b]
    visits, reports = np.empty(total, VISIT), np.empty(4 * total, REPORT)
    detections = np.empty(16, points.dtype)
    visited = written = 0
    for b in range(len(trackers)):
        own, tally, settings = trackers[b].tracks[:], trackers[b].tally, trackers[b].settings
        state = trackers[b].state
        for frame in range(starts[b], stops[b]):
            candidates = points[first[frame] : first[frame + 1]]
            if len(candidates) > len(detections):
                detections = np.empty(len(candidates), points.dtype)
            found = detect(candidates, settings, detections)
            step(own, tally, detections[:found], dt_s[frame], settings)
            if written + tally.tracks > len(reports):
                rate = (written + tally.tracks) // (visited + 1) + 1
                reports = longer(reports, written, 2 * rate * total)
            for i in range(STATE_SIZE):
                state[i] = 0
            for i in range(tally.tracks):
                if own[i].id and not own[i].hidden:
                    write_report(own[i], frame, settings.extent_m, reports[written])
                    _add_to_state(own[i], state)
                    written += 1
            state[0], state[1] = found, tally.tracks - state[2]
            visits[visited].frame = frame
            for i in range(STATE_SIZE):
                visits[visited].state[i] = state[i]
            visited += 1
    return visits, reports[:written]
