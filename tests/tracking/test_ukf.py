import numpy as np
import pytest
from filterpy.kalman import MerweScaledSigmaPoints, UnscentedKalmanFilter

from radarlib.tracking import ukf
from radarlib.tracking.management import TRACK

VARIANCE = (0.02, 0.01, 0.3)


def motion(dt, q, damping=1.0):
    f = np.kron([[1, dt], [0, damping]], np.eye(2))
    return f, q * np.kron([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]], np.eye(2))


def radar(x):
    distance = np.hypot(x[0], x[1])
    return np.array([distance, np.arctan2(x[0], x[1]), x[:2] @ x[2:] / distance])


def new_filter(x, p):
    track = np.zeros(1, TRACK)[0]
    track["x"], track["P"] = x, p
    return track


@pytest.mark.parametrize(("q", "damping"), [(0.1, 1.0), (500.0, 1.0), (2.0, 0.8)])
def test_a_linear_problem_gives_the_exact_kalman_filter(q, damping):
    rng = np.random.default_rng(0)
    h, x, p = rng.normal(size=(3, 4)), rng.normal(size=4), np.eye(4)
    ours = new_filter(x, p)
    for z, dt in zip(rng.normal(size=(30, 3)), rng.uniform(0.01, 0.5, 30), strict=True):
        f, noise = motion(dt, q, damping)
        x, p = f @ x, f @ p @ f.T + noise
        s = h @ p @ h.T + np.diag(VARIANCE)
        gain, innovation = p @ h.T @ np.linalg.inv(s), z - h @ x
        x, p = x + gain @ innovation, p - gain @ s @ gain.T

        ukf.predict(ours, dt, q, damping)
        ukf.draw_sigma_points(ours)
        ours["Z"] = ours["X"] @ h.T
        ukf.unscented_transform(ours)
        distance = ukf.innovate(ours, tuple(z), VARIANCE)
        ukf.update(ours, tuple(z), VARIANCE)
        assert distance == pytest.approx(innovation @ np.linalg.solve(s, innovation))
        np.testing.assert_allclose(ours["x"], x, atol=1e-8)
        np.testing.assert_allclose(ours["P"], p, atol=1e-8)


def test_the_radar_problem_equals_filterpy():
    rng, start = np.random.default_rng(1), np.array([-1.0, 2.0, 0.5, 0.2])
    f, noise = motion(0.1, 1.5)
    points = MerweScaledSigmaPoints(4, alpha=1, beta=2, kappa=0)
    peer = UnscentedKalmanFilter(4, 3, 0.1, hx=radar, fx=lambda x, dt: f @ x, points=points)
    peer.x, peer.P, peer.Q, peer.R = start, 0.2 * np.eye(4), noise, np.diag(VARIANCE)
    ours, truth = new_filter(peer.x, peer.P), start
    for _ in range(40):
        truth = f @ truth
        z = radar(truth) + rng.normal(0, np.sqrt(VARIANCE))
        peer.predict()
        peer.update(z)
        ukf.predict(ours, 0.1, 1.5, 1.0)
        ukf.draw_sigma_points(ours)
        ukf.measure_sigma_points(ours)
        ukf.unscented_transform(ours)
        ukf.update(ours, tuple(z), VARIANCE)
        np.testing.assert_allclose(ours["x"], peer.x, atol=1e-9)
        np.testing.assert_allclose(ours["P"], peer.P, atol=1e-9)


def test_a_new_track_has_the_measurements_own_scatter():
    z, variance, ours = (3.0, 0.6, 0.0), (0.01, 0.002, 1e12), new_filter(0, 0)
    ukf.start(ours, z, variance)
    r, azimuth = np.random.default_rng(0).normal(z[:2], np.sqrt(variance[:2]), (100_000, 2)).T
    np.testing.assert_allclose(ours["x"], [3 * np.sin(0.6), 3 * np.cos(0.6), 0, 0])
    sampled = np.cov(r * np.sin(azimuth), r * np.cos(azimuth))
    np.testing.assert_allclose(ours["P"][:2, :2], sampled, atol=3e-4)
