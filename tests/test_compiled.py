import os
import subprocess
import sys

import pytest

SCRIPT = """
import hashlib
from radarlib.cli.common import PAPER_SENSOR as sensor
from radarlib.model import load_model
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate
from radarlib.evaluation.sequences import Sequences

config = SimulatorConfig()
recording = simulate(sensor, random_room(0, config, 5), 3, 300, 0, config)
arrays = [recording.frames[:]]
for model in map(load_model, ["meta-rl", "learned"]):
    sequences = Sequences.of(recording, model.detector(sensor))
    points, _, features, _ = sequences.detections
    arrays += [points, features, sequences.score(model.track(sequences))]
print(*(hashlib.sha256(array.tobytes()).hexdigest() for array in arrays))
"""


@pytest.mark.slow
def test_the_run_that_compiles_gives_the_same_bits_as_later_ones(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    first, later = (
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment).split()
        for _ in range(2)
    )
    assert len(first) == 7 and first == later
