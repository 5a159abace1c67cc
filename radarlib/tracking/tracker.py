"""A batch of trackers, run with fixed settings or with settings chosen as they go."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.detections import Detections
from radarlib.tracking.management import STATE_SIZE, TALLY, TRACK, advance
from radarlib.tracking.settings import NAMES, RECORD, Settings

MAX_TRACKS = 128  # with tentative ones; further detections start no track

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
        self._tracks = np.zeros((count, MAX_TRACKS), TRACK)
        self._tallies = np.zeros(count, TALLY)
        self._settings = np.zeros((count, len(NAMES)))
        self._records = self._settings.view(RECORD)[:, 0]  # the same memory, by name
        self._held_frames = np.zeros(count, np.int64)  # how much longer those settings apply
        self.state = np.zeros((count, STATE_SIZE), np.float32)

    def reset(self, which: Array) -> None:
        self._tallies[which], self._held_frames[which], self.state[which] = 0, 0, 0

    def advance(
        self, detections: Detections, starts: Array, stops: Array, settings: Array
    ) -> Tracked:
        """Run tracker b over frames starts[b] to stops[b]; `settings` is a vector, or one each."""
        self._settings[...] = settings
        points, first, _, dt_s = detections
        tracks, tallies, records = self._tracks, self._tallies, self._records
        found = advance(tracks, tallies, self.state, records, points, first, dt_s, starts, stops)
        return Tracked._make(found)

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
