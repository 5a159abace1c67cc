import numpy as np
import pytest

from radarlib.dsp.cfar import cell_averaging, ordered_statistic

GUARD, TRAINING = 2, 8


@pytest.fixture(scope="module")
def noise():
    return np.random.default_rng(0).exponential(7.0, (400, 60, 16)).astype(np.float32)


def interior(ratio):
    return ratio[:, GUARD + TRAINING : -GUARD - TRAINING]


def test_cell_averaging_has_the_closed_form_false_alarm_rate(noise):
    n, threshold = 2 * TRAINING, 5.0
    rate = np.mean(interior(cell_averaging(noise, GUARD, TRAINING)) > threshold)
    assert rate == pytest.approx((1 + threshold / n) ** -n, rel=0.06)


def test_ordered_statistic_has_rohlings_false_alarm_rate(noise):
    n, k, threshold = 2 * TRAINING, 13, 3.0
    rate = np.mean(interior(ordered_statistic(noise, GUARD, TRAINING, 0.75)) > threshold)
    assert rate == pytest.approx(
        np.prod([(n - i) / (n - i + threshold) for i in range(k)]), rel=0.06
    )


@pytest.mark.parametrize("cell", [0, 1, 5, 30, 58, 59])
def test_edges_use_the_training_cells_that_exist(noise, cell):
    image = noise[:2]
    used = image[:, [k for k in range(60) if GUARD < abs(k - cell) <= GUARD + TRAINING]]
    mean, median = used.mean(axis=1), np.sort(used, axis=1)[:, used.shape[1] // 2]
    averaged = cell_averaging(image, GUARD, TRAINING)
    ordered = ordered_statistic(image, GUARD, TRAINING, 0.5)
    np.testing.assert_allclose(averaged[:, cell], image[:, cell] / mean, rtol=1e-5)
    np.testing.assert_allclose(ordered[:, cell], image[:, cell] / median, rtol=1e-5)
