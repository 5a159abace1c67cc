"""Fixed settings: matched by NEES as an engineer would, or optimised by CMA-ES."""

from collections.abc import Callable

import numpy as np
from pydantic import Field
from tqdm import trange

from radarlib.base import Array, Config
from radarlib.tracking.metrics import summarise
from radarlib.tracking.scenes import Scenes
from radarlib.tracking.settings import ActionSpace, Settings

NOISES = ("acceleration_mps2", "range_std_m", "azimuth_std_rad")


class TuningConfig(Config):
    generations: int = Field(ge=1)
    population: int = Field(ge=4)
    step: float = Field(gt=0, le=2)  # CMA-ES's first deviation, in actions


def match_nees(scenes: Scenes, settings: Settings, rounds: int = 8) -> Settings:
    """Scale the process and measurement noise together until the position's mean NEES is 2."""
    for _ in range(rounds):
        nees = summarise(scenes.score(scenes.track(settings)))["nees"]
        factor = np.sqrt(nees / 2) if np.isfinite(nees) else 1.0
        scaled = {name: round(getattr(settings, name) * float(factor), 4) for name in NOISES}
        settings = settings.model_copy(update=scaled)
    return settings


def mean_loss(scenes: Scenes, settings: Settings) -> float:
    """The negated reward of Eq. 4, per frame."""
    return -scenes.mean_reward(scenes.track(settings))


def tune(
    scenes: Scenes,
    space: ActionSpace,
    config: TuningConfig,
    seed: int,
    loss: Callable[[Scenes, Settings], float] = mean_loss,
    progress: bool = False,
) -> Settings:
    """The settings in `space` with the least `loss` that CMA-ES finds, starting at its base."""
    import cma  # slow to import, and only needed here

    rng, size = np.random.default_rng(seed), len(space.ranges)
    options = {
        "bounds": [-1, 1],
        "popsize": config.population,
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
    }

    def settings(action: Array) -> Settings:
        return space.settings(action[:size])

    start = np.resize(space.action(space.base), max(size, 2))  # cma needs two dimensions
    search = cma.CMAEvolutionStrategy(start, config.step, options)
    for _ in trange(config.generations, desc="tuning", disable=None if progress else True):
        actions = search.ask()
        search.tell(actions, [loss(scenes, settings(action)) for action in actions])
    found = [space.base, settings(search.result.xfavorite), settings(search.result.xbest)]
    return min(found, key=lambda candidate: loss(scenes, candidate))
