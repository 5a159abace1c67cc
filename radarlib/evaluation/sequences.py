"""The detections and labels of several recordings, concatenated for tuning and scoring."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.clouds import CloudRecording
from radarlib.core.detections import Detections, Detector, join, offsets
from radarlib.core.recording import UNLABELLED, Recording
from radarlib.evaluation.metrics import NO_POSITIONS, score_frames
from radarlib.sources.ingest import Ingest
from radarlib.tracking.settings import Settings
from radarlib.tracking.tracker import FixedSettings, Tracked


def truth_of(recording: Recording | CloudRecording) -> Array:
    """The labels as `metrics.score_frames` takes them.

    Without an antenna pair, people are put straight ahead, as their tracks are.
    """
    labels, counts = recording.labels, recording.counts
    if labels is None and counts is None:
        raise InputError("the recording has no labels")
    truth = np.full((len(recording.time_s), 1, 2), np.nan, np.float32)
    if labels is not None and (labels.size or counts is None):
        truth = labels.astype(np.float32)
    if not recording.sensor.has_azimuth:
        truth = np.linalg.norm(truth, axis=2, keepdims=True) * np.array([0, 1], np.float32)
    if counts is not None:
        unknown = (labels is None) | (np.isfinite(truth[:, :, 0]).sum(axis=1) != counts)
        truth[unknown] = np.nan
        truth[unknown, 0, 0], truth[unknown, 0, 1] = NO_POSITIONS, counts[unknown]
    return truth


@dataclass(frozen=True)
class Sequences:
    """Recording r is frames starts[r] to starts[r + 1]."""

    detections: Detections
    truth: Array  # (frame, person, 2), as `metrics.score_frames` describes
    starts: Array  # (recording + 1,)
    room: Array  # (recording,): a number for each room
    period_s: Array  # (recording,)

    @classmethod
    def of(cls, recording: Recording, detector: Detector, room: int = 0) -> Self:
        truth, ingest = truth_of(recording), Ingest(recording.sensor, detector)
        detections = join([ingest(*block).detections for block in recording.blocks()])
        period_s = np.r_[recording.sensor.frame_period_s]
        return cls(detections, truth, offsets([len(truth)]), np.r_[room], period_s)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        slots = max(part.truth.shape[1] for part in parts)
        truth = np.full((sum(len(part.truth) for part in parts), slots, 2), np.nan, np.float32)
        for part, start in zip(parts, offsets([len(part.truth) for part in parts]), strict=False):
            truth[start : start + len(part.truth), : part.truth.shape[1]] = part.truth
        return cls(
            join([part.detections for part in parts]),
            truth,
            offsets(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.room for part in parts]),
            np.concatenate([part.period_s for part in parts]),
        )

    def recording(self, index: int) -> Self:
        start, stop = self.starts[index : index + 2]
        first = self.detections.first[start : stop + 1]
        detections = Detections(
            self.detections.points[first[0] : first[-1]],
            first - first[0],
            self.detections.features[start:stop],
            self.detections.dt_s[start:stop],
        )
        one = slice(index, index + 1)
        truth = self.truth[start:stop]
        return type(self)(
            detections, truth, offsets([stop - start]), self.room[one], self.period_s[one]
        )

    def select(self, indices: Iterable[int]) -> Self:
        return self.join([self.recording(index) for index in indices])

    def up_to(self, people: int) -> Self:
        """The recordings that never hold more than `people`."""
        indices = np.flatnonzero(self.head_count <= people)
        if len(indices) == 0:
            raise InputError(f"no recording of these rooms has at most {people} people")
        return self.select(indices)

    @property
    def people(self) -> Array:
        """How many are present in each frame, or UNLABELLED."""
        x_m, y_m = self.truth.transpose(2, 0, 1)
        counts = np.where(x_m == NO_POSITIONS, y_m, np.isfinite(x_m))
        return counts.sum(axis=1).astype(np.int64)

    @property
    def labelled(self) -> Array:
        """(frame,): whether a frame has a head count or positions, and so is scored."""
        return self.people != UNLABELLED

    @property
    def head_count(self) -> Array:
        """The most people that each recording holds at once."""
        return np.maximum.reduceat(self.people, self.starts[:-1])

    def per_frame(self, values: Array) -> Array:
        """Repeat a value of each recording for each of its frames."""
        return np.repeat(values, np.diff(self.starts))

    def track(self, settings: Settings) -> Tracked:
        return FixedSettings(settings, len(self.room)).track(self.detections, self.starts)

    def score(self, tracked: Tracked, reward_only: bool = False) -> Array:
        """A `metrics.SCORE` for each frame; all zero for an unlabelled one."""
        return score_frames(tracked.reports, tracked.counts, self.truth, self.starts, reward_only)

    def mean_reward(self, tracked: Tracked) -> float:
        scores = self.score(tracked, reward_only=True)
        return float(scores["reward"].sum() / scores["frames"].sum())

    def arrays(self) -> dict[str, Array]:
        rest = {name: value for name, value in vars(self).items() if name != "detections"}
        return self.detections._asdict() | rest

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        detections = Detections(*(arrays[name] for name in Detections._fields))
        return cls(
            detections, arrays["truth"], arrays["starts"], arrays["room"], arrays["period_s"]
        )

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **self.arrays())

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls.from_arrays(arrays)
