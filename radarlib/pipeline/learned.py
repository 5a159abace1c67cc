"""The section `learned` of params.yaml, which describes each field."""

from typing import Literal

from pydantic import Field, PositiveFloat

from radarlib.agents.config import AgentConfig
from radarlib.base import Config
from radarlib.detection.neural.config import DetectorConfig, TrainingConfig
from radarlib.pipeline.sections import Seeds
from radarlib.tracking.settings import Ranges, Settings
from radarlib.training.tuning import Objective, TuningConfig


class Ablation(Config):
    steps: int = Field(ge=1)
    parts: list[Literal["doppler", "still_echoes", "memory"]]


class Practice(Config):
    rooms: int = Field(ge=6, le=5000)
    frames: int = Field(ge=10, le=100_000)


class Agent(Config):
    actions: Ranges
    rival_generations: int = Field(ge=1)
    config: AgentConfig


class Head(Config):
    history_s: tuple[PositiveFloat, ...] = Field(max_length=16)
    hidden: int = Field(ge=1, le=1024)
    steps: int = Field(ge=1)


class Visits(Config):
    rooms: int = Field(ge=1, le=100)
    sit_s: float = Field(gt=0, le=3600)
    motion_m: float = Field(gt=0, le=0.1)


class LearnedConfig(Config):
    seeds: Seeds
    detector: DetectorConfig
    training: TrainingConfig
    ablation: Ablation
    practice: Practice
    start: Settings
    ranges: Ranges
    objective: Objective
    tuning: TuningConfig
    agent: Agent
    reliability: Head
    visits: Visits
