"""The poster's updates: a policy gradient weighted by the TD error, and its meta-gradient."""

from functools import cache

from radarlib.driving.config import Agent, Camera
from radarlib.driving.network import forward, layout, logits, unpack
from radarlib.driving.rollout import Rollout
from radarlib.driving.tasks import ACTIONS
from radarlib.nn.backend import TENSORFLOW, tf
from radarlib.nn.optimisers import Adam, adam_step, gradient, maml_gradient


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
        self.adapt = tf.function(self._adapt, jit_compile=True)
        self.pretrain = tf.function(self._pretrain, jit_compile=True)
        self.meta_train = tf.function(self._meta_train, jit_compile=True)

    def losses(self, weights: tf.Tensor, rollout: Rollout) -> tf.Tensor:
        """Each car's loss (cars,). TD errors and the controller's targets count as constants.

        Without a controller V is zero, and the TD error is the plain return.
        """
        agent, dtype = self.agent, weights.dtype
        policy, controller = unpack(TENSORFLOW, weights, self.shapes)
        inputs = tf.cast(rollout.pixels, dtype), tf.cast(rollout.state, dtype)
        log_pi = tf.nn.log_softmax(logits(TENSORFLOW, policy, *inputs)[:, :-1])
        value = tf.zeros_like(inputs[1][..., 0])
        if agent.controller:
            value = forward(TENSORFLOW, controller, *inputs)[..., 0]
        reward, fixed = agent.reward_scale * tf.cast(rollout.reward, dtype), tf.stop_gradient(value)
        delta = td_errors(reward, fixed, rollout.terminated, rollout.restarted, agent.discount)
        log_taken = tf.reduce_sum(log_pi * tf.one_hot(rollout.action, ACTIONS, dtype=dtype), -1)
        entropy = -tf.reduce_sum(tf.exp(log_pi) * log_pi, -1)
        loss = -delta * log_taken - agent.entropy_weight * entropy
        if agent.controller:
            loss += agent.controller_weight * tf.square(delta + (fixed - value)[:, :-1])
        return tf.reduce_mean(tf.where(rollout.restarted, tf.zeros_like(loss), loss), axis=1)

    def meta_gradient(
        self,
        weights: tf.Tensor,
        support: Rollout,
        query: Rollout,
        rates: tf.Tensor,
        first_order: bool,
    ) -> tf.Tensor:
        """The gradient (1, n) of the mean query loss after each car's step of `rates` (cars,)."""
        grads = maml_gradient(
            lambda w: tf.reduce_sum(rates * self.losses(w, support)),
            lambda w: tf.reduce_sum(self.losses(w, query)),
            tf.tile(weights, (rates.shape[0], 1)),
            1.0,
            first_order,
        )
        return tf.reduce_mean(grads, axis=0, keepdims=True)

    def _shrinkage(self, grads: tf.Tensor) -> tf.Tensor:
        """What brings each row of `slopes` within the largest norm allowed: (rows,)."""
        limit = self.agent.max_gradient_norm
        return limit / tf.maximum(tf.norm(grads, axis=1), limit)

    def _adapt(
        self, weights: tf.Tensor, rollout: Rollout, rate: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The inner loop: each car's weights after one step, and its rate after clipping."""
        own = tf.broadcast_to(weights, (rollout.action.shape[0], weights.shape[1]))
        grads = gradient(lambda w: tf.reduce_sum(self.losses(w, rollout)), own)
        rates = rate * self._shrinkage(grads)
        return own - rates[:, None] * grads, rates

    def _pretrain(self, state: Adam, rollout: Rollout, rate: tf.Tensor) -> Adam:
        grad = gradient(lambda w: tf.reduce_mean(self.losses(w, rollout)), state.weights)
        return adam_step(state, grad * self._shrinkage(grad), rate)

    def _meta_train(
        self,
        state: Adam,
        support: Rollout,
        query: Rollout,
        inner_rates: tf.Tensor,
        rate: tf.Tensor,
        first_order: bool,
    ) -> Adam:
        """The outer loop."""
        grad = self.meta_gradient(state.weights, support, query, inner_rates, first_order)
        return adam_step(state, grad * self._shrinkage(grad), rate)


@cache
def shared_learner(agent: Agent, camera: Camera) -> Learner:
    """One learner a process for each setting, so that its updates compile once."""
    return Learner(agent, camera)
