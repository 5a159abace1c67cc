import numpy as np
import pytest

from radarlib.driving.config import DrivingConfig
from radarlib.driving.tasks import draw_tasks


@pytest.fixture(scope="session")
def config(params):
    return DrivingConfig(**params["driving"])


@pytest.fixture(scope="session")
def world(config):
    """The project's world, but never the CARLA server that params.yaml may name."""
    return config.world.model_copy(update={"simulator": "builtin"})


@pytest.fixture(scope="session")
def tasks(config, world):
    return draw_tasks(config.seen, world, 24, np.random.default_rng(0))


@pytest.fixture(scope="session")
def small_agent(config):
    return config.agent.model_copy(update={"channels": (2, 3), "hidden": 4, "horizon": 5})
