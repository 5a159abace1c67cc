"""Quadratic losses (w - c)ᵀ A (w - c) / 2, whose meta-gradients have closed forms."""

import numpy as np
import pytest

from radarlib.agents.config import SacConfig
from radarlib.agents.sac import meta_gradient
from radarlib.nn.backend import tf
from radarlib.nn.optimisers import adam_start, adam_step

TASKS, SIZE, RATE, BETA = 3, 4, 0.05, 0.7
RNG = np.random.default_rng(0)
ROOTS = RNG.normal(size=(TASKS * SIZE, 5, 5))
A, C, W = ROOTS @ ROOTS.transpose(0, 2, 1), RNG.normal(size=(TASKS * SIZE, 5)), RNG.normal(size=5)


def loss_on(rows):
    def loss(w):
        error = w - C[rows]
        return tf.reduce_mean(tf.einsum("ni,nij,nj->n", error, A[rows], error)) / 2

    return loss


def grad(rows, w):
    return np.einsum("nij,nj->ni", A[rows], w - C[rows]).mean(axis=0)


@pytest.fixture
def direction(params):
    def compute(**changes):
        changes |= {"inner_rate": RATE, "held_out_weight": BETA, "inner_steps": 2}
        config = SacConfig(**params["agent"]["sac"] | changes)
        return meta_gradient(loss_on, tf.constant(W), config, TASKS, SIZE).numpy()

    return compute


def test_the_joint_update_follows_all_tasks(direction):
    by_task = [grad(slice(task * SIZE, (task + 1) * SIZE), W) for task in range(TASKS)]
    np.testing.assert_allclose(direction(method="joint"), np.mean(by_task, axis=0))


@pytest.mark.parametrize("first_order", [False, True])
def test_maml_is_the_gradient_of_mldgs_objective(direction, first_order):
    train, held_out = slice(0, 8), slice(8, 12)
    jacobian = np.eye(5) - (0 if first_order else RATE * A[train].mean(axis=0))
    expected = grad(train, W) + BETA * jacobian @ grad(held_out, W - RATE * grad(train, W))
    np.testing.assert_allclose(direction(method="maml", first_order=first_order), expected)


def test_reptile_points_to_where_sgd_ends_in_each_task(direction):
    expected = np.zeros(5)
    for start in range(0, TASKS * SIZE, SIZE):
        w = W - RATE * grad(slice(start, start + 2), W)
        w = w - RATE * grad(slice(start + 2, start + 4), w)
        expected += (W - w) / RATE
    np.testing.assert_allclose(direction(method="reptile"), expected)


def test_adam_equals_keras():
    variable, peer = tf.Variable(W, dtype=tf.float32), tf.keras.optimizers.Adam(0.1, epsilon=1e-8)
    ours = adam_start(tf.constant(W, tf.float32))
    for gradient in C.astype(np.float32):
        peer.apply_gradients([(tf.constant(gradient), variable)])
        ours = adam_step(ours, tf.constant(gradient), 0.1)
    np.testing.assert_allclose(ours.weights, variable, atol=1e-4)
