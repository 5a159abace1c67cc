"""Telling somebody who keeps still from a curtain that sways as slowly as a chest does.

The network often cannot, so a peak that does not move is dropped unless somebody walked to that
place, or the network stays all but certain of it for seconds.
"""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.detection.neural.maps import CELL_M, COLUMNS
from radarlib.detection.neural.peaks import MASS, RANGE, SINE, SPEED

WALKED, CERTAIN = 0, 1  # each cell's credit of either kind, from 0 to 2; 1 is enough
WALKING_MPS = 0.12
WALKING_S = 0.2  # of walking earn a credit of 1
LIKELY, ALL_BUT_CERTAIN = 0.4, 0.975  # probabilities
CERTAIN_S = 4.0  # at a probability of 1 earn a credit of 1
FADING_S = (10.0, 1.0)  # the time constants of credit that no peak renews


@jit
def _inherited(credit: Array, row: int, column: int, kind: int) -> float:
    most = 0.0
    for i in range(max(row - 2, 0), min(row + 3, len(credit))):
        for j in range(max(column - 1, 0), min(column + 2, COLUMNS)):
            most = max(most, credit[i, j, kind])
    return most


@jit
def drop_fixtures(peaks: Array, dt_s: Array, credit: Array) -> Array:
    """Zero the MASS of such `peaks` (look, peak, _). `credit` (row, column, 2) starts as zeros.

    Returns (look, peak): whether somebody walked there.
    """
    arrived = np.zeros(peaks.shape[:2], np.bool_)
    for look in range(len(peaks)):
        before, step_s = credit.copy(), min(dt_s[look], 0.2)
        for row in range(len(credit)):
            for column in range(COLUMNS):
                for kind in (WALKED, CERTAIN):
                    credit[row, column, kind] *= max(1 - dt_s[look] / FADING_S[kind], 0.0)
        for k, peak in enumerate(peaks[look]):
            row = min(max(int(peak[RANGE] / CELL_M), 0), len(credit) - 1)
            column = min(max(int((peak[SINE] + 1) * COLUMNS / 2), 0), COLUMNS - 1)
            walked = _inherited(before, row, column, WALKED)
            certain = _inherited(before, row, column, CERTAIN)
            walks = abs(peak[SPEED]) > WALKING_MPS
            if peak[MASS] > LIKELY:
                walked += walks * peak[MASS] ** 2 * step_s / WALKING_S
                certain += (
                    (peak[MASS] - ALL_BUT_CERTAIN) / (1 - ALL_BUT_CERTAIN) * step_s / CERTAIN_S
                )
                if walks or walked >= 1:
                    credit[row, column, WALKED] = 2.0 if walked >= 1 else walked
                credit[row, column, CERTAIN] = min(max(certain, 0.0), 2.0)
            if not (walks or walked >= 1 or certain >= 1):
                peak[MASS] = 0.0
            arrived[look, k] = walked >= 1
    return arrived
