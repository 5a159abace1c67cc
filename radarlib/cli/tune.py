"""`radarlib tune`"""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from radarlib.base import InputError
from radarlib.cli.common import Failures, progress, say, warn
from radarlib.cli.evaluate import pooled, score, show, table
from radarlib.cli.inputs import Source, label_tables, open_model, open_site
from radarlib.core.detections import offsets
from radarlib.evaluation.metrics import summarise
from radarlib.evaluation.sequences import Sequences
from radarlib.files.disk import reserved, whole_file
from radarlib.model import SHIPPED, Model, default_name, load_model, shipped_paths
from radarlib.site.floor import joined
from radarlib.site.recordings import group_paths, in_step
from radarlib.tracking.settings import ActionSpace, Settings
from radarlib.training.sites import SiteSequences
from radarlib.training.tuning import Objective, TuningConfig, tune

POPULATION, FIRST_STEP = 12, 0.25
START_FRAMES = 1500  # the starting settings weigh about as much as this many labelled frames
OBJECTIVES = {"reward": Objective(), "gospa": Objective(reward=0, gospa=1)}


def run(options: Namespace, failures: Failures) -> None:
    fitted, held_out = split(options)
    name = options.tracker or default_name(fitted[0].has_clouds)
    start = open_model(name)
    described = start.description
    if described.ranges is None:
        raise InputError(f"{name}: its description has no `ranges` of settings to tune")
    check_replaceable(options.out, Path(name))
    for source in *fitted, *held_out:  # a bad one stops the command before any work
        source.tracker(start)
    space = ActionSpace(base=described.settings, ranges=described.ranges)

    with reserved(options.out) as out, whole_file(out) as draft:
        settings = fit(detect(fitted, start), space, options)
        result = start.changed(settings=settings, policy=None, flag=None, validation_reward=None)
        models = {f"before: {name}": start, f"after: {out}": result}
        before, after = pooled([score(source, models) for source in held_out]).values()
        result.save(draft)
    say(f"Fitted to {', '.join(str(source.path) for source in fitted)}")
    for setting in described.ranges:
        old, new = getattr(described.settings, setting), getattr(settings, setting)
        say(f"  {setting:<18} {old:8.3g} -> {new:.3g}")
    say(f"Held out: {', '.join(str(source.path) for source in held_out)}")
    show(table("held-out", dict(zip(models, (before, after), strict=True))))
    if described.policy:
        lost = ", so the result has no OOD score" if described.flag else ""
        warn(f"{name}'s agent is replaced by fixed settings{lost}")
    column, sign = ("reward", 1) if options.objective == "reward" else ("gospa_m", -1)
    gain = sign * (round(summarise(after)[column], 3) - round(summarise(before)[column], 3))
    if gain < 0:
        warn(f"the held-out {column} got worse; keep {name}, or label more recordings")
    elif gain == 0:
        say(f"The held-out {column} is unchanged, so {out} is no better than {name}")
    else:
        here = "./" if str(out) in shipped_paths() else ""
        say(f"Use it with: radarlib track --tracker {shlex.quote(f'{here}{out}')}")


def fit(sequences: Sequences, space: ActionSpace, options: Namespace) -> Settings:
    """Few recordings are easily overfitted, so a change is penalised more with fewer frames."""
    if not (sequences.people > 0).any():
        raise InputError(f"{options.recordings[0]}: nobody is labelled in the recordings to fit")
    first, pull = space.action(space.base), START_FRAMES / sequences.labelled.sum()

    def loss(sequences: Sequences, settings: Settings) -> float:
        change = float(((space.action(settings) - first) ** 2).mean())
        return OBJECTIVES[options.objective].loss(sequences, settings) * (1 + pull * change)

    config = TuningConfig(generations=options.generations, population=POPULATION, step=FIRST_STEP)
    return tune(sequences, space, config, options.seed, loss, progress=True)


def split(options: Namespace) -> tuple[Sequence[Source], Sequence[Source]]:
    """The recordings to fit, and those held out."""
    site = open_site(options)
    named = group_paths(options.held_out or [], site)
    groups = [*group_paths(options.recordings, site), *named]
    tables = zip(groups, label_tables(len(groups), options), strict=True)
    sources = [Source.open(paths, site, options).labelled(labels) for paths, labels in tables]
    if len(sources) < 2:
        raise InputError(
            f"{sources[0].path}: tuning needs two or more recordings, since one is held out"
        )
    devices = [source.device.resolve() for source in sources]
    for source, device in zip(sources, devices, strict=True):
        if options.objective == "gospa" and source.recording.labels is None:
            raise InputError(f"{source.path}: has head counts only, and GOSPA needs positions")
        if devices.count(device) > 1:
            raise InputError(f"{source.path}: this recording is named twice")
    held = len(named) or max(1, len(sources) // 3)
    return sources[:-held], sources[-held:]


def detect(sources: Sequence[Source], model: Model) -> Sequences:
    """The frames are read once, and each trial of settings only tracks."""
    model = model.changed(policy=None, flag=None, reliability=None)
    floors, parts = [], []
    for source in sources:
        tracker, kept = source.tracker(model), []
        with progress(source.recordings, source.name) as advance:
            for blocks in in_step(source.recordings):
                kept.append(tracker.floor.detect(blocks))
                advance(blocks)
        detected, truth = joined(kept), source.truth(tracker)
        period_s = np.r_[source.recording.sensor.frame_period_s]
        parts.append(
            Sequences(detected[0].detections, truth, offsets([len(truth)]), np.r_[0], period_s)
        )
        floors.append((tracker.floor, detected))
    together = Sequences.join(parts)
    if sources[0].site is None:
        return together
    return SiteSequences(**vars(together), floors=floors, model=model)


def check_replaceable(path: Path, start: Path) -> None:
    """Only an earlier result is overwritten."""
    if not path.exists():
        return
    if SHIPPED.resolve() in path.resolve().parents or (start.exists() and path.samefile(start)):
        raise InputError(f"{path}: is a tracker to start from, so it is not overwritten")
    try:
        load_model(path)
    except InputError:
        raise InputError(f"{path}: exists and is not a tracker, so it is not overwritten") from None
