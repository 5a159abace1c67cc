"""Labelled recordings of a site, for tuning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radarlib.evaluation.sequences import Sequences
from radarlib.model import Model
from radarlib.site.floor import Detected, Floor
from radarlib.tracking.management import STATE, STATE_SIZE
from radarlib.tracking.settings import Settings
from radarlib.tracking.tracker import Tracked


@dataclass(frozen=True)
class SiteSequences(Sequences):
    """The first radars' Sequences, tracked with all radars and within the walls."""

    floors: Sequence[tuple[Floor, Detected]]  # for each recording
    model: Model  # the radars that have its detector take the settings

    def track(self, settings: Settings) -> Tracked:
        model, reports, counts = self.model.changed(settings=settings), [], []
        for floor, detected in self.floors:
            for radar in floor.radars:
                if radar.model.arrays is model.arrays:
                    radar.tracker.model = model
            floor.reset()
            steps = floor.follow(detected)
            steps = steps.of_frames(steps.radar == 0)
            reports.append(steps.reports)
            counts.append(steps.frames["count"])
        states = np.zeros((len(self.truth), STATE_SIZE), np.float32)
        states[:, STATE.index("confirmed")] = np.concatenate(counts)
        return Tracked(np.arange(len(states)), np.concatenate(reports), states)
