"""Measurements z (frame, person, 2) of range and azimuth to the last positions (person, 2).

The two UKFs are given their first states x and P, and are told whose measurement each is.
"""

from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from benchmarks.timing import best_time


def _motion(dt_s: float, q: float) -> tuple[NDArray, NDArray]:
    """F and Q for the state (x, y, vx, vy)."""
    noise = q * np.array([[dt_s**3 / 3, dt_s**2 / 2], [dt_s**2 / 2, dt_s]])
    return np.kron([[1, dt_s], [0, 1]], np.eye(2)), np.kron(noise, np.eye(2))


def filterpy(
    z: NDArray, x: NDArray, P: NDArray, R: NDArray, q: float, dt_s: float
) -> tuple[float, NDArray]:
    from filterpy.kalman import MerweScaledSigmaPoints, UnscentedKalmanFilter

    F, Q = _motion(dt_s, q)

    def follow(person: int) -> NDArray:
        ukf = UnscentedKalmanFilter(
            dim_x=4,
            dim_z=2,
            dt=dt_s,
            hx=lambda state: np.array([np.hypot(*state[:2]), np.arctan2(*state[:2])]),
            fx=lambda state, _: F @ state,
            points=MerweScaledSigmaPoints(4, alpha=1, beta=2, kappa=0),
        )
        ukf.x, ukf.P, ukf.Q, ukf.R = x[person].copy(), P[person].copy(), Q, R
        for measured in z[:, person]:
            ukf.predict()
            ukf.update(measured)
        return ukf.x[:2]

    return best_time(lambda: np.array([follow(person) for person in range(len(x))]))


def stone_soup(
    z: NDArray, x: NDArray, P: NDArray, R: NDArray, q: float, dt_s: float
) -> tuple[float, NDArray]:
    from stonesoup.models.measurement.nonlinear import CartesianToBearingRange
    from stonesoup.models.transition.linear import LinearGaussianTimeInvariantTransitionModel
    from stonesoup.predictor.kalman import KalmanPredictor
    from stonesoup.types.angle import Bearing
    from stonesoup.types.detection import Detection
    from stonesoup.types.hypothesis import SingleHypothesis
    from stonesoup.types.state import GaussianState
    from stonesoup.updater.kalman import UnscentedKalmanUpdater

    F, Q = _motion(dt_s, q)
    motion = LinearGaussianTimeInvariantTransitionModel(transition_matrix=F, covariance_matrix=Q)
    radar = CartesianToBearingRange(ndim_state=4, mapping=(1, 0), noise_covar=R[::-1, ::-1])
    predictor = KalmanPredictor(motion)
    updater = UnscentedKalmanUpdater(radar, alpha=1, beta=2, kappa=0)
    start = datetime(2000, 1, 1)

    def follow(person: int) -> NDArray:
        state = GaussianState(x[person], P[person], start)
        for frame, (range_m, azimuth_rad) in enumerate(z[:, person], 1):
            now = start + timedelta(seconds=frame * dt_s)
            detection = Detection([Bearing(azimuth_rad), range_m], timestamp=now)
            state = updater.update(SingleHypothesis(predictor.predict(state, now), detection))
        return np.array(state.state_vector[:2, 0], float)

    return best_time(lambda: np.array([follow(person) for person in range(len(x))]))


def norfair_rs(z: NDArray) -> tuple[float, NDArray]:
    """A linear filter on x and y, with its own association and track management."""
    from norfair_rs import Detection, Tracker

    positions_m = z[..., :1] * np.stack([np.sin(z[..., 1]), np.cos(z[..., 1])], axis=-1)

    def follow() -> NDArray:
        tracker = Tracker("euclidean", distance_threshold=0.8, initialization_delay=2)
        for frame in positions_m[:, :, None]:
            tracks = tracker.update([Detection(point) for point in frame])
        return np.array([track.estimate[0] for track in tracks])

    return best_time(follow)
