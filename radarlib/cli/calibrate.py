"""`radarlib calibrate`"""

from argparse import Namespace

import numpy as np

from radarlib.base import Array, InputError
from radarlib.cli.common import Failures, progress, say
from radarlib.cli.inputs import Source, open_model, open_site
from radarlib.core.pose import Pose
from radarlib.core.sensor import Sensor
from radarlib.files.disk import errors_named, whole_file
from radarlib.model import Model
from radarlib.site.calibration import fit_phase, fit_pose
from radarlib.site.plan import Site, as_site, write_site
from radarlib.site.recordings import group_paths, radar_names, starts_s
from radarlib.site.tracker import SiteTracker, models_for


def run(options: Namespace, failures: Failures) -> None:
    if options.out.exists():
        raise InputError(f"{options.out}: exists, and is never overwritten; name a new file")
    site = _with_all_radars(open_site(options), options)
    paths, *others = group_paths(options.recordings, site)
    if others:
        raise InputError(f"{options.recordings[-1]}: give the radars of one walk, each once")
    source = Source.open(
        paths,
        site.model_copy(update={"radars": {name: site.radars[name] for name in paths}}),
        options,
    )
    sensors = {name: recording.sensor for name, recording in source.recordings.items()}
    models = models_for(sensors, open_model(options.tracker) if options.tracker else None)
    with errors_named(source.path):
        fit = _poses if len(paths) > 1 else _phase_offset
        poses = fit(source, {name: site.radars[name] for name in paths}, models)
    with whole_file(options.out) as draft:
        write_site(site.model_copy(update={"radars": site.radars | poses}), draft)
    say(f"Wrote {options.out}")


def _with_all_radars(site: Site | None, options: Namespace) -> Site:
    """The given site, if any, with the radars that it lacks, mounted as the options say."""
    if site and options.angle_offset:
        raise InputError("with a site, give each radar's facing_deg in place of an angle offset")
    given = {
        "orientation": options.orientation,
        "phase_offset_deg": options.phase_offset,
        "mirror": options.mirror or None,
        "facing_deg": options.angle_offset or None,
    }
    mounting = {key: value for key, value in given.items() if value is not None}
    fields = site.model_dump(exclude_unset=True) if site else {"radars": {}}
    for name in (name for path in options.recordings for name in radar_names(path)):
        fields["radars"][name] = mounting | fields["radars"].get(name, {})
    return as_site(fields)


def _tracks(source: Source, name: str, pose: Pose, model: Model) -> Array:
    """One radar's TRACK_ROWs, on the first one's clock."""
    start_s = dict(zip(source.recordings, starts_s(source.recordings), strict=True))[name]
    alone = {name: source.recordings[name]}
    tracker = SiteTracker({name: alone[name].sensor}, Site(radars={name: pose}), model)
    with progress(alone, name) as advance:
        tracks = np.concatenate([block.tracks for block in tracker.follow(alone, advance)])
    tracks["time_s"] += start_s
    return tracks


def _poses(source: Source, poses: dict[str, Pose], models: dict[str, Model]) -> dict[str, Pose]:
    """Each radar is placed by the first of those already placed with which it shares the walk."""
    first, *waiting = poses
    placed = {first: _tracks(source, first, poses[first], models[first])}
    at_origin = {"x_m": 0.0, "y_m": 0.0, "facing_deg": 0.0, "mirror": False}
    own = {
        name: _tracks(source, name, poses[name].model_copy(update=at_origin), models[name])
        for name in waiting
    }
    faults, lines, tried = dict[str, InputError](), [], set()
    while pairs := [
        (name, by)
        for by in placed
        for name in own
        if name not in placed and (name, by) not in tried
    ]:
        name, by = pairs[0]
        tried.add(pairs[0])
        try:
            fit = fit_pose(placed[by], own[name], poses[name])
        except InputError as error:
            faults.setdefault(name, error)
            continue
        poses[name] = pose = fit.pose
        placed[name] = _tracks(source, name, pose, models[name])
        lines += [
            f"{name}: x {pose.x_m:.2f} m, y {pose.y_m:.2f} m, facing {pose.facing_deg:.1f}°"
            f"{', mirrored' * bool(pose.mirror)}; "
            f"within {fit.error_m:.2f} m and {fit.error_deg:.1f}°, if the phase offsets are right",
            f"  It agrees with {by} in {fit.agreement:.0%} of {fit.shared_s:.0f} s, "
            f"with an RMS residual of {fit.residual_m:.2f} m",
        ]
    for name in waiting:
        if name not in placed:
            raise InputError(f"the walk cannot place {name}: {faults[name]}")
    for line in lines:
        say(line)
    return poses


def _phase_offset(
    source: Source, poses: dict[str, Pose], models: dict[str, Model]
) -> dict[str, Pose]:
    name, sensor, pose = source.first, source.recording.sensor, poses[source.first]
    if not isinstance(sensor, Sensor):
        raise InputError("a pose needs two radars, and points have no phase offset")

    def track(offset_deg: float) -> Array:
        trial = Pose(orientation=pose.orientation, phase_offset_deg=offset_deg)
        return _tracks(source, name, trial, models[name])

    fit = fit_phase(track, sensor.mounted(pose.orientation or sensor.orientation))
    say(f"{name}: phase offset {fit.offset_deg:.1f}°, if the walk was straight ahead")
    say(f"  Over {fit.way_m:.1f} m, its azimuth has a residual of {fit.scatter_deg:.1f}°")
    return {name: pose.model_copy(update={"phase_offset_deg": fit.offset_deg})}
