"""Adam, Muon, gradients and meta-gradients, as pure functions of the weights."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from radarlib.nn.backend import tf

MOMENTUM, WEIGHT_DECAY = 0.9, 0.05  # of Muon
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


def adam_step(state: Adam, grad: tf.Tensor, rate: tf.Tensor | float) -> Adam:
    steps = state.steps + 1
    mean = 0.9 * state.mean + 0.1 * grad
    square = 0.999 * state.square + 0.001 * tf.square(grad)
    direction = mean / (1 - 0.9**steps) / (tf.sqrt(square / (1 - 0.999**steps)) + 1e-8)
    return Adam(state.weights - rate * direction, mean, square, steps)


def _orthogonal(matrix: tf.Tensor) -> tf.Tensor:
    """`matrix` with its singular values brought near 1, by Newton-Schulz steps."""
    x = matrix / (tf.norm(matrix) + 1e-12)
    for _ in range(5):
        gram = tf.matmul(x, x, transpose_a=True)
        x = 3.4445 * x + x @ (2.0315 * gram @ gram - 4.775 * gram)
    return x


def muon_step(state: Adam, grad: tf.Tensor, rate: tf.Tensor) -> Adam:
    """Jordan et al.'s Muon: a step along the orthogonalised momentum, about as long as Adam's."""
    mean = MOMENTUM * state.mean + grad
    matrix = tf.reshape(grad + MOMENTUM * mean, (-1, grad.shape[-1]))
    direction = tf.reshape(_orthogonal(matrix), grad.shape) * 0.2 * max(matrix.shape) ** 0.5
    weights = state.weights - rate * (direction + WEIGHT_DECAY * state.weights)
    return state._replace(weights=weights, mean=mean)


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
        grad = gradient(inner, w)
        return outer(w - rate * (tf.stop_gradient(grad) if first_order else grad))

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
