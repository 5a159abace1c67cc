"""Training the detector by truncated backpropagation through time."""

from collections.abc import Callable, Mapping

import numpy as np
from tqdm import tqdm

from radarlib.base import Array
from radarlib.detection.neural import network
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.network import LOG_ERROR, LOGIT, OUTPUTS, VOTE, Weights
from radarlib.nn.backend import TENSORFLOW, tf
from radarlib.nn.optimisers import Adam, adam_start, adam_step, muon_step
from radarlib.simulate.config import SimulatorConfig
from radarlib.training.clip_pool import Batch, ClipPool, TrainingConfig

COUNT_WEIGHT, VOTE_WEIGHT = 1.0, 0.3
COUNT_BLUR_CELLS = 1.5
PARTS = ("", " mean", " square", " steps")  # of an `Adam`, as the ends of names in a checkpoint


def first_weights(width: int, rng: np.random.Generator) -> dict[str, Array]:
    weights = {}
    for name, shape in network.weight_shapes(width).items():
        gain = (
            0
            if name.endswith("_bias")
            else 0.1
            if name in ("hints", "slow", "attend", "out")
            else 0.8
        )
        weights[name] = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape).astype(np.float32)
    weights["out_bias"][LOGIT::OUTPUTS] = -5  # most cells are empty
    weights["sense_bias"][width:] = np.linspace(-1.5, 0.5, width)  # slow and fast memories
    return weights


@tf.function(jit_compile=True, autograph=False)
def detection_loss(out: tf.Tensor, people: tf.Tensor) -> tf.Tensor:
    """The mean loss of outputs (look, row, column, OUTPUTS) for `targets` (look, slot, 3).

    Its terms: the cross-entropy of each cell, with every person shared among four cells; the
    squared error of local head counts; and the Laplace likelihood of the votes near a person.
    """
    rows, columns = (np.arange(size, dtype=np.float32) for size in out.shape[1:3])
    along, across = people[..., :1] - rows, people[..., 1:2] - columns  # (look, slot, cell)
    shares = tf.nn.relu(1 - abs(along)), tf.nn.relu(1 - abs(across))
    target = tf.minimum(tf.matmul(*shares, transpose_a=True), 1)
    cells = tf.nn.sigmoid_cross_entropy_with_logits(target, out[..., LOGIT])

    blur_rows, blur_columns = (
        np.exp(-0.5 * (np.subtract.outer(axis, axis) / COUNT_BLUR_CELLS) ** 2)
        for axis in (rows, columns)
    )
    excess = blur_rows @ (tf.sigmoid(out[..., LOGIT]) - target) @ blur_columns
    counts = tf.square(excess) / (np.pi * COUNT_BLUR_CELLS**2)

    nearest, way = tf.fill(tf.shape(target), 1e9), [tf.zeros_like(target)] * 3
    for slot in range(people.shape[1]):
        own = along[:, slot, :, None], across[:, slot, None], people[:, slot, 2, None, None]
        square = tf.square(own[0]) + tf.square(own[1])
        way = [tf.where(square < nearest, new, old) for new, old in zip(own, way, strict=True)]
        nearest = tf.minimum(nearest, square)
    log_error = tf.clip_by_value(out[..., LOG_ERROR], -3, 3)
    miss = abs(out[..., VOTE] - tf.stack(way, -1)) * tf.exp(-log_error) + log_error
    votes = tf.reduce_sum(miss, -1) * tf.exp(-nearest / 2) / (2 * np.pi)
    return tf.reduce_sum(cells + COUNT_WEIGHT * counts + VOTE_WEIGHT * votes) / out.shape[0]


