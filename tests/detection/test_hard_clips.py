"""The clips of hard cases hold what they are named for."""

import numpy as np
import pytest

from radarlib.simulate.config import SimulatorConfig
from radarlib.training import hard_clips
from radarlib.training.clip_pool import SLOTS
from radarlib.training.surroundings import random_surroundings


def places_m(case, seeds=range(25)):
    """Each clip's labels (frame, person, 2)."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        around, routes = case(random_surroundings(False, 100, SimulatorConfig(), rng), rng)
        yield around.record(routes, rng).labels


def share_at_rest(case):
    steps_m = [np.linalg.norm(np.diff(own, axis=0), axis=2).ravel() for own in places_m(case)]
    steps_m = np.concatenate(steps_m)
    return (steps_m[np.isfinite(steps_m)] < 0.01).mean()


def test_sitters_rest_and_walkers_do_not():
    assert min(share_at_rest(hard_clips._sitter), share_at_rest(hard_clips._group)) > 0.6
    assert share_at_rest(hard_clips._walker) < 0.4


def test_somebody_who_goes_to_and_fro_keeps_one_direction():
    for labels in places_m(hard_clips._to_and_fro):
        assert np.nanstd(np.arctan2(*labels[:, 0].T)) < 0.1


@pytest.mark.parametrize("far", [False, True])
def test_every_hard_clip_can_be_trained_on(far):
    for seed in range(20):
        clip = hard_clips.hard_clip(far, 30, SimulatorConfig(), np.random.default_rng(seed))
        assert clip.labels.shape[1] <= (SLOTS if clip.sensor.has_azimuth else 1)
        assert clip.frames[-1:].shape == (1, *clip.sensor.frame_shape)
