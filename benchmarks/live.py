"""`radarlib live` as a process: its latency and its load, with every output on."""

import json
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks import points
from benchmarks.harness import ROOT
from benchmarks.rigs import Broker, FakeTiBoard, until
from radarlib.cli.live_sources import TRACKING
from radarlib.files.folder import DEVICE
from radarlib.files.settings import write_sensor
from radarlib.files.ti_packets import MAGIC

PERIOD_S = 0.1
FRAMES, SKIPPED = 220, 20
SITE = {
    "walls": [[0, 0], [8, 0], [8, 7], [0, 7]],
    "zones": {"left": [[0, 0], [3, 0], [3, 7], [0, 7]], "near": [[0, 0], [8, 0], [8, 3], [0, 3]]},
    "doors": {"middle": [[3, 3.2], [5, 3.2]]},
}
# Runs the command, and writes down when each frame left its source.
STAMPED = """
import sys, time
from radarlib.cli import main
from radarlib.sources import replay
stamps, Frame = open(sys.argv.pop(1), "w", buffering=1), replay.Frame
replay.Frame = lambda *fields: (print(time.monotonic(), file=stamps), Frame(*fields))[1]
main()
"""


class Figure(NamedTuple):
    figure: str
    input: str
    value: float
    target: float | None = None


class Live:
    """The command with a site, MQTT and the view. A thread reads its lines."""

    def __init__(self, start: list[Any], radar: str, folder: Path, *more: Any) -> None:
        site = folder / "site.yaml"
        site.write_text(json.dumps(SITE | {"radars": {radar: {"x_m": 4, "y_m": 0}}}))
        command = [sys.executable, *start, "--site", site, "--view", "--view-port", 0, *more]
        pipe = subprocess.PIPE
        self.process = psutil.Popen([*map(str, command)], cwd=ROOT, stdout=pipe, stderr=pipe)
        self.url = (
            next(line for line in self.process.stderr if b"http" in line).split()[-1].decode()
        )
        self.frames, self.latest = 0, b""
        self.on_frame: Callable[[], object] = int
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self.process.stdout:
            self.latest = line
            if b'"frame": null' not in line:
                self.on_frame()
                self.frames += 1

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


@contextmanager
def rig() -> Iterator[tuple[Path, Broker, FakeTiBoard, list[bytes]]]:
    """A folder with ti.cfg, a broker, a board, and packets of three walkers that can be looped."""
    (ROOT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as name:
        folder = Path(name)
        points.write_capture(folder / "ti.bin", points.SECONDS, PERIOD_S)
        (folder / "ti.cfg").write_text(f"frameCfg 0 2 96 0 {1000 * PERIOD_S} 1 0\nsensorStart\n")
        packets = [MAGIC + rest for rest in (folder / "ti.bin").read_bytes().split(MAGIC)[1:]]
        broker, board = Broker(folder), FakeTiBoard(folder)
        broker.start()
        board.plug()
        try:
            yield folder, broker, board, packets
        finally:
            broker.stop()
            board.unplug()


def paced(
    live: Live, name: str, send: Callable[[int], object], sent_s: Callable[[], Any]
) -> Iterator[Figure]:
    """Latency and load at 10 Hz, while the view is asked for as often as a browser does."""
    shown_s: list[float] = []
    live.on_frame = lambda: shown_s.append(time.monotonic())
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for number in range(FRAMES):
        if number == SKIPPED:
            start_s, used_s = time.monotonic(), sum(live.process.cpu_times()[:2])
        send(number)
        time.sleep(PERIOD_S / 2)
        opener.open(f"{live.url}/state").read()
        time.sleep(PERIOD_S / 2)
    used_s, took_s = sum(live.process.cpu_times()[:2]) - used_s, time.monotonic() - start_s
    until(lambda: live.frames >= FRAMES)
    late_ms = 1000 * (np.array(shown_s[:FRAMES]) - sent_s()[:FRAMES])
    yield Figure("latency, median (ms)", name, float(np.median(late_ms)))
    yield Figure("latency, 99th percentile (ms)", name, float(np.quantile(late_ms, 0.99)), 20)
    yield Figure("load (% of a core)", name, 100 * used_s / took_s, 10)


def rows() -> Iterator[Figure]:
    with rig() as (folder, broker, board, packets):
        outputs, sent_s = ("--mqtt", broker.url, "--record"), list[float]()
        start = ["-m", "radarlib", "live", f"{board.source},{folder / 'ti.cfg'}"]

        def send(number: int) -> None:
            until(board.started.is_set)
            sent_s.append(time.monotonic())
            board.send(packets[number])

        with closing(Live(start, "ti", folder, *outputs, folder / "points")) as live:
            yield from paced(live, "a TI board, 3 people", send, lambda: sent_s)

        walk, stamps = folder / "walk", folder / "stamps"
        write_sensor(TRACKING, folder / "config.json")
        simulate = "simulate", walk, "--people", 3, "--config", folder / "config.json"
        subprocess.run([sys.executable, "-m", "radarlib", *map(str, simulate)], check=True)
        start = ["-c", STAMPED, stamps, "live", walk]
        with closing(Live(start, DEVICE, folder, *outputs, folder / "frames")) as live:
            name = "raw frames of 3 x 64 x 128, 3 people"
            yield from paced(
                live, name, lambda _: until(lambda: live.frames), lambda: np.loadtxt(stamps)
            )