def batch_loss(
    config: DetectorConfig, weights: Weights, batch: Batch
) -> tuple[tf.Tensor, tf.Tensor]:
    """The loss, and the clips' states (clip, 2, ...) afterwards."""
    inputs = tf.cast(batch.maps, tf.float32), batch.hints, batch.rates
    memory, slow = tf.unstack(batch.state)
    out, state = network.unroll(TENSORFLOW, config, weights, *inputs, (memory, slow))
    people = tf.reshape(batch.people, (-1, *batch.people.shape[2:]))
    return detection_loss(out, people), tf.stack(state, axis=1)


_loss = tf.function(batch_loss, autograph=False)


@tf.function(autograph=False)
def _update(
    config: DetectorConfig, states: dict[str, Adam], batch: Batch, rate: tf.Tensor
) -> tuple[dict[str, Adam], tf.Tensor, tf.Tensor]:
    weights = {name: state.weights for name, state in states.items()}
    with tf.GradientTape() as tape:
        tape.watch(weights)
        loss, memories = batch_loss(config, weights, batch)
    grads = tape.gradient(loss, list(weights.values()), unconnected_gradients="zero")
    for name, grad in zip(weights, tf.clip_by_global_norm(grads, 10.0)[0], strict=True):
        is_hidden = len(grad.shape) > 1 and name not in ("hints", "out")
        step = muon_step if is_hidden else adam_step
        states = states | {name: step(states[name], grad, rate)}
    return states, memories, loss


def _play(
    step: Callable[[int, Batch], tuple[tf.Tensor, tf.Tensor]],
    steps: range,
    width: int,
    config: TrainingConfig,
    simulator: SimulatorConfig,
    key: list[int],
) -> Array:
    """The losses of `step` on the batches of new clips, whose states it carries on."""
    rng, losses = np.random.default_rng(key), []
    pools = [ClipPool(far, width, config, simulator, rng) for far in (False, True)]
    for number in tqdm(steps, "detector", mininterval=60):
        clips, batch = pools[int(rng.uniform() < config.far_share)].draw()
        loss, states = step(number, batch)
        for clip, state in zip(clips, states.numpy(), strict=True):
            clip.state = state
        losses.append(loss)
    return np.array(losses, np.float32)


def train_detector(
    detector: DetectorConfig,
    config: TrainingConfig,
    simulator: SimulatorConfig,
    seed: int,
    before: Mapping[str, Array] | None = None,
    first: Mapping[str, Array] | None = None,
) -> dict[str, Array]:
    """A run: training from the checkpoint `before`, or from the start, to the next checkpoint.

    The start is the weights `first`, or else random ones.
    A checkpoint holds the weights and their optimiser's moments, the `losses` (step,) so far, and
    the mean `validation` loss (checkpoint,) on clips that are the same for every run.
    """
    first = first or first_weights(detector.width, np.random.default_rng([seed, 0]))
    states = {name: adam_start(tf.constant(weights)) for name, weights in first.items()}
    losses = validation = np.zeros(0, np.float32)
    if before is not None:
        states = {
            name: Adam(*(tf.constant(before[name + end]) for end in PARTS)) for name in states
        }
        losses, validation = before["losses"], before["validation"]

    def learn(step: int, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        nonlocal states
        ramp = min((step + 1) / 30, 1, (1 - step / config.steps) / 0.7)
        rate = tf.constant(config.learning_rate * ramp, tf.float32)
        states, memories, loss = _update(detector, states, batch, rate)
        return loss, memories

    def validate(_: int, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        return _loss(detector, {name: state.weights for name, state in states.items()}, batch)

    done = len(validation)
    steps = range(len(losses), config.steps * (done + 1) // config.checkpoints)
    losses = np.r_[losses, _play(learn, steps, detector.width, config, simulator, [seed, 1, done])]
    once = config.model_copy(update={"pool": 1, "replays": 1})
    held_out = _play(
        validate, range(config.validation_steps), detector.width, once, simulator, [0, 2]
    )
    return {"losses": losses, "validation": np.r_[validation, held_out.mean()]} | {
        name + end: part.numpy()
        for name, state in states.items()
        for end, part in zip(PARTS, state, strict=True)
    }
