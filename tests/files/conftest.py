import numpy as np
import pytest

from radarlib.core.recording import Recording
from radarlib.files.folder import write_recording


@pytest.fixture
def recording(sensor):
    """Seven small random frames, with a person who is absent at first."""
    small = sensor.model_copy(update={"chirps": 4, "samples": 16})
    frames = np.random.default_rng(0).integers(0, 4096, (7, 3, 4, 16), dtype=np.uint16)
    labels = np.round(np.random.default_rng(1).uniform(-3, 3, (7, 2, 2)), 4)
    labels[:3, 0] = np.nan
    return Recording(small, frames, np.arange(7) * 0.1, labels)


@pytest.fixture
def device(recording, tmp_path):
    """The device folder of `recording`, on disk."""
    write_recording(recording, tmp_path / "salle à manger [1]")
    return tmp_path / "salle à manger [1]" / "RadarIfxAvian_00"
