"""The paper's stages through DVC, at the quick profile's size, on a user's own recordings."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from radarlib.cli import main
from radarlib.pipeline.params import merge, read_yaml
from radarlib.pipeline.profile import dvc, prepare

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def checked(folder, *arguments):
    done = dvc(folder, *arguments, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Three rooms of recordings with unequal lengths. None has two people."""
    data, folder = tmp_path_factory.mktemp("my rooms"), tmp_path_factory.mktemp("project")
    for room in range(3):
        for index, people in enumerate([0, 1, 1, 3, 3, 4]):
            options = {"--people": people, "--frames": 50 + 7 * index, "--seed": 10 * room + index}
            words = [str(word) for option in options.items() for word in option]
            main(["simulate", str(data / f"room {room}" / f"take {index}"), *words])
    own = {"dataset": {"source": str(data)}, "experiments": {"own": {"mine": "own.example:agent"}}}
    changes = merge(read_yaml(ROOT / "profiles/quick.yaml"), own)
    prepare(ROOT, folder, changes)
    checked(folder, "repro", "summary")
    return folder, changes


def test_every_radar_stage_runs_on_own_recordings(project):
    sizes = pd.read_csv(project[0] / "figures/dataset.csv", index_col="split")
    assert sizes.recordings.to_dict() == {"train": 8, "test": 6, "validation": 4, "unseen": 6}
    assert sizes.frames["test"] == sum(50 + 7 * index for index in range(6))
    tracking = pd.read_csv(project[0] / "figures/tracking.csv")
    papers = {"textbook", "tuned", "meta-rl", "maml", "reptile"}
    assert set(tracking.tracker) == papers | {"learned", "mine"}
    assert tracking.reward.between(-3, 0).all()
    assert tracking.query("tracker == 'textbook'").reward.min() > -1


def test_ones_own_agent_joins_the_tables_and_gets_no_claim(project):
    figures = project[0] / "figures"
    for name in ("radar_tracking", "unseen_rooms", "real_counting", "ceilings_reached"):
        assert "mine" in set(pd.read_csv(figures / f"{name}.csv").tracker)
    assert "mine" not in (figures / "claims.csv").read_text()


def test_a_change_makes_stale_just_the_stages_that_depend_on_it(project):
    folder, changes = project
    prepare(ROOT, folder, merge(changes, {"execution": {"dask_scheduler": "tcp://127.0.0.1:1"}}))
    assert checked(folder, "status", "--json", "summary", "--with-deps").strip() == "{}"
    prepare(ROOT, folder, merge(changes, {"ood": {"paper_alpha": 0.5}}))
    stale = checked(folder, "status", "summary", "--with-deps")
    assert {line for line in stale.splitlines() if line[0] != "\t"} == {"ood:", "real_counting:"}
    prepare(ROOT, folder, changes)


def test_training_again_from_nothing_gives_the_same_files(project):
    folder = project[0]
    names = ["data/agent_scores.csv", "figures/curves.csv", "notebooks/executed/03_agents.ipynb"]
    before = [(folder / name).read_bytes() for name in names]
    shutil.rmtree(folder / "data/runs")
    assert "train_run: 0 kept" in checked(folder, "repro", "--force", "--single-item", "agents")
    assert [(folder / name).read_bytes() for name in names] == before
