from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score

from radarlib.core.detections import offsets, plain_points
from radarlib.tracking.assignment import assign
from radarlib.tracking.clustering import FEW, cluster, detect
from radarlib.tracking.neighbours import in_boxes
from radarlib.tracking.settings import RECORD


def test_assignment_gains_as_much_as_scipys():
    rng = np.random.default_rng(0)
    for trial in range(1500):
        gain = rng.normal(0.5, 1, rng.integers(0, 14, 2))
        gain = gain.round() if trial % 2 else gain  # ties
        allowed = rng.random(gain.shape) < rng.random()
        row, column = np.nonzero(allowed)
        pair = assign(offsets(allowed.sum(axis=1)), column, gain[allowed], gain.shape[1])
        chosen = pair[pair >= 0]
        assert row[chosen].tolist() == np.flatnonzero(pair >= 0).tolist()
        assert len(set(column[chosen])) == len(chosen)
        assert (gain[allowed][chosen] > 0).all()
        dense = np.maximum(gain * allowed, 0)
        best = dense[linear_sum_assignment(dense, maximize=True)].sum()
        assert gain[allowed][chosen].sum() == pytest.approx(best)


def test_a_pair_without_a_number_for_its_gain_is_not_chosen():
    pair = assign(np.array([0, 2, 3]), np.array([0, 1, 0]), np.array([np.nan, 1, np.nan]), 2)
    assert pair.tolist() == [1, -1]


def test_boxes_hold_the_points_that_comparing_each_with_each_finds():
    rng = np.random.default_rng(0)
    for trial in range(500):
        points = rng.normal(size=(rng.integers(0, 60), 2)) * rng.choice([0, 1, 30], 2)
        boxes = abs(rng.normal(size=(rng.integers(0, 20), 4))) * rng.choice([0, 1, 5], 4)
        if trial % 2:  # points on the edges
            points, boxes = points.round(), boxes.round()
        if trial % 5 == 0:
            points[rng.random(points.shape) < 0.05] = rng.choice([np.nan, np.inf, -1e300])
            boxes[rng.random(boxes.shape) < 0.05] = np.nan
        first, near = in_boxes(boxes, points)
        inside = (abs(points - boxes[:, None, :2]) <= boxes[:, None, 2:]).all(axis=2)
        found = [sorted(near[start:stop]) for start, stop in pairwise(first)]
        assert found == [np.flatnonzero(row).tolist() for row in inside]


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


@pytest.mark.parametrize("seed", range(10))
def test_few_points_cluster_as_they_do_among_many(seed):
    rng = np.random.default_rng(seed)
    x_m, y_m, power = *rng.uniform(0, 2, (2, 2 * FEW)), rng.integers(1, 4, 2 * FEW).astype(float)
    x_m[FEW:] += 10
    alone = cluster(x_m[:FEW], y_m[:FEW], power[:FEW], 0.5)
    assert len(set(alone)) < FEW
    assert alone.tolist() == cluster(x_m, y_m, power, 0.5)[:FEW].tolist()
