"""The command line. A command's module is imported only when it runs, so --help is fast."""

import argparse
import atexit
import gc
import importlib
import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

TRACKER_HELP = "textbook, tuned, meta-rl, learned, points (for point clouds), or a tracker's file"
OFFLINE_HELP = "also use later frames: smoother and more complete tracks, in twice the time"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("radarlib", version("radarlib"))
        parser.exit()


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def speed(text: str) -> float:
    if not float(text) >= 0.001:
        raise argparse.ArgumentTypeError(f"{text} is not 0.001 or more")
    return float(text)


def build_parser() -> Parser:
    parser = Parser(prog="radarlib", description="Track people with Infineon's or TI's radars.")
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> Callable[..., object]:
        return commands.add_parser(name, help=summary, description=summary).add_argument

    def add_recordings(add: Callable[..., object]) -> None:
        kinds = "a recording's folder, or a file of points: a TI capture, its JSON, or a table"
        add("recordings", nargs="+", type=Path, metavar="RECORDING", help=kinds)
        config_help = "a TI board's .cfg; default: NAME.cfg, or a capture's only neighbour"
        add("--config", type=Path, metavar="FILE", help=config_help)
        add_radar(add)

    def add_radar(add: Callable[..., object]) -> None:
        add("--site", type=Path, metavar="FILE", help="the radars' poses, walls, zones and doors")
        period_help = "of a TI capture; default: as in the .cfg"
        add("--frame-period", type=float, metavar="SECONDS", help=period_help)
        add("--orientation", choices=["landscape", "portrait"], help="default: as in config.json")
        add("--mirror", action="store_true", help="swap left and right")
        offset_help = "add this to every azimuth, after --mirror"
        add("--angle-offset", type=float, default=0.0, metavar="DEGREES", help=offset_help)
        phase_help = "the phase by which the pair's first antenna leads for a target straight ahead"
        add("--phase-offset", type=float, metavar="DEGREES", help=phase_help)

    def add_labels(add: Callable[..., object]) -> None:
        where = "once for each recording, in order; default: labels.csv, or NAME.labels.csv"
        add("--labels", action="append", type=Path, metavar="FILE", help=where)

    seed = whole_number(0, 2**32 - 1)
    add = command("simulate", "write a simulated recording, with labels.csv")
    add("folder", type=Path, metavar="DIR", help="where to write it")
    add("--people", type=whole_number(0, 100), default=2, help="default: %(default)s")
    add("--frames", type=whole_number(1, 10**6), default=350, help="default: %(default)s")
    add("--seed", type=seed, default=0, help="of the people and the noise; default: %(default)s")
    add("--room", type=seed, metavar="SEED", help="of the room; default: as --seed")
    add("--config", type=Path, metavar="FILE", help="a config.json; default: the paper's radar")
    add("--site", type=Path, metavar="FILE", help="show the scene to each of this site's radars")

    add = command("track", "write each recording's tracks, occupancy, events and pictures")
    add("--out", type=Path, required=True, metavar="DIR", help="gets a folder for each recording")
    add("--tracker", metavar="NAME", help=f"{TRACKER_HELP}; default: the best of these")
    add("--animate", action="store_true", help="also write an animation, tracks.gif")
    add("--offline", action="store_true", help=OFFLINE_HELP)
    add_recordings(add)

    add = command("live", "track boards or replay recordings, and print a line of JSON a frame")
    sources = "a recording, ti:COMMAND_PORT,DATA_PORT, or infineon[:PORT_OR_UUID]"
    add("sources", nargs="+", metavar="SOURCE", help=sources)
    add("--record", type=Path, metavar="DIR", help="also write a recording into this new folder")
    url_help = "publish to mqtt[s]://[USER@]HOST[:PORT][/SITE]; password: RADARLIB_MQTT_PASSWORD"
    add("--mqtt", metavar="URL", help=url_help)
    add("--view", action="store_true", help="show the floor plan in a browser")
    add("--view-host", metavar="HOST", help="default: 127.0.0.1, for this machine alone")
    add("--view-port", type=whole_number(0, 65535), metavar="PORT", help="default: 8765")
    add("--speed", type=speed, default=1.0, metavar="FACTOR", help="of a replay; inf is fastest")
    add("--loop", action="store_true", help="repeat a replay until Ctrl-C")
    add("--tracker", metavar="NAME", help=f"{TRACKER_HELP}; default: the best of these")
    add("--config", type=Path, metavar="FILE", help="TI's .cfg, or Infineon's config.json")
    add_radar(add)

    add = command("evaluate", "score trackers against the positions or head counts of recordings")
    several = f"{TRACKER_HELP}; may be repeated; default: all shipped ones of the kind"
    add("--tracker", action="append", metavar="NAME", help=several)
    add("--out", type=Path, metavar="FILE", help="also write the scores as CSV")
    add("--offline", action="store_true", help=OFFLINE_HELP)
    add_labels(add)
    add_recordings(add)

    add = command("tune", "fit a tracker's parameters to labelled recordings")
    add("--out", type=Path, required=True, metavar="FILE", help="the new tracker, for --tracker")
    add("--tracker", metavar="NAME", help=f"where to start: {TRACKER_HELP}; default: the best")
    held_help = "only report on these; default: the last third of the recordings"
    add("--held-out", nargs="+", type=Path, metavar="RECORDING", help=held_help)
    add("--objective", choices=["reward", "gospa"], default="reward", help="default: %(default)s")
    add("--generations", type=whole_number(1, 10**4), default=40, help="default: %(default)s")
    add("--seed", type=seed, default=0, help="of the search; default: %(default)s")
    add_labels(add)
    add_recordings(add)

    add = command("calibrate", "find radars' poses, or one radar's phase offset, from a walk")
    add("--out", type=Path, required=True, metavar="FILE", help="the new site file")
    add("--tracker", metavar="NAME", help=f"{TRACKER_HELP}; default: the best of these")
    add_recordings(add)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = build_parser().parse_args(arguments)
    if arguments is None:  # run as a program, so process-wide settings may change
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our small products are slower on more
        gc.set_threshold(200_000)  # searching imported modules for garbage slows the start
        atexit.register(gc.freeze)  # and the exit
        for stop in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
            if signal.getsignal(stop) != signal.SIG_IGN:  # as nohup sets it
                signal.signal(stop, signal.default_int_handler)  # so that drafts are removed
    try:
        from numba.core import event

        from radarlib.cli.common import CompileNotice, Failures

        if arguments is None:
            event.register("numba:compile", CompileNotice())
        failures = Failures()
        with failures.caught():
            importlib.import_module(f"radarlib.cli.{options.command}").run(options, failures)
    except KeyboardInterrupt:
        return 130
    return int(failures.count > 0)
