"""Soft actor-critic with a masked bootstrap critic (Algorithm 1), updated across tasks."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from radarlib.agents.config import SacConfig
from radarlib.agents.networks import Networks
from radarlib.nn.backend import TENSORFLOW, tf
from radarlib.nn.ops import unflatten
from radarlib.nn.optimisers import (
    Adam,
    Loss,
    adam_step,
    gradient,
    mldg_gradient,
    reptile_gradient,
)


class Learner(NamedTuple):
    """Everything that training changes, and the random prior network that it never does."""

    actor: Adam
    critic: Adam
    target: tf.Tensor
    prior: tf.Tensor


class Batch(NamedTuple):
    """Transitions of all tasks, one task after another, with the noise that an update needs."""

    observation: tf.Tensor  # (batch, observation)
    action: tf.Tensor  # (batch, action)
    reward: tf.Tensor  # (batch,), scaled
    alive: tf.Tensor  # (batch,): 0 after a terminal state
    next_observation: tf.Tensor
    action_noise: tf.Tensor  # (batch, action), standard normal
    context_noise: tf.Tensor  # (head + 1, batch, embedding), standard normal; the actor's is last
    mask: tf.Tensor  # (head,): 1 for active heads

    def rows(self, rows: slice) -> "Batch":
        transitions = [column[rows] for column in self[:6]]
        return Batch._make([*transitions, self.context_noise[:, rows], self.mask])


def sample_action(
    networks: Networks, actor: tf.Tensor, observation: tf.Tensor, batch: Batch
) -> tuple[tf.Tensor, tf.Tensor]:
    """A tanh-squashed Gaussian action and its log density."""
    layers = unflatten(TENSORFLOW, actor, networks.actor_shapes)
    mean, log_std = networks.actor(TENSORFLOW, layers, observation, batch.context_noise[-1])
    raw = mean + tf.exp(log_std) * batch.action_noise
    log_gauss = -(batch.action_noise**2 + np.log(2 * np.pi)) / 2 - log_std
    log_slope = 2 * (np.log(2) - raw - tf.nn.softplus(-2 * raw))  # of tanh, without cancellation
    return tf.tanh(raw), tf.reduce_sum(log_gauss - log_slope, axis=1)


class Losses:
    """Equations 5 and 6 at one state of the learner."""

    def __init__(self, networks: Networks, config: SacConfig, learner: Learner) -> None:
        self.networks, self.config, self.learner = networks, config, learner

    def q(
        self, critic: tf.Tensor, observation: tf.Tensor, action: tf.Tensor, batch: Batch
    ) -> tf.Tensor:
        """(head, batch)"""
        networks, noise = self.networks, batch.context_noise[:-1]
        summed = [critic, self.learner.prior] if networks.config.prior == "random" else [critic]
        layers = [unflatten(TENSORFLOW, weights, networks.critic_shapes) for weights in summed]
        return tf.add_n(
            [networks.critic(TENSORFLOW, each, observation, action, noise) for each in layers]
        )

    def critic(self, batch: Batch) -> Loss:
        """Eq. 6, averaged over the active heads. Each bootstraps from its own target."""
        actor, after = self.learner.actor.weights, batch.next_observation
        action, log_density = sample_action(self.networks, actor, after, batch)
        value = self.q(self.learner.target, after, action, batch)
        value -= self.config.entropy_weight * log_density
        target = batch.reward + self.config.discount * batch.alive * value

        def loss(critic: tf.Tensor) -> tf.Tensor:
            error = self.q(critic, batch.observation, batch.action, batch) - target
            active = tf.maximum(tf.reduce_sum(batch.mask), 1)
            return tf.reduce_sum(batch.mask * tf.reduce_mean(error**2, axis=1)) / active

        return loss

    def actor(self, batch: Batch) -> Loss:
        """Eq. 5 up to a constant, with the heads' mean as Q."""

        def loss(actor: tf.Tensor) -> tf.Tensor:
            action, log_density = sample_action(self.networks, actor, batch.observation, batch)
            value = self.q(self.learner.critic.weights, batch.observation, action, batch)
            return tf.reduce_mean(self.config.entropy_weight * log_density - value)

        return loss


