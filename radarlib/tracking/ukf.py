"""An unscented Kalman filter for one person, in the notation of Wan and van der Merwe.

The state x is (x, y, vx, vy) and a measurement z is (range, azimuth, radial speed). Sigma points
use alpha = 1, beta = 2 and kappa = 0: no weight is negative, so P stays positive definite.
Every function works in place on a FILTER record, and allocates nothing.
"""

from typing import Any

import numpy as np

from radarlib.core.compiled import jit

N, M = 4, 3  # sizes of x and z
SIGMAS = 2 * N + 1
OUTER_WEIGHT = 1 / (2 * N)  # of each outer sigma point
CENTRE_WEIGHT = 2.0  # of the centre, in covariances; in means it is 0
START_SPEED_STD_MPS = 1.0

FILTER = [
    ("x", "f8", (N,)),
    ("P", "f8", (N, N)),
    ("root", "f8", (N, N)),  # scratch: a Cholesky factor
    ("X", "f8", (SIGMAS, N)),  # sigma points
    ("Z", "f8", (SIGMAS, M)),  # their measurements
    ("z", "f8", (M,)),  # expected measurement
    ("Pzz", "f8", (M, M)),  # its covariance, without the measurement noise
    ("Pxz", "f8", (N, M)),
    ("S", "f8", (M, M)),  # Pzz + R
    ("y", "f8", (M,)),  # innovation, whitened by S
]
Filter = Any
Triple = tuple[float, float, float]


@jit
def cholesky(matrix: Any, root: Any, size: int) -> None:
    """The lower triangle of `root`, with root rootᵀ = matrix."""
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            root[i, j] = np.sqrt(max(rest, 1e-18)) if i == j else rest / root[j, j]


@jit
def start(f: Filter, z: Triple, variance: Triple) -> None:
    """Begin at one measurement."""
    sin, cos = np.sin(z[1]), np.cos(z[1])
    prior = START_SPEED_STD_MPS**2
    gain = prior / (prior + variance[2])
    for i in range(N * N):
        f.P[i // N, i % N] = 0.0
    for at, radial, along, across in (
        (0, z[0], variance[0], variance[1] * max(z[0], 0.1) ** 2),
        (2, gain * z[2], (1 - gain) * prior, prior),
    ):
        f.x[at], f.x[at + 1] = radial * sin, radial * cos
        f.P[at, at] = along * sin**2 + across * cos**2
        f.P[at + 1, at + 1] = along * cos**2 + across * sin**2
        f.P[at, at + 1] = f.P[at + 1, at] = (along - across) * sin * cos


@jit
def predict(f: Filter, dt_s: float, q: float, damping: float) -> None:
    """Constant velocity, times `damping`, under white acceleration of spectral density q.

    The model is linear, so the unscented transform equals F P Fᵀ + Q, which is what we compute.
    """
    for i in range(2):
        f.x[i] += dt_s * f.x[i + 2]
        f.x[i + 2] *= damping
        for j in range(N):
            f.P[i, j] += dt_s * f.P[i + 2, j]
            f.P[i + 2, j] *= damping
    for i in range(2):
        for j in range(N):
            f.P[j, i] += dt_s * f.P[j, i + 2]
            f.P[j, i + 2] *= damping
    for i in range(2):
        f.P[i, i] += q * dt_s**3 / 3
        f.P[i, i + 2] += q * dt_s**2 / 2
        f.P[i + 2, i] += q * dt_s**2 / 2
        f.P[i + 2, i + 2] += q * dt_s


@jit
def draw_sigma_points(f: Filter) -> None:
    cholesky(f.P, f.root, N)
    for i in range(N):
        f.X[0, i] = f.x[i]
        for j in range(N):
            step = np.sqrt(N) * f.root[i, j] if j <= i else 0.0
            f.X[1 + j, i] = f.x[i] + step
            f.X[1 + N + j, i] = f.x[i] - step


@jit
def measure_sigma_points(f: Filter) -> None:
    """The radar's view of each sigma point. Azimuths are kept within half a turn of the centre."""
    for s in range(SIGMAS):
        x, y, vx, vy = f.X[s, 0], f.X[s, 1], f.X[s, 2], f.X[s, 3]
        f.Z[s, 0] = max(np.sqrt(x * x + y * y), 1e-9)
        if s == 0:
            f.Z[s, 1] = np.arctan2(x, y)
        elif x == f.x[0] and y == f.x[1]:
            f.Z[s, 1] = f.Z[0, 1]
        else:
            f.Z[s, 1] = f.Z[0, 1] + np.arctan2(x * f.x[1] - y * f.x[0], x * f.x[0] + y * f.x[1])
        f.Z[s, 2] = (x * vx + y * vy) / f.Z[s, 0]


@jit
def unscented_transform(f: Filter) -> None:
    """The moments z, Pzz and Pxz of the measured sigma points."""
    for i in range(M):
        total = 0.0
        for s in range(1, SIGMAS):
            total += f.Z[s, i]
        f.z[i] = OUTER_WEIGHT * total
    for i in range(M):
        for j in range(i + 1):
            total = 0.0
            for s in range(SIGMAS):
                weight = OUTER_WEIGHT if s else CENTRE_WEIGHT
                total += weight * (f.Z[s, i] - f.z[i]) * (f.Z[s, j] - f.z[j])
            f.Pzz[i, j] = f.Pzz[j, i] = total
        for j in range(N):
            total = 0.0
            for s in range(1, SIGMAS):
                total += (f.X[s, j] - f.x[j]) * (f.Z[s, i] - f.z[i])
            f.Pxz[j, i] = OUTER_WEIGHT * total


@jit
def innovate(f: Filter, z: Triple, variance: Triple) -> float:
    """Compare with a measurement of diagonal noise R; returns the squared Mahalanobis distance."""
    for i in range(M):
        for j in range(M):
            f.S[i, j] = f.Pzz[i, j]
        f.S[i, i] += variance[i]
    cholesky(f.S, f.root, M)
    distance = 0.0
    for i in range(M):
        rest = z[i] - f.z[i]
        for k in range(i):
            rest -= f.root[i, k] * f.y[k]
        f.y[i] = rest / f.root[i, i]
        distance += f.y[i] ** 2
    return distance


@jit
def update(f: Filter, z: Triple, variance: Triple) -> None:
    """x += K (z - expected) and P -= K S Kᵀ, with K = Pxz S⁻¹. Overwrites Pxz with K √S."""
    innovate(f, z, variance)
    for i in range(N):
        for j in range(M):
            for k in range(j):
                f.Pxz[i, j] -= f.Pxz[i, k] * f.root[j, k]
            f.Pxz[i, j] /= f.root[j, j]
            f.x[i] += f.Pxz[i, j] * f.y[j]
    for i in range(N):
        for j in range(i + 1):
            for k in range(M):
                f.P[i, j] -= f.Pxz[i, k] * f.Pxz[j, k]
            f.P[j, i] = f.P[i, j]
