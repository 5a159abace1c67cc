from dataclasses import replace
from typing import NamedTuple

import pytest

from radarlib.cli import main
from radarlib.files.folder import write_recording
from radarlib.model import shipped_names
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.levels import PLAIN
from radarlib.simulate.rooms import random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate_script


class Run(NamedTuple):
    status: int
    out: str
    errors: list[str]


@pytest.fixture
def radarlib(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        return Run(status, printed.out, printed.err.splitlines())

    return run


@pytest.fixture(params=shipped_names())
def tracker(request):
    return request.param


@pytest.fixture(scope="session")
def walk_past():
    """Six seconds of one person who walks out and back, in a plain room."""

    def record(sensor):
        config = SimulatorConfig(**PLAIN)
        room, reach = random_room(1, config, sensor.max_range_m), min(1, sensor.max_range_m / 4)
        way = [(0, -0.7, 1.2), (3, 0.2, 3.3), (6, 1.0, 1.2)]
        way = [Waypoint(time_s, reach * x_m, reach * y_m) for time_s, x_m, y_m in way]
        recording = simulate_script(
            sensor, room, [way], round(6 / sensor.frame_period_s), 1, config
        )
        return replace(recording, frames=recording.frames[:])

    return record


@pytest.fixture(scope="session")
def walk(walk_past, sensor):
    return walk_past(sensor)


@pytest.fixture
def saved(walk, tmp_path):
    """Write `walk` with some of its fields changed, and return the folder."""

    def save(name="walk", **changes):
        write_recording(replace(walk, **changes), tmp_path / name)
        return tmp_path / name

    return save
