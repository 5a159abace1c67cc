"""The Makefile's install, with stand-ins for Python that record their calls."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYTHON = """#!/bin/sh
case "$1 $2" in
  -c*) exec "{real}" -c "import sys; sys.version_info = {version}; $2" ;;
  "-m venv") mkdir -p .venv/bin; for name in python3 python pip uv; do cp "$0" .venv/bin/$name; done
esac
"""


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_path_with_spaces_and_a_retry_after_an_old_python(tmp_path):
    clone = tmp_path / "My Projects"
    clone.mkdir()
    for name in "Makefile", "pyproject.toml", "requirements.lock":
        shutil.copy(ROOT / name, clone)
    for name, version in ("old", (3, 9)), ("new", (3, 12)):
        (clone / name).write_text(PYTHON.format(real=sys.executable, version=version))
        (clone / name).chmod(0o755)

    def install(python):
        command = ["make", "install", f"PYTHON={clone / python}"]
        return subprocess.run(command, cwd=clone, capture_output=True, text=True)

    refused = install("old")
    assert refused.stderr.startswith("radarlib needs Python 3.11-3.13, not 3.9")
    assert refused.returncode != 0 and not (clone / ".venv").exists()
    subprocess.run([clone / "old", "-m", "venv"], cwd=clone, check=True)  # an earlier attempt's
    assert install("new").returncode == 0 and (clone / ".venv/installed").exists()
    assert "(3, 12)" in (clone / ".venv/bin/python").read_text()
