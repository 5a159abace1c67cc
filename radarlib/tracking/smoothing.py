"""Fraser and Potter's smoother: a Kalman filter in each direction of time, and their product."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.tracking import ukf

PROCESS_NOISE = 0.3  # the spectral density of a walker's acceleration, in m²/s³
PACE_S = 2.4  # a walker's velocity says little after this time
STEP_S = 0.4  # longer predictions are made in steps
UNKNOWN_M2 = 1e4

# A row of a path: a detection in common axes, or with infinite variances only a time to report on.
SIGHTING = np.dtype(
    [("path", "i8"), ("radar", "i8"), ("sure", "i8")]
    + [(name, "f8") for name in ("time_s", "x_m", "y_m", "sin", "cos", "speed_mps")]
    + [(name, "f8") for name in ("along_m2", "across_m2", "speed_m2ps2", "seen_s")]
)  # `sin` and `cos` are of the line of sight. `seen_s` is the evidence that somebody is there
STATE = np.dtype([("x", "f8", (ukf.N,)), ("P", "f8", (ukf.N, ukf.N))])


@jit
def _observe(state: Any, at: int, a: float, b: float, value: float, variance: float) -> None:
    """The Kalman update for a measurement of a x[at] + b x[at + 1]."""
    x, P = state.x, state.P
    Ph = (
        a * P[0, at] + b * P[0, at + 1],
        a * P[1, at] + b * P[1, at + 1],
        a * P[2, at] + b * P[2, at + 1],
        a * P[3, at] + b * P[3, at + 1],
    )
    S, innovation = a * Ph[at] + b * Ph[at + 1] + variance, value - a * x[at] - b * x[at + 1]
    for i in range(ukf.N):
        x[i] += Ph[i] * innovation / S
        for j in range(ukf.N):
            P[i, j] -= Ph[i] * Ph[j] / S


@jit
def coast(state: Any, dt_s: float, process_noise: float) -> None:
    steps = int(dt_s / STEP_S) + 1
    for _ in range(steps):
        ukf.predict(state, dt_s / steps, process_noise, np.exp(-dt_s / steps / PACE_S))


@jit
def _filter(rows: Array, sign: float) -> Array:
    """`sign` is -1 if the rows run against time."""
    states = np.zeros(len(rows), STATE)
    for i in range(len(rows)):
        row, state = rows[i], states[i]
        if i and row.path == rows[i - 1].path:
            states[i] = states[i - 1]
            coast(state, abs(row.time_s - rows[i - 1].time_s), PROCESS_NOISE)
        else:
            state.x[0], state.x[1] = row.x_m, row.y_m
            state.P[0, 0] = state.P[1, 1] = UNKNOWN_M2
            state.P[2, 2] = state.P[3, 3] = ukf.START_SPEED_STD_MPS**2
        if row.along_m2 < np.inf:
            sin, cos = row.sin, row.cos
            _observe(state, 0, sin, cos, sin * row.x_m + cos * row.y_m, row.along_m2)
            _observe(state, 0, cos, -sin, cos * row.x_m - sin * row.y_m, row.across_m2)
            _observe(state, 2, sin, cos, sign * row.speed_mps, row.speed_m2ps2)
    return states


def forwards(rows: Array) -> Array:
    """For SIGHTINGs sorted by path and time: the STATE at each, from it and the earlier ones."""
    return _filter(rows, 1.0)


def backwards(rows: Array) -> Array:
    """Likewise from the later ones."""
    states, flip = _filter(rows[::-1].copy(), -1.0)[::-1], np.array([1, 1, -1, -1])
    states["x"] *= flip
    states["P"] *= np.outer(flip, flip)
    return states


def smoothed(rows: Array, wanted: Array) -> Array:
    """The STATE from the whole path at the rows of the mask `wanted`, which hold no detection.

    Each lies between the first and the last detection of its path.
    """
    past, future = forwards(rows)[wanted], backwards(rows)[wanted]
    gain = np.linalg.solve(past["P"] + future["P"], past["P"]).swapaxes(1, 2)
    past["x"] += (gain @ (future["x"] - past["x"])[..., None])[..., 0]
    past["P"] = gain @ future["P"]
    return past
