"""Tracks the people of a site as its radars' frames arrive. The command line does the same.

tracker = SiteTracker({"door": "config.json", "window": "board.cfg"}, "site.yaml")
for name, frame, time_s in frames:
    print(tracker.update(name, frame, time_s).counts)
"""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from radarlib.base import Array, InputError
from radarlib.core.blas import one_blas_thread
from radarlib.core.clouds import CloudSensor
from radarlib.core.mounting import Mounting, installed
from radarlib.core.pose import Pose
from radarlib.core.sensor import Sensor
from radarlib.files.disk import errors_named
from radarlib.live import Track, as_result, open_sensor, track_rows
from radarlib.model import Model, default_name, load_model
from radarlib.site.floor import Floor, Steps, level_places_m
from radarlib.site.plan import ALL, Site, read_site
from radarlib.site.presence import Change, Event, Presence
from radarlib.site.radar import Radar
from radarlib.site.recordings import Recordings, Watcher, in_step


class SiteResult(NamedTuple):
    """After one frame of one radar. See `live.Result` for the last four."""

    radar: str
    frame: int  # as that radar counts
    time_s: float  # since the first frame of any radar
    tracks: list[Track]
    counts: dict[str, int]  # the steady head count of `all` and of each zone
    events: list[Event]
    health: str
    ood_score: float | None
    crowded: bool | None
    expected_error_m: float | None


class SiteBlock(NamedTuple):
    """Several frames. The arrays are as in `live.Block`, and hold only the first radar's frames."""

    tracks: Array
    frames: Array
    reports: Array  # in the first radar's level axes
    occupancy: list[Change]
    events: list[Event]
    until_s: float  # the time of the latest frame of any radar


def models_for(
    sensors: Mapping[str, Sensor | CloudSensor], tracker: Model | str | Path | None
) -> dict[str, Model]:
    """Among radars of both kinds, `tracker` is for one kind, and the other has its default."""
    kinds = {name: isinstance(sensor, CloudSensor) for name, sensor in sensors.items()}
    models, wanted = {}, set(kinds.values())
    if tracker is not None:
        model = tracker if isinstance(tracker, Model) else load_model(tracker)
        models[model.description.groups is not None if len(wanted) > 1 else min(wanted)] = model
    models |= {clouds: load_model(default_name(clouds)) for clouds in wanted - set(models)}
    return {name: models[clouds] for name, clouds in kinds.items()}


