import os
from pathlib import Path

import pytest

from radarlib.pipeline.params import read_yaml
from radarlib.sensor import Sensor

ROOT = Path(__file__).parents[1]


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
    return Sensor(
        start_frequency_hz=60.5e9,
        end_frequency_hz=61.5e9,
        samples=64,
        chirps=64,
        sample_rate_hz=2e6,
        chirp_period_s=399e-6,
        frame_period_s=0.1,
        if_gain_db=45,
        rx_antennas=(1, 2, 3),
    )
