"""The package as a user gets it: installed outside the checkout, and through its tutorial."""

import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pandas as pd
import papermill
import pytest

ROOT = Path(__file__).parents[2]
UV = sys.executable, "-m", "uv"
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_simulates_tracks_and_runs_live(source, tmp_path):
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
    counts = pd.read_csv(tmp_path / "out/walk/frames.csv")["count"].tolist()
    lines = run(tmp_path / "env/bin/radarlib", "live", "walk", "--speed", "inf").splitlines()
    assert [len(json.loads(line)["tracks"]) for line in lines] == counts

    address = package if source == "git" else package.as_uri()
    run(*UV, "pip", "install", "--python", "env", f"radarlib[live] @ {address}")
    run(tmp_path / "env/bin/python", "-c", "import radarlib.sources.ti, radarlib.outputs.mqtt")
    command = [tmp_path / "env/bin/radarlib", "live", "walk", "--loop", "--view-port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **quiet) as live:
        try:
            with closing(HTTPConnection(live.stderr.readline().split("//")[1].strip())) as page:
                page.request("GET", "/")
                assert b"<svg" in page.getresponse().read()
        finally:
            live.terminate()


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
