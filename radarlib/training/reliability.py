"""Training the reliability head on a tracker's true errors."""

from collections.abc import Mapping

import numpy as np

from radarlib.base import Array
from radarlib.evaluation.sequences import Sequences
from radarlib.model import Model
from radarlib.nn.backend import TENSORFLOW, tf
from radarlib.nn.optimisers import Adam, adam_start, adam_step
from radarlib.tracking.reliability import CROWD, Indicators, ReliabilityConfig, head_outputs

BATCH_FRAMES = 512
LEARNING_RATE = 0.01
WEIGHT_PENALTY = 1e-2
ERROR_WEIGHT = 4.0  # of the squared error in metres, against the crowd's cross-entropy


def fit_reliability(
    labelled: Mapping[str, Array],
    tracker: Mapping[str, Array],
    config: ReliabilityConfig,
    steps: int,
    seed: int,
) -> dict[str, Array]:
    """A run: the reliability head's weights, for the `Model.packed` in `tracker`."""
    sequences, rng = Sequences.from_arrays(labelled), np.random.default_rng(seed)
    tracked = Model.unpack(tracker).track(sequences)
    indicators = Indicators(config)(sequences.detections, tracked, sequences.starts)
    mean, deviation = indicators.mean(axis=0), indicators.std(axis=0) + 0.05
    answers = np.c_[sequences.people > CROWD, sequences.score(tracked)["gospa_m"]]
    table = np.c_[(indicators - mean) / deviation, answers].astype(np.float32)[sequences.labelled]

    @tf.function(jit_compile=True, autograph=False)
    def update(states: dict[str, Adam], rows: tf.Tensor, rate: tf.Tensor) -> dict[str, Adam]:
        weights = {name: state.weights for name, state in states.items()}
        with tf.GradientTape() as tape:
            tape.watch(weights)
            log_odds, error = tf.unstack(head_outputs(TENSORFLOW, weights, rows[:, :-2]), axis=1)
            crowd = tf.nn.sigmoid_cross_entropy_with_logits(rows[:, -2], log_odds)
            loss = tf.reduce_mean(crowd + ERROR_WEIGHT * (tf.nn.softplus(error) - rows[:, -1]) ** 2)
            for name in ("trust_in", "trust_out"):
                loss += WEIGHT_PENALTY * tf.reduce_sum(weights[name] ** 2)
        grads = tape.gradient(loss, weights)
        return {name: adam_step(state, grads[name], rate) for name, state in states.items()}

    states = {
        name: adam_start(tf.constant(rng.normal(0, 0.1, shape), tf.float32))
        for name, shape in config.shapes.items()
    }
    for rate in np.linspace(LEARNING_RATE, 0, steps, endpoint=False, dtype=np.float32):
        rows = table[rng.integers(len(table), size=BATCH_FRAMES)]
        states = update(states, tf.constant(rows), tf.constant(rate))
    weights = {name: state.weights.numpy() for name, state in states.items()}
    weights["trust_in"] /= deviation[
        :, None
    ]  # so that the stored head takes the indicators as they are
    weights["trust_in_bias"] -= mean @ weights["trust_in"]
    return weights
