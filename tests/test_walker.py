"""The paper's trackers on a real recording of one person who walks away from the radar."""

import numpy as np
import pandas as pd
import pytest

from radarlib.files.folder import read_recording
from radarlib.live import Tracker

# Read off the radar data itself, so these are regression values and not ground truth.
FRAME, RANGE_M, AZIMUTH_DEG = [30, 40, 50, 60], [1.2, 2.35, 3.55, 4.8], [38, 11, 2, 1]


@pytest.mark.parametrize("tracker", ["textbook", "tuned", "meta-rl"])
def test_the_walker_has_exactly_one_track(shared, tracker):
    recording = read_recording(shared / "recordings/walker-3rx")
    tracks = pd.DataFrame(Tracker(recording.sensor, tracker).process(recording.frames[:]).tracks)
    assert tracks.frame.min() > 10

    alone = tracks[tracks.frame.between(36, 58)].drop_duplicates("frame", keep=False)
    range_m = np.interp(alone.frame, FRAME, RANGE_M)
    azimuth = np.radians(np.interp(alone.frame, FRAME, AZIMUTH_DEG))
    error_m = np.hypot(alone.x_m - range_m * np.sin(azimuth), alone.y_m - range_m * np.cos(azimuth))
    assert alone.track_id.nunique() == 1
    assert (error_m < 0.45).sum() >= 0.9 * 23
