"""The networks, the TD error and the gradients, against plain NumPy written from the equations."""

import numpy as np
import pytest
from scipy.special import log_softmax

from radarlib.driving.agent import Learner, Step, td_errors
from radarlib.driving.network import STATE, STATE_GAIN, VALUE, encode, forward, layout, logits
from radarlib.driving.rollout import Rollout
from radarlib.nn.backend import tf
from radarlib.nn.ops import NUMPY, unflatten
from radarlib.nn.optimisers import adam_start

CARS, STEPS, ENTROPY_WEIGHT = 2, 5, 0.05


@pytest.fixture(scope="module")
def camera(world):
    return world.camera.model_copy(update={"width_px": 16, "height_px": 8})


def random_weights(shapes, rng):
    return rng.normal(0, 0.25, (1, sum(rows * columns for rows, columns in shapes)))


def random_rollout(rng, steps=STEPS):
    ended = rng.random((CARS, steps + 1)) < 0.25
    ended[:, 1:] &= ~ended[:, :-1]
    return Rollout(
        pixels=rng.normal(size=(CARS, steps + 1, 16 * 8 * 3)),
        state=rng.normal(0, 0.3, (CARS, steps + 1, STATE)),
        action=rng.integers(9, size=(CARS, steps)),
        reward=rng.normal(0, 5, (CARS, steps)),
        terminated=ended[:, 1:] & (rng.random((CARS, steps)) < 0.5),
        restarted=ended[:, :-1],
    )


def summed_td_errors(reward, value, terminated, restarted, discount):
    """The poster's sum, forwards from each t, for one car."""
    errors = []
    for t in range(len(reward)):
        end = next((j for j in range(t, len(reward)) if restarted[j]), len(reward))
        total = sum(discount ** (j - t) * reward[j] for j in range(t, end))
        if not terminated[t:end].any():
            total += discount ** (end - t) * value[end]
        errors.append(total - value[t])
    return np.array(errors)


def reference_loss(learner, frozen, rollout, car):
    """One car's loss as a function of the weights, with TD errors and targets from `frozen`."""
    agent, own = learner.agent, Rollout(*(part[car] for part in rollout))

    def outputs(weights):
        out = forward(NUMPY, unflatten(NUMPY, weights, learner.shapes), own.pixels, own.state)
        value = out[:, VALUE] if agent.controller else np.zeros(STEPS + 1)
        return log_softmax(logits(NUMPY, out), axis=1), value

    fixed = outputs(frozen)[1]
    scaled = agent.reward_scale * own.reward
    delta = summed_td_errors(scaled, fixed, own.terminated, own.restarted, agent.discount)

    def loss(weights):
        log_pi, value = outputs(weights)
        return sum(
            -delta[t] * log_pi[t, own.action[t]]
            + ENTROPY_WEIGHT * np.exp(log_pi[t]) @ log_pi[t]
            + agent.controller * agent.controller_weight * (fixed[t] + delta[t] - value[t]) ** 2
            for t in np.flatnonzero(~own.restarted)
        ) / len(delta)

    return loss


def grad(function, weights, step=1e-6):
    nudges = step * np.eye(weights.size)
    return np.array([function(weights + h) - function(weights - h) for h in nudges]) / (2 * step)


def test_td_error_of_a_constant_reward_is_a_geometric_series():
    never = np.zeros((1, 20), bool)
    errors = td_errors(np.ones((1, 20)), np.full((1, 21), 4.0), never, never, 0.9)
    assert float(errors[0, 0]) == pytest.approx((1 - 0.9**20) / 0.1 + 0.9**20 * 4 - 4)


@pytest.mark.parametrize("seed", range(10))
def test_td_errors_stop_at_a_termination_and_bootstrap_after_a_truncation(seed):
    rng = np.random.default_rng(seed)
    rollout, value = random_rollout(rng, steps=12), rng.normal(size=(CARS, 13))
    arguments = rollout.reward, value, rollout.terminated, rollout.restarted
    expected = [summed_td_errors(*rows, 0.8) for rows in zip(*arguments, strict=True)]
    np.testing.assert_allclose(td_errors(*arguments, 0.8), expected, atol=1e-12)


