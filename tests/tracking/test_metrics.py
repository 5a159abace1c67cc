from datetime import datetime

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import multivariate_normal
from stonesoup.metricgenerator.ospametric import GOSPAMetric
from stonesoup.types.state import State

from radarlib.evaluation.metrics import reward, score_frames, summarise
from radarlib.tracking.management import REPORT

COVARIANCE = np.array([[0.3, 0.1], [0.1, 0.2]])


def reports(xy, ids=1, scale=1.0):
    xy = np.reshape(xy, (-1, 2))
    out = np.zeros(len(xy), REPORT)
    out["id"], out["x_m"], out["y_m"] = ids, xy[:, 0], xy[:, 1]
    out["var_x_m2"], out["cov_xy_m2"], _, out["var_y_m2"] = scale * COVARIANCE.ravel()
    return out


def score(tracks, counts, truth, starts=None):
    starts = np.array(starts or [0, len(truth)])
    return score_frames(tracks, np.array(counts), np.array(truth, "f4"), starts, False)


def test_gospa_equals_stone_soups():
    rng, now, peer = np.random.default_rng(0), datetime(2022, 1, 1), GOSPAMetric(p=1, c=1)
    for _ in range(40):
        tracks, people = (rng.uniform(0, 2, (rng.integers(1, 6), 2)) for _ in range(2))
        states = [[State(xy, timestamp=now) for xy in group] for group in (tracks, people)]
        expected = peer.compute_gospa_metric(*states)[0].value["distance"]
        ours = score(reports(tracks), [len(tracks)], people[None])["gospa_m"][0]
        assert ours == pytest.approx(expected, abs=1e-5)


def test_the_reward_is_equation_4_under_the_best_matching():
    tracks, people = [[0, 1], [5, 5], [2, 3]], np.array([[2.2, 2.7], [0.1, 1.4]])
    densities = [
        multivariate_normal(tracks[2], COVARIANCE).pdf(people[0]),
        multivariate_normal(tracks[0], COVARIANCE).pdf(people[1]),
    ]
    assert reward(reports(tracks), people) == pytest.approx(-1 / 2 - (1 - np.mean(densities)))


@pytest.mark.parametrize(
    ("tracks", "people", "expected"), [(0, 0, 0), (2, 0, -2), (0, 3, -2), (1, 1, 0), (1, 4, -0.75)]
)
def test_the_reward_at_its_edges(tracks, people, expected):
    exact = reports(np.ones((tracks, 2)), scale=0.01)  # a density far above 1 is clipped
    assert reward(exact, np.ones((people, 2))) == expected


def test_a_summary_by_hand():
    absent = [np.nan, np.nan]
    truth = [[[0, 2], absent], [[0, 2], absent], [[0, 2], [3, 3]], [absent, absent]]
    tracks = reports([[0.3, 2.4], [0, 2.1], [7, 7]], ids=[1, 2, 3])
    summary = summarise(score(tracks, [1, 0, 2, 0], truth))
    assert summary["gospa_m"] == pytest.approx((0.5 + 0.5 + (0.1 + 1) + 0) / 4)
    assert summary["rmse_m"] == pytest.approx(np.sqrt((0.25 + 0.01) / 2))
    assert summary["rmse_x_m"] == pytest.approx(np.sqrt(0.09 / 2))
    assert summary["count_accuracy"] == 0.75
    assert summary["id_switches"] == 1  # across the gap


def test_identities_start_anew_in_each_recording():
    tracks = reports([[0, 2]] * 4, ids=[1, 1, 2, 2])
    assert score(tracks, [1] * 4, [[[0, 2]]] * 4, starts=[0, 2, 4])["switches"].sum() == 0


def test_a_true_covariance_has_nees_2_and_covers_95_percent():
    errors = np.random.default_rng(0).multivariate_normal([0, 0], 0.05 * COVARIANCE, 20_000)
    summary = summarise(score(reports(errors, scale=0.05), [1] * 20_000, np.zeros((20_000, 1, 2))))
    assert summary["nees"] == pytest.approx(2, abs=0.05)
    assert summary["in_ellipse"] == pytest.approx(0.95, abs=0.005)


def test_a_crowd_scores_as_if_every_pair_were_tried():
    rng = np.random.default_rng(0)
    for _ in range(40):
        side_m, scale = rng.uniform(2, 20), rng.uniform(0.02, 2)
        tracks, people = (rng.uniform(0, side_m, (rng.integers(20, 60), 2)) for _ in range(2))
        people = people.astype("f4")
        gaps, pairs = tracks[:, None] - people, min(len(tracks), len(people))
        miss = 1 - np.minimum(multivariate_normal(cov=scale * COVARIANCE).pdf(gaps), 1)
        cut_m = np.minimum(np.linalg.norm(gaps, axis=2), 1)
        spare = abs(len(tracks) - len(people))
        (ours,) = score(reports(tracks, scale=scale), [len(tracks)], people[None])
        loss = spare / len(people) + miss[linear_sum_assignment(miss)].sum() / pairs
        assert ours["reward"] == pytest.approx(-loss, abs=1e-12)
        assert ours["gospa_m"] == pytest.approx(
            cut_m[linear_sum_assignment(cut_m)].sum() + spare / 2
        )
