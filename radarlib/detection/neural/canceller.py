"""Taking out of each range's still echo what the nearer ranges predict of it.

A sitter's ghosts lie farther away and move in step with them. Another sitter does not.
"""

import numpy as np
from scipy.linalg import blas, lapack

from radarlib.base import Array

MEMORY_S = 8.0  # of the covariance
LOADING = 0.01  # of each echo's power, beside its noise
GUARD_ROWS = 2  # a body is this deep, and should not cancel itself


class Canceller:
    """Least squares, through the Cholesky factor L of the echoes' running covariance.

    With the nearest echo first, L⁻¹ x is what each echo adds to those before it. The part of L near
    its diagonal puts back only what an echo's own row and the guard rows have added.
    """

    def __init__(self, rows: int, antennas: int) -> None:
        row = np.repeat(np.arange(rows), antennas)
        self._near = np.asfortranarray(row[:, None] - row < GUARD_ROWS)
        self._covariance = np.zeros((len(row), len(row)), np.complex64, order="F")

    def __call__(self, drift: Array, echoes: Array, noise: Array, dt_s: float) -> Array:
        """Learn from `drift` (row, rx), and give what is left of `echoes` (row, rx, kind).

        `noise` (row,) is the noise power of both.
        """
        rate, antennas = min(dt_s / MEMORY_S, 1.0), drift.shape[1]
        self._covariance = blas.cherk(
            rate, drift.reshape(-1, 1), 1 - rate, self._covariance, lower=True, overwrite_c=True
        )
        loaded = self._covariance.copy(order="F")
        np.fill_diagonal(loaded, (1 + LOADING) * loaded.diagonal() + noise.repeat(antennas))
        factor = lapack.cpotrf(loaded, lower=True, clean=False, overwrite_a=True)[0]
        added = blas.ctrsm(1, factor, echoes.reshape(len(factor), -1), lower=True)
        return ((factor * self._near) @ added).reshape(echoes.shape)
