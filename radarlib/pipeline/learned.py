"""The section `learned` of params.yaml, which describes each field, and the runs that it sets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from radarlib.base import Array, Config
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.network import weight_shapes
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.runs import run_all
from radarlib.pipeline.sections import Seeds
from radarlib.tracking.settings import Ranges, Settings
from radarlib.training.clip_pool import TrainingConfig
from radarlib.training.rooms import AnyRoom, detect_rooms
from radarlib.training.tuning import Objective, TuningConfig

WEIGHTS = Path("weights/detector.npz")  # committed, since it takes over an hour to train
TRIALS = Path("weights/trials.npz")  # the short trainings' scores, committed likewise
RUNS = 4  # that the rooms of one `detect` are shared among


class Ablation(Config):
    steps: int = Field(ge=1)
    parts: list[Literal["doppler", "still_echoes", "breathing", "memory", "attention"]]


class Practice(Config):
    rooms: int = Field(ge=6, le=5000)
    frames: int = Field(ge=10, le=100_000)


class Head(Config):
    rooms: int = Field(ge=1, le=5000)
    history_s: tuple[PositiveFloat, ...] = Field(max_length=16)
    hidden: int = Field(ge=1, le=1024)
    steps: int = Field(ge=1)


class Visits(Config):
    rooms: int = Field(ge=1, le=100)
    sit_s: float = Field(gt=0, le=3600)
    motion_m: float = Field(gt=0, le=0.1)


class Cases(Config):
    rooms: int = Field(ge=1, le=200)
    seconds: float = Field(ge=2, le=3600)


class LearnedConfig(Config):
    seeds: Seeds
    detector: DetectorConfig
    near_m: float = Field(ge=0, le=10)
    training: TrainingConfig
    fine_tuning: list[dict[str, float]] = Field(max_length=16)
    ablation: Ablation
    practice: Practice
    start: Settings
    ranges: Ranges
    objective: Objective
    tuning: TuningConfig
    reliability: Head
    visits: Visits
    cases: Cases
    previous_release: str | None = Field(pattern=r"^\w[\w.-]*$")


def weights_of(checkpoint: Mapping[str, Array], detector: DetectorConfig) -> dict[str, Array]:
    return {name: checkpoint[name] for name in weight_shapes(detector.width)}


def detect(
    rooms: Sequence[AnyRoom],
    detector: DetectorConfig,
    checkpoint: Mapping[str, Array],
    near_m: float,
) -> Sequences:
    """`detect_rooms`, as kept runs in parallel."""
    job = {"detector": detector, "weights": weights_of(checkpoint, detector), "near_m": near_m}
    shares = np.array_split(np.arange(len(rooms)), min(RUNS, len(rooms)))
    runs = run_all(detect_rooms, [job | {"rooms": [rooms[i] for i in share]} for share in shares])
    return Sequences.join([Sequences.from_arrays(run) for run in runs])
