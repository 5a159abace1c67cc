"""`radarlib live`"""

import json
import os
import sys
import threading
import webbrowser
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, suppress
from typing import Protocol

from radarlib.base import InputError
from radarlib.cli.common import Failures, say, warn
from radarlib.cli.inputs import open_model
from radarlib.cli.live_sources import Sources, open_sources
from radarlib.core.mounting import Mounting
from radarlib.core.pose import Pose
from radarlib.files.recorder import Recorder
from radarlib.outputs.lines import Lines
from radarlib.outputs.messages import Message, Monitor
from radarlib.site.plan import ALL, Site, read_site
from radarlib.site.tracker import SiteTracker
from radarlib.sources.arrivals import Frame, Outage, Run, arrivals

EXTRA = "serial", "paho", "aiohttp"
PATIENCE_S, HURRIED_S = 10.0, 1.0  # with a reader who takes nothing: at the end, and after Ctrl-C


class Output(Protocol):
    def send(self, message: Message) -> None: ...
    def close(self) -> None: ...


def run(options: Namespace, failures: Failures) -> None:
    """Ctrl-C is the usual way to end, so it is no failure."""
    with suppress(KeyboardInterrupt), _unblocked() as lines, _extra_named(), ExitStack() as stack:
        site = read_site(options.site) if options.site else None
        model = open_model(options.tracker) if options.tracker else None
        sources = open_sources(options, site)
        recorder = Recorder(options.record, sources.sensors) if options.record else None
        if recorder:
            stack.callback(recorder.close)
        outputs = [stack.enter_context(closing(each)) for each in _outputs(options, site)]
        tracker = SiteTracker(
            sources.sensors,
            site,
            model,
            orientation=options.orientation,
            mirror=options.mirror,
            angle_offset_deg=options.angle_offset,
            phase_offset_deg=options.phase_offset,
        )
        stack.enter_context(_warnings_shown(tracker, sources))
        _follow(sources, tracker, lines, outputs, recorder, failures)


def _follow(
    sources: Sources,
    tracker: SiteTracker,
    lines: Lines,
    outputs: Sequence[Output],
    recorder: Recorder | None,
    failures: Failures,
) -> None:
    """Without a board, all times are the recording's, whatever the speed."""
    shared = Run()
    start_unix_s = sources.start_unix_s or shared.start_unix_s
    monitor = Monitor(tracker, sources.sensors, start_unix_s, warn)
    with closing(arrivals(sources.feeds, shared)) as items:
        for item in items:
            if isinstance(item, Outage):
                monitor.outage(*item)
            if isinstance(item, Frame):
                message = monitor.frame(item, shared.now_s() if sources.boards else item.time_s)
            else:
                message = monitor.silence(shared.now_s()) if sources.boards else None
            if message:
                lines.write(json.dumps(message) + "\n")
                for output in outputs:
                    output.send(message)
            if recorder and isinstance(item, Frame):
                with failures.caught():
                    recorder.add(item.radar, item.data, start_unix_s + item.time_s)
            if lines.error and not (recorder or outputs):
                return


def _outputs(options: Namespace, site: Site | None) -> Iterator[Output]:
    if options.mqtt is not None:
        from radarlib.outputs.mqtt import Publisher, parse_url

        zones = ALL, *(site.zones if site else ())
        yield Publisher(parse_url(options.mqtt), options.site.stem if site else "room", zones, warn)
    if options.view or options.view_host or options.view_port is not None:
        from radarlib.outputs.view import Viewer

        facing_deg = Mounting(options.mirror, options.angle_offset).angle_offset_deg
        plan = site or Site(radars={"radar": Pose(facing_deg=facing_deg)})
        viewer = Viewer(plan, options.view_host, options.view_port)
        say(f"radarlib: the view is at {viewer.url}", sys.stderr)
        has_desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if has_desktop and os.isatty(1):  # where the lines soon scroll the address away
            threading.Thread(target=webbrowser.open, args=[viewer.url], daemon=True).start()
        yield viewer


@contextmanager
def _unblocked() -> Iterator[Lines]:
    """Standard output. Standard error does not block either, as they may share a pipe."""
    lines, errors = Lines(sys.stdout), Lines(sys.stderr)
    with redirect_stderr(errors):
        try:
            yield lines
            lines.wait(PATIENCE_S)
        finally:
            lines.finish(HURRIED_S)
            if lines.dropped:
                warn(f"{lines.dropped} lines were dropped, as standard output was read too slowly")
            errors.finish(HURRIED_S)
    if lines.error and not isinstance(lines.error, BrokenPipeError):
        raise InputError(f"standard output: {lines.error.strerror}")


@contextmanager
def _extra_named() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in EXTRA:
            raise
        raise InputError(f'{error}; install the extra: pip install ".[live]" in a clone') from None


@contextmanager
def _warnings_shown(tracker: SiteTracker, sources: Sources) -> Iterator[None]:
    """Those that are known at the start, and at the end the others."""
    first = tracker.warnings
    for line in first:
        warn(line)
    try:
        yield
    finally:
        for line in sources.warnings + tracker.warnings:
            if line not in first:
                warn(line)