def meta_gradient(
    loss_on: Callable[[slice], Loss], weights: tf.Tensor, config: SacConfig, tasks: int, size: int
) -> tf.Tensor:
    """The direction of one update, from the loss on any rows of a batch of `size` rows a task."""
    if config.method == "joint":  # Algorithm 2: the tasks' losses are added up
        return gradient(loss_on(slice(None)), weights)
    if config.method == "maml":  # the last task is held out
        train, held_out = loss_on(slice(-size)), loss_on(slice(-size, None))
        rate, beta = config.inner_rate, config.held_out_weight
        return mldg_gradient(train, held_out, weights, rate, beta, config.first_order)
    steps = config.inner_steps
    cuts = [part * size // steps for part in range(tasks * steps + 1)]
    losses = [loss_on(slice(start, stop)) for start, stop in pairwise(cuts)]
    by_task = [losses[task * steps : (task + 1) * steps] for task in range(tasks)]
    return tf.add_n([reptile_gradient(own, weights, config.inner_rate) for own in by_task])


def only_active(networks: Networks, mask: tf.Tensor, new: Adam, old: Adam) -> Adam:
    """Algorithm 1, line 14: a masked head keeps its weights, and Adam its moments for them.

    A zero gradient is not enough, as momentum would go on moving the head.
    """
    active = tf.gather(tf.concat([mask, [tf.reduce_max(mask)]], 0), networks.critic_owners) > 0
    kept = [tf.where(active, now, before) for now, before in zip(new[:3], old[:3], strict=True)]
    return Adam._make([*kept, new.steps])


def update(
    networks: Networks,
    config: SacConfig,
    tasks: int,
    learner: Learner,
    batch: Batch,
    decay: tf.Tensor | float,
) -> Learner:
    """Algorithm 2, lines 7-12, at `decay` times the learning rates."""
    losses, size = Losses(networks, config, learner), batch.reward.shape[0] // tasks

    def improved(state: Adam, loss: Callable[[Batch], Loss], rate: tf.Tensor | float) -> Adam:
        grad = meta_gradient(
            lambda rows: loss(batch.rows(rows)), state.weights, config, tasks, size
        )
        return adam_step(state, grad, rate * decay)

    critic = improved(learner.critic, losses.critic, config.learning_rate)
    critic = only_active(networks, batch.mask, critic, learner.critic)
    # The actor starts slowly, or it would follow the errors of an untrained critic.
    ramp = tf.minimum(learner.actor.steps / config.actor_ramp_updates, 1) ** 2
    actor = improved(learner.actor, losses.actor, ramp * config.actor_learning_rate)
    target = learner.target + config.target_rate * (critic.weights - learner.target)
    return Learner(actor, critic, target, learner.prior)


@cache
def compiled_updates(
    networks: Networks, config: SacConfig, tasks: int, xla: bool
) -> Callable[..., Learner]:
    """Many updates in one call, compiled by XLA or as a plain graph; runs in a process share it.

    It takes the learner; transitions (update, batch, column) with the columns of `Batch` up to the
    action noise; a pool of context noise (head + 1, row, embedding) and each update's first row in
    it, as drawing anew would cost more than the update; the masks (update, head); and the decay.
    """
    seen, acted = networks.observations, networks.actions

    @tf.function(jit_compile=xla, autograph=False)
    def run(
        learner: Learner,
        transitions: tf.Tensor,
        pool: tf.Tensor,
        rows: tf.Tensor,
        masks: tf.Tensor,
        decay: tf.Tensor,
    ) -> Learner:
        def once(i: tf.Tensor, learner: Learner) -> tuple[tf.Tensor, Learner]:
            columns = tf.split(transitions[i], [seen, acted, 1, 1, seen, acted], axis=1)
            columns[2], columns[3] = columns[2][:, 0], columns[3][:, 0]
            noise = tf.gather(pool, rows[i] + tf.range(transitions.shape[1]), axis=1)
            batch = Batch._make([*columns, noise, masks[i]])
            return i + 1, update(networks, config, tasks, learner, batch, decay)

        return tf.while_loop(lambda i, _: i < transitions.shape[0], once, (0, learner))[1]

    return run
