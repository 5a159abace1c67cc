"""The rules for doubtful points: slow confirmation, and keeping people who have come to rest."""

import numpy as np
import pytest

from radarlib.core.detections import Detections, offsets, plain_points
from radarlib.tracking.tracker import FixedSettings

RULES = {"threshold_db": 0.4, "keep_db": 2, "birth_db": 5, "cluster_radius_m": 0, "delete_s": 0.5}
RULES |= {"dynamic_range_db": 1000, "rest_s": 4, "rest_mps": 0.15, "rest_m": 1, "patience": 100}
WALK_IN = [[(range_m, 0, 0.99)] for range_m in np.linspace(4, 2, 25)]
SIT = [[(2, 0, 0.99)]] * 40


def counts(frames, settings, dt_s=0.1):
    """The head counts for frames of points (range, azimuth, probability)."""
    range_m, azimuth, chance = np.reshape([point for own in frames for point in own], (-1, 3)).T
    points = plain_points(range_m, azimuth, *[-10 * np.log10(1 - chance)] * 2)
    points["confidence"] = chance**2
    first, size = offsets([len(own) for own in frames]), len(frames)
    detections = Detections(points, first, np.zeros((size, 2), "f4"), np.full(size, dt_s))
    return FixedSettings(settings, 1).track(detections, offsets([size])).counts


@pytest.fixture
def settings(textbook):
    return textbook.model_copy(update=RULES)


@pytest.mark.parametrize("rate_hz", [10, 50])
@pytest.mark.parametrize("chance", [0.7, 0.9, 0.99])
def test_a_doubtful_point_confirms_a_track_more_slowly(settings, chance, rate_hz):
    slow = settings.model_copy(update={"sure_db": 15})
    found = counts([[(2, 0, chance)]] * 8 * rate_hz, slow, 1 / rate_hz).argmax() + 1
    worth = chance**2 * min(-10 * np.log10(1 - chance) / 15, 1) ** 2
    assert found == np.ceil(slow.confirm_s * rate_hz / worth)


def test_faint_points_keep_only_somebody_who_walked_in(settings):
    faint = [[(2, 0, 0.2)]] * 200
    assert counts(WALK_IN + SIT + faint, settings)[5:].all()
    assert not counts(SIT + faint, settings)[len(SIT) + 6 :].any()


@pytest.mark.parametrize("chance", [0.12, 0.35])
def test_faint_points_keep_nobody_for_ever(settings, chance):
    after = counts(WALK_IN + SIT + [[(2, 0, chance)]] * 800, settings)[len(WALK_IN + SIT) :]
    assert after[:40].all()
    assert not after[round(10 * (settings.fade_s + 1)) :].any()


def test_somebody_at_rest_outlasts_more_misses_than_a_walker(settings):
    def lasts_s(frames):
        return counts(frames + [[]] * 100, settings)[len(frames) :].sum() / 10

    assert lasts_s(WALK_IN) == settings.delete_s
    longest_s = (settings.delete_s + settings.rest_s) / (1 + settings.rest_s / settings.fade_s)
    assert lasts_s(WALK_IN + SIT) == pytest.approx(longest_s, abs=0.3)
    assert lasts_s(WALK_IN + SIT + WALK_IN[::-1]) < settings.delete_s + 0.3


@pytest.mark.parametrize(("azimuth", "left"), [(0.35, 1), (0.7, 2)])
def test_nobody_lingers_beside_another_person(settings, azimuth, left):
    other = (2, azimuth, 0.99)
    frames = [[*own, other] for own in WALK_IN + SIT] + [[other]] * 20
    assert counts(frames, settings)[[-21, -1]].tolist() == [2, left]
