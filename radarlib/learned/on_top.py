"""Training what sits on top of a detector and its tracker: the agent, and the reliability head."""

from collections.abc import Mapping

import numpy as np

from radarlib.agents.backend import tf
from radarlib.agents.config import AgentConfig
from radarlib.agents.optimise import Adam, adam_start, adam_step
from radarlib.agents.policy import track_scenes
from radarlib.agents.training import train_agent
from radarlib.base import Array
from radarlib.learned.reliability import CROWD, ReliabilityConfig, Signs, trust_outputs
from radarlib.model import Model
from radarlib.tracking.scenes import Scenes
from radarlib.tracking.settings import ActionSpace
from radarlib.tracking.tracker import Tracked

BATCH_FRAMES = 512
LEARNING_RATE = 0.01
WEIGHT_PENALTY = 5e-3
ERROR_WEIGHT = 4.0  # of the squared error in metres, against the crowd's cross-entropy


def follow(model: Model, scenes: Scenes) -> Tracked:
    """Track `scenes` with the model's agent if it has one, else with its fixed settings."""
    described = model.description
    if described.policy is None:
        return scenes.track(described.settings)
    return track_scenes(described.policy, described.settings, model.arrays, scenes)


def fit_agent(
    practice: Mapping[str, Array],
    validation: Mapping[str, Array],
    space: ActionSpace,
    config: AgentConfig,
    seed: int,
) -> dict[str, Array]:
    """A run: the `actor` with the best validation reward, its `policy` as JSON, and `rewards`."""
    held_out = Scenes.from_arrays(validation)
    policy, checkpoints = train_agent(Scenes.from_arrays(practice), space, config, seed, True)
    actors, rewards = [], []
    for arrays in checkpoints:
        tracked = track_scenes(policy, space.base, arrays, held_out)
        actors.append(arrays["actor"])
        rewards.append(held_out.score(tracked, reward_only=True)["reward"].mean())
    return {
        "actor": actors[int(np.argmax(rewards))],
        "policy": np.array(policy.model_dump_json()),
        "rewards": np.array(rewards),
    }


def fit_reliability(
    practice: Mapping[str, Array],
    tracker: Mapping[str, Array],
    config: ReliabilityConfig,
    steps: int,
    seed: int,
) -> dict[str, Array]:
    """A run: the reliability head's weights, for the `Model.packed` in `tracker`."""
    scenes, rng = Scenes.from_arrays(practice), np.random.default_rng(seed)
    tracked = follow(Model.unpack(tracker), scenes)
    signs = Signs(config)(scenes.seen, tracked, scenes.starts)
    mean, deviation = signs.mean(axis=0), signs.std(axis=0) + 0.05
    answers = np.c_[scenes.people > CROWD, scenes.score(tracked)["gospa_m"]]
    table = np.c_[(signs - mean) / deviation, answers].astype(np.float32)

    @tf.function(jit_compile=True, autograph=False)
    def update(states: dict[str, Adam], rows: tf.Tensor, rate: tf.Tensor) -> dict[str, Adam]:
        weights = {name: state.weights for name, state in states.items()}
        with tf.GradientTape() as tape:
            tape.watch(weights)
            log_odds, error = tf.unstack(trust_outputs(tf, weights, rows[:, :-2]), axis=1)
            crowd = tf.nn.sigmoid_cross_entropy_with_logits(rows[:, -2], log_odds)
            loss = tf.reduce_mean(crowd + ERROR_WEIGHT * (tf.nn.softplus(error) - rows[:, -1]) ** 2)
            for name in ("trust_in", "trust_out"):
                loss += WEIGHT_PENALTY * tf.reduce_sum(weights[name] ** 2)
        slopes = tape.gradient(loss, weights)
        return {name: adam_step(state, slopes[name], rate) for name, state in states.items()}

    states = {
        name: adam_start(tf.constant(rng.normal(0, 0.1, shape), tf.float32))
        for name, shape in config.shapes.items()
    }
    for rate in np.linspace(LEARNING_RATE, 0, steps, endpoint=False, dtype=np.float32):
        rows = table[rng.integers(len(table), size=BATCH_FRAMES)]
        states = update(states, tf.constant(rows), tf.constant(rate))
    weights = {name: state.weights.numpy() for name, state in states.items()}
    weights["trust_in"] /= deviation[:, None]  # so that the stored head takes the signs as they are
    weights["trust_in_bias"] -= mean @ weights["trust_in"]
    return weights
