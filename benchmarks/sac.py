"""Training SAC on the tracking environment until it reaches a given validation reward."""

import multiprocessing
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, Row, ask_peer
from benchmarks.race import CHECK_ROUNDS, Actor, Course
from radarlib.agents.policy import Policy
from radarlib.base import Array
from radarlib.dsp.config import ImageConfig
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.dataset import detect_room, plan_rooms
from radarlib.pipeline.params import read_yaml
from radarlib.pipeline.runs import run_all
from radarlib.tracking.settings import ActionSpace

SEEDS = range(9)  # times to the target differ threefold between seeds
TARGET = -0.528  # over half of the way from an untrained agent to a trained one
LIMIT_S = 25
PEERS = {"Stable-Baselines3": "stable_baselines3", "SBX": "sbx"}


def lay_out(folder: Path) -> Course:
    """The rooms and the agent of params.yaml."""
    params = read_yaml(ROOT / "params.yaml")
    plan, images = plan_rooms(params), ImageConfig(**params["images"])
    files = {split: folder / f"{split}.npz" for split in plan}
    for split in ("train", "validation"):
        runs = run_all(detect_room, [{"room": room, "images": images} for room in plan[split]])
        rooms = Sequences.join([Sequences.from_arrays(run) for run in runs])
        rooms.up_to(params["experiments"]["in_distribution_people"]).save(files[split])
    space = ActionSpace(base=params["textbook"], ranges=params["actions"])
    return Course(
        train=files["train"],
        validation=files["validation"],
        space=space,
        agent=params["agent"],
        target=TARGET,
        limit_s=LIMIT_S,
    )


def ours(course: Course, seed: int) -> tuple[float, Array]:
    """The agent as it is trained for the paper, validated more often."""
    from radarlib.training.agent import train_agent

    schedule = course.agent.schedule
    often = {"checkpoints": schedule.checkpoints * schedule.rounds // CHECK_ROUNDS}
    schedule = schedule.model_copy(update=often | {"rounds": CHECK_ROUNDS})
    agent = course.agent.model_copy(update={"schedule": schedule})

    def training(sequences: Sequences) -> Iterator[Actor]:
        config, checkpoints = train_agent(sequences, course.space, agent, seed)
        for arrays in checkpoints:
            yield Policy(config, course.space.base, arrays, sequences.period_s).act

    return course.race(training)


@contextmanager
def one_core() -> Iterator[None]:
    """For the processes started within, since XLA sizes its threads by the cores that it sees."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [max(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def rows() -> list[Row]:
    """Medians over seeds. A peer that misses the target counts with the time that it was given."""
    with tempfile.TemporaryDirectory() as folder, one_core():
        course = lay_out(Path(folder))
        print(f"Validation reward: untrained {course.judge()(course.idle):.3f}, target {TARGET}")
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            runs = {"radarlib": [pool.apply(ours, (course, seed)) for seed in SEEDS]}
        for peer, name in PEERS.items():
            text = course.model_dump_json()
            runs[peer] = [
                ask_peer(f"sac.{name}", "rl", course_json=text, seed=seed) for seed in SEEDS
            ]
    medians_s = {}
    for name, races in runs.items():
        times_s = np.array([seconds for seconds, _ in races])
        reached = np.array([curve[-1, 1] >= course.target for _, curve in races])
        for seed, (_, curve) in zip(SEEDS, races, strict=True):
            print(f"{name}, seed {seed}:", *(f"{s:.1f} s {reward:.3f}," for s, reward in curve))
        medians_s[name] = np.median(np.where(reached | (name in PEERS), times_s, np.inf))
    return [
        Row("SAC to a given reward", peer, medians_s["radarlib"], medians_s[peer]) for peer in PEERS
    ]
