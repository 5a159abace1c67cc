"""A stored tracker: one .npz file of plain arrays, with its description as JSON in `json`."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from radarlib.agents.ood import Flag
from radarlib.agents.policy import Policy, PolicyConfig
from radarlib.base import Array, Config, InputError, explain
from radarlib.core.clouds import CloudDetector, CloudSensor
from radarlib.core.detections import Detector
from radarlib.core.sensor import Sensor
from radarlib.detection.capon import CaponDetector
from radarlib.detection.clouds.config import GroupConfig
from radarlib.detection.clouds.detector import GroupDetector
from radarlib.detection.clouds.neighbours import score_by_neighbours
from radarlib.detection.neural import format_1
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.detector import NeuralDetector
from radarlib.detection.neural.network import weight_shapes
from radarlib.dsp.config import ImageConfig
from radarlib.evaluation.sequences import Sequences
from radarlib.tracking.reliability import ReliabilityConfig
from radarlib.tracking.settings import Ranges, Settings
from radarlib.tracking.tracker import FixedSettings, Tracked

FORMAT = 2
SHIPPED = Path(__file__).parent / "models"
SHIPPED_FOR_CLOUDS = SHIPPED / "clouds"
MAX_BYTES = 2**28  # of a tracker's arrays, unpacked
MAX_WEIGHT = 1e4  # trained ones are far smaller


class Description(Config):
    """A detector (`images`, `detector` or `groups`), the tracker's settings, and estimators."""

    format: int = FORMAT
    images: ImageConfig | None = None
    detector: DetectorConfig | None = None
    groups: GroupConfig | None = None
    near_m: float = Field(default=0, ge=0, le=10)  # nearer peaks of `detector` are one person
    settings: Settings
    ranges: Ranges | None = None  # the settings that tuning may change
    policy: PolicyConfig | None = None
    flag: Flag | None = None
    reliability: ReliabilityConfig | None = None
    validation_reward: float | None = None  # the shipped tracker with the best is the default

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if [self.images, self.detector, self.groups].count(None) != 2:
            raise ValueError("a tracker has either images or a detector, or else groups")
        if self.flag and not self.policy:
            raise ValueError("a flag needs a policy")
        if self.reliability and not self.detector:
            raise ValueError("reliability needs the neural detector, not images")
        return self

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The arrays that the detector and the reliability head need."""
        shapes = weight_shapes(self.detector.width) if self.detector else {}
        return shapes | (self.reliability.shapes if self.reliability else {})


@dataclass(frozen=True)
class Model:
    description: Description
    arrays: Mapping[str, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, shape in self.description.shapes.items():
            if name not in self.arrays or self.arrays[name].shape != shape:
                raise InputError(f"it has no array {name} of shape {shape}")

    def detector(self, sensor: Sensor) -> Detector:
        """A new detector for one recording."""
        if self.description.groups:
            raise InputError(f"the tracker is for point clouds; for raw frames {_advice(False)}")
        if sensor.chirps < 2:
            raise InputError(
                "num_chirps_per_frame is 1, but one chirp a frame cannot be tracked: "
                "people are told from furniture by the change between a frame's chirps"
            )
        if self.description.detector:
            return NeuralDetector(
                sensor, self.description.detector, self.arrays, self.description.near_m
            )
        assert self.description.images
        return CaponDetector(sensor, self.description.images)

    def cloud_detector(self, sensor: CloudSensor) -> CloudDetector:
        """Likewise for point clouds. In place of the paper's images, points are scored plainly."""
        if self.description.detector:
            raise InputError(f"the tracker is for raw frames; for point clouds {_advice(True)}")
        if self.description.groups:
            return GroupDetector(sensor, self.description.groups)
        return score_by_neighbours

    def changed(self, **changes: Any) -> "Model":
        return Model(Description(**dict(self.description) | changes), self.arrays)

    def controller(self, period_s: Array) -> Policy | FixedSettings:
        """What tracks recordings with these frame periods (recording,): the agent, if any."""
        described = self.description
        if described.policy is None:
            return FixedSettings(described.settings, len(period_s))
        return Policy(described.policy, described.settings, self.arrays, period_s)

    def track(self, sequences: Sequences) -> Tracked:
        return self.controller(sequences.period_s).track(sequences.detections, sequences.starts)

    def packed(self) -> dict[str, Array]:
        text = self.description.model_dump_json(indent=1, exclude_none=True)
        return {"json": np.array(text), **self.arrays}

    @classmethod
    def unpack(cls, packed: Mapping[str, Array]) -> Self:
        fields = json.loads(str(packed["json"]))
        if fields["format"] not in (1, FORMAT):
            raise InputError(f"it has format {fields['format']}, and this radarlib reads 1 and 2")
        arrays = {name: packed[name] for name in packed if name != "json"}
        if fields["format"] == 1 and fields.get("detector"):
            fields["detector"], arrays = format_1.upgraded(fields["detector"], arrays)
        return cls(Description(**fields | {"format": FORMAT}), arrays)

    def save(self, path: str | Path) -> None:
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **self.packed())


def shipped_names(clouds: bool = False) -> list[str]:
    """The trackers that were made for raw frames, or else those for point clouds."""
    return sorted(path.stem for path in (SHIPPED_FOR_CLOUDS if clouds else SHIPPED).glob("*.npz"))


def shipped_paths() -> dict[str, Path]:
    """Every shipped tracker, by name."""
    return {path.stem: path for path in sorted(SHIPPED.rglob("*.npz"), key=lambda path: path.stem)}


def default_name(clouds: bool = False) -> str:
    """The shipped tracker for this kind of frames that did best on validation data."""
    names = shipped_names(clouds)
    rewards = {name: load_model(name).description.validation_reward for name in names}
    return max(rewards, key=lambda name: -np.inf if (r := rewards[name]) is None else r)


def _advice(clouds: bool) -> str:
    return f"use {default_name(clouds)}, which is the default"


def load_model(tracker: str | Path | None = None) -> Model:
    """A shipped tracker by name, a tracker's file, or the default for raw frames."""
    tracker, shipped = default_name() if tracker is None else tracker, shipped_paths()
    path = shipped.get(tracker, Path(tracker)) if isinstance(tracker, str) else tracker
    if not path.is_file():
        raise InputError(f"{tracker}: neither a file nor one of {', '.join(shipped)}")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"its arrays exceed {MAX_BYTES >> 20} MiB")
        with np.load(path, allow_pickle=False) as packed:
            model = Model.unpack(packed)
        for name, array in model.arrays.items():
            if array.dtype.kind not in "buif" or not (abs(array.astype(float)) <= MAX_WEIGHT).all():
                raise InputError(
                    f"{name:.40} holds NaN, or other than numbers up to {MAX_WEIGHT:g}"
                )
        return model
    except ValidationError as error:
        raise InputError(f"{path}: not a usable tracker: {explain(error)}") from None
    except Exception as error:  # zipfile, NumPy and json raise many kinds for a malformed file
        raise InputError(f"{path}: not a usable tracker: {error!s:.200}") from None
