"""Gradients, Adam and meta-gradients, for weights held in one flat vector."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from radarlib.agents.backend import tf

Loss = Callable[[tf.Tensor], tf.Tensor]


class Adam(NamedTuple):
    """Weights with the moments of Kingma and Ba's optimiser."""

    weights: tf.Tensor
    mean: tf.Tensor
    square: tf.Tensor
    steps: tf.Tensor


def adam_start(weights: tf.Tensor) -> Adam:
    return Adam(
        weights, tf.zeros_like(weights), tf.zeros_like(weights), tf.zeros((), weights.dtype)
    )


def adam_step(state: Adam, slope: tf.Tensor, rate: tf.Tensor | float) -> Adam:
    steps = state.steps + 1
    mean = 0.9 * state.mean + 0.1 * slope
    square = 0.999 * state.square + 0.001 * tf.square(slope)
    direction = mean / (1 - 0.9**steps) / (tf.sqrt(square / (1 - 0.999**steps)) + 1e-8)
    return Adam(state.weights - rate * direction, mean, square, steps)


def gradient(loss: Loss, weights: tf.Tensor) -> tf.Tensor:
    with tf.GradientTape() as tape:
        tape.watch(weights)
        value = loss(weights)
    return tape.gradient(value, weights)


def maml_gradient(
    inner: Loss, outer: Loss, weights: tf.Tensor, rate: float, first_order: bool
) -> tf.Tensor:
    """The gradient of outer(w - rate * grad inner(w)). First order drops inner's curvature."""

    def after_one_step(w: tf.Tensor) -> tf.Tensor:
        slope = gradient(inner, w)
        return outer(w - rate * (tf.stop_gradient(slope) if first_order else slope))

    return gradient(after_one_step, weights)


def mldg_gradient(
    train: Loss, held_out: Loss, weights: tf.Tensor, rate: float, beta: float, first_order: bool
) -> tf.Tensor:
    """The gradient of F(w) + beta G(w - rate * grad F(w)), after Li et al. 2018."""
    transfer = maml_gradient(train, held_out, weights, rate, first_order)
    return gradient(train, weights) + beta * transfer


def reptile_gradient(losses: Sequence[Loss], weights: tf.Tensor, rate: float) -> tf.Tensor:
    """(w - w') / rate, where w' follows an SGD step on each loss, after Nichol et al. 2018."""
    total = tf.zeros_like(weights)
    for loss in losses:
        total += gradient(loss, weights - rate * total)
    return total
