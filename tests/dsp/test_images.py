import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.signal import lfilter

from radarlib.core.detections import join
from radarlib.detection.capon import CaponDetector
from radarlib.dsp.capon import MIN_LOADING, capon
from radarlib.dsp.spectra import covariances, folded, hann, noise_probes, windowed_dft

C = 299_792_458.0


def noise_frames(sensor, count, std=4.0, seed=0):
    return np.random.default_rng(seed).normal(2000, std, (count, *sensor.frame_shape))


def point_echo(sensor, range_m, azimuth_deg, speed_mps=0.8, amplitude=60):
    """One frame (rx, chirp, sample) of the FMCW beat signal, from the sweep's own numbers."""
    ramp_s = sensor.samples / sensor.sample_rate_hz + 3.1125e-6
    slope = (sensor.end_frequency_hz - sensor.start_frequency_hz) / ramp_s
    fast_s = 3.1125e-6 + np.arange(sensor.samples) / sensor.sample_rate_hz
    slow_s = (np.arange(sensor.chirps) - sensor.chirps / 2) * sensor.chirp_period_s
    extra_m = [2.5e-3 * np.sin(np.radians(azimuth_deg)) * (rx == 1) for rx in sensor.rx_antennas]
    path_m = 2 * (range_m + speed_mps * slow_s[:, None]) + np.reshape(extra_m, (-1, 1, 1))
    return amplitude * np.cos(2 * np.pi * (sensor.start_frequency_hz + slope * fast_s) * path_m / C)


def see(sensor, images, frames):
    codes = np.clip(frames.round(), 0, 4095).astype(np.uint16)
    return CaponDetector(sensor, images)(codes, np.full(len(frames), 0.1))


def strongest(detections):
    points = detections.points[detections.first[-2] :]
    return points[points["score_db"].argmax()]


def as_terms(matrix):
    a, b, cross = matrix[0, 0].real, matrix[1, 1].real, matrix[0, 1]
    return np.float32([a, b, cross.real, cross.imag]).reshape(1, 4, 1)


def random_covariance(seed):
    x = np.random.default_rng(seed).normal(size=(2, 4, 2)) @ [1, 1j]
    return x @ x.conj().T


