import numpy as np
import pytest
from scipy import stats

from radarlib.evaluation.intervals import Estimate, bootstrap, verdict


def test_the_interval_of_a_ratio_equals_scipys():
    a, b = np.random.default_rng(0).normal([[3], [5]], 1, (2, 30))
    for paired in (False, True):
        peer = stats.bootstrap(
            (a, a + b),
            lambda x, y, axis: x.mean(axis) / y.mean(axis),
            paired=paired,
            method="percentile",
            rng=0,
        )
        ours = bootstrap(a, a + b, statistic=np.divide, paired=paired)
        assert ours.value == pytest.approx(a.mean() / (a + b).mean())
        assert ours[1:] == pytest.approx(peer.confidence_interval, abs=0.003)


def test_one_seed_decides_nothing():
    estimate = bootstrap([0.5])
    assert estimate.value == 0.5
    assert verdict(estimate, 0.35) == "undecided"


@pytest.mark.parametrize(
    ("low", "high", "claimed", "expected"),
    [
        (0.2, 0.4, 0.35, "holds"),
        (0.1, 0.2, 0.35, "smaller"),
        (-0.1, 0.2, 0.35, "fails"),
        (-0.1, 0.4, 0.35, "undecided"),
        (0.1, 0.2, None, "holds"),
        (-0.1, 0.2, None, "undecided"),
        (-0.2, -0.1, None, "fails"),
        (np.nan, np.nan, 0.35, "undecided"),
    ],
)
def test_verdicts(low, high, claimed, expected):
    assert verdict(Estimate((low + high) / 2, low, high), claimed) == expected
