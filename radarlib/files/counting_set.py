"""The recordings of the University of Auckland's OccupancyDetection project, with TI's tracks."""

from pathlib import Path

import numpy as np
import scipy.io

from radarlib.base import Array
from radarlib.core.clouds import CloudRecording, CloudSensor, in_blocks
from radarlib.core.recording import UNLABELLED
from radarlib.files.text import Table, number, open_text
from radarlib.files.ti_packets import OLDER_POINTS, OLDER_TRACKS, older_cloud, split_records

SENSOR = CloudSensor(frame_period_s=0.05)
LABEL, UNKNOWN = "expected_kalman", 111
TRACK_BYTES = 68


def read_counting(path: Path) -> tuple[CloudRecording, Array]:
    """A .mat file with the head counts of the .csv beside it, and TI's count in each frame."""
    clouds, ti_counts = [], []
    for stream in scipy.io.loadmat(path)["tlvStream"][0]:
        body = stream.astype(np.uint8).tobytes()
        records = dict(split_records(body, len(body), older=True)[0])
        clouds.append(older_cloud(records.get(OLDER_POINTS, b"")))
        ti_counts.append(len(records.get(OLDER_TRACKS, b"")) // TRACK_BYTES)
    with open_text(path.with_suffix(".csv")) as file:
        rows = Table(file, [LABEL]).rows([LABEL])
        counts = np.array([number(text, line, LABEL) for line, (text,) in rows]).astype(int)
    counts[counts == UNKNOWN] = UNLABELLED
    time_s = np.round(np.arange(len(clouds)) * SENSOR.frame_period_s, 6)
    blocks = list(in_blocks(zip(clouds, time_s, strict=True)))
    return CloudRecording(SENSOR, blocks.__iter__, counts=counts), np.array(ti_counts)
