"""`radarlib simulate`"""

from argparse import Namespace

from radarlib.cli.common import PAPER_SENSOR, Failures, say, with_progress
from radarlib.files.folder import check_vacant, write_recording
from radarlib.files.settings import read_sensor
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate


def run(options: Namespace, failures: Failures) -> None:
    sensor = read_sensor(options.config) if options.config else PAPER_SENSOR
    check_vacant(options.folder)
    config = SimulatorConfig()
    room_seed = options.seed if options.room is None else options.room
    room = random_room(room_seed, config, sensor.max_range_m)
    recording = simulate(sensor, room, options.people, options.frames, options.seed, config)
    with with_progress(recording, "simulating") as shown:
        write_recording(shown, options.folder)
    say(f"{options.folder}: {options.frames} simulated frames; people: {options.people}")
