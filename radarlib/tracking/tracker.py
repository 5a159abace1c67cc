"""A batch of trackers, run with fixed settings or with settings chosen as they go."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.detections import Detections
from radarlib.tracking.management import TRACKER, advance
from radarlib.tracking.settings import Settings

# From each tracker's next frame (batch,) and its STATE (batch, state) to settings (batch, setting).
Chooser = Callable[[Array, Array], Array]


class Tracked(NamedTuple):
    """The trackers' output for some frames."""

    frames: Array  # (visited,): indices into the detections' frames
    reports: Array  # (confirmed track,) of REPORT, in the order of `frames`
    states: Array  # (visited, state): the STATE after each frame

    @property
    def counts(self) -> Array:
        """Confirmed tracks in each frame."""
        return self.states[:, 2].astype(np.int64)


class Trackers:
    """Independent trackers, one for each recording that is followed at once."""

    def __init__(self, count: int) -> None:
        self._records = np.zeros(count, TRACKER)
        self._settings = self._records["settings"][:, None].view(float)  # as vectors
        self._held_frames = np.zeros(count, np.int64)  # how much longer those settings apply
        self.state = self._records["state"]

    def reset(self, which: Array) -> None:
        self._records["tally"][which], self._held_frames[which], self.state[which] = 0, 0, 0

    def advance(
        self, detections: Detections, starts: Array, stops: Array, settings: Array
    ) -> Tracked:
        """Run tracker b over frames starts[b] to stops[b]; `settings` is a vector, or one each."""
        self._settings[...] = settings
        visits, reports = advance(
            self._records, detections.points, detections.first, detections.dt_s, starts, stops
        )
        # Tracked(...) would run Python code, which shows in the time of a single frame.
        return tuple.__new__(Tracked, (visits["frame"], reports, visits["state"]))

    def follow(
        self,
        detections: Detections,
        starts: Array,
        stops: Array,
        choose: Chooser,
        hold_frames: Array,
    ) -> Tracked:
        """Like `advance`, with new settings from `choose` every `hold_frames` (batch,) frames."""
        parts = []
        while (starts < stops).any():
            due = (self._held_frames == 0) & (starts < stops)
            if due.any():
                self._settings[due] = choose(np.minimum(starts, stops - 1), self.state)[due]
                self._held_frames[due] = hold_frames[due]
            ends = np.minimum(starts + self._held_frames, stops)
            parts.append(self.advance(detections, starts, ends, self._settings))
            self._held_frames -= ends - starts
            starts = ends
        if len(parts) == 1:
            return parts[0]
        frames, reports, states = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(frames)
        by_frame = np.argsort(reports["frame"], kind="stable")
        return Tracked(frames[order], reports[by_frame], states[order])


class FixedSettings:
    """Follows some recordings, which may arrive in blocks, as an agent's Policy does."""

    def __init__(self, settings: Settings, recordings: int) -> None:
        self._trackers, self._vector = Trackers(recordings), settings.vector()

    def track(self, detections: Detections, starts: Array) -> Tracked:
        """Track the recordings that begin at `starts` (recording + 1,)."""
        return self._trackers.advance(detections, starts[:-1], starts[1:], self._vector)
