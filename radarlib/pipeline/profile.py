"""Run the pipeline with other parameters in build/NAME: `python -m radarlib.pipeline.profile NAME`.

The changes come from profiles/NAME.yaml. The committed figures and notebooks are left alone.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from radarlib.base import InputError
from radarlib.pipeline.params import check, merge, read_yaml
from radarlib.pipeline.sections import Experiments


def prepare(root: Path, folder: Path, changes: dict[str, Any]) -> None:
    """Make `folder` a copy of the project at `root`, with `changes` to its parameters."""
    params = merge(read_yaml(root / "params.yaml"), changes)
    check(params)
    if not params["dataset"]["source"].startswith("radarlib/"):
        params["dataset"]["source"] = str(root.resolve() / params["dataset"]["source"])
    shutil.rmtree(folder / "radarlib", ignore_errors=True)
    skipped = shutil.ignore_patterns("executed", ".ipynb_checkpoints")
    for name in ("radarlib", "notebooks"):
        shutil.copytree(root / name, folder / name, ignore=skipped, dirs_exist_ok=True)
    shutil.rmtree(folder / "own", ignore_errors=True)
    functions = Experiments(**params["experiments"]).own.values()
    for name in {"own", *(re.split("[.:]", function)[0] for function in functions)}:
        if (root / name).is_dir():
            shutil.copytree(root / name, folder / name, dirs_exist_ok=True)
        elif (root / f"{name}.py").is_file():
            shutil.copy(root / f"{name}.py", folder)
    for name in ("dvc.yaml", ".dvcignore"):
        shutil.copy(root / name, folder)
    (folder / ".dvc").mkdir(exist_ok=True)
    config = (root / ".dvc" / "config").read_text()
    (folder / ".dvc" / "config").write_text(config.replace("[core]", "[core]\n    no_scm = true"))
    YAML().dump(params, folder / "params.yaml")


def dvc(folder: Path, *arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
    """Call this environment's DVC in `folder`."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {name: value for name, value in os.environ.items() if name != "DVC_ROOT"}
    command = [sys.executable, "-m", "dvc", *arguments]
    return subprocess.run(command, cwd=folder, env=environment | {"PATH": path}, **options)


def main(name: str, *stages: str) -> None:
    folder = Path("build", name)
    try:
        prepare(Path(), folder, read_yaml(Path("profiles", f"{name}.yaml")))
    except (InputError, FileNotFoundError) as error:
        sys.exit(str(error))
    if dvc(folder, "repro", *stages).returncode:
        sys.exit(f"The {name} profile failed.")
    print(f"Done. Look in {folder}/figures and {folder}/notebooks/executed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
