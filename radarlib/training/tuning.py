"""Fixed settings: matched by NEES as an engineer would, or optimised by CMA-ES."""

from collections.abc import Callable, Mapping

import numpy as np
from pydantic import Field
from tqdm import trange

from radarlib.base import Array, Config
from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.rewards import Reward, mean_of
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.settings import ActionSpace, Settings

NOISES = ("acceleration_mps2", "range_std_m", "azimuth_std_rad")


class TuningConfig(Config):
    generations: int = Field(ge=1)
    population: int = Field(ge=4)
    step: float = Field(gt=0, le=2)  # CMA-ES's first deviation, in actions


class Objective(Config):
    """The weights of what tuning minimises. By default that is the paper's loss alone."""

    reward: float = Field(default=1, ge=0)
    count: float = Field(default=0, ge=0)  # the count term of the paper's loss
    gospa: float = Field(default=0, ge=0)
    switch: float = Field(default=0, ge=0)
    false_alarm: float = Field(default=0, ge=0)
    ellipse: float = Field(default=0, ge=0)
    in_ellipse: float = Field(default=0.95, gt=0, lt=1)

    def loss(self, sequences: Sequences, settings: Settings) -> float:
        reward_only = not (self.gospa or self.switch or self.ellipse)
        scores = sequences.score(sequences.track(settings), reward_only)
        total = summarise(scores)
        empty = sequences.per_frame(sequences.head_count == 0) if self.false_alarm else False
        return float(
            -self.reward * total["reward"]
            - (self.count and self.count * mean_of(scores, "count"))
            + self.gospa * np.nan_to_num(total["gospa_m"])
            + self.switch * total["id_switches"] / len(scores)
            + self.false_alarm * (empty & (scores["tracks"] > 0)).mean()
            + self.ellipse * np.nan_to_num(abs(total["in_ellipse"] - self.in_ellipse))
        )


def objective_of(reward: Reward) -> Objective:
    """The objective that maximises `reward` and nothing else."""
    return Objective() if reward == "paper" else Objective(**{"reward": 0, reward: 1})


def match_nees(sequences: Sequences, settings: Settings, rounds: int = 8) -> Settings:
    """Scale the process and measurement noise together until the position's mean NEES is 2."""
    for _ in range(rounds):
        nees = summarise(sequences.score(sequences.track(settings)))["nees"]
        factor = np.sqrt(nees / 2) if np.isfinite(nees) else 1.0
        scaled = {name: round(getattr(settings, name) * float(factor), 4) for name in NOISES}
        settings = settings.model_copy(update=scaled)
    return settings


def tune(
    sequences: Sequences,
    space: ActionSpace,
    config: TuningConfig,
    seed: int,
    loss: Callable[[Sequences, Settings], float],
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
        search.tell(actions, [loss(sequences, settings(action)) for action in actions])
    found = [space.base, settings(search.result.xfavorite), settings(search.result.xbest)]
    return min(found, key=lambda candidate: loss(sequences, candidate))


def fit_settings(
    sequences: Mapping[str, Array],
    space: ActionSpace,
    objective: Objective,
    config: TuningConfig,
    seed: int,
) -> dict[str, Array]:
    """A run: `tune` on `Sequences.arrays`. `as_settings` reads the result."""
    settings = tune(Sequences.from_arrays(sequences), space, config, seed, objective.loss)
    return {"settings": np.array(settings.model_dump_json())}


def as_settings(result: Mapping[str, Array]) -> Settings:
    return Settings.model_validate_json(str(result["settings"]))
