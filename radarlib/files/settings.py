"""Infineon's config.json."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from radarlib.base import InputError
from radarlib.core.sensor import Sensor
from radarlib.files.disk import errors_named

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


def read_sensor(path: Path) -> Sensor:
    """The settings in a config.json, with old or new key names."""
    with errors_named(path):
        document = _read_json(Path(path))
        chirp = _section(_section(document, "device_config"), "fmcw_single_shape")
        if isinstance(chirp.get("tx_antennas"), list) and len(chirp["tx_antennas"]) > 1:
            raise InputError("tx_antennas lists several transmitters, but only one is supported")
        fields: dict[str, Any] = {"sample_rate_hz": SDK_SAMPLE_RATE_HZ}
        for field, keys in KEYS.items():
            values = [chirp[key.lower()] for key in keys if key.lower() in chirp]
            if len(values) == 2 and values[0] != values[1]:
                raise InputError(f"{keys[0]} and {keys[1]} disagree")
            if values:
                fields[field] = values[0]
        mounting = document.get("segmentation")
        if isinstance(mounting, dict) and mounting.get("orientation") is not None:
            fields["orientation"] = str(mounting["orientation"]).strip().lower()
        try:
            sensor = Sensor(**fields)
        except ValidationError as error:
            raise InputError("; ".join(map(_describe, error.errors()[:3]))) from None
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
        "segmentation": {"orientation": sensor.orientation},
    }
    path.write_text(json.dumps(document, indent=4) + "\n")


def _read_json(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_BYTES // 2**20} MB for a settings file")
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_lower_case_keys)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {error}") from None


def _lower_case_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """So that `sample_rate_hz`, typed by hand, is not passed over for the default."""
    section: dict[str, Any] = {}
    for key, value in pairs:
        if section.setdefault(key.strip().lower(), value) not in (value,):
            raise ValueError(f"the key {key!r} has two different values")
    return section


def _section(parent: Any, key: str) -> dict[str, Any]:
    if not isinstance(parent, dict) or not isinstance(parent.get(key), dict):
        raise InputError(f"the section {key} is missing")
    return parent[key]


def _describe(problem: Any) -> str:
    """One of pydantic's complaints, in the file's own key names."""
    if not problem["loc"]:
        return problem["msg"].removeprefix("Value error, ")
    key = KEYS.get(problem["loc"][0], problem["loc"])[0]
    if problem["type"] == "missing":
        return f"the key {key} is missing"
    return f"{key} is {problem['input']!r:.40}: {problem['msg'].lower()}"
