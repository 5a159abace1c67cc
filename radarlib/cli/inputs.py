"""The recordings and trackers that a command is given."""

import os
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from radarlib.base import InputError
from radarlib.cli.common import PAPER_SENSOR, warn
from radarlib.core.mounting import Mounting, installed
from radarlib.core.recording import UNLABELLED, Recording
from radarlib.files.disk import errors_named
from radarlib.files.folder import LABELS, SETTINGS, find_device, read_recording
from radarlib.live import Tracker
from radarlib.model import Model, load_model, shipped_names


@dataclass(frozen=True)
class Source:
    """A recording on disk, mounted as the options say."""

    path: Path
    device: Path
    recording: Recording
    mounting: Mounting

    @classmethod
    def open(cls, path: Path, options: Namespace, *, labelled: bool) -> "Source":
        mounting = Mounting(options.mirror, options.angle_offset)
        recording = read_recording(path, labels=labelled)
        if labelled:
            if recording.labels is None:
                raise InputError(f"{path}: has no {LABELS} with the people's true positions")
            recording = replace(recording, labels=mounting.to_sensor(recording.labels))
            if recording.counts is not None:
                scored = f"{(recording.counts != UNLABELLED).sum()} of {len(recording.counts)}"
                warn(
                    f"{path}: nobody is labelled in two frames running, so the labels are taken "
                    f"as keyframes, and only those {scored} frames are scored"
                )
        sensor = installed(recording.sensor, options.orientation, options.phase_offset)
        recording = replace(recording, sensor=sensor)
        return cls(path, find_device(path), recording, mounting)

    @property
    def name(self) -> str:
        """The recording folder's name, also if the user named the device's folder within it."""
        device = Path(os.path.abspath(self.device))  # noqa: PTH100 (a link keeps its own name)
        is_within = (
            self.device.parent == self.path != self.device
            or device.name.lower().startswith("radarifx")
            or any((device.parent / file).exists() for file in ("meta.json", LABELS))
        )
        return (device.parent.name if is_within else device.name) or "recording"

    def tracker(self, model: Model) -> Tracker:
        mirror, offset_deg = self.mounting.mirror, self.mounting.angle_offset_deg
        with errors_named(self.device / SETTINGS):
            return Tracker(self.recording.sensor, model, mirror=mirror, angle_offset_deg=offset_deg)


def open_model(name: str) -> Model:
    """A user's own tracker is run on one frame at once, so that an error names its file."""
    model = load_model(name)
    if name not in shipped_names():
        with errors_named(Path(name)):
            Tracker(PAPER_SENSOR, model)
    return model
