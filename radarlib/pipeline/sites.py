"""The runs of the stage `site`: rectangular rooms, their radars, and what happens in them."""

import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from radarlib.base import Array, Config, InputError
from radarlib.core.detections import offsets
from radarlib.core.pose import Pose
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.evaluation.metrics import score_frames
from radarlib.evaluation.sequences import truth_of
from radarlib.files.counting_set import read_counting
from radarlib.model import Model, load_model
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import Room, random_spots
from radarlib.simulate.routes import Route, Waypoint, random_routes, round_a_table, scripted_route
from radarlib.simulate.sites import record_site, site_room
from radarlib.site.calibration import fit_phase, fit_pose
from radarlib.site.hindsight import hindsight
from radarlib.site.plan import Site
from radarlib.site.presence import Presence
from radarlib.site.tracker import SiteBlock, SiteTracker

CHEST_M, CORNER_M, CORNER_TILT_DEG = 1.3, 2.5, 30.0
PAIR = ("front", "side")
DOOR_M, DOOR_RANGE_M, DOOR_VIEW_DEG = 0.9, (2.0, 4.2), 50.0
VISITS, VISIT_S = 3, 14.0  # of a room with a door
Experiment = Literal["walking", "seated", "doors", "calibration", "steady"]


class SiteConfig(Config):
    first_room: int = Field(ge=0)
    rooms: dict[Experiment, PositiveInt] = Field(min_length=5)
    seconds: float = Field(ge=5, le=600)
    calibration_s: float = Field(ge=5, le=600)
    steady_s: float = Field(ge=20, le=3600)
    real: bool


class Trial(Config):
    """A room of 4-5.5 m by 3.8-5 m, with radars in the middle of two walls and in a corner."""

    seed: int
    sensor: Sensor
    simulator: SimulatorConfig
    seconds: float

    @property
    def site(self) -> Site:
        width_m, depth_m = self.rng(0).uniform([4, 3.8], [5.5, 5]).round(2).tolist()
        corner: dict[str, Any] = {"x_m": 0.15, "y_m": 0.15, "facing_deg": 45}
        radars = {
            "front": Pose(x_m=width_m / 2, height_m=CHEST_M),
            "side": Pose(y_m=depth_m / 2, height_m=CHEST_M, facing_deg=90),
            "corner, low": Pose(**corner, height_m=CHEST_M),
            "corner, high": Pose(**corner, height_m=CORNER_M, tilt_deg=CORNER_TILT_DEG),
        }
        return Site(radars=radars, walls=((0, 0), (width_m, 0), (width_m, depth_m), (0, depth_m)))

    @property
    def room(self) -> Room:
        corners_m = self.site.radars["front"].to_level(np.array(self.site.walls))
        return site_room(self.seed, self.simulator, self.sensor.max_range_m, corners_m)

    def rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, 6, purpose])

    def wandering(self, people: int, **changes: float) -> list[Route]:
        config = self.simulator.model_copy(update=changes)
        return random_routes(self.room, people, self.seconds, config, self.rng(1))

    def scripted(self, ways: Iterable[Sequence[Waypoint]]) -> list[Route]:
        return [scripted_route(way, self.seconds) for way in ways]

    def record(self, routes: Sequence[Route], count: int) -> dict[str, Recording]:
        """By the first `count` radars, with the frames in memory."""
        poses = dict(list(self.site.radars.items())[:count])
        radars = [(self.sensor, pose) for pose in poses.values()]
        recorded = record_site(radars, self.room, routes, self.seconds, self.seed, self.simulator)
        return {
            name: replace(r, frames=r.frames[:]) for name, r in zip(poses, recorded, strict=True)
        }


class Tracking:
    """A site's recordings. The causal detector runs once for each radar, whichever are combined."""

    def __init__(self, site: Site, recordings: dict[str, Recording], model: Model) -> None:
        self._site, self._recordings, self._model = site, recordings, model
        blocks = {name: (own.frames[:], own.time_s) for name, own in recordings.items()}
        detected = self._tracker(recordings).floor.detect(blocks)
        self._detected = dict(zip(recordings, detected.values(), strict=True))

    def _tracker(self, names: Iterable[str], **changes: Any) -> SiteTracker:
        radars = {name: pose.model_copy(update=changes) for name, pose in self._site.radars.items()}
        sensors = {name: self._recordings[name].sensor for name in names}
        return SiteTracker(sensors, self._site.model_copy(update={"radars": radars}), self._model)

    def causal(self, *names: str, **changes: Any) -> SiteBlock:
        """`changes` are to every radar's pose, and come after detection."""
        tracker = self._tracker(names, **changes)
        steps = tracker.floor.follow({k: self._detected[name] for k, name in enumerate(names)})
        return tracker.block(steps, Presence(tracker.site))

    def offline(self, *names: str) -> list[SiteBlock]:
        return list(hindsight(self._tracker(names), {n: self._recordings[n] for n in names}))

    def scores(self, name: str, *blocks: SiteBlock) -> Array:
        """Of the blocks whose first radar is `name`."""
        labels = self._recordings[name].labels
        assert labels is not None
        return _scores(blocks, self._site.radars[name].to_level(labels).astype(np.float32))


