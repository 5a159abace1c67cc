import os
import subprocess
import sys

import pytest

SCRIPT = """
import hashlib
from radarlib.cli.common import PAPER_SENSOR as sensor
from radarlib.model import load_model
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate
from radarlib.evaluation.sequences import Sequences

config = SimulatorConfig()
recording = simulate(sensor, random_room(0, config, 5), 3, 300, 0, config)
arrays = [recording.frames[:]]
for model in map(load_model, ["meta-rl", "learned"]):
    sequences = Sequences.of(recording, model.detector(sensor))
    points, _, features, _ = sequences.detections
    arrays += [points, features, sequences.score(model.track(sequences))]
print(*(hashlib.sha256(array.tobytes()).hexdigest() for array in arrays))
"""


@pytest.mark.slow
def test_the_run_that_compiles_gives_the_same_bits_as_later_ones(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, later = (
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment).split()
        for _ in range(2)
    )
    assert len(first) == 7 and first == later


@pytest.fixture
def run(tmp_path):
    """Run a kernel whose callee is in another file. Gives its result and whether it was cached."""
    header = "from radarlib.core.compiled import jit\n"
    (tmp_path / "outer.py").write_text(f"{header}import inner\nf = jit(lambda x: inner.g(x) + 1)")
    script = "from outer import f; print(f(10), len(f.stats.cache_hits))"

    def run(factor=2, cache=tmp_path / "cache"):
        (tmp_path / "inner.py").write_text(f"{header}K = {factor}\ng = jit(lambda x: K * x)")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        command = [sys.executable, "-B", "-W", "error", "-c", script]
        return [*map(int, subprocess.check_output(command, env=environment, cwd=tmp_path).split())]

    return run


def test_the_cache_is_where_it_is_asked_for_and_follows_a_callees_constant(run, tmp_path):
    assert [run(), run(), run(factor=3)] == [[21, 0], [21, 1], [31, 0]]
    assert {path.parent.name for path in tmp_path.rglob("*.nb?")} == {"cache"}


def test_a_kernel_may_share_its_name_with_a_callee_in_another_file(run, tmp_path):
    outer = tmp_path / "outer.py"
    outer.write_text(outer.read_text().replace("f = jit", "f = g = jit"))
    assert [run(), run(), run(factor=3)] == [[21, 0], [21, 1], [31, 0]]


def test_a_damaged_cache_is_rewritten(run, tmp_path):
    run()
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-500] + bytes(500))
    assert [run(), run()] == [[21, 0], [21, 1]]


def test_without_a_writable_cache_code_runs_uncached(run, tmp_path):
    assert run(cache=tmp_path / "outer.py/cache") == [21, 0]
    assert not list(tmp_path.rglob("*.nb?"))


@pytest.mark.slow
def test_only_the_run_that_compiles_says_so(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "radarlib", "simulate", "--frames", "2"]
    first, later = (
        subprocess.run([*command, tmp_path / name], env=environment, capture_output=True).stderr
        for name in "ab"
    )
    assert (first.count(b"compiling"), later) == (1, b"")
