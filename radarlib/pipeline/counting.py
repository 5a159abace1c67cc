"""The counting set as the stage `real_counting` uses it: its folds, their copies, and `tuned`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from radarlib.detection.clouds.neighbours import score_by_neighbours
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.points import Case
from radarlib.pipeline.runs import Result
from radarlib.tracking.settings import ActionSpace
from radarlib.training.augment import altered
from radarlib.training.groups import through
from radarlib.training.tuning import TuningConfig, objective_of, tune

SECOND_EXPERIMENT = {  # in its authors' numbering; the other recordings are from their third
    *("2-seated-a", "2-seated-c", "2-walking-b", "2-walking-c"),
    *("3-seated-a", "4-seated-a", "4-walking-a"),
}


def groups_of(case: Case) -> dict[str, int]:
    """A recording's experiment, and whether its people sit. Simulated ones take them in turn."""
    if case.name.startswith("simulated"):
        number = int(case.name.rpartition("-")[2])
        return {"experiment": number % 2, "activity": number // 3}
    return {
        "experiment": 2 if case.name in SECOND_EXPERIMENT else 3,
        "activity": int("seated" in case.name),
    }


def detected(cases: Sequence[Case], copy: int, least_share: float) -> Sequences:
    """One `altered` copy of each recording, with the experiments as rooms."""
    parts = [
        through(altered(case.recording, copy, least_share, seed), score_by_neighbours)
        for seed, case in enumerate(cases)
    ]
    return replace(
        Sequences.join(parts), room=np.array([groups_of(case)["experiment"] for case in cases])
    )


def tune_on_copies(
    train: Path, people: int, copies: int, space: ActionSpace, config: TuningConfig, seed: int
) -> Result:
    """A run, like `fit_settings`. Each generation takes the next copy, and the last choice all."""
    sequences, objective = Sequences.load(train).up_to(people), objective_of("count")
    parts = [sequences.select(own) for own in np.split(np.arange(len(sequences.room)), copies)]
    turns = np.arange(config.generations).repeat(config.population) % copies
    drawn = chain((parts[turn] for turn in turns), repeat(sequences))
    settings = tune(
        sequences, space, config, seed, lambda _, each: objective.loss(next(drawn), each)
    )
    return {"settings": np.array(settings.model_dump_json())}
