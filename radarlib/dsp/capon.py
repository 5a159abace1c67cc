"""Capon's beamformer for two antennas, where the matrix inverse has a closed form."""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit_fast

MIN_LOADING = 1e-3  # of the noise; keeps an all-zero frame invertible


@jit_fast
def capon(covariance: Array, phase_rad: Array, loading: float, epsilon: float) -> Array:
    """The power 2 / (a* R⁻¹ a) for steering vectors a = (exp(i phase), 1): (frame, cell, angle).

    `covariance` is (frame, 4 or more, cell), as from `spectra.covariances`. R is loaded with
    `loading` times its mean diagonal. `epsilon` above 0 selects the robust form.
    """
    count, _, cells = covariance.shape
    image = np.empty((count, cells, len(phase_rad)), np.float32)
    cos, sin = np.cos(phase_rad).astype(np.float32), np.sin(phase_rad).astype(np.float32)
    for f in range(count):
        for k in range(cells):
            aa, bb = float(covariance[f, 0, k]), float(covariance[f, 1, k])
            real, imag = covariance[f, 2, k], covariance[f, 3, k]
            load = loading * (aa + bb) / 2 + MIN_LOADING
            mean = np.float32((aa + bb) / 2 + load)
            determinant = np.float32((aa + load) * (bb + load) - real * real - imag * imag)
            if epsilon > 0:
                for a in range(len(cos)):
                    aligned = real * cos[a] + imag * sin[a]
                    image[f, k, a] = _robust(mean, determinant, aligned, epsilon)
            else:
                for a in range(len(cos)):
                    image[f, k, a] = determinant / (mean - real * cos[a] - imag * sin[a])
    return image


@jit_fast
def _robust(mean: Any, determinant: Any, aligned: float, epsilon: float) -> float:
    """The most power for any steering vector within |a - nominal|² <= epsilon.

    After Stoica, Wang and Li 2003, in R's eigenbasis. R has the mean diagonal `mean`, and
    nominal* R nominal = 2 (mean + aligned).
    """
    gap = np.sqrt(max(mean * mean - determinant, 1e-12 * mean * mean))
    large = mean + gap
    small = determinant / large
    along = 1 + min(max(aligned / gap, -1.0), 1.0)  # |nominal|² on each eigenvector
    across = 2 - along
    multiplier = (np.sqrt(2 / epsilon) - 1) / large  # a lower bound, from which Newton rises
    for _ in range(60):
        u, v = 1 / (1 + multiplier * large), 1 / (1 + multiplier * small)
        excess = along * u * u + across * v * v - epsilon
        if excess < 1e-6 * epsilon:
            break
        multiplier += excess / (2 * (along * large * u**3 + across * small * v**3))
    first, second = along * (1 - u) ** 2, across * (1 - v) ** 2  # |a|² on each eigenvector
    return (first + second) / (first / large + second / small)
