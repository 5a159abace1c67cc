import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score

from radarlib.sightings import plain_points
from radarlib.tracking.assignment import assign
from radarlib.tracking.clustering import cluster, detect
from radarlib.tracking.settings import RECORD


def test_assignment_is_as_cheap_as_scipys():
    rng = np.random.default_rng(0)
    for trial in range(500):
        cost = rng.normal(size=rng.integers(0, 9, 2))
        cost = np.minimum(cost.round(), 0) if trial % 2 else cost  # ties, as gating makes them
        column = assign(cost)
        rows = np.flatnonzero(column >= 0)
        assert len(set(column[rows])) == len(rows) == min(cost.shape)
        best = cost[linear_sum_assignment(cost)].sum()
        assert cost[rows, column[rows]].sum() == pytest.approx(best)


def test_assignment_refuses_nan():
    with pytest.raises(ValueError, match="finite"):
        assign(np.full((2, 2), np.nan))


@pytest.mark.parametrize("seed", range(5))
def test_separate_groups_cluster_as_in_dbscan(seed):
    rng = np.random.default_rng(seed)
    xy = 2.0 * rng.integers(0, 3, (40, 2)) + rng.uniform(-0.15, 0.15, (40, 2))
    ours = cluster(*xy.T.copy(), rng.integers(1, 4, 40).astype(float), 0.5)
    assert adjusted_rand_score(ours, DBSCAN(0.5, min_samples=1).fit_predict(xy)) == 1


def test_a_weak_bridge_does_not_merge_two_people():
    power = np.array([1, 9, 3, 1, 0.5, 2, 8, 1])
    peaks = cluster(np.zeros(8), 0.15 * np.arange(8), power, 0.2)
    assert peaks.tolist() == [1, 1, 1, 1, 6, 6, 6, 6]


def test_a_detection_is_the_weighted_centre_of_the_points_that_count(textbook):
    points = plain_points(
        np.array([2.0, 2.2, 2.1, 4.0]),
        np.array([0.1, 0.2, 0.0, 0.0]),
        score_db=np.array([20, 20, 3, 20]),  # the third is under the threshold
        power_db=np.array([40, 30, 39, 20]),  # the fourth is a ghost
    )
    found = np.empty_like(points)
    assert detect(points, textbook.vector().view(RECORD)[0], found) == 1
    assert found[0]["range_m"] == pytest.approx((10 * 2.0 + 2.2) / 11)
    assert found[0]["azimuth_rad"] == pytest.approx((10 * 0.1 + 0.2) / 11)
