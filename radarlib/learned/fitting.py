"""Fixed tracker settings for a detector, and what they are chosen to minimise."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from radarlib.base import Array, Config
from radarlib.tracking.metrics import summarise
from radarlib.tracking.scenes import Scenes
from radarlib.tracking.settings import NAMES, ActionSpace, Settings
from radarlib.tracking.tuning import TuningConfig, tune


class Objective(Config):
    """The paper's loss plus penalties. Alone, it would pay for wide ellipses and stray tracks."""

    gospa: float = Field(ge=0)
    switch: float = Field(ge=0)
    false_alarm: float = Field(ge=0)
    ellipse: float = Field(ge=0)
    in_ellipse: float = Field(gt=0, lt=1)

    def cost(self, scenes: Scenes, scores: Array) -> float:
        """Of `scores` (frame,), the `metrics.SCORE`s of a tracker in `scenes`."""
        total = summarise(scores)
        false_alarms = scenes.per_frame(scenes.head_count == 0) & (scores["tracks"] > 0)
        return float(
            -total["reward"]
            + self.gospa * total["gospa_m"]
            + self.switch * total["id_switches"] / len(scores)
            + self.false_alarm * false_alarms.mean()
            + self.ellipse * np.nan_to_num(abs(total["in_ellipse"] - self.in_ellipse))
        )


REWARD_ALONE = Objective(gospa=0, switch=0, false_alarm=0, ellipse=0, in_ellipse=0.95)


def fit_settings(
    scenes: Mapping[str, Array],
    space: ActionSpace,
    objective: Objective,
    config: TuningConfig,
    seed: int,
) -> dict[str, Array]:
    """A run: the `settings` vector that CMA-ES finds in `Scenes.arrays`."""

    def loss(scenes: Scenes, settings: Settings) -> float:
        return objective.cost(scenes, scenes.score(scenes.track(settings)))

    return {"settings": tune(Scenes.from_arrays(scenes), space, config, seed, loss).vector()}


def as_settings(result: Mapping[str, Array]) -> Settings:
    return Settings(**dict(zip(NAMES, result["settings"].tolist(), strict=True)))


def without(scenes: Mapping[str, Array], part: str) -> dict[str, Array]:
    """`Scenes.arrays` whose points have no `speed`, or no `confidence` and expected errors."""
    points = scenes["points"].copy()
    if part == "speed":
        points["speed_mps"] = np.nan
    else:
        points[["confidence", "range_spread", "azimuth_spread", "speed_spread"]] = (1, 1, 1, 1)
    return {**scenes, "points": points}
