"""Training the detector by truncated backpropagation through time."""

import numpy as np
from tqdm import trange

from radarlib.base import Array
from radarlib.detection.neural import network
from radarlib.detection.neural.config import DetectorConfig, TrainingConfig
from radarlib.detection.neural.network import LOG_ERROR, LOGIT, OUTPUTS, VOTE, Weights
from radarlib.nn.backend import TENSORFLOW, tf
from radarlib.nn.optimisers import Adam, adam_start, adam_step, muon_step
from radarlib.simulate.config import SimulatorConfig
from radarlib.training.clip_pool import ClipPool

COUNT_WEIGHT, VOTE_WEIGHT = 1.0, 0.3
COUNT_BLUR_CELLS = 1.5


def first_weights(width: int, rng: np.random.Generator) -> dict[str, Array]:
    weights = {}
    for name, shape in network.weight_shapes(width).items():
        gain = 0 if name.endswith("_bias") else 0.1 if name in ("hints", "out") else 0.8
        weights[name] = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape).astype(np.float32)
    weights["out_bias"][LOGIT::OUTPUTS] = -5  # most cells are empty
    weights["sense_bias"][width:] = np.linspace(-1.5, 0.5, width)  # slow and fast memories
    return weights


def unroll(
    config: DetectorConfig, weights: Weights, maps: tf.Tensor, hints: tf.Tensor, memory: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The outputs (look x clip, ...) for `maps` (look, clip, ...), and the last memory."""
    looks = maps.shape[0]
    inputs = tf.reshape(tf.cast(maps, tf.float32), (-1, *maps.shape[2:]))
    inputs *= network.channel_scales(config)
    x, sensed = network.encode(TENSORFLOW, weights, inputs, tf.tile(hints, (looks, 1, 1, 1)))
    memories = []
    for look in tf.split(sensed, looks):
        memory = network.remember(TENSORFLOW, weights, look, memory * float(config.memory))
        memories.append(memory)
    return network.decode(TENSORFLOW, weights, x, tf.concat(memories, 0)), memory


@tf.function(jit_compile=True, autograph=False)
def detection_loss(out: tf.Tensor, people: tf.Tensor) -> tf.Tensor:
    """The mean loss of outputs (look, row, column, OUTPUTS) for `lessons.targets` (look, slot, 3).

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


def train_detector(
    detector: DetectorConfig, config: TrainingConfig, simulator: SimulatorConfig, seed: int
) -> dict[str, Array]:
    """A run: the network's weights, and `losses` (step,)."""

    @tf.function(autograph=False)
    def update(
        states: dict[str, Adam], batch: tuple[tf.Tensor, ...], rate: tf.Tensor
    ) -> tuple[dict[str, Adam], tf.Tensor, tf.Tensor]:
        maps, people, hints, memory = batch
        weights = {name: state.weights for name, state in states.items()}
        with tf.GradientTape() as tape:
            tape.watch(weights)
            out, memory = unroll(detector, weights, maps, hints, memory)
            loss = detection_loss(out, tf.reshape(people, (-1, *people.shape[2:])))
        grads, _ = tf.clip_by_global_norm(tape.gradient(loss, list(weights.values())), 10.0)
        for name, grad in zip(weights, grads, strict=True):
            is_hidden = len(grad.shape) > 1 and name not in ("hints", "out")
            step = muon_step if is_hidden else adam_step
            states = states | {name: step(states[name], grad, rate)}
        return states, memory, loss

    rng = np.random.default_rng([seed, 0])
    states = {
        name: adam_start(tf.constant(w)) for name, w in first_weights(detector.width, rng).items()
    }
    pools = [
        ClipPool(
            far,
            round(share * config.pool),
            detector.width,
            config,
            simulator,
            np.random.default_rng([seed, 1, far]),
        )
        for far, share in ((False, 1 - config.far_share), (True, config.far_share))
    ]
    losses = np.empty(config.steps, np.float32)
    for step in trange(config.steps, desc="detector", mininterval=30):
        clips, batch = pools[int(rng.uniform() < config.far_share)].draw()
        ramp = min((step + 1) / 30, 1, (1 - step / config.steps) / 0.7)
        states, memories, losses[step] = update(
            states, batch, tf.constant(config.learning_rate * ramp, tf.float32)
        )
        for clip, memory in zip(clips, memories.numpy(), strict=True):
            clip.memory = memory
    return {name: state.weights.numpy() for name, state in states.items()} | {"losses": losses}
