"""Infineon's config.json."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from radarlib.base import InputError
from radarlib.core.sensor import BGT60TR13C, Chip, Sensor
from radarlib.files.disk import errors_named
from radarlib.files.sdk_forms import Section, from_scene, from_sequence

MAX_BYTES = 2**20
KEYS = {  # a field of Sensor: its key in the file, then the older name
    "rx_antennas": ("rx_antennas",),
    "start_frequency_hz": ("start_frequency_Hz", "lower_frequency_Hz"),
    "end_frequency_hz": ("end_frequency_Hz", "upper_frequency_Hz"),
    "samples": ("num_samples_per_chirp",),
    "chirps": ("num_chirps_per_frame",),
    "sample_rate_hz": ("sample_rate_Hz",),
    "chirp_period_s": ("chirp_repetition_time_s",),
    "frame_period_s": ("frame_repetition_time_s",),
    "if_gain_db": ("if_gain_dB",),
    "hp_cutoff_hz": ("hp_cutoff_Hz",),
    "aaf_cutoff_hz": ("aaf_cutoff_Hz",),
}
SDK_SAMPLE_RATE_HZ = 1e6  # what the SDK uses when the file gives none
BGT60UTR11AIP = BGT60TR13C.model_copy(
    update={"name": "BGT60UTR11AIP", "antennas_m": ((0.0, 0.0),), "azimuth_pairs": ()}
)
CHIPS = (BGT60TR13C, BGT60UTR11AIP)


def read_sensor(path: Path, shape: tuple[int, ...] = ()) -> Sensor:
    """A config.json in any of the SDK's forms. `shape` is that of radar.npy, if known."""
    with errors_named(path):
        document = _read_json(Path(path))
        chip = _chip(document, Path(path).absolute().parent)
        chirp = _chirp(document, chip, shape)
        if isinstance(chirp.get("tx_antennas"), list) and len(chirp["tx_antennas"]) > 1:
            raise InputError("tx_antennas lists several transmitters, but only one is supported")
        fields: dict[str, Any] = {"sample_rate_hz": SDK_SAMPLE_RATE_HZ, "chip": chip}
        for field, keys in KEYS.items():
            values = [chirp[key.lower()] for key in keys if key.lower() in chirp]
            if len(values) == 2 and values[0] != values[1]:
                raise InputError(f"{keys[0]} and {keys[1]} disagree")
            if values:
                fields[field] = values[0]
        if (orientation := _section(document, "segmentation").get("orientation")) is not None:
            fields["orientation"] = str(orientation).strip().lower()
        try:
            sensor = Sensor(**fields)
        except ValidationError as error:
            raise InputError("; ".join(map(_describe, error.errors()[:3]))) from None
        if list(sensor.rx_antennas) != sorted(sensor.rx_antennas):
            raise InputError(
                f"rx_antennas is {list(sensor.rx_antennas)}, which is ambiguous: the SDK ignores "
                "this order and records in rising order; list them, and the rx axis, in that order"
            )
        if (chirping_s := sensor.chirps * sensor.chirp_period_s) > 10 * sensor.frame_period_s:
            raise InputError(
                f"a frame's chirps take {chirping_s:g} s, but frame_repetition_time_s is "
                f"{sensor.frame_period_s:g}; chirp_repetition_time_s must be in seconds"
            )
        return sensor


def write_sensor(sensor: Sensor, path: Path) -> None:
    chirp = {keys[0]: getattr(sensor, field) for field, keys in KEYS.items()}
    chirp |= {"tx_antennas": [1], "tx_power_level": 31, "mimo_mode": "off"}
    document = {
        "device_config": {"fmcw_single_shape": chirp},
        "device_info": {"device_name": sensor.chip.name},
        "segmentation": {"orientation": sensor.orientation},
    }
    path.write_text(json.dumps(document, indent=4) + "\n")


def _chirp(document: Any, chip: Chip, shape: tuple[int, ...]) -> Section:
    """The settings, with the keys of `fmcw_single_shape`."""
    forms = _section(document, "device_config")
    if isinstance(forms.get("fmcw_single_shape"), dict):
        return forms["fmcw_single_shape"]
    if isinstance(document, dict) and "sequence" in document:
        return from_sequence(document)
    if scene := _section(forms, "fmcw_scene"):
        return from_scene({"sample_rate_hz": SDK_SAMPLE_RATE_HZ} | scene, chip, shape)
    raise InputError("the section fmcw_single_shape, fmcw_scene or sequence is missing")


def _chip(document: Any, folder: Path) -> Chip:
    """The chip that the settings name, or else the meta.json beside them, or else their folder."""
    texts = [_section(document, "device_info").get("device_name")]
    with suppress(OSError, InputError, AttributeError):
        texts.append(_read_json(folder / "meta.json").get("description"))
    texts.append(folder.name if folder.name.lower().startswith("radarifx") else None)
    for name in re.findall(r"BGT\d\d[A-Z]+\d\d[A-Z0-9]*", str(texts).upper()):
        for chip in CHIPS:
            if name.startswith(chip.name) or chip.name.startswith(name):
                return chip
        known = " and ".join(chip.name for chip in CHIPS)
        raise InputError(
            f"the chip is a {name:.40}, but only the antennas of the {known} are known"
        )
    return BGT60TR13C


def _read_json(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_BYTES // 2**20} MB for a settings file")
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_lower_case_keys)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {error}") from None


def _lower_case_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """So that a key in another letter case, such as `sample_rate_hz`, is still read."""
    section: dict[str, Any] = {}
    for key, value in pairs:
        if section.setdefault(key.strip().lower(), value) not in (value,):
            raise ValueError(f"the key {key!r} has two different values")
    return section


def _section(parent: Any, key: str) -> Section:
    """Empty if there is none."""
    return parent[key] if isinstance(parent, dict) and isinstance(parent.get(key), dict) else {}


def _describe(problem: Any) -> str:
    """One of pydantic's complaints, in the file's own key names."""
    if not problem["loc"]:
        return problem["msg"].removeprefix("Value error, ")
    key = KEYS.get(problem["loc"][0], problem["loc"])[0]
    if problem["type"] == "missing":
        return f"the key {key} is missing"
    return f"{key} is {problem['input']!r:.40}: {problem['msg'].lower()}"
