"""Settings of an agent: what it sees, its networks, and how it trains."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from radarlib.base import Config
from radarlib.evaluation.rewards import Reward


class ViewConfig(Config):
    """What the agent sees, and how often it acts."""

    hold_s: float = Field(gt=0, le=60)  # between actions in the environment
    decide_s: float = Field(gt=0, le=60)  # between actions of a trained agent
    features: int | None = Field(default=None, ge=2)  # how many of the detector's; None is all
    history_s: tuple[PositiveFloat, ...]
    tracker_state: bool


class NetworkConfig(Config):
    hidden: int = Field(ge=1, le=4096)
    embedding: int = Field(ge=1, le=1024)
    head_hidden: int = Field(ge=1, le=1024)
    heads: int = Field(ge=1, le=100)
    prior: Literal["context", "random", "none"]


class SacConfig(Config):
    method: Literal["joint", "maml", "reptile"]
    learning_rate: float = Field(gt=0, le=1)
    actor_learning_rate: float = Field(gt=0, le=1)
    actor_ramp_updates: int = Field(ge=1)
    inner_rate: float = Field(gt=0, le=10)
    inner_steps: int = Field(ge=1, le=16)
    held_out_weight: float = Field(ge=0)
    first_order: bool
    discount: float = Field(ge=0, lt=1)
    target_rate: float = Field(gt=0, le=1)
    entropy_weight: float = Field(ge=0)
    mask_probability: float = Field(gt=0, le=1)


class ScheduleConfig(Config):
    reward_scale: float = Field(gt=0)
    checkpoints: int = Field(ge=1)
    rounds: int = Field(ge=1)  # between checkpoints
    steps: int = Field(ge=1)  # of every environment, in a round
    updates: int = Field(ge=1)  # in a round
    warm_up_steps: int = Field(ge=0)
    environments: int = Field(ge=1)  # for each task
    batch: int = Field(ge=16)  # for each task
    buffer_steps: int = Field(ge=1)  # kept of every environment
    twins: bool = False  # environments come in pairs, which play the same frames

    @property
    def copies(self) -> int:
        """How many neighbouring environments play the same frames."""
        return 2 if self.twins else 1

    @model_validator(mode="after")
    def _pairs_up(self) -> Self:
        if self.environments % self.copies or self.batch % self.copies:
            raise ValueError("with twins, environments and batch must be even")
        return self


class AgentConfig(Config):
    view: ViewConfig
    network: NetworkConfig
    sac: SacConfig
    schedule: ScheduleConfig
    reward: Reward = "paper"
