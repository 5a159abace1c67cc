"""SAC on radarlib's environment. A fresh process runs each seed, so each compiles anew.

The peers get all that helps our agent: its batched environments, its schedule of steps and updates,
its discount, reward scale, entropy weight and learning rates, and small networks.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from benchmarks.race import CHECK_ROUNDS, Actor, Course
from radarlib.agents.environment import TrackingEnvs
from radarlib.evaluation.sequences import Sequences


class Batched(VecEnv):
    """TrackingEnvs behind Stable-Baselines3's own vector interface."""

    def __init__(self, envs: TrackingEnvs, reward_scale: float) -> None:
        self.envs, self.reward_scale = envs, reward_scale
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> NDArray:
        return self.envs.reset(seed=self._seeds[0])[0]

    def step_async(self, actions: NDArray) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[NDArray, NDArray, NDArray, list[dict[str, Any]]]:
        observation, reward, _, ended, info = self.envs.step(self.actions)
        infos: list[dict[str, Any]] = [{} for _ in ended]
        for i in np.flatnonzero(ended):
            infos[i] = {"terminal_observation": info["final_obs"][i], "TimeLimit.truncated": True}
        return observation, self.reward_scale * reward, ended, infos

    def get_attr(self, *_: Any, **__: Any) -> list[None]:
        """There is nothing to read, set, call or close."""
        return [None] * self.num_envs

    set_attr = env_method = env_is_wrapped = close = get_attr


def _race(algorithm: Any, course: Course, seed: int) -> tuple[float, NDArray]:
    sac, schedule, hidden = course.agent.sac, course.agent.schedule, course.agent.network.hidden

    def training(sequences: Sequences) -> Iterator[Actor]:
        rooms = len(set(sequences.room))
        pools = [np.arange(len(sequences.room))] * (rooms * schedule.environments)
        envs = TrackingEnvs(sequences, course.space, course.agent.view, pools)
        model = algorithm(
            "MlpPolicy",
            Batched(envs, schedule.reward_scale),
            learning_rate=sac.actor_learning_rate,
            buffer_size=schedule.buffer_steps * len(pools),
            learning_starts=schedule.warm_up_steps * len(pools),
            batch_size=rooms * schedule.batch,
            tau=sac.target_rate,
            gamma=sac.discount,
            train_freq=schedule.steps,
            gradient_steps=schedule.updates,
            ent_coef=sac.entropy_weight,
            policy_kwargs={"net_arch": [hidden, hidden]},
            seed=seed,
        )
        model.learn(model.learning_starts)
        while True:
            model.learn(CHECK_ROUNDS * schedule.steps * len(pools), reset_num_timesteps=False)
            yield lambda observation: model.predict(observation, deterministic=True)[0]

    return course.race(training)


def stable_baselines3(course_json: str, seed: int) -> tuple[float, NDArray]:
    import torch._dynamo  # noqa: F401 (or the first optimiser would import it, on the clock)
    from stable_baselines3 import SAC

    course = Course.model_validate_json(course_json)

    class TwoRates(SAC):
        """Its critic gets a learning rate of its own, as ours and SBX's have."""

        def _update_learning_rate(self, _: Any) -> None:
            self.critic.optimizer.param_groups[0]["lr"] = course.agent.sac.learning_rate

    return _race(TwoRates, course, seed)


def sbx(course_json: str, seed: int) -> tuple[float, NDArray]:
    from sbx import SAC

    course = Course.model_validate_json(course_json)
    return _race(partial(SAC, qf_learning_rate=course.agent.sac.learning_rate), course, seed)
