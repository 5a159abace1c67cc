import os
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from radarlib.cli.common import PAPER_SENSOR
from radarlib.core.detections import Detections, offsets, plain_points
from radarlib.dsp.config import ImageConfig
from radarlib.evaluation.sequences import Sequences
from radarlib.pipeline.params import read_yaml
from radarlib.tracking.settings import ActionSpace, Settings

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Threads only slow small matrix products down, and by far if the machine is busy."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder with real `recordings/` and `configs/`, whose licences keep them out of here."""
    if not os.environ.get("RADARLIB_SHARED"):
        pytest.skip("RADARLIB_SHARED does not name the folder of real files")
    return Path(os.environ["RADARLIB_SHARED"]).resolve()


@pytest.fixture(scope="session")
def params():
    return read_yaml(ROOT / "params.yaml")


@pytest.fixture(scope="session")
def sensor():
    """The paper's radar."""
    return PAPER_SENSOR


@pytest.fixture(scope="session")
def images(params):
    return ImageConfig(**params["images"])


@pytest.fixture(scope="session")
def textbook(params):
    return Settings(**params["textbook"])


@pytest.fixture(scope="session")
def space(params, textbook):
    return ActionSpace(base=textbook, ranges=params["actions"])


@pytest.fixture(scope="session")
def sequences_of():
    """One recording's Sequences from detections and true positions, each (frame, person, 2)."""

    def make(detected, truth=None, dt_s=0.1, score_db=30.0, features=None, room=0):
        detected = np.asarray(detected, dtype=float)
        frames, there = len(detected), np.isfinite(detected[..., 0])
        x, y = detected[there].T
        scores = np.broadcast_to(score_db, there.shape)[there]
        points = plain_points(np.hypot(x, y), np.arctan2(x, y), scores, np.full(len(x), 40.0))
        features = np.zeros((frames, 2)) if features is None else features
        steps = np.broadcast_to(dt_s, frames).astype(float)
        detections = Detections(points, offsets(there.sum(axis=1)), features.astype("f4"), steps)
        truth = np.asarray(detected if truth is None else truth, dtype="f4")
        return Sequences(detections, truth, offsets([frames]), np.r_[room], np.r_[0.1])

    return make
