import re
import shutil
from pathlib import Path

import pytest

from radarlib.base import InputError
from radarlib.pipeline.params import SECTIONS, check, merge, read_yaml, stage_params
from radarlib.pipeline.sections import plan_trials
from radarlib.simulate.config import SimulatorConfig

ROOT = Path(__file__).parents[2]


def test_params_yaml_and_the_quick_profile_are_valid(params):
    assert set(params) == set(SECTIONS)
    check(params)
    check(merge(params, read_yaml(ROOT / "profiles/quick.yaml")))


def test_the_simulate_command_has_the_pipelines_simulator(params):
    assert set(params["simulator"]) == set(SimulatorConfig.model_fields)
    assert SimulatorConfig(**params["simulator"]) == SimulatorConfig()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"agnet": {}}, "agnet"),
        ({"agent": {"sac": {"discont": 0.5}}}, "agent.sac.discont"),
        ({"agent": {"sac": {"discount": 1.5}}}, "agent.sac.discount"),
        ({"reward": "eq4"}, "reward: Input should be 'paper', 'count' or 'gospa'"),
        ({"agent": {"schedule": {"environments": 7}}}, "must be even"),
        ({"counting": {"agent": {"view": {"hold": 1}}}}, "view.hold"),
        ({"images": {"cfar": "go"}}, "images.cfar"),
        ({"dataset": {"frames": float("nan")}}, "dataset.frames"),
        ({"actions": {"gaet": [1, 2]}}, "gaet"),
        ({"actions": {"gate": [9, 2]}}, "gate"),
        ({"experiments": {"seeds": [1, 1]}}, "experiments.seeds"),
        (
            {"experiments": {"ablations": {"x": {"agent": {"network": {"head": 2}}}}}},
            "network.head",
        ),
        ({"experiments": {"ablations": {"x": {"actions": ["gaet"]}}}}, "gaet"),
        ({"experiments": {"ablations": {"tuned": {}}}}, "tuned is already taken"),
    ],
)
def test_a_bad_key_or_value_is_named(params, change, named):
    with pytest.raises(InputError, match=f"^params.yaml: .*{re.escape(named)}"):
        check(merge(params, change))


def test_a_notebook_opened_in_its_folder_gets_just_its_stages_values(tmp_path, monkeypatch, params):
    for name in ("params.yaml", "dvc.yaml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    given = stage_params("ood")
    assert Path.cwd() == tmp_path
    assert given["ood"] == params["ood"]
    assert set(given) == {"ood", "reward", "experiments"}
    assert set(stage_params("baselines")["experiments"]) == {"seeds", "in_distribution_people"}


def test_the_methods_get_the_same_data_and_tuning_effort(params):
    methods = [trial for trial in plan_trials(params) if trial.kind == "method"]
    assert (
        len({(trial.agent.schedule, trial.agent.view, tuple(trial.seeds)) for trial in methods})
        == 1
    )
    assert len({len(params["search"]["candidates"][trial.name]) for trial in methods}) == 1
