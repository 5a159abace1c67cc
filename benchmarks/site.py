"""The CPU time of `radarlib track` with two radars and with --offline, against one radar."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import points
from benchmarks.timing import best_time
from radarlib.cli import main

FRAMES, CAPTURE_MINUTES = 3600, 30
ROOM = """
walls: [[-3, 0], [3, 0], [3, 5], [-3, 5]]
zones: {desk: [[1, 2], [2, 2], [2, 3], [1, 3]]}
doors: {hall: [[-3, 1], [-3, 2]]}
"""


class Ratio(NamedTuple):
    measure: str
    input: str
    one_radar_s: float
    value: float
    target: float


def _run(*arguments: object) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if main([str(argument) for argument in arguments]):
            raise SystemExit(f"radarlib {arguments[0]} failed")


def _ratios(given: str, one: Path, two: Path, *options: object) -> Iterator[Ratio]:
    def seconds(*arguments: object) -> float:
        command = "track", *arguments, *options, "--out", two.parent / "out"
        return best_time(lambda: _run(*command), min_runs=1, budget_s=0)[0]

    alone_s = seconds(one)
    yield Ratio("Two radars against one", given, alone_s, seconds(two) / alone_s, 2.2)
    yield Ratio(
        "--offline against causal", given, alone_s, seconds(one, "--offline") / alone_s, 2.5
    )


def rows() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        site, raw, captures = (Path(name, part) for part in ("site.yaml", "raw", "captures"))
        site.write_text("radars: {a: {}, b: {x_m: -3, y_m: 2.5, facing_deg: 90}}" + ROOM)
        _run("simulate", raw, "--site", site, "--frames", FRAMES, "--people", 3)
        yield from _ratios(f"{FRAMES} raw frames", raw / "a", raw, "--site", site)
        site.write_text("radars: {a: {}, b: {}}" + ROOM)
        captures.mkdir()
        for radar in "ab":
            points.write_capture(captures / f"{radar}.bin", 60 * CAPTURE_MINUTES)
        given, period = f"a TI capture of {CAPTURE_MINUTES} minutes", points.PERIOD_S
        yield from _ratios(
            given, captures / "a.bin", captures, "--site", site, "--frame-period", period
        )
