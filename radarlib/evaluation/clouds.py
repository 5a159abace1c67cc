"""Labelled point clouds as Sequences."""

import numpy as np

from radarlib.core.clouds import CloudDetector, CloudRecording
from radarlib.core.detections import join, offsets
from radarlib.evaluation.sequences import Sequences, truth_of
from radarlib.sources.clouds import CloudIngest


def cloud_sequences(recording: CloudRecording, detector: CloudDetector, room: int = 0) -> Sequences:
    """Like `Sequences.of`."""
    truth, ingest = truth_of(recording), CloudIngest(recording.sensor, detector)
    detections = join([ingest(*block).detections for block in recording.blocks()])
    period_s = np.r_[recording.sensor.frame_period_s]
    return Sequences(detections, truth, offsets([len(truth)]), np.r_[room], period_s)
