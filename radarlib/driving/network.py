"""The policy and the controller: two heads of one convolutional network, in a flat weight vector.

It has a 4 x 4 convolution of stride 4, a 2 x 2 one of stride 2, a hidden layer that also gets the
speed and the route command, and a linear output. A convolution whose stride is its size is a matrix
product on patches. Written so, every task in a batch can have weights of its own, and the same
code runs in TensorFlow for learning and in NumPy for the many small calls of driving.
"""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit_fast
from radarlib.driving.config import Agent, Camera
from radarlib.driving.tasks import COMMANDS
from radarlib.nn.ops import Ops

Shapes = list[tuple[int, int]]
STATE = 1 + COMMANDS
STATE_GAIN = 4.0  # lets these few inputs count beside hundreds of image features
TYPICAL_SPEED_MPS = 4.0
VALUE = 6  # the controller's output, after three scores for steering and three for the pedal


@jit_fast
def _standardise(pixels: Array) -> Array:
    """Each row of RGB triples, with every channel's mean removed and the whole at unit spread."""
    result = np.empty(pixels.shape, np.float32)
    for car in range(len(pixels)):
        row, out = pixels[car], result[car]
        red = green = blue = squares = 0
        for i in range(0, len(row), 3):
            red, green, blue = red + row[i], green + row[i + 1], blue + row[i + 2]
        for i in range(len(row)):
            squares += np.int64(row[i]) * row[i]
        means = (np.array([red, green, blue]) * 3 / len(row)).astype(np.float32)
        scale = np.float32(1 / np.sqrt(squares / len(row) - np.mean(means**2) + 1))
        for i in range(len(row) // 3):
            for channel in range(3):
                out[3 * i + channel] = (np.float32(row[3 * i + channel]) - means[channel]) * scale
    return result


def encode(observation: dict[str, Array]) -> tuple[Array, Array]:
    """Pixels (cars, height * width * 3), ordered patch by patch, and the state (cars, STATE)."""
    cars, height, width, _ = observation["image"].shape
    patches = observation["image"].reshape(cars, height // 8, 2, 4, width // 8, 2, 12)
    state = np.zeros((cars, STATE), np.float32)
    state[:, 0] = observation["speed_mps"] / TYPICAL_SPEED_MPS - 1
    state[np.arange(cars), 1 + observation["command"]] = 1
    pixels = patches.transpose(0, 1, 4, 2, 5, 3, 6).reshape(cars, -1)
    return _standardise(pixels), state


def layout(agent: Agent, camera: Camera) -> Shapes:
    """(inputs, outputs) of each kernel, followed by (1, outputs) for its bias."""
    first, second = agent.channels
    features = second * (camera.height_px // 8) * (camera.width_px // 8)
    kernels = [(48, first), (4 * first, second), (features + STATE, agent.hidden)]
    kernels.append((agent.hidden, VALUE + agent.controller))
    return [shape for kernel in kernels for shape in (kernel, (1, kernel[1]))]


def initial_weights(shapes: Shapes, rng: np.random.Generator) -> Array:
    """He's initialisation, with a small output layer so that the policy starts near uniform."""
    gains = 2**0.5, 0, 2**0.5, 0, 2**0.5, 0, 0.01, 0
    arrays = [
        rng.normal(0, gain / shape[0] ** 0.5, shape).ravel()
        for gain, shape in zip(gains, shapes, strict=True)
    ]
    return np.concatenate(arrays).astype(np.float32)


def forward(ops: Ops, arrays: list[Any], pixels: Any, state: Any) -> Any:
    """Outputs (..., outputs) for float `pixels` (..., values) and `state` (..., STATE).

    `arrays` are (sets, inputs, outputs). The inputs are shared evenly, in order, among the sets.
    """
    kernels, biases = arrays[::2], arrays[1::2]
    sets = kernels[0].shape[0]

    def layer(number: int, x: Any) -> Any:
        rows = ops.reshape(x, (sets, -1, kernels[number].shape[1]))
        return rows @ kernels[number] + biases[number]

    features = ops.relu(layer(1, ops.relu(layer(0, pixels))))
    features = ops.reshape(features, (*state.shape[:-1], -1))
    outputs = layer(3, ops.relu(layer(2, ops.concat([features, STATE_GAIN * state], -1))))
    return ops.reshape(outputs, (*state.shape[:-1], -1))


def logits(ops: Ops, outputs: Any) -> Any:
    """(..., ACTIONS): each action's is the sum of one for its steering and one for its pedal."""
    sums = outputs[..., :3, None] + outputs[..., None, 3:VALUE]
    return ops.reshape(sums, (*outputs.shape[:-1], -1))
