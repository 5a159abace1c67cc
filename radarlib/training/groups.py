"""Fits the settings of the detector that groups points, by CMA-ES on the resulting tracks."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat

from radarlib.base import Array, Config
from radarlib.core.clouds import CloudDetector, CloudRecording, Clouds, CloudSensor
from radarlib.core.detections import offsets
from radarlib.detection.clouds.config import GroupConfig
from radarlib.detection.clouds.detector import GroupDetector
from radarlib.evaluation.sequences import Sequences, truth_of
from radarlib.tracking.settings import Settings
from radarlib.training.tuning import TuningConfig

Spans = dict[str, float | tuple[PositiveFloat, PositiveFloat]]  # a fixed value, or a range to fit


def group_config(spans: Spans, action: Array | None = None) -> GroupConfig:
    """`action` has a value in [-1, 1] for each range, on a log scale. The default is the middle."""
    ranges = {name: span for name, span in spans.items() if isinstance(span, tuple)}
    low, high = np.log(list(ranges.values())).reshape(-1, 2).T
    chosen = np.exp(low + (high - low) * (np.clip(0 if action is None else action, -1, 1) + 1) / 2)
    values = {name: float(f"{value:.4g}") for name, value in zip(ranges, chosen, strict=True)}
    return GroupConfig.model_validate(spans | values)


def _check_spans(spans: Spans) -> Spans:
    for end in -1, 1:
        group_config(spans, np.array(end))
    return spans


class GroupFit(Config):
    groups: Annotated[Spans, AfterValidator(_check_spans)]
    settings: Settings
    search: TuningConfig
    pull: float = Field(ge=0)  # the cost of the mean squared action
    gospa: float = Field(ge=0)  # the weight of GOSPA, where positions are known
    identity: float = Field(ge=0)  # the cost of a track beyond a recording's head count


class Labelled(NamedTuple):
    """A labelled recording, in memory."""

    sensor: CloudSensor
    points: Array
    first: Array
    dt_s: Array
    truth: Array

    @classmethod
    def of(cls, recording: CloudRecording) -> Self:
        blocks = [clouds for clouds, _ in recording.blocks()]
        return cls(
            recording.sensor,
            np.concatenate([block.points for block in blocks]),
            offsets(np.concatenate([np.diff(block.first) for block in blocks])),
            np.diff(recording.time_s, prepend=-recording.sensor.frame_period_s),
            truth_of(recording),
        )


def through(recording: Labelled, detector: CloudDetector) -> Sequences:
    sensor, points, first, dt_s, truth = recording
    detections, period_s = detector(Clouds(points, first), dt_s), np.r_[sensor.frame_period_s]
    return Sequences(detections, truth, offsets([len(dt_s)]), np.r_[0], period_s)


def loss(recordings: Sequence[Labelled], config: GroupConfig, fit: GroupFit) -> float:
    """The mean of the share of frames that are counted wrong and of the count's absolute error.

    GOSPA and spare identities are added as `fit` says.
    """
    total = frames = spare = 0.0
    for recording in recordings:
        sequences = through(recording, GroupDetector(recording.sensor, config))
        tracked = sequences.track(fit.settings)
        scores = sequences.score(tracked)
        error = abs(scores["tracks"] - scores["people"])
        total += (error.sum() + np.count_nonzero(error)) / 2 + fit.gospa * scores["gospa_m"].sum()
        frames += scores["frames"].sum()
        spare += max(tracked.reports["id"].max(initial=0) - scores["people"].max(), 0)
    return total / frames + fit.identity * spare / len(recordings)


def fit_groups(
    sets: Mapping[str, Sequence[Labelled]], weights: Mapping[str, float], fit: GroupFit, seed: int
) -> dict[str, Array]:
    """A run: the settings with the least weighted `loss` over `sets`. `as_groups` reads them.

    The result is the search's last mean. Its best sample would fit the recordings' accidents.
    """
    import cma  # slow to import, and only needed here

    def cost(action: Array) -> float:
        config = group_config(fit.groups, action)
        losses = [weights[name] * loss(own, config, fit) for name, own in sets.items() if own]
        return sum(losses) + fit.pull * float(np.mean(action**2))

    size = sum(isinstance(span, tuple) for span in fit.groups.values())
    options = {"popsize": fit.search.population, "seed": seed + 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(size), fit.search.step, options)
    for _ in range(fit.search.generations):
        actions = search.ask()
        search.tell(actions, [cost(action) for action in actions])
    return {"groups": np.array(group_config(fit.groups, search.result.xfavorite).model_dump_json())}


def as_groups(result: Mapping[str, Array]) -> GroupConfig:
    return GroupConfig.model_validate_json(str(result["groups"]))
