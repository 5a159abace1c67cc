"""Peers live in environments of their own, and exchange arrays with us through files."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from radarlib.base import Array

ROOT = Path(__file__).parents[1]


class Row(NamedTuple):
    """Seconds for one unit of a job, such as a frame."""

    job: str
    peer: str
    ours_s: float
    peer_s: float


def ask_peer(name: str, environment: str = "signal", /, **given: Any) -> tuple[float, Array]:
    """Run the function `name` of benchmarks/peers on `given`: its seconds and its answer."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "given.npz"), **given)
        command = [str(install(environment)), "-m", "benchmarks.peers", name, folder]
        subprocess.run(command, cwd=ROOT, check=True)
        with np.load(Path(folder, "result.npz")) as result:
            return float(result["seconds"]), result["answer"]


def check(agrees: bool | np.bool_, complaint: str) -> None:
    if not agrees:
        raise SystemExit(f"The answers differ: {complaint}")


def install(environment: str) -> Path:
    """The interpreter of an environment with benchmarks/peers/<environment>.txt installed."""
    wanted = ROOT / "benchmarks" / "peers" / f"{environment}.txt"
    folder = ROOT / "build" / "peers" / environment
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing the peers of {wanted.name} into {folder}", flush=True)
        base = _python_312() if environment == "signal" else sys.executable
        subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", wanted], check=True)
        shutil.copy(wanted, installed)
    return python


def _python_312() -> str:
    """mmwcore and norfair-rs need Python 3.12 or later."""
    if sys.version_info >= (3, 12):
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in [shutil.which("python3.12"), *map(str, pyenv.glob("versions/3.12*/bin/python"))]:
        if python and subprocess.run([python, "-V"], capture_output=True).returncode == 0:
            return python
    raise SystemExit("The peers need Python 3.12: put python3.12 on PATH, or install it by pyenv")
