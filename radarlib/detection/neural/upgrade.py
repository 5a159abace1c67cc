"""The neural detectors of older tracker formats, as ones of the present format."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.network import weight_shapes

# For each format: the parts that it lacks, the layers that it lacks, and its layers' inputs
MISSING_PARTS = {1: ("breathing", "attention", "canceller"), 2: ("canceller",)}
MISSING_LAYERS = {1: ("slow", "query", "answer", "attend"), 2: ()}
INPUTS = {1: {"maps": 16, "hints": 11}, 2: {"maps": 24}}


def upgraded(
    stored_format: int, detector: Mapping[str, Any], arrays: Mapping[str, Array]
) -> tuple[DetectorConfig, dict[str, Array]]:
    """Later inputs and layers get weights of zero, so the network gives the same outputs."""
    config = DetectorConfig(**detector, **dict.fromkeys(MISSING_PARTS[stored_format], False))
    weights, inputs = dict(arrays), INPUTS[stored_format]
    for name, shape in weight_shapes(config.width).items():
        if name.removesuffix("_bias") in MISSING_LAYERS[stored_format]:
            weights[name] = np.zeros(shape, np.float32)
        elif name in inputs and name in arrays:
            added = shape[2] - inputs[name]
            weights[name] = np.pad(arrays[name], [(0, 0), (0, 0), (0, added), (0, 0)])
    return config, weights
