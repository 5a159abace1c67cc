"""The rooms of the data set, simulated or the user's own, and their split."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from radarlib.base import Array, Config, InputError
from radarlib.core.clouds import CloudRecording
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.detection.capon import CaponDetector
from radarlib.detection.clouds.neighbours import score_by_neighbours
from radarlib.dsp.config import ImageConfig
from radarlib.evaluation.clouds import cloud_sequences
from radarlib.evaluation.sequences import Sequences
from radarlib.files.clouds import configs_beside, labels_beside, read_clouds
from radarlib.files.folder import read_recording
from radarlib.files.labels import with_labels
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate

SIMULATOR = "radarlib/simulate"  # as a source; a path, since DVC makes the source a dependency
Split = Literal["train", "test", "validation", "unseen"]
FIRST_ROOM_SEED: dict[Split, int] = {"train": 0, "test": 300, "validation": 400, "unseen": 600}


class DatasetConfig(Config):
    source: str
    seed: int = Field(ge=0)
    train_rooms: int = Field(ge=1, le=300)
    test_rooms: int = Field(ge=1, le=100)
    validation_rooms: int = Field(ge=1, le=200)
    unseen_rooms: int = Field(ge=1, le=400)
    max_people: int = Field(ge=1, le=10)
    recordings: int = Field(ge=1, le=1000)
    validation_recordings: int = Field(ge=1, le=1000)
    unseen_recordings: int = Field(ge=1, le=1000)
    disturbances: list[Literal["fan", "curtain"]]
    frames: int = Field(ge=10, le=100_000)
    validation_share: float = Field(gt=0, lt=1)


class SimulatedRoom(Config):
    """`repeats` recordings of each head count in the room with the seed `number`."""

    number: int
    seed: int
    max_people: int
    repeats: int
    frames: int
    sensor: Sensor
    simulator: SimulatorConfig

    def recordings(self) -> Iterator[Recording]:
        room = random_room(self.number, self.simulator, self.sensor.max_range_m)
        for repeat in range(self.repeats):
            for people in range(self.max_people + 1):
                key = np.random.SeedSequence([self.seed, self.number, people, repeat])
                seed = int(key.generate_state(1)[0])
                yield simulate(self.sensor, room, people, self.frames, seed, self.simulator)


class RecordedRoom(Config):
    number: int
    folders: tuple[Path, ...]

    def recordings(self) -> Iterator[Recording]:
        for folder in self.folders:
            recording = read_recording(folder)
            if recording.labels is None and recording.counts is None:
                raise InputError(f"{folder}: has no labels.csv")
            if recording.sensor.chirps < 2:
                raise InputError(f"{folder}: has one chirp a frame, so motion cannot be seen")
            yield recording


class CloudRoom(Config):
    """Files of point clouds, each with its labels beside it."""

    number: int
    files: tuple[Path, ...]
    beside: tuple[Path, ...]  # their labels and .cfg files, so that a kept run depends on them

    def clouds(self) -> Iterator[CloudRecording]:
        for file in self.files:
            yield with_labels(read_clouds(file), labels_beside(file))

    def recordings(self) -> Iterator[Recording]:
        raise InputError(
            f"{self.files[0]}: holds point clouds, but this stage needs raw frames; "
            "run the paper's own stages with `dvc repro comparison ood`"
        )


Room = SimulatedRoom | RecordedRoom | CloudRoom


def plan_rooms(params: dict[str, Any]) -> dict[Split, list[Room]]:
    """Each split's rooms, from the sections `dataset`, `sensor` and `simulator` of params.yaml."""
    config = DatasetConfig(**params["dataset"])
    if config.source != SIMULATOR:
        return _recorded_rooms(Path(config.source).resolve(), config)
    repeats = {"validation": config.validation_recordings, "unseen": config.unseen_recordings}
    certain = [{f"{kind}_chance": 1.0} for kind in config.disturbances] or [{}]
    return {
        split: [
            SimulatedRoom(
                number=first + index,
                seed=config.seed,
                max_people=config.max_people,
                repeats=repeats.get(split, config.recordings),
                frames=config.frames,
                sensor=params["sensor"],
                simulator=params["simulator"] | certain[index % len(certain)],
            )
            for index in range(getattr(config, f"{split}_rooms"))
        ]
        for split, first in FIRST_ROOM_SEED.items()
    }


def _folders(parent: Path) -> list[Path]:
    if not parent.is_dir():
        raise InputError(f"{parent}: dataset.source is not a folder")
    return sorted(p for p in parent.iterdir() if p.is_dir() and not p.name.startswith((".", "__")))


def _cloud_files(room: Path) -> list[Path]:
    """The files of a room that have labels beside them."""
    files = (file for file in room.glob("[!.]*") if file.suffix.lower() != ".cfg")
    return sorted(file for file in files if file.is_file() and labels_beside(file).is_file())


def _room(number: int, paths: list[Path]) -> Room:
    if paths[0].is_dir():
        return RecordedRoom(number=number, folders=tuple(paths))
    beside = *map(labels_beside, paths), *configs_beside(paths[0])
    return CloudRoom(number=number, files=tuple(paths), beside=beside)


def _recorded_rooms(source: Path, config: DatasetConfig) -> dict[Split, list[Room]]:
    """The last rooms by name are for testing; the others give up some recordings for validation."""
    rooms = [_cloud_files(room) or _folders(room) for room in _folders(source)]
    if len({room[0].is_dir() for room in rooms if room}) > 1:
        raise InputError(f"{source}: some rooms hold raw frames and others point clouds")
    training = max(len(rooms) - config.test_rooms, min(len(rooms) - 1, 2))
    if len(rooms) < 2 or not all(rooms) or all(len(room) < 2 for room in rooms[:training]):
        raise InputError(
            f"{source}: needs ROOM/RECORDING folders, or files of points with NAME.labels.csv: "
            "two rooms or more, none empty, and two recordings or more in a training room"
        )
    rng = np.random.default_rng(config.seed)
    plan: dict[Split, list[Room]] = {split: [] for split in FIRST_ROOM_SEED}
    for number, folders in enumerate(rooms):
        parts: dict[Split, list[Path]] = {"test": folders, "unseen": folders}
        if number < training:
            held = min(math.ceil(config.validation_share * len(folders)), len(folders) - 1)
            shuffled = [folders[index] for index in rng.permutation(len(folders))]
            parts = {"validation": shuffled[:held], "train": shuffled[held:]}
        for split, part in parts.items():
            if part:
                plan[split].append(_room(number, part))
    return plan


def detect_room(room: Room, images: ImageConfig) -> dict[str, Array]:
    """A run: one room's recordings through the paper's detector, as `Sequences.arrays`."""
    sequences = [
        Sequences.of(recording, CaponDetector(recording.sensor, images), room.number)
        for recording in room.recordings()
    ]
    return Sequences.join(sequences).arrays()


def detect_cloud_room(room: CloudRoom) -> dict[str, Array]:
    """Like `detect_room`, with each point scored by its neighbours."""
    parts = [cloud_sequences(clouds, score_by_neighbours, room.number) for clouds in room.clouds()]
    return Sequences.join(parts).arrays()
