"""Runs that overlap, die, or fill the disk."""

import json
import signal
import subprocess
import sys

import pytest

from radarlib.cli import evaluate, track
from radarlib.files.disk import whole_folder

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def during(monkeypatch, module, name, action):
    """Do `action` in the middle of a run, the first time that it calls `module.name`."""
    original = getattr(module, name)

    def interrupted(*arguments):
        monkeypatch.setattr(module, name, original)
        action()
        return original(*arguments)

    monkeypatch.setattr(module, name, interrupted)


@pytest.mark.parametrize("other", ["a/walk", "b/walk"])
def test_two_track_runs_at_once_are_both_kept(radarlib, saved, tmp_path, monkeypatch, other):
    saved("a/walk"), saved("b/walk")
    monkeypatch.chdir(tmp_path)
    command = "track", "--out", "out", "--tracker"
    during(monkeypatch, track, "save_overview", lambda: radarlib(*command, "textbook", other))
    assert radarlib(*command, "tuned", "a/walk").status == 0
    found = {
        folder.name: json.loads((folder / "summary.json").read_text())["tracker"]
        for folder in (tmp_path / "out").iterdir()
    }
    assert found == {"walk": "tuned", "walk-2": "textbook"}


def test_two_evaluate_runs_at_once_are_both_kept(radarlib, saved, tmp_path, monkeypatch):
    command = "evaluate", saved(), "--out", tmp_path / "out/scores.csv", "--tracker"
    during(monkeypatch, evaluate, "score", lambda: radarlib(*command, "textbook"))
    assert radarlib(*command, "tuned").status == 0
    found = {path.name: path.read_text().split(",")[7] for path in (tmp_path / "out").iterdir()}
    assert found == {"scores.csv": "tuned", "scores-2.csv": "textbook"}


@posix
@pytest.mark.parametrize("stop", ["SIGHUP", "SIGKILL"])
def test_a_stopped_runs_draft_is_removed_by_the_next_run_at_the_latest(tmp_path, stop):
    script = (
        "import sys, time; from radarlib import cli; from radarlib.files import folder;"
        "folder.write_frames = lambda *_: (print(flush=True), time.sleep(60)); cli.main()"
    )
    command = [sys.executable, "-c", script, "simulate", tmp_path / "walk", "--frames", "2"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as run:
        run.stdout.readline()
        with whole_folder(tmp_path / "other"):
            pass
        assert len(list(tmp_path.glob(".partial-*/Radar*"))) == 1  # a running one is left alone
        run.send_signal(getattr(signal, stop))
    assert bool(list(tmp_path.glob(".*"))) == (stop == "SIGKILL")
    with whole_folder(tmp_path / "next"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["next", "other"]


@posix
@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("track walk --tracker tuned --out out", "out/walk"),
        ("evaluate walk --tracker tuned --out out/scores.csv", "out/scores.csv"),
        ("simulate out/new --frames 2", "out/new"),
    ],
)
def test_a_failed_write_is_named_and_leaves_nothing(saved, tmp_path, command, named):
    import resource

    saved()
    run = subprocess.run(
        [sys.executable, "-B", "-m", "radarlib", *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (80, 80)),
    )
    assert run.returncode == 1 and run.stderr.endswith(f"{named}: File too large\n")
    assert not list((tmp_path / "out").iterdir())
