"""`radarlib simulate`"""

from argparse import Namespace

import numpy as np
import shapely

from radarlib.base import InputError
from radarlib.cli.common import PAPER_SENSOR, Failures, say, with_progress
from radarlib.cli.inputs import open_site
from radarlib.core.mounting import installed
from radarlib.core.sensor import Sensor
from radarlib.files.disk import errors_named, whole_folder
from radarlib.files.folder import (
    LABELS,
    check_file_name,
    check_vacant,
    write_device,
    write_recording,
)
from radarlib.files.settings import read_sensor
from radarlib.files.tables import write_labels
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.routes import random_routes
from radarlib.simulate.scene import simulate
from radarlib.simulate.sites import record_site, site_room
from radarlib.site.plan import Site


def run(options: Namespace, failures: Failures) -> None:
    sensor = read_sensor(options.config) if options.config else PAPER_SENSOR
    check_vacant(options.folder)
    config, site = SimulatorConfig(), open_site(options)
    room_seed = options.seed if options.room is None else options.room
    if site:
        _write_site(site, sensor, room_seed, config, options)
    else:
        room = random_room(room_seed, config, sensor.max_range_m)
        recording = simulate(sensor, room, options.people, options.frames, options.seed, config)
        with with_progress(recording, "simulating") as shown:
            write_recording(shown, options.folder)
    say(f"{options.folder}: {options.frames} simulated frames; people: {options.people}")


def _write_site(
    site: Site, sensor: Sensor, room_seed: int, config: SimulatorConfig, options: Namespace
) -> None:
    """A folder for each radar, and labels on the floor."""
    for name in site.radars:
        check_file_name(name)
        if (options.folder / name).exists():
            raise InputError(f"{options.folder / name}: exists, and is never overwritten")
    radars = [
        (installed(sensor, pose.orientation, pose.phase_offset_deg), pose)
        for pose in site.radars.values()
    ]
    corners = shapely.Polygon(site.walls).convex_hull.exterior.coords[:-1] if site.walls else []
    with errors_named(options.site):
        corners_m = radars[0][1].to_level(np.reshape(corners, (-1, 2)))
        room = site_room(room_seed, config, sensor.max_range_m, corners_m)
    seconds, rng = options.frames * sensor.frame_period_s, np.random.default_rng([options.seed, 1])
    routes = random_routes(room, options.people, seconds, config, rng)
    recordings = record_site(radars, room, routes, seconds, options.seed, config)
    with whole_folder(options.folder) as draft:
        for name, recording in zip(site.radars, recordings, strict=True):
            with with_progress(recording, name) as shown:
                write_device(shown, draft / name)
        assert recordings[0].labels is not None
        write_labels(recordings[0].labels, None, draft / LABELS)
