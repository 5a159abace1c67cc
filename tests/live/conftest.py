import json
import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.points import write_capture
from benchmarks.rigs import DEADLINE_S, MOSQUITTO, Broker, FakeTiBoard, Subscriber, until
from radarlib.cli import main
from radarlib.files.folder import write_recording
from radarlib.files.ti_packets import MAGIC
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.levels import PLAIN
from radarlib.simulate.rooms import random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate_script

CFG = "% A comment\nsensorStop\n\nflushCfg\r\nframeCfg 0 2 96 0 55.00 1 0 % 18 Hz\nsensorStart"


def strict_json(line):
    return json.loads(line, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


class Live:
    """`radarlib live` as a process, whose lines gather in `messages` and `errors`."""

    def __init__(self, *arguments, read=True, **popen):
        command = [sys.executable, "-m", "radarlib", "live", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, **pipes, **popen)
        self.messages, self.errors = [], []
        streams = [(self.errors, self.process.stderr)]
        streams += [(self.messages, map(strict_json, self.process.stdout))] * read
        self._readers = [threading.Thread(target=self._read, args=pair) for pair in streams]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _read(kept, lines):
        for line in lines:
            kept.append(line)

    @property
    def frames(self):
        return [message for message in self.messages if message["frame"] is not None]

    def until(self, condition):
        until(lambda: condition() or self.process.poll() is not None)
        assert condition(), self.errors
        return condition()

    def end(self, how=signal.SIGTERM):
        if how:
            self.process.send_signal(how)
        status = self.process.wait(DEADLINE_S)
        for reader in self._readers:
            reader.join()
        return status


@pytest.fixture
def live():
    started = []
    yield lambda *arguments, **more: started.append(Live(*arguments, **more)) or started[-1]
    for each in started:
        each.end(signal.SIGKILL)


@pytest.fixture
def replay(capsys):
    """Run `live` in this process, as fast as it goes: the status, messages and errors."""

    def run(*arguments, speed="inf"):
        try:
            status = main(["live", "--speed", speed, *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        return status, [*map(strict_json, printed.out.splitlines())], printed.err.splitlines()

    return run


@pytest.fixture
def same_as_track(tmp_path_factory, capsys):
    """Assert that `messages` hold the tracks that `track` gives for these arguments."""

    def check(messages, *arguments):
        out = tmp_path_factory.mktemp("tracked")
        assert main(["track", *map(str, arguments), "--out", str(out)]) == 0
        capsys.readouterr()
        (folder,) = out.iterdir()
        frames, tracks = pd.read_csv(folder / "frames.csv"), pd.read_csv(folder / "tracks.csv")
        np.testing.assert_allclose([m["time_s"] for m in messages], frames.time_s, atol=1e-6)
        ours = pd.DataFrame([track for message in messages for track in message["tracks"]])
        assert list(ours) == list(tracks) and len(tracks) > 10
        np.testing.assert_allclose(ours.astype(float), tracks, atol=1e-3)
        return folder

    return check


@pytest.fixture(scope="session")
def walk(sensor):
    """Five seconds of raw frames, with one person."""
    config, way = SimulatorConfig(**PLAIN), [Waypoint(0, -0.7, 1.2), Waypoint(5, 0.8, 3.8)]
    room = random_room(1, config, sensor.max_range_m)
    recording = simulate_script(sensor, room, [way], 50, 1, config)
    return replace(recording, frames=recording.frames[:], labels=None)


@pytest.fixture
def folder(walk, tmp_path):
    write_recording(walk, tmp_path / "walk")
    return tmp_path / "walk"


@pytest.fixture(scope="session")
def capture(tmp_path_factory):
    """Three people who pace between y = 2 and 4.5 m at x = -2, 0 and 2 m, with ti.cfg beside."""
    path = tmp_path_factory.mktemp("capture") / "ti.bin"
    write_capture(path, 11)
    path.with_suffix(".cfg").write_text(CFG)
    return path


@pytest.fixture(scope="session")
def packets(capture):
    return [MAGIC + rest for rest in capture.read_bytes().split(MAGIC)[1:]]


@pytest.fixture
def site(tmp_path):
    """For `capture`: a zone with the person on the left, and an empty one with an awkward name."""
    plan = {
        "radars": {"ti": {"x_m": 3, "y_m": 0}},
        "walls": [[0, 0], [6, 0], [6, 6], [0, 6]],
        "zones": {
            "left": [[0, 0], [2, 0], [2, 6], [0, 6]],
            "<b>a/+#</b>": [[3, 0.1], [5, 0.1], [5, 1], [3, 1]],
        },
        "doors": {"middle": [[2.2, 3.2], [3.8, 3.2]]},
    }
    (tmp_path / "office.yaml").write_text(json.dumps(plan))
    return tmp_path / "office.yaml"


@pytest.fixture
def board(tmp_path):
    fake = FakeTiBoard(tmp_path)
    yield fake
    fake.unplug()


@pytest.fixture
def brokers(tmp_path, monkeypatch):
    """Makes brokers, which are not yet started."""
    if not MOSQUITTO:
        pytest.skip("Mosquitto is not installed")
    for name in [name for name in os.environ if name.startswith("RADARLIB_MQTT")]:
        monkeypatch.delenv(name)
    made = []
    yield lambda *settings: made.append(Broker(tmp_path, *settings)) or made[-1]
    for broker in made:
        broker.stop()


@pytest.fixture
def subscribe():
    made = []
    yield lambda *arguments: made.append(Subscriber(*arguments)) or made[-1]
    for subscriber in made:
        subscriber.client.disconnect()
