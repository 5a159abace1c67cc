"""The recordings and trackers that a command is given."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from radarlib.base import InputError
from radarlib.cli.common import PAPER_SENSOR, warn
from radarlib.core.clouds import CloudRecording, CloudSensor
from radarlib.core.mounting import Mounting, installed
from radarlib.core.recording import UNLABELLED, Recording
from radarlib.files.clouds import labels_beside, read_clouds
from radarlib.files.disk import errors_named
from radarlib.files.folder import (
    LABELS,
    SETTINGS,
    find_device,
    find_labels,
    is_cloud_file,
    read_recording,
)
from radarlib.files.labels import with_labels
from radarlib.live import Tracker
from radarlib.model import Model, load_model, shipped_paths

ANY_CLOUDS = CloudSensor(frame_period_s=0.1)


@dataclass(frozen=True)
class Source:
    """A recording on disk, mounted as the options say."""

    path: Path
    device: Path  # the sensor's folder, or the file of points
    recording: Recording | CloudRecording
    mounting: Mounting

    @classmethod
    def open(cls, path: Path, options: Namespace) -> "Source":
        """Without its labels. Each kind of recording ignores the options of the other."""
        mounting = Mounting(options.mirror, options.angle_offset)
        if is_cloud_file(path):
            clouds = read_clouds(path, config=options.config, frame_period_s=options.frame_period)
            return cls(path, path, clouds, mounting)
        recording = read_recording(path, labels=False)
        sensor = installed(recording.sensor, options.orientation, options.phase_offset)
        return cls(path, find_device(path), replace(recording, sensor=sensor), mounting)

    def labelled(self, table: Path | None) -> "Source":
        """With the labels in `table`, or else with its own."""
        usual = labels_beside(self.path) if self.has_clouds else find_labels(self.path)
        if table is None and not usual.exists():
            raise InputError(f"{self.path}: has no {usual.name} with true positions or head counts")
        recording = with_labels(self.recording, table or usual)
        if isinstance(recording, CloudRecording) and recording.renumbered:
            warn(
                f"{self.path}: labels count frames and seconds from 0, as frames.csv does, "
                "and not by this table's own frame numbers"
            )
        if recording.labels is not None:
            recording = replace(recording, labels=self.mounting.to_sensor(recording.labels))
            if recording.counts is not None:
                scored = f"{(recording.counts != UNLABELLED).sum()} of {len(recording.counts)}"
                warn(
                    f"{self.path}: nobody is labelled in two frames running, so the labels are "
                    f"taken as keyframes, and only those {scored} frames are scored"
                )
        return replace(self, recording=recording)

    @property
    def has_clouds(self) -> bool:
        return isinstance(self.recording, CloudRecording)

    @property
    def name(self) -> str:
        """The recording folder's name, also if the user named the device's folder within it."""
        if self.has_clouds:
            return self.path.stem.strip(".") or "recording"
        device = Path(os.path.abspath(self.device))  # noqa: PTH100 (a link keeps its own name)
        is_within = (
            self.device.parent == self.path != self.device
            or device.name.lower().startswith("radarifx")
            or any((device.parent / file).exists() for file in ("meta.json", LABELS))
        )
        return (device.parent.name if is_within else device.name) or "recording"

    def tracker(self, model: Model) -> Tracker:
        mirror, offset_deg = self.mounting.mirror, self.mounting.angle_offset_deg
        with errors_named(self.path if self.has_clouds else self.device / SETTINGS):
            return Tracker(self.recording.sensor, model, mirror=mirror, angle_offset_deg=offset_deg)

    def warnings(self, tracker: Tracker) -> list[str]:
        """Those of the file and of the `tracker` that has read it."""
        own = self.recording.warnings if isinstance(self.recording, CloudRecording) else []
        return own + tracker.warnings


def label_tables(paths: Sequence[Path], options: Namespace) -> list[Path | None]:
    """The table that --labels names for each recording, if it is given."""
    if options.labels and len(options.labels) != len(paths):
        raise InputError(f"--labels must be given once for each of the {len(paths)} recordings")
    return options.labels or [None] * len(paths)


def open_model(name: str) -> Model:
    """A user's own tracker is run on one frame at once, so that an error names its file."""
    model = load_model(name)
    if name not in shipped_paths():
        with errors_named(Path(name)):
            described = model.description
            # An agent may have been trained on either kind of frames.
            if described.groups is None and described.policy is not None:
                with suppress(InputError):
                    Tracker(ANY_CLOUDS, model)
                    return model
            Tracker(ANY_CLOUDS if described.groups else PAPER_SENSOR, model)
    return model