def _scores(blocks: Sequence[SiteBlock], truth: Array) -> Array:
    reports = np.concatenate([block.reports for block in blocks])
    counts = np.concatenate([block.frames["count"] for block in blocks])
    return score_frames(reports, counts, truth, offsets([len(truth)]), False)


def _pair_scores(tracking: Tracking) -> dict[str, Array]:
    blocks = {name: tracking.causal(name) for name in PAIR}
    blocks |= {"both": tracking.causal(*PAIR), "both, no votes": tracking.causal(*PAIR, view_deg=0)}
    return {
        key: tracking.scores("side" if key == "side" else "front", b) for key, b in blocks.items()
    }


def walking(trial: Trial, tracker: Path) -> dict[str, Array]:
    """SCOREs for one to four people who walk, pause and sit."""
    recordings = trial.record(trial.wandering(1 + trial.seed % 4), 4)
    tracking = Tracking(trial.site, recordings, load_model(tracker))
    corners = {name: tracking.scores(name, tracking.causal(name)) for name in list(recordings)[2:]}
    offline = tracking.scores("front", *tracking.offline("front"))
    return _pair_scores(tracking) | corners | {"front, offline": offline}


def seated(trial: Trial, tracker: Path) -> dict[str, Array]:
    """SCOREs for four people who sit round a table from before the first frame."""
    seats_m = round_a_table(trial.room, 4, trial.rng(2))
    seats_m = random_spots(trial.room, 4, trial.rng(2)) @ [1, 1j] if seats_m is None else seats_m
    ends_s = -9, trial.seconds + 9
    ways = [[Waypoint(t, seat.real, seat.imag, True) for t in ends_s] for seat in seats_m]
    return _pair_scores(
        Tracking(trial.site, trial.record(trial.scripted(ways), 2), load_model(tracker))
    )


def door_scene(trial: Trial, people: int) -> tuple[Site, list[Route], Array]:
    """A site with a door, people who come in and go out in single file, and when they turn round.

    In even rooms the door is in a wall, which hides them until they are 0.3 m from it. In odd
    rooms it is a line on the open floor.
    """
    site, rng, in_wall = trial.site, trial.rng(3), trial.seed % 2 == 0
    front, corners = site.radars["front"], (np.array(site.walls) @ [1, 1j])
    corners -= complex(front.x_m, front.y_m)
    while True:
        wall = rng.integers(1, 4)
        start, span = corners[wall], corners[(wall + 1) % 4] - corners[wall]
        inwards = 1j * span / abs(span)
        door = start + span * rng.uniform(0.2, 0.8) + (0 if in_wall else 1.6) * inwards
        ends = door + np.array([-1.2 * (not in_wall), 1.8]) * inwards
        in_view = (abs(np.angle(np.r_[door, ends] / 1j, deg=True)) < DOOR_VIEW_DEG).all()
        if in_view and DOOR_RANGE_M[0] < abs(door) < DOOR_RANGE_M[1] and abs(ends).min() > 0.7:
            break
    ways, turns_s = [], []
    for visit in range(VISITS):
        pace_mps, behind_m = rng.uniform(0.7, 1.3), rng.uniform(0.7, 1.1)
        heading = inwards * np.exp(1j * rng.uniform(-0.3, 0.3))
        outside_m, start_s = (0.3 if in_wall else 1.2), visit * VISIT_S + 2
        turn_s = start_s + (outside_m + 2) / pace_mps + 1
        turns_s += [visit * VISIT_S, turn_s]
        for person in range(people):
            through = door + 1j * inwards * rng.uniform(-0.2, 0.2)
            out, stop = through - outside_m * heading, through + (2 - person * behind_m) * heading
            walk_s = abs(stop - out) / pace_mps
            times_s = turn_s + np.array([-1 - walk_s, -1, 1, 1 + walk_s])
            ways.append(
                [
                    Waypoint(t, at.real, at.imag)
                    for t, at in zip(times_s, (out, stop, stop, out), strict=True)
                ]
            )
    jambs = door + complex(front.x_m, front.y_m) + np.array([-0.5j, 0.5j]) * DOOR_M * inwards
    doors = {"door": tuple((jamb.real, jamb.imag) for jamb in jambs)}
    return site.model_copy(update={"doors": doors}), trial.scripted(ways), np.array(turns_s)


