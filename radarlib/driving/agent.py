"""The poster's updates: a policy gradient weighted by the TD error, and its meta-gradient."""

from functools import cache
from typing import NamedTuple

from radarlib.driving.config import Agent, Camera
from radarlib.driving.network import VALUE, forward, layout, logits
from radarlib.driving.rollout import Rollout
from radarlib.driving.tasks import ACTIONS
from radarlib.nn.backend import TENSORFLOW, tf
from radarlib.nn.ops import unflatten
from radarlib.nn.optimisers import Adam, adam_step, gradient, muon_step

HIDDEN_KERNELS = 0, 2, 4  # their places in the network's layout


class Step(NamedTuple):
    """What an inner step was computed from."""

    weights: tf.Tensor  # (cars, n)
    rollout: Rollout
    entropy_weight: tf.Tensor
    rates: tf.Tensor  # (cars, 1)


def td_errors(
    reward: tf.Tensor,
    value: tf.Tensor,
    terminated: tf.Tensor,
    restarted: tf.Tensor,
    discount: float,
) -> tf.Tensor:
    """delta_t = sum_j gamma^(j-t) r_j + gamma^(H-t) V(s_H) - V(s_t), for each t: (cars, H).

    `value` is (cars, H + 1) and the rest (cars, H). The sum stops at a termination. After a
    truncation it takes the value of the last state, which is where the restarting step begins.
    """
    target, targets = value[:, -1], []
    for t in reversed(range(reward.shape[1])):
        target = reward[:, t] + discount * tf.where(terminated[:, t], tf.zeros_like(target), target)
        target = tf.where(restarted[:, t], value[:, t], target)
        targets.append(target)
    return tf.stack(targets[::-1], axis=1) - value[:, :-1]


class Learner:
    """Losses and compiled updates. Weights are (1, n) for all cars, or (cars, n) for each."""

    def __init__(self, agent: Agent, camera: Camera) -> None:
        self.agent, self.shapes = agent, layout(agent, camera)
        self.gradients = tf.function(self._gradients, jit_compile=True)
        self.inner_step = tf.function(self._inner_step, jit_compile=True)
        self.through_step = tf.function(self._through_step, jit_compile=True)
        self.outer_step = tf.function(self._outer_step, jit_compile=True)

    def losses(self, weights: tf.Tensor, rollout: Rollout, entropy_weight: tf.Tensor) -> tf.Tensor:
        """Each car's loss (cars,). TD errors and the controller's targets count as constants.

        Without a controller V is zero, and the TD error is the plain return.
        """
        agent, dtype = self.agent, weights.dtype
        inputs = tf.cast(rollout.pixels, dtype), tf.cast(rollout.state, dtype)
        outputs = forward(TENSORFLOW, unflatten(TENSORFLOW, weights, self.shapes), *inputs)
        log_pi = tf.nn.log_softmax(logits(TENSORFLOW, outputs)[:, :-1])
        value = outputs[..., VALUE] if agent.controller else tf.zeros_like(outputs[..., 0])
        reward, fixed = agent.reward_scale * tf.cast(rollout.reward, dtype), tf.stop_gradient(value)
        delta = td_errors(reward, fixed, rollout.terminated, rollout.restarted, agent.discount)
        log_taken = tf.reduce_sum(log_pi * tf.one_hot(rollout.action, ACTIONS, dtype=dtype), -1)
        entropy = -tf.reduce_sum(tf.exp(log_pi) * log_pi, -1)
        loss = -delta * log_taken - entropy_weight * entropy
        if agent.controller:
            loss += agent.controller_weight * tf.square(delta + (fixed - value)[:, :-1])
        return tf.reduce_mean(tf.where(rollout.restarted, tf.zeros_like(loss), loss), axis=1)

    def _gradients(
        self, weights: tf.Tensor, rollout: Rollout, entropy_weight: tf.Tensor
    ) -> tf.Tensor:
        """For each row of `weights`, the gradient of the mean loss of the cars that follow it."""
        rows = weights.shape[0]
        return gradient(
            lambda w: rows * tf.reduce_mean(self.losses(w, rollout, entropy_weight)), weights
        )

    def _shrinkage(self, grads: tf.Tensor) -> tf.Tensor:
        """What brings each row of `grads` within the largest norm allowed: (rows, 1)."""
        limit = self.agent.max_gradient_norm
        return limit / tf.maximum(tf.norm(grads, axis=1, keepdims=True), limit)

    def _inner_step(
        self, weights: tf.Tensor, grads: tf.Tensor, rate: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Each car's weights after one step, and its rate (cars, 1) after clipping."""
        rates = rate * self._shrinkage(grads)
        return weights - rates * grads, rates

    def _through_step(self, grads: tf.Tensor, step: Step) -> tf.Tensor:
        """From gradients at the weights after an inner step, those at the weights before it.

        That is (I - rate * Hessian) @ grads, which makes the meta-gradient of second order.
        """
        return grads - step.rates * gradient(
            lambda w: tf.reduce_sum(grads * self._gradients(w, step.rollout, step.entropy_weight)),
            step.weights,
        )

    def _outer_step(self, state: Adam, grads: tf.Tensor, rate: tf.Tensor) -> Adam:
        """Follow the mean of `grads`: by Muon in the hidden layers' kernels, and else by Adam."""
        grad = tf.reduce_mean(grads, axis=0, keepdims=True)
        flat = state.weights, state.mean, state.square, grad * self._shrinkage(grad)
        arrays = zip(*(unflatten(TENSORFLOW, each, self.shapes) for each in flat), strict=True)
        stepped = []
        for number, (weights, mean, square, own_grad) in enumerate(arrays):
            step = muon_step if number in HIDDEN_KERNELS else adam_step
            after = step(Adam(weights, mean, square, state.steps), own_grad, rate)
            stepped.append([tf.reshape(array, (1, -1)) for array in after[:3]])
        weights, mean, square = (tf.concat(parts, 1) for parts in zip(*stepped, strict=True))
        return Adam(weights, mean, square, state.steps + 1)


@cache
def shared_learner(agent: Agent, camera: Camera) -> Learner:
    """One learner a process for each setting, so that its updates compile once."""
    return Learner(agent, camera)
