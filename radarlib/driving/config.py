"""The `driving` section of params.yaml."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from radarlib.base import Config

Weather = Literal[
    "ClearNoon",
    "CloudyNoon",
    "WetNoon",
    "WetCloudyNoon",
    "HardRainNoon",
    "ClearSunset",
    "WetSunset",
    "SoftRainSunset",
]
Crossed = Literal["nothing", "steering", "pedals"]  # what works the wrong way round in a car
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Rate = Annotated[float, Field(ge=0, le=10)]
Port = Annotated[int, Field(ge=1, le=65535)]


class Traffic(Config):
    """How many others are placed around the route."""

    cars: int = Field(ge=0, le=100)
    pedestrians: int = Field(ge=0, le=100)


class Camera(Config):
    width_px: int = Field(ge=8, le=1024, multiple_of=8)
    height_px: int = Field(ge=8, le=1024, multiple_of=8)
    field_of_view_deg: float = Field(ge=30, le=150)
    mount_height_m: float = Field(ge=1.5, le=5)

    @property
    def focal_px(self) -> float:
        return self.width_px / 2 / math.tan(math.radians(self.field_of_view_deg) / 2)


class Reward(Config):
    """Weights of the poster's five terms, each a change over a step. The last three are costs."""

    per_metre: float = Field(ge=0)
    per_kmh_gained: float = Field(ge=0)
    per_kmh_of_impact: float = Field(ge=0)
    sidewalk: float = Field(ge=0)
    opposite_lane: float = Field(ge=0)


class Carla(Config):
    host: str = Field(min_length=1)
    port: Port
    traffic_manager_port: Port
    timeout_s: float = Field(gt=0, le=3600)
    load_timeout_s: float = Field(gt=0, le=3600)


class World(Config):
    simulator: Literal["builtin", "carla"]
    carla: Carla
    camera: Camera
    reward: Reward
    tick_s: float = Field(ge=0.01, le=0.1)
    ticks_per_step: int = Field(ge=1, le=20)
    leg_m: tuple[float, float]
    command_m: float = Field(gt=0, le=100)
    off_route_m: float = Field(gt=0, le=50)
    slowest_kmh: float = Field(ge=1, le=30)

    @model_validator(mode="after")
    def _legs_fit_a_block(self) -> Self:
        if not 15 <= self.leg_m[0] <= self.leg_m[1] <= 45:
            raise ValueError("leg_m must be [shortest, longest], within 15 to 45")
        return self

    @property
    def step_s(self) -> float:
        return self.tick_s * self.ticks_per_step


class Split(Config):
    """A family of tasks. The built-in world reads `towns`, and CARLA reads `carla_towns`."""

    towns: list[Seed] = Field(min_length=1, max_length=64)
    carla_towns: list[str] = Field(min_length=1)
    weathers: list[Weather] = Field(min_length=1)
    traffic: list[Traffic] = Field(min_length=1)
    crossed: list[Crossed] = Field(default=["nothing"], min_length=1)


class Agent(Config):
    channels: tuple[Annotated[int, Field(ge=1, le=256)], Annotated[int, Field(ge=1, le=256)]]
    hidden: int = Field(ge=1, le=1024)
    horizon: int = Field(ge=1, le=200)
    discount: float = Field(gt=0, lt=1)
    reward_scale: float = Field(gt=0)
    entropy_weight: float = Field(ge=0)
    controller: bool
    controller_weight: float = Field(gt=0)
    max_gradient_norm: float = Field(gt=0)


class Training(Config):
    steps: int = Field(ge=1, le=10**9)
    tasks: int = Field(ge=1, le=256)
    updates_per_draw: int = Field(ge=1)
    outer_rate: Rate
    inner_rate: Rate
    first_order: bool
    exploration: float = Field(ge=0)
    warm_up: float = Field(ge=0, le=1)
    traffic: list[Traffic] = Field(min_length=1)


class Adaptation(Config):
    updates: int = Field(ge=2, le=10**6)
    tasks: int = Field(ge=1, le=256)
    rates: list[Rate] = Field(min_length=1)
    tuning_seeds: int = Field(ge=1)


class Evaluation(Config):
    tasks: int = Field(ge=1, le=1024)
    routes_per_task: int = Field(ge=1, le=1000)
    sampled: bool


class Control(Config):
    """What the positive control changes. Its roads are empty."""

    crossed: list[Crossed] = Field(min_length=1)
    steps: int = Field(ge=1, le=10**9)
    inner_rate: Rate
    adaptation: Adaptation


class DrivingConfig(Config):
    seeds: list[Seed] = Field(min_length=1)
    world: World
    seen: Split
    validation: Split
    unseen: Split
    agent: Agent
    training: Training
    adaptation: Adaptation
    shared_training: float = Field(ge=0, le=1)
    ablation_steps: int = Field(ge=1, le=10**9)
    evaluation: Evaluation
    control: Control

    @model_validator(mode="after")
    def _nothing_counts_twice(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds lists a seed twice")
        for prefix, adaptation in (("", self.adaptation), ("control.", self.control.adaptation)):
            if adaptation.tuning_seeds > len(self.seeds):
                raise ValueError(f"{prefix}adaptation.tuning_seeds exceeds the number of seeds")
        splits = (self.seen, self.validation, self.unseen)
        towns = [town for split in splits for town in {*split.towns, *split.carla_towns}]
        for town in towns:
            if towns.count(town) > 1:
                raise ValueError(f"town {town} is in more than one of seen, validation and unseen")
        return self
