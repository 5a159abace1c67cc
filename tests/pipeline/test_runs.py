"""`run_all`, called from a script in a copy of the project that has one more module."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

ROOT = Path(__file__).parents[2]
TOY = """
import os, time
from pathlib import Path
import numpy as np
from radarlib.factor import FACTOR

def run(seed, data, folder):
    while seed == 2 and Path(folder, "block").exists():
        time.sleep(0.05)
    with Path(folder, "log").open("a") as log:
        print(seed, os.getpid(), file=log)
    return {"value": FACTOR * np.random.default_rng(seed).random(1) + float(data.read_text())}
"""
SCRIPT = """
import sys
from pathlib import Path
from radarlib.pipeline.runs import run_all
from radarlib.toy import run
jobs = [dict(seed=int(seed), data=Path("input"), folder=str(Path.cwd())) for seed in sys.argv[1:]]
print([result["value"].item() for result in run_all(run, jobs)])
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "radarlib", tmp_path / "radarlib")
    (tmp_path / "radarlib/toy.py").write_text(TOY)
    (tmp_path / "radarlib/factor.py").write_text("FACTOR = 2")
    (tmp_path / "params.yaml").write_text("execution: {jobs: 1}")
    (tmp_path / "input").write_text("10")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    return tmp_path


def run(*seeds):
    """The results, and the process that ran each seed that was really run."""
    Path("log").write_text("")
    command = [sys.executable, "-c", SCRIPT, *map(str, seeds)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    lines = Path("log").read_text().splitlines()
    return json.loads(done.stdout), dict(map(int, line.split()) for line in lines)


def test_only_new_or_changed_runs_are_run(project):
    first, ran = run(0, 1)
    assert set(ran) == {0, 1}
    (project / "radarlib/factor.py").write_text("FACTOR = 2  # a comment changes nothing")
    more, ran = run(0, 1, 2)
    assert (more[:2], set(ran)) == (first, {2})
    (project / "input").write_text("20")
    assert run(0)[0] == pytest.approx([first[0] + 10])
    (project / "radarlib/factor.py").write_text("FACTOR = 0")
    assert run(0)[0] == [20]


def test_a_killed_stage_keeps_its_finished_runs(project):
    (project / "block").touch()
    stage = subprocess.Popen([sys.executable, "-c", SCRIPT, "0", "1", "2"], start_new_session=True)
    try:
        for _ in range(1200):
            if len([p for p in project.glob("data/runs/*") if "partial" not in p.name]) == 2:
                break
            time.sleep(0.05)
    finally:
        os.killpg(stage.pid, signal.SIGKILL)
        stage.wait()
    (project / "block").unlink()
    resumed, ran = run(0, 1, 2)
    assert set(ran) == {2}
    shutil.rmtree(project / "data")
    assert run(0, 1, 2)[0] == resumed


@pytest.fixture
def cluster(project):
    """A scheduler and two workers on loopback, started in the project as a user would."""
    dask, meeting = [sys.executable, "-m", "dask"], str(project / "scheduler.json")
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    processes = [
        subprocess.Popen([*dask, *role, *local, "--scheduler-file", meeting])
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        for _ in range(1200):
            if Path(meeting).exists():
                break
            time.sleep(0.05)
        assert Path(meeting).exists()
        with Client(scheduler_file=meeting) as client:
            client.wait_for_workers(2, timeout=60)
            yield client.scheduler.address, {process.pid for process in processes[1:]}
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_dask_workers_give_the_same_results(project, cluster):
    (address, workers), local = cluster, run(*range(8))[0]
    (project / "params.yaml").write_text(f"execution: {{dask_scheduler: '{address}'}}")
    assert run(*range(8)) == (local, {})  # the setting is no part of a run's digest
    shutil.rmtree(project / "data")
    remote, ran = run(*range(8))
    assert remote == local
    assert len(ran) == 8
    assert set(ran.values()) <= workers


@pytest.mark.slow
def test_a_cluster_with_other_code_is_refused(project, cluster, monkeypatch):
    shutil.copytree(project / "radarlib", project / "mine/radarlib")
    monkeypatch.chdir(project / "mine")
    Path("radarlib/factor.py").write_text("FACTOR = 3")
    Path("params.yaml").write_text(f"execution: {{dask_scheduler: '{cluster[0]}'}}")
    Path("input").write_text("10")
    with pytest.raises(AssertionError, match="the cluster has other code"):
        run(0)
