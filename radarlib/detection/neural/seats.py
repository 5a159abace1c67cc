"""Keeping somebody who has sat down, after the network has lost faith in them.

A faint or barely moving sitter fades from the network's memory within seconds. So the place where a
peak comes to rest is kept as a seat, and gives a peak for as long as the echo there keeps changing.
"""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.detection.neural.maps import CELL_M, COLUMNS, DRIFT, STEP, UNIT
from radarlib.detection.neural.peaks import (
    MASS,
    PEAK_COLUMNS,
    RANGE,
    REACH_M,
    REACH_SINE,
    SINE,
    SPEED,
)
from radarlib.detection.neural.stillness import LIKELY, WALKING_MPS

# A seat is a peak with four more columns: its time at rest, and running means of its echo's change.
REST_S, STIR, LATELY, USUALLY, SEAT_COLUMNS = range(PEAK_COLUMNS, PEAK_COLUMNS + 5)
SETTLED_S, MOST_REST_S = 1.0, 2.0
LEAVING = 8.0  # motion undoes rest this many times as fast
HELD_MASS = 0.7  # enough to keep a track, too little to start one
LEAST_STIR = 0.25  # in the maps' units, a little above their noise
FALL = 0.5  # the seat is empty once the change from look to look falls to about this share


@jit
def _apart(seat: Array, peak: Array) -> float:
    """1 at the edge of a peak's reach."""
    sideways = max(REACH_M / max(seat[RANGE], 0.1), REACH_SINE)
    return np.hypot((peak[RANGE] - seat[RANGE]) / REACH_M, (peak[SINE] - seat[SINE]) / sideways)


@jit
def _listen(seat: Array, maps: Array, dt_s: float) -> bool:
    """Whether the still echo around `seat` goes on changing."""
    row, column = int(seat[RANGE] / CELL_M), int((seat[SINE] + 1) * COLUMNS / 2)
    drift = step = 0.0
    for i in range(max(row - 1, 0), min(row + 2, len(maps))):
        for j in range(max(column - 1, 0), min(column + 2, COLUMNS)):
            drift, step = max(drift, maps[i, j, DRIFT] / UNIT), max(step, maps[i, j, STEP] / UNIT)
    seat[STIR] += dt_s * (drift - seat[STIR])
    seat[LATELY] += 2 * dt_s * (step - seat[LATELY])
    seat[USUALLY] += dt_s / 10 * (step - seat[USUALLY])
    return seat[STIR] > LEAST_STIR and seat[LATELY] >= FALL * (seat[USUALLY] - 2 * LEAST_STIR)


@jit
def _attend(seat: Array, peaks: Array, taken: Array, maps: Array, dt_s: float) -> None:
    """Update one seat from the likeliest peak near it, or put it in that peak's place."""
    best, mass = -1, 0.0
    for k, peak in enumerate(peaks):
        if not taken[k] and peak[MASS] > mass and _apart(seat, peak) < 1:
            best, mass = k, peak[MASS]
    best = best if best >= 0 else int(np.argmin(peaks[:, MASS]))
    peak, stirs = peaks[best], _listen(seat, maps, dt_s)
    taken[best] = True
    if mass > LIKELY and (abs(peak[SPEED]) > WALKING_MPS or _apart(seat, peak) > 0.6):
        seat[REST_S] -= LEAVING * dt_s
    elif mass > LIKELY:
        seat[REST_S] = min(seat[REST_S] + dt_s, MOST_REST_S)
        for column in range(RANGE, PEAK_COLUMNS):
            seat[column] += dt_s * (peak[column] - seat[column])
    elif stirs and seat[REST_S] >= SETTLED_S:
        seat[REST_S] = min(seat[REST_S] + dt_s / LEAVING, MOST_REST_S)
    else:
        seat[REST_S] -= dt_s
    if seat[REST_S] >= SETTLED_S and mass < HELD_MASS and abs(peak[SPEED]) * mass < WALKING_MPS:
        for column in range(RANGE, PEAK_COLUMNS):
            peak[column] = seat[column]
        peak[MASS], peak[SPEED] = HELD_MASS, 0.0


@jit
def keep_seated(peaks: Array, walked: Array, maps: Array, dt_s: Array, seats: Array) -> None:
    """Add sitters to `peaks` (look, peak, _). `seats` (seat, SEAT_COLUMNS) starts as zeros.

    Only a peak that somebody `walked` to (look, peak) becomes a seat.
    """
    for look in range(len(peaks)):
        taken, step_s = np.zeros(peaks.shape[1], np.bool_), min(dt_s[look], 0.2)
        for seat in seats:
            if seat[REST_S] > 0:
                _attend(seat, peaks[look], taken, maps[look], step_s)
        for k, peak in enumerate(peaks[look]):
            rests = peak[MASS] > HELD_MASS and abs(peak[SPEED]) < WALKING_MPS
            if rests and walked[look, k] and not taken[k]:
                seat = seats[np.argmin(seats[:, REST_S])]
                if seat[REST_S] <= 0:
                    for column in range(PEAK_COLUMNS):
                        seat[column] = peak[column]
                    seat[REST_S], seat[STIR], seat[LATELY], seat[USUALLY] = step_s, 1.0, 0.0, 0.0
