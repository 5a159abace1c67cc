"""Settings of the range-angle image and its CFAR."""

from typing import Literal

from pydantic import Field

from radarlib.base import Config


class ImageConfig(Config):
    """Lengths are in metres, so that one set-up serves any chirp settings."""

    cell_m: float = Field(ge=0.02, le=1)
    min_range_m: float = Field(ge=0, le=5)
    max_range_m: float = Field(ge=1, le=50)
    angles: int = Field(ge=4, le=256, multiple_of=4)
    max_azimuth_deg: float = Field(gt=0, le=90)
    noise_memory_s: float = Field(gt=0)
    clutter_rise_db_per_s: float = Field(ge=0, le=100)
    loading: float = Field(ge=1e-4, le=10)
    robust_epsilon: float = Field(ge=0, lt=2)
    cfar: Literal["ca", "os"]
    guard_m: float = Field(ge=0, le=5)
    training_m: float = Field(gt=0, le=10)
    os_quantile: float = Field(ge=0, lt=1)
    min_score_db: float = Field(ge=-10, le=40)
    view_m: float = Field(ge=1, le=50)
    intensity_db: float = Field(gt=0)
