"""From the network's outputs to people."""

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.detection.neural.maps import CELL_M, COLUMNS

MAX_PEAKS = 14
LEAST_CELL, LEAST_PEAK = 0.004, 0.1  # probabilities
REACH_M, REACH_SINE = 0.5, 0.2  # a peak gathers votes this far away; sideways, the larger of both
MASS, RANGE, SINE, SPEED, ERRORS, PEAK_COLUMNS = 0, 1, 2, 3, 4, 7  # three ERRORS follow the SPEED


@jit
def _votes(out: Array) -> Array:
    """(vote, PEAK_COLUMNS): each likely cell's probability, and the person that it points at."""
    votes, count = np.empty((out.shape[0] * COLUMNS, PEAK_COLUMNS)), 0
    least, column = np.log(LEAST_CELL), 2 / COLUMNS
    for i in range(out.shape[0]):
        for j in range(COLUMNS):
            cell, vote = out[i, j], votes[count]
            if cell[0] > least:
                vote[MASS] = 1 / (1 + np.exp(-cell[0]))
                vote[RANGE] = (i + 0.5 + cell[1]) * CELL_M
                vote[SINE] = (j + 0.5 + cell[2]) * column - 1
                vote[SPEED] = cell[3]
                for k, unit in enumerate((CELL_M, column, 1.0)):
                    vote[ERRORS + k] = unit * np.exp(min(max(cell[4 + k], -4.0), 2.0))
                count += 1
    return votes[:count]


@jit
def _nearest(votes: Array, range_m: float, sine: float) -> int:
    """The nearest vote within reach that has probability left, or -1."""
    nearest, least, sideways = -1, 1.0, max(REACH_M / max(range_m, 0.1), REACH_SINE)
    for k in range(len(votes)):
        along, across = (votes[k, RANGE] - range_m) / REACH_M, (votes[k, SINE] - sine) / sideways
        if votes[k, MASS] > 0 and along * along + across * across < least:
            nearest, least = k, along * along + across * across
    return nearest


@jit
def _gather(votes: Array, best: int, peak: Array) -> None:
    """Move up to one person's worth of probability into `peak`, from around the `best` vote."""
    k = best
    while k >= 0 and peak[MASS] < 1 - 1e-9:
        taken = min(votes[k, MASS], 1 - peak[MASS])
        votes[k, MASS] -= taken
        peak[MASS] += taken
        for column in range(RANGE, PEAK_COLUMNS):
            peak[column] += taken * votes[k, column]
        k = _nearest(votes, votes[best, RANGE], votes[best, SINE])
    for column in range(RANGE, PEAK_COLUMNS):
        peak[column] /= max(peak[MASS], 1e-9)


@jit
def find_peaks(out: Array) -> Array:
    """(look, MAX_PEAKS, PEAK_COLUMNS) from the outputs (look, row, column, OUTPUTS).

    The cells' probabilities add up to the expected number of people. So a peak's MASS is the chance
    that it is somebody, however unsure their place, and a blob worth two people gives two peaks.
    Unused rows have no MASS.
    """
    peaks = np.zeros((len(out), MAX_PEAKS, PEAK_COLUMNS))
    for look in range(len(out)):
        votes = _votes(out[look])
        for peak in peaks[look]:
            best, most = -1, LEAST_PEAK / 5
            for k in range(len(votes)):  # np.argmax would take longer to compile
                if votes[k, MASS] > most:
                    best, most = k, votes[k, MASS]
            if best < 0:
                break
            _gather(votes, best, peak)
    return peaks


def merge_near(peaks: Array, near_m: float) -> None:
    """Make each look's peaks within `near_m` into one, at their centre and as likely as the best.

    There one body fills much of the view, and its arms can pass for more people.
    """
    mass = peaks[..., MASS] * (peaks[..., RANGE] < near_m)
    for look in np.flatnonzero(np.count_nonzero(mass, axis=1) > 1):
        own, near = peaks[look], np.flatnonzero(mass[look])
        merged = mass[look] @ own / mass[look].sum()
        own[near] = 0
        own[near[0]], own[near[0], MASS] = merged, mass[look].max()