class SiteTracker:
    """Follows the people before one or several radars, given by name as `live.Tracker` takes one.

    Without a `site` there is one radar, and its tracks are those of `live.Tracker`. With one, the
    keywords are for the radars whose entries there do not say otherwise.
    """

    def __init__(
        self,
        sensors: Mapping[str, Sensor | CloudSensor | str | Path],
        site: Site | str | Path | None = None,
        tracker: Model | str | Path | None = None,
        *,
        orientation: str | None = None,
        mirror: bool = False,
        angle_offset_deg: float = 0.0,
        phase_offset_deg: float | None = None,
    ) -> None:
        self.site = site = read_site(site) if isinstance(site, str | Path) else site
        if not sensors or (site is None and len(sensors) > 1):
            raise InputError(f"{len(sensors)} radars need a site that says where each one is")
        if site and Mounting(mirror, angle_offset_deg).angle_offset_deg:
            raise InputError(
                "with a site, give each radar's facing_deg in place of an angle offset"
            )
        if site:
            poses = {name: site.pose(name) for name in sensors}
            self.names = [name for name in site.radars if name in poses]
        else:
            pose = Pose(facing_deg=Mounting(mirror, angle_offset_deg).angle_offset_deg)
            poses, self.names = dict.fromkeys(sensors, pose), list(sensors)
        self.zones = (ALL, *(site.zones if site else ()))
        opened = {name: open_sensor(sensors[name]) for name in self.names}
        radars = {}
        for name, model in models_for(opened, tracker).items():
            sensor, pose = opened[name], poses[name]
            if isinstance(sensor, Sensor):
                sensor = installed(sensor, orientation, phase_offset_deg)
            if pose.mirror is None:
                pose = pose.model_copy(update={"mirror": mirror})
            with errors_named(Path(name)) if site else nullcontext():
                radars[name] = radar = Radar(sensor, pose, model, placed=site is not None)
                if site and not radar.sensor.has_azimuth:
                    raise InputError(f"a site needs azimuths, but {radar.tracker.warnings[0]}")
        self.floor = Floor(radars, site)
        self.reset()
        if len(radars) > 1:  # a trial frame loads the compiled code of fusion
            self.update(self.names[0], self.floor.radars[0].tracker.blank_frame)
            self.reset()

    def reset(self) -> None:
        """Forget everything: the next frame is at time 0."""
        self.floor.reset()
        self._presence = Presence(self.site)

    @property
    def warnings(self) -> list[str]:
        """What limits the results so far, a line each."""
        floor = self.floor
        if len(self.names) == 1:
            return floor.radars[0].tracker.warnings
        lines = []
        for k, (name, radar) in enumerate(zip(self.names, floor.radars, strict=True)):
            own = radar.tracker.warnings
            if floor.starts_s.get(k, np.inf) > floor.ends_s.get(0, np.inf):
                own.append(f"has no frame while {self.names[0]} runs; check their timestamps")
            if radar.model.description.policy:
                own.append("an agent cannot steer several radars, so its base settings are used")
            lines += [f"{name}: {line}" for line in own]
        return lines

    def update(self, radar: str, frame: ArrayLike, time_s: float | None = None) -> SiteResult:
        """Track one frame of one radar, as `Tracker.update` takes it.

        `time_s` is on one clock for all radars. Without it, they start together.
        """
        steps = self._steps({radar: ([frame], None if time_s is None else [time_s])})
        events = self._answers(steps, self._presence)[1]
        own = as_result(self._track_rows(steps), steps.frames[0])
        counts = self._presence.counts.copy()
        return SiteResult(radar, *own[:3], counts, events, own.health, *own[3:])

    def process(self, blocks: Mapping[str, tuple[Any, ArrayLike | None]]) -> SiteBlock:
        """Like `update` on some radars' next (frames, times) in order of time, but much faster."""
        return self.block(self._steps(blocks), self._presence)

    def follow(self, recordings: Recordings, watch: Watcher | None = None) -> Iterator[SiteBlock]:
        """`process` whole recordings. `watch` is shown the frames as they are read."""
        for blocks in in_step({name: recordings[name] for name in self.names}):
            if watch:
                watch(blocks)
            yield self.process(blocks)

    def block(self, steps: Steps, presence: Presence) -> SiteBlock:
        """What `steps` mean to a user."""
        answers, own = self._answers(steps, presence), steps.of_frames(steps.radar == 0)
        until_s = float(steps.frames["time_s"][-1])
        return SiteBlock(self._track_rows(own), own.frames, own.reports, *answers, until_s)

    def _steps(self, blocks: Mapping[str, tuple[Any, ArrayLike | None]]) -> Steps:
        with one_blas_thread():
            return self.floor.follow(self.floor.detect(blocks))

    def _answers(self, steps: Steps, presence: Presence) -> tuple[list[Change], list[Event]]:
        frames, reports = steps.frames, steps.reports
        places_m = self.floor.first.to_floor(level_places_m(reports))
        return presence.follow(frames["time_s"], frames["count"], reports["id"], places_m)

    def _track_rows(self, steps: Steps) -> Array:
        """On a site's floor, but with the range and azimuth at which the first radar sees them."""
        radar, reports = self.floor.radars[0], steps.reports
        rows = track_rows(reports, steps.frames, radar.pose.mounting, radar.sensor.has_azimuth)
        if self.site:
            rows["x_m"] += radar.pose.x_m
            rows["y_m"] += radar.pose.y_m
            x_m = -reports["x_m"] if radar.pose.mirror else reports["x_m"]
            y_m = np.copysign(np.hypot(reports["y_m"], radar.above_m), reports["y_m"])
            rows["range_m"], rows["azimuth_deg"] = (
                np.hypot(x_m, y_m),
                np.degrees(np.arctan2(x_m, y_m)),
            )
        return rows
