"""The detector's network, written once for NumPy (tracking) and TensorFlow (training).

It works on a grid of half the maps' size: an encoder, a gated recurrent memory, and a decoder that
gives seven OUTPUTS for each cell of the maps. Arrays are (look, row, column, channel).
"""

from collections.abc import Mapping

import numpy as np

from radarlib.base import Array
from radarlib.core.sensor import Sensor
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.maps import (
    BANDS_MPS,
    CELL_M,
    CHANNELS,
    COLUMNS,
    DRIFT,
    SPEED,
    STEP,
    UNIT,
    USUAL_DRIFT,
    USUAL_STEP,
    cell_centres,
)
from radarlib.nn.ops import Ops, Tensor

Weights = Mapping[str, Tensor]

# For each cell: the log-odds that a person's centre is in it; the way to the nearest person in rows
# and columns, and their radial speed; and the logarithms of the expected errors of those three.
LOGIT, VOTE, LOG_ERROR, OUTPUTS = 0, slice(1, 4), slice(4, 7), 7
HINTS = 11


def weight_shapes(width: int) -> dict[str, tuple[int, ...]]:
    """Each layer's kernel (size, size, in, out) and its bias."""
    layers = {
        "maps": (4, CHANNELS, width),
        "hints": (1, HINTS, width),
        "mix": (3, width, width),
        "nearer": (1, width, width),
        "abreast": (1, width, width),
        "sense": (1, width, 2 * width),
        "recall": (3, width, width),
        "gate": (1, width, width),
        "spread": (3, width, width),
        "refine": (1, width, 2 * width),
        "out": (1, 2 * width, 4 * OUTPUTS),
    }
    kernels = {name: (size, size, *channels) for name, (size, *channels) in layers.items()}
    return kernels | {f"{name}_bias": shape[-1:] for name, shape in kernels.items()}


def channel_scales(config: DetectorConfig) -> Array:
    """(channel,): from int8 maps to the network's input. An ablation blanks some channels."""
    scales = np.full(CHANNELS, 2 / UNIT, np.float32)
    scales[[*range(len(BANDS_MPS)), SPEED]] *= config.doppler
    scales[[STEP, DRIFT, USUAL_STEP, USUAL_DRIFT]] *= config.still_echoes
    return scales


def sensor_hints(sensor: Sensor, look_s: float, rows: int) -> Array:
    """(row / 2, column / 2, hint): where each cell is, and what kind of sensor looks at it."""
    row, sine = cell_centres(rows // 2, COLUMNS // 2)
    range_m = 2 * CELL_M * row[:, None]
    span_mps = sensor.wavelength_m / (2 * sensor.chirp_period_s)
    hints = (
        range_m / 5,
        np.log(range_m / 3),
        np.minimum(range_m / sensor.max_range_m, 1.2),
        sine,
        abs(sine),
        np.log(np.clip(sensor.bin_m, 0.027, 0.42) / 0.15),
        np.log(np.clip(span_mps / sensor.chirps, 0.03, 2.2) / 0.15),
        np.log(np.clip(span_mps, 2.5, 35) / 6),
        np.log(np.clip(sensor.samples * sensor.chirps, 512, 32768) / 4096) / 2,
        np.log(min(look_s, 0.2) / 0.1) * 2,
        float(not sensor.has_azimuth),
    )
    return np.stack(np.broadcast_arrays(*hints), axis=-1).astype(np.float32)


def _layer(ops: Ops, weights: Weights, name: str, x: Tensor, stride: int = 1) -> Tensor:
    return ops.conv(x, weights[name], stride) + weights[f"{name}_bias"]


def encode(ops: Ops, weights: Weights, maps: Tensor, hints: Tensor) -> tuple[Tensor, Tensor]:
    """What each look shows by itself, and its input to the memory.

    Ghosts lie beyond the people who cause them, at any angle, so every cell is also told what is
    in its own row and in the nearer ones.
    """
    x = ops.relu(_layer(ops, weights, "maps", maps, 2) + _layer(ops, weights, "hints", hints))
    gap = np.subtract.outer(*[np.arange(x.shape[1])] * 2)
    fading = np.where(gap > 0, 0.25 * 0.85 ** abs(gap), 0).astype(np.float32)
    abreast = ops.max(x, 2)
    nearer = (fading @ abreast[:, :, 0])[:, :, None]
    context = _layer(ops, weights, "abreast", abreast) + _layer(ops, weights, "nearer", nearer)
    x = x + ops.relu(_layer(ops, weights, "mix", x) + context)
    return x, _layer(ops, weights, "sense", x)


def remember(ops: Ops, weights: Weights, sensed: Tensor, memory: Tensor) -> Tensor:
    """The memory after one more look: a convolutional GRU without a reset gate."""
    width, recalled = memory.shape[-1], _layer(ops, weights, "recall", memory)
    gate = 0.5 + 0.5 * ops.tanh(sensed[..., width:] + _layer(ops, weights, "gate", recalled))
    return memory + gate * (ops.tanh(sensed[..., :width] + recalled) - memory)


def decode(ops: Ops, weights: Weights, x: Tensor, memory: Tensor) -> Tensor:
    """(look, row, column, OUTPUTS), on the grid of the maps."""
    x = x + memory
    x = x + ops.relu(_layer(ops, weights, "spread", x))
    out = _layer(ops, weights, "out", ops.relu(_layer(ops, weights, "refine", x)))
    _, rows, columns, _ = out.shape
    quarters = ops.reshape(out, (-1, rows, columns, 2, 2 * OUTPUTS))
    return ops.reshape(ops.transpose(quarters, (0, 1, 3, 2, 4)), (-1, 2 * rows, COLUMNS, OUTPUTS))
