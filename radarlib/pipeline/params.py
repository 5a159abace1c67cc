"""Reading and checking params.yaml, and giving each stage the keys that it declares."""

import os
import pkgutil
from pathlib import Path
from typing import Any

from pydantic import Field, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from radarlib.base import Config, InputError, explain

# The type of each section of params.yaml. Each lives beside the code that it configures.
SECTIONS = {
    "execution": "radarlib.pipeline.params:Execution",
    "sensor": "radarlib.core.sensor:Sensor",
    "simulator": "radarlib.simulate.config:SimulatorConfig",
    "dataset": "radarlib.pipeline.dataset:DatasetConfig",
    "images": "radarlib.dsp.config:ImageConfig",
    "textbook": "radarlib.tracking.settings:Settings",
    "actions": "radarlib.tracking.settings:Ranges",
    "reward": "radarlib.evaluation.rewards:Reward",
    "tuning": "radarlib.training.tuning:TuningConfig",
    "agent": "radarlib.agents.config:AgentConfig",
    "experiments": "radarlib.pipeline.sections:Experiments",
    "ood": "radarlib.pipeline.sections:OodConfig",
    "counting": "radarlib.pipeline.sections:CountingConfig",
    "control": "radarlib.pipeline.sections:ControlConfig",
    "search": "radarlib.pipeline.sections:Search",
    "learned": "radarlib.pipeline.learned:LearnedConfig",
    "points": "radarlib.pipeline.points:PointsConfig",
    "site": "radarlib.pipeline.sites:SiteConfig",
    "driving": "radarlib.driving.config:DrivingConfig",
}


class Execution(Config):
    """Where runs execute. No stage depends on this section."""

    jobs: int = Field(default=2, ge=1)
    dask_scheduler: str | None = None


def read_yaml(path: Path) -> dict[str, Any]:
    """Read YAML 1.2, as DVC does: `3e-4` is a number."""
    try:
        return YAML(typ="safe", pure=True).load(path)
    except YAMLError as error:
        raise InputError(f"{path.name}: {' '.join(str(error).split())}") from None


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`base` with the values in `changes`, at any depth."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if nested else value
    return merged


def check(params: dict[str, Any]) -> None:
    """Raise an InputError that names the first misspelt key or value out of range."""
    for name, section in params.items():
        if name not in SECTIONS:
            raise InputError(f"params.yaml: {name}: no such section")
        try:
            TypeAdapter(pkgutil.resolve_name(SECTIONS[name])).validate_python(section)
        except ValidationError as error:
            raise InputError(f"params.yaml: {explain(error, f'{name}.')}") from None
    if {"experiments", "agent", "actions"} <= set(params):
        sections = pkgutil.resolve_name("radarlib.pipeline.sections")
        sections.plan_trials(params)
        if "counting" in params:
            sections.plan_trials(sections.counting_params(params))


def project_params() -> dict[str, Any]:
    """All of params.yaml, checked.

    Also moves to the project's root, so that a notebook opened in JupyterLab finds its files.
    """
    here = Path.cwd()
    os.chdir(next((path for path in (here, *here.parents) if (path / "dvc.yaml").exists()), here))
    params = read_yaml(Path("params.yaml"))
    check(params)
    for folder in ("data", "figures"):
        Path(folder).mkdir(exist_ok=True)
    return params


def stage_params(stage: str) -> dict[str, Any]:
    """Those of `project_params` that dvc.yaml declares for `stage`, nested as in params.yaml."""
    params = project_params()
    declared: dict[str, Any] = {}
    for dotted in read_yaml(Path("dvc.yaml"))["stages"][stage].get("params", []):
        keys = dotted.split(".")
        value: Any = params
        for key in keys:
            if key not in value:
                raise InputError(f"params.yaml: {dotted}: missing")
            value = value[key]
        for key in reversed(keys):
            value = {key: value}
        declared = merge(declared, value)
    return declared
