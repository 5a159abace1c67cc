from itertools import product

import numpy as np
import pytest

from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.tracker import Trackers
from radarlib.training.tuning import Objective, TuningConfig, match_nees, tune

mean_loss = Objective().loss


def walk(time_s, start=(-1.0, 1.5), velocity=(0.3, 0.4)):
    """(frame, 1, 2)"""
    return (np.array(start) + np.outer(time_s, velocity))[:, None]


def circle(frames):
    angle = np.arange(frames) * 0.06
    return np.stack([1.2 * np.sin(angle), 3 + 1.2 * np.cos(angle)], axis=1)[:, None]


@pytest.mark.parametrize("rate_hz", [10, 30, 200])
def test_confirmation_and_deletion_take_their_time_at_any_frame_rate(
    sequences_of, textbook, rate_hz
):
    time_s = np.arange(4 * rate_hz) / rate_hz
    detected = np.where(time_s[:, None, None] < 2, walk(time_s), np.nan)
    reports = sequences_of(detected, dt_s=1 / rate_hz).track(textbook).reports
    assert set(reports["id"]) == {1}
    assert reports["frame"][0] + 1 == round(textbook.confirm_s * rate_hz)
    assert reports["frame"][-1] + 1 == round((2 + textbook.delete_s) * rate_hz)


def test_a_lone_false_alarm_is_never_reported(sequences_of, textbook):
    detected = np.full((40, 1, 2), np.nan)
    detected[::4] = (0, 2)
    assert len(sequences_of(detected).track(textbook).reports) == 0


def test_a_very_wide_gate_still_gives_the_detection_to_the_nearer_track(sequences_of, textbook):
    detected = np.tile([[-1.0, 3.0], [1.0, 3.0]], (21, 1, 1))
    detected[-1] = [[np.nan, np.nan], [1.1, 3.0]]
    first, second = (
        sequences_of(detected).track(textbook.model_copy(update={"gate": 1e6})).reports[-2:]
    )
    assert first["missed_s"] == pytest.approx(0.1)
    assert first["x_m"] == pytest.approx(-1, abs=0.02)
    assert second["missed_s"] == 0
    assert 1.01 < second["x_m"] < 1.1


def test_two_people_who_cross_keep_their_identities(sequences_of, textbook):
    time_s = np.arange(60) / 10
    paths = np.hstack([walk(time_s, (-2, 2), (0.7, 0.3)), walk(time_s, (2, 2), (-0.7, 0.3))])
    sequences = sequences_of(paths)
    tracked = sequences.track(textbook)
    assert set(tracked.reports["id"]) == {1, 2}
    assert tracked.reports["vx_mps"][-2:] == pytest.approx([0.7, -0.7], abs=0.05)


@pytest.mark.parametrize("fault", ["dropped", "jittered", "repeated"])
def test_irregular_time_gives_the_true_velocity(sequences_of, textbook, fault):
    rng, time_s = np.random.default_rng(0), np.arange(80) / 10
    if fault == "dropped":
        time_s = np.delete(time_s, [20, 21, 22, 23, 40, 50, 52, 70, 71, 77])
    elif fault == "jittered":
        time_s += rng.uniform(-0.04, 0.04, 80)
    else:
        time_s = np.repeat(time_s, 2)
    sequences = sequences_of(walk(time_s), dt_s=np.diff(time_s, prepend=-0.1))
    reports = sequences.track(textbook).reports
    assert set(reports["id"]) == {1}
    assert (reports["vx_mps"][-1], reports["vy_mps"][-1]) == pytest.approx((0.3, 0.4), abs=0.02)
    assert summarise(sequences.score(sequences.track(textbook)))["rmse_m"] < 0.05


def assert_positive_definite(reports):
    assert len(reports) > 0
    assert all(np.isfinite(reports[name]).all() for name in ("x_m", "y_m", "vx_mps", "vy_mps"))
    assert (reports["var_x_m2"] > 0).all()
    assert (reports["var_x_m2"] * reports["var_y_m2"] > reports["cov_xy_m2"] ** 2).all()


def test_the_covariance_stays_positive_definite_at_every_corner_of_the_actions(sequences_of, space):
    rng = np.random.default_rng(0)
    detected = circle(10_000) + rng.normal(0, 0.05, (10_000, 1, 2))
    detected[np.arange(10_000) % 500 > 440] = np.nan
    sequences = sequences_of(detected)
    for corner in product([-1, 1], repeat=len(space.ranges)):
        settings = space.settings(np.array(corner))
        reports = sequences.track(settings).reports
        if len(reports) == 0:  # this corner confirms no track, so show its tentative ones
            reports = sequences.track(settings.model_copy(update={"confirm_s": 0.0})).reports
        assert_positive_definite(reports)


@pytest.mark.parametrize("distance_m", [0.0, 0.01, 0.1])
def test_a_target_next_to_the_sensor(sequences_of, textbook, distance_m):
    sequences = sequences_of(np.tile([[0.0, distance_m]], (2000, 1, 1)))
    reports = sequences.track(textbook).reports
    assert_positive_definite(reports)
    assert np.hypot(reports["x_m"], reports["y_m"] - distance_m).mean() < 0.15


