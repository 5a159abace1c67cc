"""The data of the stages on real points, and their command.

That is `python -m radarlib.pipeline.points [STAGE]`, for `points` or `real_counting`.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat

from radarlib.base import Array, Config, InputError
from radarlib.core.clouds import CloudRecording
from radarlib.files.clouds import read_clouds
from radarlib.files.counting_set import read_counting
from radarlib.pipeline import stage
from radarlib.pipeline.params import stage_params
from radarlib.pipeline.real_points import Unavailable, real_files, real_folder
from radarlib.simulate.clouds import random_clouds
from radarlib.tracking.settings import Ranges
from radarlib.training.groups import GroupFit, Labelled

TRACKER, SCORES = Path("weights/points.npz"), Path("figures/points.csv")
RESULTS = {  # of each stage; the first says whether the data was real
    "points": (SCORES, TRACKER),
    "real_counting": (Path("figures/real_ceilings.csv"), Path("figures/real_counting.csv")),
}
Kind = Literal["counting", "walkers", "simulated"]
HEAD_COUNTS = 4  # simulated rooms hold 0 to 3 people, in turn


class PointsConfig(Config):
    data: Literal["real", "simulated"]
    seed: int = Field(ge=0)
    folds: int = Field(ge=2, le=3)  # there are three walkers
    simulated_rooms: int = Field(ge=HEAD_COUNTS, le=1000)
    seconds: float = Field(ge=5, le=600)
    weights: dict[Kind, NonNegativeFloat] = Field(min_length=3)
    mixtures: int = Field(ge=1, le=10_000)
    identities: int = Field(ge=1)
    ranges: Ranges
    fit: GroupFit


class Case(NamedTuple):
    """A recording of the stage."""

    kind: Kind
    name: str
    recording: Labelled
    ti_counts: Array | None = None
    fold: int = 0  # the fit that does not see it


def _counts_only(recording: CloudRecording, counts: Array) -> Labelled:
    return Labelled.of(replace(recording, labels=None, counts=counts))


def _real_cases() -> list[Case]:
    files, found = real_files(), list[Case]()
    folder = real_folder(files)
    for path in (folder / file.path for file in files):
        if path.suffix == ".mat":
            recording, ti_counts = read_counting(path)
            found.append(Case("counting", path.stem, Labelled.of(recording), ti_counts))
        elif path.parent.name == "walkers":
            walk = read_clouds(path)
            found.append(Case("walkers", path.stem, _counts_only(walk, np.ones(len(walk.time_s)))))
    return found


def _stand_ins(seconds: float, scores: Path) -> list[Case]:
    """Simulated recordings in place of the real ones. Real results are never replaced by them."""
    if scores.exists() and "\nreal," in scores.read_text():
        raise InputError(f"{scores} holds real results; try points.data: simulated in a profile")
    print("points: these are simulated points, so no figure is about real people", file=sys.stderr)
    found = list[Case]()
    for index in range(9):
        kind: Kind = "counting" if index < 6 else "walkers"
        people = (1, 2, 3, 2, 4, 1)[index] if kind == "counting" else 1
        recording = random_clouds(people, seconds, 2000 + index)
        assert recording.labels is not None
        counts = np.isfinite(recording.labels[..., 0]).sum(axis=1)
        found.append(Case(kind, f"simulated-{index}", _counts_only(recording, counts)))
    return found


def _in_folds(cases: list[Case], folds: int) -> list[Case]:
    """Recordings take their folds in turn, by name, so each fold has few people and many."""
    return [case._replace(fold=index % folds) for index, case in enumerate(cases)]


def counting_cases(data: str, folds: int, seconds: float) -> list[Case]:
    """The counting set alone, in the folds that `load_cases` gives it."""
    found = _real_cases() if data == "real" else _stand_ins(seconds, RESULTS["real_counting"][0])
    return [case for case in _in_folds(found, folds) if case.kind == "counting"]


def load_cases(config: PointsConfig) -> list[Case]:
    found = _real_cases() if config.data == "real" else _stand_ins(config.seconds, SCORES)
    for index in range(config.simulated_rooms):
        room = random_clouds(index % HEAD_COUNTS, config.seconds, 1000 * config.seed + index)
        found.append(Case("simulated", f"room-{index}", Labelled.of(room)))
    return _in_folds(found, config.folds)


def main(name: str = "points") -> None:
    """Run a stage. If the real data cannot be had, its committed outputs stay as they are."""
    try:
        if stage_params(name)["points"]["data"] == "real":
            real_folder(real_files())
    except Unavailable as error:
        if not all(path.exists() for path in RESULTS[name]):
            sys.exit(f"{name}: {error}")
        print(
            f"{name}: NOT RERUN, so its results are still the committed ones: {error}. "
            f"With a network, run `dvc repro --force --single-item {name}`.",
            file=sys.stderr,
        )
    except InputError as error:
        sys.exit(str(error))
    else:
        stage.main(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