@pytest.mark.parametrize(("chirps", "samples"), [(64, 64), (5, 33), (2, 128)])
def test_covariances_equal_those_of_numpys_fft(chirps, samples):
    frames = np.random.default_rng(0).integers(0, 4096, (2, 3, chirps, samples), dtype=np.uint16)
    bins = np.arange(samples // 2)
    ours = covariances(
        frames, np.array([0, 2]), folded(windowed_dft(samples, bins)), noise_probes(chirps)
    )
    x = frames - frames.mean(axis=3, keepdims=True)
    x -= x.mean(axis=2, keepdims=True)
    spectra = np.fft.rfft(x * hann(samples))[..., bins] / np.linalg.norm(hann(samples))
    a, b = spectra[:, 0], spectra[:, 2]
    terms = [abs(a) ** 2, abs(b) ** 2, (a * b.conj()).real, (a * b.conj()).imag]
    expected = np.stack(terms, axis=1).sum(axis=2) / (chirps - 1)
    np.testing.assert_allclose(ours[:, :4], expected, atol=1e-4 * expected.max())


@pytest.mark.parametrize("seed", range(5))
def test_capon_equals_the_matrix_inverse(seed):
    matrix, phase = random_covariance(seed), np.linspace(-3, 3, 13)
    loaded = matrix + (0.05 * matrix.trace().real / 2 + MIN_LOADING) * np.eye(2)
    steering = np.stack([np.exp(1j * phase), np.ones(13)])
    expected = 2 / np.sum(steering.conj() * np.linalg.solve(loaded, steering), axis=0).real
    np.testing.assert_allclose(capon(as_terms(matrix), phase, 0.05, 0.0)[0, 0], expected, 1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_robust_capon_equals_a_numerical_optimum(seed):
    matrix, nominal, epsilon = random_covariance(seed), np.array([np.exp(0.7j), 1]), 0.3
    inverse = np.linalg.inv(matrix + (0.01 * matrix.trace().real / 2 + MIN_LOADING) * np.eye(2))

    def steering(error):
        return nominal + error[:2] + 1j * error[2:]

    best = minimize(
        lambda error: (steering(error).conj() @ inverse @ steering(error)).real,
        np.zeros(4),
        constraints={"type": "ineq", "fun": lambda error: epsilon - error @ error},
        tol=1e-12,
    )
    expected = np.linalg.norm(steering(best.x)) ** 2 / best.fun
    ours = capon(as_terms(matrix), np.array([0.7]), 0.01, epsilon)
    assert ours.item() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("form", [{}, {"cfar": "ca"}, {"robust_epsilon": 0.1}])
@pytest.mark.parametrize(
    "chirp",
    [
        {},
        {"end_frequency_hz": 60.96e9},
        {"start_frequency_hz": 58e9, "end_frequency_hz": 63.5e9, "samples": 512, "chirps": 16},
        {"rx_antennas": (3, 1), "samples": 128, "sample_rate_hz": 1e6},
    ],
)
@pytest.mark.parametrize(("range_m", "azimuth_deg"), [(1.3, 35), (4.1, -20)])
def test_a_point_target_is_found_where_it_is(sensor, images, form, chirp, range_m, azimuth_deg):
    sensor = sensor.model_copy(update=chirp)
    frames = noise_frames(sensor, 5)
    frames += point_echo(sensor, 2.5, 0, speed_mps=0, amplitude=400)  # furniture
    frames[-1] += point_echo(sensor, range_m, azimuth_deg)
    detections = see(sensor, images.model_copy(update=form), frames)
    points = detections.points[detections.first[-2] :]
    peak = points[(points["power_db"] - 35 * np.log10(points["range_m"])).argmax()]
    assert peak["range_m"] == pytest.approx(range_m, abs=0.1)
    assert np.degrees(peak["azimuth_rad"]) == pytest.approx(azimuth_deg, abs=1)
    assert peak["score_db"] > 10


def test_coloured_noise_becomes_flat_and_a_step_in_it_is_followed_at_once(sensor, images):
    frames = lfilter([1, 1.5, 0.7], 1, noise_frames(sensor, 80, std=8) - 2000)
    frames[60:] *= 10**0.5
    detector = CaponDetector(sensor, images)
    power = detector.covariance((frames + 2000).astype(np.uint16), np.full(80, 0.1))[:, :2]
    np.testing.assert_allclose(power[20:].mean(axis=(0, 1)), 1, atol=0.2)
    assert power[60].mean() == pytest.approx(1, abs=0.2)


def test_steady_motion_fades_and_a_newcomer_does_not(sensor, images):
    frames = noise_frames(sensor, 20) + point_echo(sensor, 2.0, 10)
    frames[-1] += point_echo(sensor, 4.0, -30, amplitude=20)
    detections = see(sensor, images, frames)
    found = detections.points[detections.points["score_db"] > 6]
    assert len(found) > 0
    np.testing.assert_allclose(found["range_m"], 4.0, atol=0.35)


@pytest.mark.parametrize("epsilon", [0.0, 0.1])
@pytest.mark.parametrize("fault", ["zero", "saturated", "dead antenna", "twin antennas", "clipped"])
def test_a_singular_covariance_gives_the_right_answer(sensor, images, fault, epsilon):
    frames = noise_frames(sensor, 5)
    frames[-1] += point_echo(sensor, 3.0, 25, amplitude=3000 if fault == "clipped" else 60)
    if fault in ("zero", "saturated"):
        frames[:] = 0 if fault == "zero" else 4095
    elif fault != "clipped":
        frames[:, 0] = 0 if fault == "dead antenna" else frames[:, 2]
    detections = see(sensor, images.model_copy(update={"robust_epsilon": epsilon}), frames)
    assert np.isfinite(detections.features).all()
    if fault in ("zero", "saturated"):
        assert len(detections.points) == 0
    else:
        assert strongest(detections)["range_m"] == pytest.approx(3.0, abs=0.2)
        expected_deg = 25 if fault == "clipped" else 0
        assert np.degrees(strongest(detections)["azimuth_rad"]) == pytest.approx(
            expected_deg, abs=1.5
        )


def test_gain_changes_nothing(sensor, images):
    frames = noise_frames(sensor, 8, std=8) - 2000
    frames[-1] += point_echo(sensor, 2.2, 5)
    quiet, loud = see(sensor, images, frames + 2000), see(sensor, images, 10 * frames + 2000)
    assert strongest(quiet)["score_db"] == pytest.approx(strongest(loud)["score_db"], abs=0.2)
    np.testing.assert_allclose(quiet.features, loud.features, atol=0.02)


def test_blocks_of_any_size_give_the_same_result(sensor, images):
    frames = noise_frames(sensor, 9)
    frames[4:] += point_echo(sensor, 2.2, 5)
    frames, dt_s, detector = (
        frames.astype(np.uint16),
        np.full(9, 0.1),
        CaponDetector(sensor, images),
    )
    whole = CaponDetector(sensor, images)(frames, dt_s)
    parts = join([detector(frames[a:b], dt_s[a:b]) for a, b in [(0, 1), (1, 6), (6, 9)]])
    assert len(whole.points) > 0
    assert whole.points.tobytes() == parts.points.tobytes()
    np.testing.assert_allclose(whole.features, parts.features, atol=1e-6)