def test_fifty_people_get_fifty_tracks(sequences_of, textbook):
    r, azimuth = np.meshgrid(3 + np.arange(10.0), np.linspace(-1.2, 1.2, 5))
    spots = np.stack([r * np.sin(azimuth), r * np.cos(azimuth)], axis=-1).reshape(1, 50, 2)
    tracked = sequences_of(np.repeat(spots, 20, axis=0)).track(textbook)
    assert tracked.counts.tolist() == [0, 0] + [50] * 18


def test_recordings_in_a_batch_do_not_affect_each_other(sequences_of, textbook):
    parts = [
        sequences_of(circle(37)),
        sequences_of(np.hstack([circle(52), walk(np.arange(52) / 10)])),
    ]
    both = Sequences.join(parts)
    apart = np.concatenate([part.score(part.track(textbook)) for part in parts])

    def choose(frames, states):
        return np.tile(textbook.vector(), (2, 1))

    held = Trackers(2).follow(
        both.detections, both.starts[:-1], both.starts[1:], choose, np.r_[5, 3]
    )
    np.testing.assert_array_equal(both.score(both.track(textbook)), apart)
    np.testing.assert_array_equal(both.score(held), apart)


def test_actions_span_their_ranges_on_a_log_scale(space):
    for action, expected in [(-1, 2), (0, 10), (1, 50), (7, 50)]:
        assert space.settings(np.full(len(space.ranges), action)).gate == pytest.approx(expected)
    action = np.linspace(-0.9, 0.9, len(space.ranges))
    np.testing.assert_allclose(space.action(space.settings(action)), action, atol=1e-5)


def test_matching_the_nees_makes_it_two(sequences_of, textbook):
    truth = circle(2000)
    sequences = sequences_of(truth + np.random.default_rng(0).normal(0, 0.2, truth.shape), truth)
    matched = match_nees(sequences, textbook)
    assert summarise(sequences.score(sequences.track(matched)))["nees"] == pytest.approx(
        2, abs=0.05
    )


def test_tuning_finds_the_threshold_between_a_ghost_and_a_person(sequences_of, space):
    truth = circle(100)
    sequences = sequences_of(np.hstack([truth, truth + 2]), truth, score_db=[16, 10])
    only_threshold = space.model_copy(update={"ranges": {"threshold_db": (2, 25)}})
    tuned = tune(
        sequences, only_threshold, TuningConfig(generations=5, population=8, step=0.6), 0, mean_loss
    )
    assert 10 < tuned.threshold_db <= 16
    assert mean_loss(sequences, tuned) < 0.1 < 0.9 < mean_loss(sequences, space.base)


def test_a_brief_ghost_does_not_get_the_time_that_a_known_person_gets(sequences_of, textbook):
    settings = textbook.model_copy(update={"delete_s": 3.0, "patience": 2.0})
    for detections, last_frame in [(3, 3 + 5 - 1), (40, 40 + 30 - 1)]:
        detected = np.full((100, 1, 2), np.nan)
        detected[:detections] = (0, 2)
        assert sequences_of(detected).track(settings).reports["frame"][-1] == last_frame


def identities(sequences, settings, **changes):
    """The track ids of each frame."""
    reports = sequences.track(settings.model_copy(update=changes)).reports
    return [reports["id"][reports["frame"] == f].tolist() for f in range(len(sequences.truth))]


@pytest.mark.parametrize(("recover_m", "last"), [(0, [2]), (0.9, [2]), (1.3, [1])])
def test_a_missed_track_takes_a_detection_within_recover_m(sequences_of, textbook, recover_m, last):
    jump = np.array([[[0, 2.0]]] * 30 + [[[0, 3.2]]] * 30)
    assert identities(sequences_of(jump), textbook, recover_m=recover_m)[-1] == last


def test_a_track_that_has_its_own_detection_recovers_no_other(sequences_of, textbook):
    two = np.array([[[0, 2.0], [np.nan, np.nan]]] * 30 + [[[0, 2.0], [0, 3.0]]] * 30)
    assert identities(sequences_of(two), textbook, recover_m=2)[-1] == [1, 2]


@pytest.mark.parametrize(("recall_s", "last"), [(0, [2]), (1.5, [2]), (2.5, [1])])
def test_an_ended_track_is_hidden_until_it_is_recalled(sequences_of, textbook, recall_s, last):
    away = np.array([[[0, 2.0]]] * 40 + [[[np.nan, np.nan]]] * 30 + [[[0, 2.0]]] * 10)
    ids = identities(sequences_of(away), textbook, recall_s=recall_s, delete_s=1)
    assert (ids[49], ids[50], ids[69], ids[-1]) == ([1], [], [], last)


def test_agility_keeps_a_jogger_through_turns(sequences_of, textbook):
    time_s = np.arange(100) / 10
    jog = np.stack([0 * time_s, 4 + 1.2 * np.sin(2.5 * time_s)], axis=1)[:, None]
    stiff, agile = (identities(sequences_of(jog), textbook, agility_hz=hz) for hz in (0, 2))
    assert len(set().union(*stiff)) > 1
    assert agile[3:] == [[1]] * 97
