"""Trackers and agents of the user's own, each named by an entry under `experiments.own`."""

import hashlib
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radarlib.agents.config import ViewConfig
from radarlib.agents.environment import TrackingEnv
from radarlib.agents.policy import Actor, Steered
from radarlib.base import Array, InputError
from radarlib.core.detections import Detections, offsets
from radarlib.evaluation.rewards import Reward, mean_reward
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.digest import ROOT
from radarlib.pipeline.runs import Result, run_all
from radarlib.pipeline.sections import Experiments
from radarlib.tracking.management import REPORT, STATE, STATE_SIZE
from radarlib.tracking.settings import ActionSpace, Settings
from radarlib.tracking.tracker import FixedSettings, Tracked

# From one recording's detections to its tracks: whatever pandas makes a table of.
Follow = Callable[[Detections], Any]
REQUIRED = ["frame", "id", "x_m", "y_m"]
DEFAULTS = {"var_x_m2": 0.09, "var_y_m2": 0.09, "cov_xy_m2": 0.0}  # Eq. 4 needs a covariance


@dataclass(frozen=True)
class Task:
    """What the user's function gets: all that the paper's agents get, and no test data."""

    train: Sequences
    validation: Sequences
    space: ActionSpace  # `textbook`'s settings, and the ranges of those that may change
    view: ViewConfig
    reward: Reward
    seed: int

    def environment(self) -> TrackingEnv:
        """The training recordings as a Gymnasium environment."""
        return TrackingEnv(self.train, self.space, self.view, self.reward)

    def with_settings(self, settings: Settings) -> Follow:
        """radarlib's tracker, with fixed settings."""
        return lambda found: FixedSettings(settings, 1).track(found, _whole(found)).reports

    def with_actor(self, act: Actor) -> Follow:
        """radarlib's tracker, with settings from `act`, which sees what `environment` shows."""

        def checked(observations: Array) -> Array:
            actions = np.reshape(act(observations), (len(observations), -1))
            if actions.shape[1] != len(self.space.ranges) or not np.isfinite(actions).all():
                raise InputError(f"an action must be {len(self.space.ranges)} finite numbers")
            return actions

        def follow(found: Detections) -> Array:
            period_s, features = np.median(found.dt_s, keepdims=True), found.features.shape[1]
            steered = Steered(checked, self.space, self.view, features, period_s)
            return steered.track(found, _whole(found)).reports

        return follow

    def validate(self, follow: Follow) -> float:
        """The mean reward on the validation recordings."""
        tracked = as_tracked(follow_all(follow, self.validation), self.validation)
        return mean_reward(self.validation, tracked, self.reward)


def _whole(detections: Detections) -> Array:
    return offsets([len(detections.dt_s)])


def as_reports(tracks: Any, frames: int) -> Array:
    """A user's table of one recording as REPORT records. Compiled code checks none of this."""
    try:
        table = pd.DataFrame(tracks)
        if table.empty and tracks is not None:
            return np.zeros(0, REPORT)
        table = pd.DataFrame(DEFAULTS, table.index).assign(**table)
        numbers = table[["frame", "x_m", "y_m", *DEFAULTS]].astype(float)
        ids = pd.factorize(table["id"], use_na_sentinel=False)[0] + 1
    except (KeyError, TypeError, ValueError):
        raise InputError(f"tracks must be a table with the columns {', '.join(REQUIRED)}") from None
    if not np.isfinite(numbers).all(axis=None):
        raise InputError("its tracks hold NaN or infinity")
    if not numbers.frame.isin(range(frames)).all():
        raise InputError(f"frames must be whole numbers from 0 to {frames - 1} in this recording")
    if (numbers.var_x_m2 <= 0).any() or (
        numbers.var_x_m2 * numbers.var_y_m2 <= numbers.cov_xy_m2**2
    ).any():
        raise InputError("a track's covariance is not positive definite")
    reports = np.zeros(len(table), REPORT)
    for name, column in numbers.assign(id=ids).items():
        reports[name] = column
    return reports[np.argsort(reports["frame"], kind="stable")]


def follow_all(follow: Follow, sequences: Sequences) -> Array:
    """The REPORTs of every recording. `follow` sees a copy of the detections, and no labels."""
    parts = []
    for index, start in enumerate(sequences.starts[:-1]):
        found = Detections._make(part.copy() for part in sequences.recording(index).detections)
        parts.append(as_reports(follow(found), len(found.dt_s)))
        parts[-1]["frame"] += start
    return np.concatenate(parts)


def as_tracked(reports: Array, sequences: Sequences) -> Tracked:
    frames = len(sequences.truth)
    states = np.zeros((frames, STATE_SIZE), np.float32)
    states[:, STATE.index("confirmed")] = np.bincount(reports["frame"], minlength=frames)
    return Tracked(np.arange(frames), reports, states)


def _find(function: str) -> Callable[[Task], Follow]:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(function)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"params.yaml: experiments.own: {function}: {error}") from None
    if not callable(found):
        raise InputError(f"params.yaml: experiments.own: {function} is not a function")
    return found


def _source_digest(function: str) -> str:
    """Of the function's file, own/ and radarlib, since we cannot tell which parts it uses."""
    defined_in = getattr(sys.modules.get(_find(function).__module__), "__file__", None)
    files = [*sorted(Path("own").rglob("*.py")), *sorted((ROOT / "radarlib").rglob("*.py"))]
    files += [Path(defined_in)] if defined_in else []
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def own_run(
    function: str,
    source: str,
    people: int,
    space: ActionSpace,
    view: ViewConfig,
    reward: Reward,
    seed: int,
    **splits: Path,
) -> Result:
    """A run: the function's REPORTs on each split. `source` only serves as part of its key."""
    train, validation = (Sequences.load(splits[n]).up_to(people) for n in ("train", "validation"))
    follow = _find(function)(Task(train, validation, space, view, reward, seed))
    try:
        if not callable(follow):
            raise InputError("it must return a function from detections to tracks")
        return {name: follow_all(follow, Sequences.load(path)) for name, path in splits.items()}
    except InputError as error:
        raise InputError(f"{function}: {error}") from None


def run_own(
    params: Mapping[str, Any], base: Settings, folder: Path, splits: Sequence[str]
) -> dict[tuple[str, int], Result]:
    """By name and seed, the REPORTs for `splits`, which are files of Sequences in `folder`."""
    plan = Experiments(**params["experiments"])
    job = {
        "people": plan.in_distribution_people,
        "space": ActionSpace(base=base, ranges=params["actions"]),
        "view": ViewConfig(**params["agent"]["view"]),
        "reward": params["reward"],
    } | {split: folder / f"{split}.npz" for split in splits}
    jobs = {
        (name, seed): job | {"function": function, "source": _source_digest(function), "seed": seed}
        for name, function in plan.own.items()
        for seed in plan.seeds
    }
    return dict(zip(jobs, run_all(own_run, list(jobs.values())), strict=True)) if jobs else {}
