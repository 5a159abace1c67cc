import numpy as np
import pytest

from radarlib.evaluation.sequences import Sequences
from radarlib.model import load_model
from radarlib.pipeline.release import has_release, score_release
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.scenarios import Scenario


@pytest.mark.slow
def test_the_last_commit_scores_as_the_package_does(sensor):
    if not has_release("HEAD"):
        pytest.skip("this is not a git checkout")
    room = Scenario(number=900, sensor=sensor, simulator=SimulatorConfig(), seconds=8, people=2)
    model = load_model("learned")
    sequences = Sequences.of(next(room.recordings()), model.detector(sensor))
    ours, theirs = sequences.score(model.track(sequences)), score_release(room, "HEAD")["scores"]
    assert ours["matched"].sum() > 40
    np.testing.assert_allclose(theirs["gospa_m"], ours["gospa_m"], atol=1e-3)
