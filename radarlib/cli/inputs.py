"""The recordings and trackers that a command is given."""

import os
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from radarlib.base import Array, InputError
from radarlib.cli.common import PAPER_SENSOR, warn
from radarlib.core.clouds import CloudRecording, CloudSensor
from radarlib.core.mounting import Mounting, installed
from radarlib.core.recording import UNLABELLED, Recording
from radarlib.evaluation.sequences import truth_of
from radarlib.files.clouds import labels_beside
from radarlib.files.disk import errors_named
from radarlib.files.folder import LABELS, SETTINGS, find_device, find_labels, is_cloud_file
from radarlib.files.labels import with_labels
from radarlib.live import Tracker
from radarlib.model import Model, load_model, shipped_paths
from radarlib.site.plan import Site, read_site
from radarlib.site.recordings import open_radars
from radarlib.site.tracker import SiteTracker

ANY_CLOUDS = CloudSensor(frame_period_s=0.1)


@dataclass(frozen=True)
class Source:
    """The recordings on disk that give one set of tracks, mounted as the options say."""

    path: Path  # as the user named them, or the first of them
    paths: Mapping[str, Path]  # by radar
    recordings: Mapping[str, Recording | CloudRecording]
    site: Site | None
    mounting: Mounting

    @classmethod
    def open(cls, paths: Mapping[str, Path], site: Site | None, options: Namespace) -> "Source":
        """Without its labels. Each kind of recording ignores the options of the other."""
        mounting = Mounting(options.mirror, options.angle_offset)
        recordings = open_radars(paths, options.config, options.frame_period)
        for name, recording in recordings.items():
            if isinstance(recording, Recording):
                sensor = installed(recording.sensor, options.orientation, options.phase_offset)
                recordings[name] = replace(recording, sensor=sensor)
        first, given = next(iter(paths.values())), _given_paths(options)
        is_whole = first.parent in given and (len(paths) > 1 or first not in given)
        path = first.parent if is_whole else first
        if site and (absent := [name for name in site.radars if name not in paths]):
            warn(f"{path}: has no recording of the site's radar {', '.join(absent)}")
        return cls(path, paths, recordings, site, mounting)

    @property
    def first(self) -> str:
        """The radar whose frames the results and the labels count."""
        return next(iter(self.paths))

    @property
    def recording(self) -> Recording | CloudRecording:
        return self.recordings[self.first]

    @property
    def device(self) -> Path:
        """The first radar's folder, or its file of points."""
        path = self.paths[self.first]
        return path if is_cloud_file(path) else find_device(path)

    def labelled(self, table: Path | None) -> "Source":
        """With the labels in `table`, or else with its own."""
        usual = self._own_labels()
        if table is None and not usual.exists():
            raise InputError(f"{self.path}: has no {usual.name} with true positions or head counts")
        recording = with_labels(self.recording, table or usual)
        if isinstance(recording, CloudRecording) and recording.renumbered:
            warn(
                f"{self.path}: labels count frames and seconds from 0, as frames.csv does, "
                "and not by this table's own frame numbers"
            )
        if recording.labels is not None and recording.counts is not None:
            scored = f"{(recording.counts != UNLABELLED).sum()} of {len(recording.counts)}"
            warn(
                f"{self.path}: nobody is labelled in two frames running, so the labels are "
                f"taken as keyframes, and only those {scored} frames are scored"
            )
        return replace(self, recordings={**self.recordings, self.first: recording})

    def _own_labels(self) -> Path:
        """The first radar's, or else those of the folder that holds the radars."""
        if not self.has_clouds:
            return find_labels(self.device if self.site else self.path)
        beside, shared = labels_beside(self.device), self.device.parent / LABELS
        is_shared = (self.site or self.path.is_dir()) and shared.exists() and not beside.exists()
        return shared if is_shared else beside

    def truth(self, tracker: SiteTracker) -> Array:
        """The labels in the axes of the `tracker`'s reports."""
        labels = self.recording.labels
        level_m = None if labels is None else tracker.floor.first.to_level(labels)
        return truth_of(replace(self.recording, labels=level_m))

    @property
    def has_clouds(self) -> bool:
        return isinstance(self.recording, CloudRecording)

    @property
    def name(self) -> str:
        """The recording folder's name, also if the user named the device's folder within it."""
        if self.has_clouds and not self.path.is_dir():
            return self.path.stem.strip(".") or "recording"
        device = Path(os.path.abspath(self.device))  # noqa: PTH100 (a link keeps its own name)
        is_within = (
            self.device.parent == self.path != self.device
            or device.name.lower().startswith("radarifx")
            or any((device.parent / file).exists() for file in ("meta.json", LABELS))
        )
        return (device.parent.name if is_within else device.name) or "recording"

    def tracker(self, model: Model | None) -> SiteTracker:
        sensors = {name: recording.sensor for name, recording in self.recordings.items()}
        mirror, offset_deg = self.mounting.mirror, self.mounting.angle_offset_deg
        with errors_named(self.path if self.has_clouds or self.site else self.device / SETTINGS):
            return SiteTracker(
                sensors, self.site, model, mirror=mirror, angle_offset_deg=offset_deg
            )

    def warnings(self, tracker: SiteTracker) -> list[str]:
        """Those of the files and of the `tracker` that has read them."""
        own = [
            f"{name}: {line}" if len(self.paths) > 1 else line
            for name, recording in self.recordings.items()
            if isinstance(recording, CloudRecording)
            for line in recording.warnings
        ]
        return own + tracker.warnings


def _given_paths(options: Namespace) -> list[Path]:
    return [*options.recordings, *(getattr(options, "held_out", None) or [])]


def open_site(options: Namespace) -> Site | None:
    return read_site(options.site) if options.site else None


def label_tables(count: int, options: Namespace) -> list[Path | None]:
    """The table that --labels names for each of `count` recordings, if it is given."""
    if options.labels and len(options.labels) != count:
        raise InputError(f"--labels must be given once for each of the {count} recordings")
    return options.labels or [None] * count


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
