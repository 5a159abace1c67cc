import numpy as np
import pandas as pd
import pytest

from radarlib.cli import main
from radarlib.core.clouds import CloudRecording, CloudSensor, in_blocks
from radarlib.files.point_tables import write_table


def place(way, time_s):
    """x + iy on a way of (time, x, y) rows, and NaN before and after it."""
    at_s, x_m, y_m = np.array(way, float).T
    return np.where(
        (at_s[0] <= time_s) & (time_s <= at_s[-1]), np.interp(time_s, at_s, x_m + 1j * y_m), np.nan
    )


@pytest.fixture(scope="session")
def where():
    return place


@pytest.fixture(scope="session")
def seen():
    """The points that a radar at (x, y, facing) gets from people on ways. No radarlib geometry."""

    def record(ways, time_s, pose=(0, 0, 0), mirror=False, above_m=0.0):
        rng, frames = np.random.default_rng(len(time_s) + int(pose[2]) % 360), []
        turn = np.exp(1j * np.radians(pose[2]))
        for now_s in time_s:
            cloud = np.empty((0, 5))
            for way in ways:
                at, later = (
                    (place(way, t) - complex(*pose[:2])) * turn for t in (now_s, now_s + 1e-3)
                )
                if at.imag > 0.3 and abs(np.angle(at / 1j)) < 1.2:
                    speed = (
                        np.nan_to_num(np.hypot(abs(later), above_m) - np.hypot(abs(at), above_m))
                        * 1e3
                    )
                    x_m, y_m = (-1 if mirror else 1) * at.real, np.hypot(at.imag, above_m)
                    points = rng.normal(
                        [x_m, y_m, np.nan, speed, 15], [0.1, 0.1, 0, 0.1, 2], (12, 5)
                    )
                    cloud = np.vstack([cloud, points])
            frames.append((cloud, now_s))
        sensor = CloudSensor(frame_period_s=round(np.median(np.diff(time_s)), 6))
        return CloudRecording(sensor, list(in_blocks(frames)).__iter__)

    return record


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in a fresh folder: its status, and its lines of output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status, printed = main(line.split()), capsys.readouterr()
        return status, printed.out.splitlines(), printed.err.splitlines()

    return run


@pytest.fixture
def tracked(command, tmp_path, monkeypatch):
    """`track` on tables of points, without the slow pictures: its four tables."""
    monkeypatch.setattr("radarlib.cli.track.save_overview", lambda *_: None)
    monkeypatch.setattr("radarlib.cli.track.Report.save", lambda *_: None)

    def run(site, options="", **recordings):
        (tmp_path / "site.yaml").write_text(site)
        for name, recording in recordings.items():
            write_table(recording, tmp_path / f"{name}.csv")
        files = " ".join(f"{name}.csv" for name in recordings)
        status, _, errors = command(f"track {files} --site site.yaml --out out {options}")
        assert status == 0 and all("follow a pause" in line for line in errors)
        (folder,) = (tmp_path / "out").iterdir()
        return [
            pd.read_csv(folder / f"{n}.csv") for n in ("tracks", "frames", "occupancy", "events")
        ]

    return run
