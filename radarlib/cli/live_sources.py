"""The SOURCE arguments of `radarlib live`: recordings, and boards as [NAME=]KIND[:PART,...]."""

import re
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from radarlib.base import InputError
from radarlib.core.clouds import CloudRecording, CloudSensor
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.files.folder import DEVICE
from radarlib.files.settings import read_sensor
from radarlib.files.tables import MAX_UNIX_S, MIN_UNIX_S
from radarlib.site.plan import Site
from radarlib.site.recordings import frames_in_order, group_paths, open_radars
from radarlib.sources.arrivals import Source
from radarlib.sources.board import Board
from radarlib.sources.replay import Replay

BOARD = re.compile(r"(?:(?P<name>.+)=)?(?P<kind>ti|infineon)(?::(?P<parts>.*))?", re.IGNORECASE)
TI_FORM = "a TI board is ti:COMMAND_PORT,DATA_PORT with --config FILE.cfg"
TRACKING = Sensor(  # Infineon's own settings for tracking, with all antennas for either mounting
    start_frequency_hz=60.5e9,
    end_frequency_hz=61.5e9,
    samples=128,
    chirps=64,
    sample_rate_hz=1e6,
    chirp_period_s=391.55e-6,
    frame_period_s=0.1,
    if_gain_db=48,
    rx_antennas=(1, 2, 3),
)


class Sources(NamedTuple):
    recordings: dict[str, Recording | CloudRecording]
    boards: list[Board]
    speed: float
    loop: bool

    @property
    def sensors(self) -> dict[str, Sensor | CloudSensor]:
        recorded = {name: recording.sensor for name, recording in self.recordings.items()}
        return recorded | {board.name: board.sensor for board in self.boards}

    @property
    def feeds(self) -> list[Source]:
        """All recordings are one feed, so that their frames come in the order of `track`."""
        if not self.recordings:
            return [*self.boards]
        period_s = max(recording.sensor.frame_period_s for recording in self.recordings.values())
        frames = partial(frames_in_order, self.recordings)
        return [*self.boards, Replay(frames, period_s, self.speed, self.loop)]

    @property
    def start_unix_s(self) -> float | None:
        """Of the recordings, if they have timestamps and no board runs beside them."""
        start_s = None if self.boards else next(iter(self.recordings.values())).start_time_s
        return start_s if start_s and MIN_UNIX_S < start_s < MAX_UNIX_S else None

    @property
    def warnings(self) -> list[str]:
        clouds = (each for each in self.recordings.values() if isinstance(each, CloudRecording))
        return [line for recording in clouds for line in recording.warnings]


def open_sources(options: Namespace, site: Site | None) -> Sources:
    """A board without a name takes the site's first radar that no other source has."""
    forms = [
        (text, None if Path(text).exists() else BOARD.fullmatch(text)) for text in options.sources
    ]
    boards = [form for _, form in forms if form]
    recordings = _recordings([Path(text) for text, form in forms if not form], site, options)
    named = [*recordings, *(board["name"] for board in boards if board["name"])]
    if site is None and len(recordings) + len(boards) > 1:
        raise InputError("several radars need --site FILE, which says where each is")
    if len(set(named)) < len(named):
        raise InputError(f"two sources have the name {max(named, key=named.count)}")
    free = [name for name in site.radars if name not in named] if site else [""]
    if sum(not board["name"] for board in boards) > len(free):
        raise InputError(f"{options.site}: has fewer radars than there are sources")
    names = [board["name"] or free.pop(0) for board in boards]
    opened = [_board(name, form, options) for name, form in zip(names, boards, strict=True)]
    if boards and options.speed != 1:
        raise InputError("--speed is for recordings, and a board keeps its own pace")
    return Sources(recordings, opened, options.speed, options.loop)


def _recordings(
    paths: Sequence[Path], site: Site | None, options: Namespace
) -> dict[str, Recording | CloudRecording]:
    if not paths:
        return {}
    for path in paths:
        if path.is_char_device() or path.suffix.lower() == ".cfg":
            raise InputError(f"{path}: is not a recording; {TI_FORM}")
    group, *others = group_paths(paths, site)
    if others:
        raise InputError("several recordings must be the radars of one --site FILE")
    config = None if _is_json(options.config) else options.config
    return open_radars(group, config=config, frame_period_s=options.frame_period)


def _is_json(config: Path | None) -> bool:
    return config is not None and config.suffix.lower() == ".json"


def _board(name: str, form: re.Match[str], options: Namespace) -> Board:
    parts = [part.strip() for part in (form["parts"] or "").split(",") if part.strip()]
    is_ti, config = form["kind"].lower() == "ti", options.config
    if parts and parts[-1].lower().endswith((".cfg", ".json")):
        config = Path(parts.pop()).expanduser()
    if is_ti:
        if len(parts) not in (1, 2) or config is None or _is_json(config):
            raise InputError(f"{form[0]}: {TI_FORM}")
        from radarlib.sources.ti import TiBoard

        return TiBoard(name or "ti", parts[0], parts[-1], config, options.frame_period)
    if len(parts) > 1 or (config is not None and not _is_json(config)):
        raise InputError(f"{form[0]}: an Infineon board is infineon[:PORT_OR_UUID][,FILE.json]")
    try:
        from radarlib.sources.infineon import InfineonBoard
    except (ImportError, OSError, RuntimeError) as error:  # the last two: its library did not load
        need = "the ifxradarsdk wheel from Infineon's Radar Development Kit"
        raise InputError(f"an Infineon board needs {need}: {error}") from None
    wanted = read_sensor(config) if config else TRACKING
    return InfineonBoard(name or DEVICE, parts[0] if parts else "", wanted)
