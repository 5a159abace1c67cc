"""The settings of the detector that groups points."""

import numpy as np
from pydantic import Field

from radarlib.base import Array, Config


class GroupConfig(Config):
    """params.yaml says what each of these means."""

    min_range_m: float = Field(ge=0, le=100)
    reach_z_m: float = Field(gt=0, le=1000)
    furniture_share: float = Field(gt=0, le=2)
    snr_weight: float = Field(ge=0, le=1)
    along_m: float = Field(ge=0.01, le=10)
    across_m: float = Field(ge=0.01, le=10)
    across_rad: float = Field(ge=0, le=1)
    doppler_mps: float = Field(ge=0.01, le=100)
    stride_s: float = Field(ge=0, le=10)
    position_s: float = Field(ge=1e-3, le=100)
    velocity_s: float = Field(ge=1e-3, le=100)
    doppler_s: float = Field(ge=1e-3, le=100)
    coast_s: float = Field(ge=1e-3, le=100)
    half_points: float = Field(ge=1e-3, le=1000)
    clutter_gain: float = Field(ge=0, le=1000)
    half_share: float = Field(ge=0, le=10)
    keep_share: float = Field(ge=0, le=10)
    ghost_ratio: float = Field(ge=1e-2, le=10)
    ghost_mps: float = Field(ge=1e-2, le=100)
    ghost_limit: float = Field(ge=1e-2, le=10)
    ghost_m: float = Field(ge=0, le=100)
    crowd_gain: float = Field(ge=0, le=100)
    ghost_s: float = Field(ge=1e-3, le=100)
    confirm_s: float = Field(ge=1e-3, le=100)
    alone_s: float = Field(ge=1e-3, le=100)
    company_s: float = Field(ge=1e-3, le=100)
    clearance: float = Field(ge=0, le=10)
    merge_s: float = Field(ge=0, le=600)
    merge: float = Field(ge=0, le=10)
    moving_hold_s: float = Field(ge=1e-2, le=600)
    hidden_s: float = Field(ge=0, le=600)
    still_hold_s: float = Field(ge=0, le=600)
    still_mps: float = Field(ge=1e-2, le=100)
    pace_s: float = Field(ge=1e-3, le=100)
    settled_s: float = Field(ge=1e-3, le=600)
    refill_s: float = Field(ge=1e-3, le=100)

    def record(self) -> Array:
        """(1,): these settings, as compiled code reads them."""
        values = self.model_dump()
        return np.array([tuple(values.values())], [(name, "f8") for name in values])
