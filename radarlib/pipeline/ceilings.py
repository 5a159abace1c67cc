"""What an oracle gains, which knows each recording's group and has settings tuned for it."""

from collections.abc import Mapping, Sequence

import numpy as np

from radarlib.base import Array
from radarlib.evaluation.intervals import Estimate, bootstrap, gain
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.runs import run_all
from radarlib.tracking.settings import ActionSpace
from radarlib.training.tuning import Objective, TuningConfig, as_settings, fit_settings


def ceilings(
    sequences: Sequences,
    oracles: Mapping[str, Array],
    fitted: Sequence[Array],
    space: ActionSpace,
    config: TuningConfig,
) -> dict[str, Estimate]:
    """Each oracle's gain in Eq. 4 on one set of settings for all, with an interval over recordings.

    An oracle is each recording's group. Each of `fitted` marks the recordings to tune on, and the
    others are scored. A group with no recording to tune on gets the settings for all.
    """
    groupings = [np.zeros(len(sequences.room)), *oracles.values()]
    members = [(k, groups == g) for k, groups in enumerate(groupings) for g in np.unique(groups)]
    fits = [
        (k, np.flatnonzero(seen & own if (seen & own).any() else seen), np.flatnonzero(~seen & own))
        for seen in fitted
        for k, own in members
        if (~seen & own).any()
    ]
    job = {"space": space, "objective": Objective(), "config": config, "seed": 0}
    runs = run_all(
        fit_settings, [job | {"sequences": sequences.select(seen).arrays()} for _, seen, _ in fits]
    )
    rewards = np.zeros((len(groupings), len(sequences.room)))
    for (k, _, scored), run in zip(fits, runs, strict=True):
        part = sequences.select(scored)
        scores = part.score(part.track(as_settings(run)), reward_only=True)
        rewards[k, scored] += np.add.reduceat(scores["reward"], part.starts[:-1])
    for_all, *for_groups = rewards[:, ~np.all(fitted, axis=0)]
    return {
        name: bootstrap(own, for_all, statistic=gain, paired=True)
        for name, own in zip(oracles, for_groups, strict=True)
    }
