"""Settings of the detector and of its training. params.yaml describes each field."""

import math

from pydantic import Field

from radarlib.base import Config


class DetectorConfig(Config):
    width: int = Field(ge=4, le=256)
    look_s: float = Field(gt=0, le=1)
    doppler: bool
    still_echoes: bool
    memory: bool

    def stride(self, frame_period_s: float) -> int:
        """The detector looks at every so many frames."""
        return math.ceil(self.look_s / frame_period_s)


class TrainingConfig(Config):
    steps: int = Field(ge=1)
    clips: int = Field(ge=1, le=256)
    looks: int = Field(ge=1, le=64)
    pool: int = Field(ge=1, le=2000)
    replays: int = Field(ge=1)
    far_share: float = Field(ge=0, le=1)
    learning_rate: float = Field(gt=0, le=1)
