"""Tracking people in raw frames as they arrive. The command line runs this too."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from radarlib.agents.ood import ood_score
from radarlib.agents.policy import Policy
from radarlib.agents.view import running_mean
from radarlib.base import Array, InputError
from radarlib.dsp.front import CaponFront
from radarlib.files.frames import to_codes
from radarlib.model import Model, load_model
from radarlib.sensor import Sensor
from radarlib.sightings import FrontEnd, offsets, time_steps
from radarlib.tracking.tracker import Tracked, Trackers


class Block(NamedTuple):
    """The last three are (frame,), or None if the tracker does not give them."""

    tracked: Tracked
    ood_score: Array | None
    crowded: Array | None
    expected_error_m: Array | None


def front_end(model: Model, sensor: Sensor) -> FrontEnd:
    if sensor.chirps < 2:
        raise InputError(
            "it has one chirp a frame, and people are told from furniture by the "
            "change between chirps"
        )
    assert model.description.images is not None
    return CaponFront(sensor, model.description.images)


class Tracker:
    """One sensor's tracker."""

    def __init__(self, sensor: Sensor, tracker: Model | str | Path | None = None) -> None:
        self.sensor = sensor
        self.model = tracker if isinstance(tracker, Model) else load_model(tracker)
        described, period_s = self.model.description, np.r_[sensor.frame_period_s]
        self._front = front_end(self.model, sensor)
        self._policy = described.policy and Policy(
            described.policy, described.settings, self.model.arrays, period_s
        )
        self._fixed = Trackers(1)
        self._score_carry = np.zeros(2)
        self._previous_s: float | None = None

    def process(self, frames: Array, time_s: Array) -> Block:
        """Track a block of frames (frame, rx, chirp, sample)."""
        described, starts = self.model.description, offsets([len(frames)])
        dt_s = time_steps(time_s, self._previous_s, self.sensor.frame_period_s)
        seen, self._previous_s = self._front(to_codes(frames), dt_s), time_s[-1]
        if self._policy is None:
            tracked = self._fixed.advance(seen, starts[:1], starts[1:], described.settings.vector())
            return Block(tracked, None, None, None)
        tracked, flag = self._policy.track(seen, starts), described.flag
        if flag is None:
            return Block(tracked, None, None, None)
        score = ood_score(self._policy.values(tracked), flag.score)[:, None]
        score = running_mean(score, dt_s, starts, flag.memory_s, self._score_carry)[:, 0]
        return Block(tracked, score, score > flag.threshold, None)