def test_patch_products_are_convolutions(small_agent, world):
    rng = np.random.default_rng(0)
    image = rng.integers(256, size=(3, world.camera.height_px, world.camera.width_px, 3))
    seen = {"image": image.astype(np.uint8), "speed_mps": np.ones(3), "command": np.arange(3)}
    pixels, state = encode(seen)
    shapes = layout(small_agent, world.camera)
    arrays = unflatten(NUMPY, random_weights(shapes, rng), shapes)
    k1, b1, k2, b2, k3, b3, k4, b4 = (array[0] for array in arrays)
    x = image - image.mean(axis=(1, 2), keepdims=True)
    x /= np.sqrt(x.var(axis=(1, 2, 3), keepdims=True) + 1)
    x = tf.nn.relu(tf.nn.conv2d(x, k1.reshape(4, 4, 3, -1), 4, "VALID") + b1)
    x = tf.nn.relu(tf.nn.conv2d(x, k2.reshape(2, 2, k1.shape[1], -1), 2, "VALID") + b2)
    x = np.hstack([x.numpy().reshape(3, -1), STATE_GAIN * state])
    expected = np.maximum(x @ k3 + b3, 0) @ k4 + b4
    np.testing.assert_allclose(forward(NUMPY, arrays, pixels, state), expected, atol=1e-4)


@pytest.mark.parametrize("controller", [True, False])
def test_the_inner_step_follows_each_cars_own_clipped_gradient(small_agent, camera, controller):
    rng = np.random.default_rng(1)
    learner = Learner(small_agent.model_copy(update={"controller": controller}), camera)
    weights, rollout = random_weights(learner.shapes, rng), random_rollout(rng)
    own = tf.tile(weights, (CARS, 1))
    grads = learner.gradients.python_function(own, rollout, ENTROPY_WEIGHT)
    adapted, _ = learner.inner_step.python_function(own, grads, 0.1)
    shared = learner.gradients.python_function(tf.constant(weights), rollout, ENTROPY_WEIGHT)
    np.testing.assert_allclose(shared[0], np.mean(grads, axis=0), atol=1e-12)
    for car in range(CARS):
        step = grad(reference_loss(learner, weights, rollout, car), weights)
        step *= min(1, small_agent.max_gradient_norm / np.linalg.norm(step))
        np.testing.assert_allclose(adapted[car], weights[0] - 0.1 * step, atol=1e-7)


def test_the_meta_gradient_matches_finite_differences(small_agent, camera):
    rng = np.random.default_rng(2)
    learner = Learner(small_agent, camera)
    weights, rates = random_weights(learner.shapes, rng), np.array([0.3, 0.1])
    support, query = random_rollout(rng), random_rollout(rng)
    direction, h = rng.normal(size=weights.shape), 1e-5
    first_order = second_order = 0
    for car, rate in enumerate(rates):
        inner = reference_loss(learner, weights, support, car)
        behind, adapted, ahead = (
            w - rate * grad(inner, w, 1e-5)
            for w in (weights - h * direction, weights, weights + h * direction)
        )
        outer = reference_loss(learner, adapted, query, car)
        second_order += (outer(ahead) - outer(behind)) / (2 * h * CARS)
        first_order += (outer(adapted + h * direction) - outer(adapted - h * direction)) / (
            2 * h * CARS
        )
    assert first_order != pytest.approx(second_order, rel=3e-3)
    step = Step(tf.tile(weights, (CARS, 1)), support, ENTROPY_WEIGHT, rates[:, None])
    gradients = learner.gradients.python_function
    own = step.weights - step.rates * gradients(step.weights, support, ENTROPY_WEIGHT)
    after = gradients(own, query, ENTROPY_WEIGHT)
    before = learner.through_step.python_function(after, step)
    for ours, expected in ((after, first_order), (before, second_order)):
        assert np.sum(ours * direction) / CARS == pytest.approx(expected, rel=3e-5)


def test_the_outer_step_orthogonalises_hidden_kernels_and_is_adams_elsewhere(small_agent, camera):
    rng, learner = np.random.default_rng(3), Learner(small_agent, camera)
    size = random_weights(learner.shapes, rng).size
    grads = rng.normal(size=(CARS, size))
    state = learner.outer_step.python_function(adam_start(tf.zeros((1, size), "float64")), grads, 1)
    moves = unflatten(NUMPY, -state.weights.numpy()[0], learner.shapes)
    means = unflatten(NUMPY, grads.mean(axis=0), learner.shapes)
    for number, (move, mean) in enumerate(zip(moves, means, strict=True)):
        if number in (0, 2, 4):
            left, _, right = np.linalg.svd(mean, full_matrices=False)
            assert np.corrcoef(move.ravel(), (left @ right).ravel())[0, 1] > 0.95
        else:
            np.testing.assert_allclose(move, np.sign(mean), atol=1e-3)
