"""Which points of a cloud may come from a person, and how much each counts."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.clouds import SNR, SPEED, X, Y, Z
from radarlib.core.compiled import jit
from radarlib.detection.clouds.groups import LOOK_S

BODY_M = 1.0  # a body's centre above the floor
# The map of furniture has a square of cells on the floor, then as many rings. Both wrap round.
CELL_M, RING_M, SIDE = 0.15, 0.005, 128
CELLS = 2 * SIDE**2
FURNITURE_S = 10.0  # that map's memory
SLOW_MPS = 0.2  # a still echo leaks into the speeds up to this
SNR_POINTS = 500  # the usual SNR is the mean of about this many points

ECHO = np.dtype(
    [(name, "f8") for name in ("x_m", "y_m", "z_m", "range_m", "speed_mps", "weight")]
)  # a point in level axes; its range is the slant range
CELL = np.dtype([("still_s", "f8"), ("at_s", "f8")])  # a fading sum of time, as it was at `at_s`
SCENE = np.dtype(
    [
        ("levelling", "f8", (3, 3)),
        ("body_z_m", "f8"),  # of a body's centre; NaN if the radar's height is unknown
        ("time_s", "f8"),
        ("snr_db", "f8"),
        ("snr_points", "f8"),
    ]
)


@jit
def _cells(point: Array) -> tuple[int, int]:
    """A point's square and ring. Furniture's azimuth may jump, but its range bin does not."""
    column, row = int(np.floor(point[X] / CELL_M)) % SIDE, int(np.floor(point[Y] / CELL_M)) % SIDE
    range_m = np.sqrt(point[X] ** 2 + point[Y] ** 2 + (0 if np.isnan(point[Z]) else point[Z] ** 2))
    return row * SIDE + column, SIDE**2 + int(range_m / RING_M) % SIDE**2


@jit
def _still_s(cell: Any, now_s: float) -> float:
    return cell.still_s * np.exp((cell.at_s - now_s) / FURNITURE_S) if cell.still_s else 0.0


@jit
def screen(cloud: Array, dt_s: float, scene: Any, cells: Array, config: Any, echoes: Array) -> int:
    """Write an ECHO for each point that is kept; returns how many.

    Dropped are the radar's own leakage, points far above or below any body, and furniture: slow
    points in a cell that has often had a point of no speed at all.
    """
    scene.time_s += dt_s
    now_s, count, level = scene.time_s, 0, scene.levelling
    for point in cloud:
        if point[SPEED] == 0:
            for index in _cells(point):
                cell = cells[index]
                if cell.at_s < now_s:
                    cell.still_s, cell.at_s = _still_s(cell, now_s) + min(dt_s, LOOK_S), now_s
    often_s = config.furniture_share * FURNITURE_S * (1 - np.exp(-now_s / FURNITURE_S))
    low_m, high_m = -config.reach_z_m - BODY_M, config.reach_z_m + BODY_M
    if not np.isnan(scene.body_z_m):
        low_m, high_m = scene.body_z_m - config.reach_z_m, scene.body_z_m + config.reach_z_m
    for point in cloud:
        echo = echoes[count]
        echo.x_m, echo.y_m, echo.z_m = point[X], point[Y], 0.0
        if not np.isnan(point[Z]):
            echo.y_m = level[1, 1] * point[Y] + level[1, 2] * point[Z]
            echo.z_m = level[2, 1] * point[Y] + level[2, 2] * point[Z]
            if not low_m < echo.z_m < high_m:
                continue
        echo.range_m = np.sqrt(echo.x_m**2 + echo.y_m**2 + echo.z_m**2)
        if echo.range_m <= config.min_range_m:
            continue
        if abs(point[SPEED]) < SLOW_MPS:
            square, ring = _cells(point)
            if max(_still_s(cells[square], now_s), _still_s(cells[ring], now_s)) > often_s:
                continue
        echo.speed_mps, echo.weight = point[SPEED], 1.0
        if not np.isnan(point[SNR]):  # boards differ in level, so only differences are used
            scene.snr_points = min(scene.snr_points + 1, SNR_POINTS)
            scene.snr_db += (point[SNR] - scene.snr_db) * (1 / scene.snr_points)
            echo.weight = min(max(1 + config.snr_weight * (point[SNR] - scene.snr_db), 0.2), 3.0)
        count += 1
    return count
