"""The package as a user gets it: installed outside the checkout, and through its tutorial."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import papermill
import pytest

ROOT = Path(__file__).parents[2]
UV = sys.executable, "-m", "uv"
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_simulates_and_tracks(source, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run(*UV, "venv", "--python", sys.executable, "env")
    run(*UV, "pip", "install", "--python", "env", package)
    frozen = run(*UV, "pip", "freeze", "--python", "env")
    assert "numba" in frozen
    assert not any(heavy in frozen for heavy in ("jupyter", "dvc", "tensorflow"))

    run(tmp_path / "env/bin/radarlib", "simulate", "walk", "--people", "2", "--frames", "100")
    run(tmp_path / "env/bin/radarlib", "track", "walk", "--out", "out")
    assert pd.read_csv(tmp_path / "out/walk/frames.csv")["count"].mean() > 0.5


def test_the_tutorial_runs(tmp_path):
    notebook = papermill.execute_notebook(
        ROOT / "notebooks/tutorial.ipynb",
        tmp_path / "tutorial.ipynb",
        kernel_name="python3",
        cwd=tmp_path,
        progress_bar=False,
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output.text for output in outputs if "error:" in output.get("text", "")]
