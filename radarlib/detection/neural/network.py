"""The detector's network, written once for NumPy (tracking) and TensorFlow (training).

It works on a grid of half the maps' size: an encoder, a gated recurrent memory, attention to other
ranges, and a decoder that gives seven OUTPUTS for each cell of the maps. Arrays are
(look, row, column, channel).
"""

from collections.abc import Mapping

import numpy as np

from radarlib.base import Array
from radarlib.core.sensor import Sensor
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.maps import (
    BACKGROUND,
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
State = tuple[Tensor, Tensor]  # the memory, and the slow memory

# For each cell: the log-odds that a person's centre is in it; the way to the nearest person in rows
# and columns, and their radial speed; and the logarithms of the expected errors of those three.
LOGIT, VOTE, LOG_ERROR, OUTPUTS = 0, slice(1, 4), slice(4, 7), 7
HINTS, LOOK_HINT = 12, 9
HEADS, HEAD_WIDTH = 4, 8  # of the attention
SLOW_S = (1.0, 12.0)  # the span of the slow memory's time constants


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
        "slow": (1, width, width),
        "query": (1, width, HEADS * HEAD_WIDTH),
        "answer": (1, width, 2 * HEADS * HEAD_WIDTH),
        "attend": (1, HEADS * HEAD_WIDTH, width),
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
    scales[[STEP, DRIFT, USUAL_STEP, USUAL_DRIFT, *range(BACKGROUND, CHANNELS)]] *= (
        config.still_echoes
    )
    scales[BACKGROUND:] *= config.breathing
    return scales


def _person_snr_db(sensor: Sensor, range_m: Array) -> Array:
    """About how far a person's echo is above the noise, after the IF filter and the ADC."""
    beat_hz = range_m / sensor.max_range_m * sensor.sample_rate_hz / 2
    passed = beat_hz**2 / (beat_hz**2 + sensor.hp_cutoff_hz**2)
    noise = 1 + 10 ** ((34 - sensor.if_gain_db) / 10)  # at 34 dB, the ADC adds as much again
    return 10 * np.log10(2.5 * sensor.samples * sensor.chirps * passed / noise / range_m**4)


def sensor_hints(sensor: Sensor, rows: int) -> Array:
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
        0,  # LOOK_HINT
        float(not sensor.has_azimuth),
        np.maximum(_person_snr_db(sensor, range_m), -20) / 30,
    )
    return np.stack(np.broadcast_arrays(*hints), axis=-1).astype(np.float32)


def _layer(ops: Ops, weights: Weights, name: str, x: Tensor, stride: int = 1) -> Tensor:
    return ops.conv(x, weights[name], stride) + weights[f"{name}_bias"]


def timed(hints: Array, dt_s: Array) -> Array:
    """`sensor_hints` (..., row, column, hint) for looks that come `dt_s` (look, ...) apart."""
    hints = np.broadcast_to(hints, (len(dt_s), *hints.shape)).copy()
    hints[..., LOOK_HINT] = 2 * np.log(np.clip(dt_s, 0.05, 0.3) / 0.1)[..., None, None]
    return hints


def slow_rates(width: int, dt_s: Array) -> Array:
    """(..., 1, 1, channel): how far the slow memory moves in the steps `dt_s` (...)."""
    rates = 1 - np.exp(-dt_s[..., None, None, None] / np.geomspace(*SLOW_S, width))
    return rates.astype(np.float32)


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


def remember(ops: Ops, weights: Weights, sensed: Tensor, state: State, rate: Tensor) -> State:
    """The state after one more look: a convolutional GRU without a reset gate.

    Gradients reach back only a second or so. What lasts longer is kept by the slow memory, a set of
    running means with fixed time constants, which the GRU learns to read.
    """
    memory, slow = state
    width = memory.shape[-1]
    recalled = _layer(ops, weights, "recall", memory) + _layer(ops, weights, "slow", slow)
    gate = 0.5 + 0.5 * ops.tanh(sensed[..., width:] + _layer(ops, weights, "gate", recalled))
    memory = memory + gate * (ops.tanh(sensed[..., :width] + recalled) - memory)
    return memory, slow + rate * (memory - slow)


def attend(ops: Ops, weights: Weights, x: Tensor) -> Tensor:
    """What each cell learns from the rows that resemble it: a ghost moves in step with its cause.

    All heads but one favour the nearer rows.
    """
    _, rows, columns, _ = x.shape

    def by_head(cells: Tensor, count: int) -> Tensor:
        return ops.transpose(ops.reshape(cells, (-1, count, HEADS, HEAD_WIDTH)), (0, 2, 1, 3))

    answers = ops.split(_layer(ops, weights, "answer", ops.max(x, 2)), [HEADS * HEAD_WIDTH] * 2)
    keys, values = (by_head(half, rows) for half in answers)
    queries = by_head(_layer(ops, weights, "query", x), rows * columns)
    farther = np.repeat(np.arange(rows), columns)[:, None] <= np.arange(rows)
    bias = (-4.0 * farther * (np.arange(HEADS) > 0)[:, None, None]).astype(np.float32)
    found = (
        ops.softmax(queries @ ops.transpose(keys / HEAD_WIDTH**0.5, (0, 1, 3, 2)) + bias) @ values
    )
    found = ops.reshape(ops.transpose(found, (0, 2, 1, 3)), (-1, rows, columns, HEADS * HEAD_WIDTH))
    return _layer(ops, weights, "attend", found)


def unroll(
    ops: Ops,
    config: DetectorConfig,
    weights: Weights,
    maps: Tensor,
    hints: Tensor,
    rates: Tensor,
    state: State,
) -> tuple[Tensor, State]:
    """The outputs (look x clip, row, column, OUTPUTS) of some looks, and the state after them.

    `maps` (float), `timed` hints and `slow_rates` are (look, clip, ...); `state` is (clip, ...).
    """
    looks, clips = maps.shape[:2]
    maps, hints = (ops.reshape(part, (-1, *part.shape[2:])) for part in (maps, hints))
    x, sensed = encode(ops, weights, maps * channel_scales(config), hints)
    memories = []
    for look, own in enumerate(ops.unstack(ops.reshape(sensed, (looks, clips, *sensed.shape[1:])))):
        after = remember(ops, weights, own, state, rates[look])
        state = after if config.memory else state
        memories.append(after[0])
    x = x + ops.concat(memories, 0)
    return decode(ops, weights, x + attend(ops, weights, x) if config.attention else x), state


def decode(ops: Ops, weights: Weights, x: Tensor) -> Tensor:
    """(look, row, column, OUTPUTS), on the grid of the maps."""
    x = x + ops.relu(_layer(ops, weights, "spread", x))
    out = _layer(ops, weights, "out", ops.relu(_layer(ops, weights, "refine", x)))
    _, rows, columns, _ = out.shape
    quarters = ops.reshape(out, (-1, rows, columns, 2, 2 * OUTPUTS))
    return ops.reshape(ops.transpose(quarters, (0, 1, 3, 2, 4)), (-1, 2 * rows, COLUMNS, OUTPUTS))
