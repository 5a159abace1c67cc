"""The tracker's parameters, and the map to them from an agent's actions."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat

from radarlib.base import Array, Config


class Settings(Config):
    """Counts of hits and misses are in seconds, so that they suit any frame rate."""

    threshold_db: float = Field(ge=-10, le=100)  # least score of a point
    cluster_radius_m: float = Field(ge=0, le=10)
    dynamic_range_db: float = Field(gt=0, le=1000)  # drop clusters this far below the strongest
    gate: float = Field(gt=0, le=1e6)  # squared Mahalanobis distance
    acceleration_mps2: float = Field(ge=1e-3, le=100)  # deviation of the velocity's change in 1 s
    range_std_m: float = Field(ge=1e-3, le=10)
    azimuth_std_rad: float = Field(ge=1e-3, le=3)
    speed_std_mps: float = Field(ge=1e-3, le=100)  # for points that have a radial speed
    confirm_s: float = Field(ge=0, le=600)  # hits less misses that confirm a track
    delete_s: float = Field(ge=0, le=600)  # misses that end a track
    coast_s: float = Field(ge=1e-2, le=1e6)  # an unseen person comes to rest in about this time
    extent_m: float = Field(ge=0, le=10)  # deviation added to the reported position's
    birth_db: float = Field(default=-10, ge=-10, le=100)  # weaker points only keep tracks going
    patience: float = Field(default=1e6, ge=0.1, le=1e6)  # misses that each hit makes up for
    agility_hz: float = Field(default=0, ge=0, le=100)  # more acceleration for each m/s of speed
    recover_m: float = Field(default=0, ge=0, le=10)  # how far a missed track goes for a detection
    recall_s: float = Field(default=0, ge=0, le=600)  # for this long, an ended track can come back
    sure_db: float = Field(default=0, ge=0, le=100)  # weaker points confirm a track more slowly
    keep_db: float = Field(default=-10, ge=-10, le=100)  # weaker points only keep tracks at rest
    rest_s: float = Field(default=0, ge=0, le=600)  # further misses that a track at rest outlasts
    fade_s: float = Field(default=60, gt=0, le=1e6)  # weaker points keep it for this long at most
    rest_mps: float = Field(default=0, ge=0, le=10)  # a slower track is at rest, once it has
    rest_m: float = Field(default=1, gt=0, le=100)  # walked this far, unless another is this near

    def vector(self) -> Array:
        return np.array(list(self.model_dump().values()))


NAMES = list(Settings.model_fields)
RECORD = np.dtype([(name, "f8") for name in NAMES])  # a settings vector, as compiled code reads it


def _check_ranges(ranges: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    for name, (low, high) in ranges.items():
        if name not in NAMES:
            raise ValueError(f"{name} is not one of {', '.join(NAMES)}")
        rules = Settings.model_fields[name].metadata
        least = max(getattr(rule, "ge", 0) for rule in rules)
        most = min(getattr(rule, "le", np.inf) for rule in rules)
        if not least <= low < high <= most:
            raise ValueError(f"{name} must rise from at least {least} to at most {most}")
    return ranges


Ranges = Annotated[
    dict[str, tuple[PositiveFloat, PositiveFloat]],
    Field(min_length=1),
    AfterValidator(_check_ranges),
]


class ActionSpace(Config):
    """An action in [-1, 1] for each of `ranges`, on a log scale. The rest stay as in `base`."""

    base: Settings
    ranges: Ranges

    def vectors(self, actions: Array) -> Array:
        """Settings vectors (batch, setting) for `actions` (batch, action)."""
        low, high = np.log(list(self.ranges.values())).T
        vectors = np.tile(self.base.vector(), (len(actions), 1))
        chosen = np.exp(low + (high - low) * (np.clip(actions, -1, 1).astype(float) + 1) / 2)
        vectors[:, [NAMES.index(name) for name in self.ranges]] = chosen
        return vectors

    def settings(self, action: Array) -> Settings:
        values = [float(f"{value:.6g}") for value in self.vectors(action[None])[0]]
        return Settings(**dict(zip(NAMES, values, strict=True)))

    def action(self, settings: Settings) -> Array:
        """The action that comes nearest to `settings`."""
        low, high = np.array(list(self.ranges.values())).T
        values = np.clip([getattr(settings, name) for name in self.ranges], low, high)
        return 2 * np.log(values / low) / np.log(high / low) - 1
