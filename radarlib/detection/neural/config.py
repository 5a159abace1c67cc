"""Settings of the neural detector. params.yaml describes each field."""

from pydantic import Field

from radarlib.base import Config


class DetectorConfig(Config):
    width: int = Field(ge=4, le=256)
    look_s: float = Field(gt=0, le=1)
    doppler: bool
    still_echoes: bool
    breathing: bool
    memory: bool
    attention: bool
