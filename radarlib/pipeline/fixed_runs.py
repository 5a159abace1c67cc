"""The run that optimises fixed settings."""

from pathlib import Path

import numpy as np

from radarlib.base import Array
from radarlib.tracking.scenes import Scenes
from radarlib.tracking.settings import ActionSpace
from radarlib.tracking.tuning import TuningConfig, tune


def tune_run(
    train: Path, people: int, space: ActionSpace, tuning: TuningConfig, seed: int
) -> dict[str, Array]:
    """CMA-ES on the training recordings of up to `people`; the settings come back as JSON."""
    settings = tune(Scenes.load(train).up_to(people), space, tuning, seed)
    return {"settings": np.array(settings.model_dump_json())}
