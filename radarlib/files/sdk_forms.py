"""The SDK's two other forms of chirp settings, translated to the keys of `fmcw_single_shape`.

All keys are in lower case here.
"""

import math
from typing import Any

import numpy as np

from radarlib.base import InputError
from radarlib.core.sensor import LIGHT_MPS, Chip

Section = dict[str, Any]
CENTRE_FREQUENCY_HZ = 60.75e9  # of a scene that gives none: the middle of the BGT60TR13C's band


def from_sequence(document: Section) -> Section:
    """From a top-level `sequence`: a loop of frames around a loop of one chirp."""
    frames = _only(document, "loop")
    chirps = _only(frames, "loop", "chirp")
    if chirps["type"] == "chirp":  # one a frame, so any period serves
        chirps = {"sequence": [chirps], "num_repetitions": 1, "repetition_time_s": 1e-6}
    chirp = _only(chirps, "chirp")
    masks = {f"{side}_antennas": _antennas(chirp, f"{side}_mask") for side in ("rx", "tx")}
    return {
        **chirp,
        **masks,
        **({"aaf_cutoff_hz": chirp["lp_cutoff_hz"]} if "lp_cutoff_hz" in chirp else {}),
        "num_chirps_per_frame": _positive(chirps, "num_repetitions"),
        "chirp_repetition_time_s": _positive(chirps, "repetition_time_s"),
        "frame_repetition_time_s": _positive(frames, "repetition_time_s"),
    }


def from_scene(scene: Section, chip: Chip, shape: tuple[int, ...]) -> Section:
    """From `fmcw_scene`, as the SDK derives the chirp when it allows for the ADC's delay.

    The SDK rounds the numbers of chirps and samples up to powers of two unless it is told not to.
    So do we, unless the recorded array's `shape` ends with the unrounded numbers.
    """
    bin_m, speed_mps = _positive(scene, "range_resolution_m"), _positive(scene, "max_speed_m_s")
    limits = np.array([speed_mps, _positive(scene, "max_range_m")], "f4")  # the SDK's precision
    steps = np.array([_positive(scene, "speed_resolution_m_s"), bin_m], "f4")
    sizes = tuple(math.ceil(size) for size in 2 * limits / steps)
    chirps, samples = sizes if sizes == shape[-2:] else (1 << (n - 1).bit_length() for n in sizes)
    sampled_s = samples / _positive(scene, "sample_rate_hz")
    sweep_hz = LIGHT_MPS / (2 * bin_m) * (sampled_s + chip.adc_delay_s) / sampled_s
    centre_hz = CENTRE_FREQUENCY_HZ
    if scene.get("center_frequency_hz"):
        centre_hz = _positive(scene, "center_frequency_hz")
    return scene | {
        "start_frequency_hz": centre_hz - sweep_hz / 2,
        "end_frequency_hz": centre_hz + sweep_hz / 2,
        "num_samples_per_chirp": samples,
        "num_chirps_per_frame": chirps,
        "chirp_repetition_time_s": LIGHT_MPS / centre_hz / (4 * speed_mps),
    }


def _only(parent: Section, *types: str) -> Section:
    """The one element of the parent's `sequence` that is not a delay."""
    match parent.get("sequence"):
        case list(elements) if all(isinstance(element, dict) for element in elements):
            rest = [element for element in elements if element.get("type") != "delay"]
            if len(rest) == 1 and rest[0].get("type") in types:
                return rest[0]
    raise InputError("the sequence must be one loop of frames around one loop of one chirp")


def _antennas(chirp: Section, key: str) -> list[int]:
    mask = _positive(chirp, key)
    if mask % 1:
        raise InputError(f"{key} is {mask}, not a whole number")
    return [bit + 1 for bit in range(int(mask).bit_length()) if int(mask) >> bit & 1]


def _positive(section: Section, key: str) -> float:
    if key not in section:
        raise InputError(f"the key {key} is missing")
    if type(section[key]) not in (int, float) or not 1e-12 < section[key] < 1e12:
        raise InputError(f"{key} is {section[key]!r:.40}, not a number from 1e-12 to 1e12")
    return section[key]