def door_counts(blocks: Sequence[SiteBlock], turns_s: Array) -> Array:
    """(passage, 2): the events in each passage's own direction, and those against it."""
    counts = np.zeros((len(turns_s), 2), np.int64)
    for event in (event for block in blocks for event in block.events):
        passage = np.searchsorted(turns_s, event.time_s, "right") - 1
        counts[passage, int(event.event != ("in", "out")[passage % 2])] += 1
    return counts


def doors(trial: Trial, people: int, tracker: Path) -> dict[str, Array]:
    site, routes, turns_s = door_scene(trial, people)
    tracking = Tracking(site, trial.record(routes, 2), load_model(tracker))
    blocks = {"front": tracking.causal("front"), "both": tracking.causal(*PAIR)}
    return {name: door_counts([block], turns_s) for name, block in blocks.items()}


def _alone(recording: Recording, pose: Pose, model: Model) -> Array:
    tracker = SiteTracker({"radar": recording.sensor}, Site(radars={"radar": pose}), model)
    return np.concatenate([block.tracks for block in tracker.follow({"radar": recording})])


def calibration(trial: Trial, tracker: Path) -> dict[str, Array]:
    """The errors of the side radar's pose and of a phase offset, with NaN for a refusal."""
    model, (front, side, *_) = load_model(tracker), trial.site.radars.values()
    busy = {"sit_chance": 0, "seated_start_chance": 0, "absent_share": 0}
    recordings, unknown = trial.record(trial.wandering(1, **busy), 2), Pose(height_m=side.height_m)
    tracks = _alone(recordings["front"], front, model), _alone(recordings["side"], unknown, model)
    errors = np.full(5, np.nan)
    with suppress(InputError):
        fit = fit_pose(*tracks, unknown)
        off_m = np.hypot(fit.pose.x_m - side.x_m, fit.pose.y_m - side.y_m)
        errors[:4] = off_m, abs(fit.pose.facing_deg - side.facing_deg), fit.error_m, fit.error_deg
    true_deg = trial.rng(4).uniform(-180, 180)
    sensor = trial.sensor.model_copy(update={"phase_offset_deg": true_deg})
    away = trial.model_copy(update={"sensor": sensor, "seconds": 5})
    walk = away.record(away.scripted([[Waypoint(0, 0, 0.6), Waypoint(4, 0, 3.4)]]), 1)["front"]
    with suppress(InputError):
        found = fit_phase(lambda deg: _alone(walk, Pose(phase_offset_deg=deg), model), sensor)
        errors[4] = abs((found.offset_deg - true_deg + 180) % 360 - 180)
    return {"errors": errors}


def steady_scene(trial: Trial) -> list[Route]:
    """Somebody comes in after 10 s and stays: they sit, and now and then move to another seat."""
    rng, now_s, way = trial.rng(5), 10.0, list[Waypoint]()
    spots_m = random_spots(trial.room, 2 + int(trial.seconds / 60), rng)
    for here_m, there_m in itertools.pairwise(spots_m):
        way.append(Waypoint(now_s, *here_m))
        now_s += float(np.linalg.norm(there_m - here_m)) / 0.9 + 0.1
        rest_s = rng.uniform(60, 180)
        way += [
            Waypoint(now_s + t, there_m[0], there_m[1], 0 < t <= rest_s) for t in (0, 0.5, rest_s)
        ]
        now_s += rest_s + 0.5
    return trial.scripted([way])


def steady(trial: Trial, tracker: Path) -> dict[str, Array]:
    """The tracks' own count in each frame, and the steady one. The truth changes once."""
    block = Tracking(trial.site, trial.record(steady_scene(trial), 1), load_model(tracker)).causal(
        "front"
    )
    time_s, _, count = zip(*block.occupancy, strict=True)
    held = np.array(count)[np.searchsorted(time_s, block.frames["time_s"], "right") - 1]
    return {"tracks": block.frames["count"], "occupancy": held}


def counting(points: Path, labels: Path, tracker: Path) -> dict[str, Array]:
    """SCOREs for one recording of the real counting set. Its `labels` lie beside its `points`."""
    name, recording = points.stem, read_counting(points)[0]
    follower, recordings = SiteTracker({name: recording.sensor}, None, tracker), {name: recording}
    blocks = {
        "causal": list(follower.follow(recordings)),
        "offline": list(hindsight(follower, recordings)),
    }
    last_ids = {
        f"{key} tracks": np.array(max(b.tracks["track_id"].max(initial=0) for b in own))
        for key, own in blocks.items()
    }
    return {key: _scores(own, truth_of(recording)) for key, own in blocks.items()} | last_ids
