"""The neural detector of tracker format 1, as one of the present format."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.network import weight_shapes

OLD_INPUTS = {"maps": 16, "hints": 11}
NEW_LAYERS = ("slow", "query", "answer", "attend")


def upgraded(
    detector: Mapping[str, Any], arrays: Mapping[str, Array]
) -> tuple[DetectorConfig, dict[str, Array]]:
    """Later inputs and layers get weights of zero, so the network gives the same outputs."""
    config = DetectorConfig(**detector, breathing=False, attention=False)
    weights = dict(arrays)
    for name, shape in weight_shapes(config.width).items():
        if name.removesuffix("_bias") in NEW_LAYERS:
            weights[name] = np.zeros(shape, np.float32)
        elif name in OLD_INPUTS and name in arrays:
            added = shape[2] - OLD_INPUTS[name]
            weights[name] = np.pad(arrays[name], [(0, 0), (0, 0), (0, added), (0, 0)])
    return config, weights
