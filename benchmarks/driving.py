"""`python -m benchmarks.driving` writes the built-in world's speed to figures/driving_speed.csv."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from radarlib.driving.config import DrivingConfig
from radarlib.driving.tasks import THROTTLE, draw_tasks
from radarlib.driving.worlds import builtin_env
from radarlib.pipeline.params import read_yaml
from radarlib.pipeline.report import save_table


def steps_per_s(config: DrivingConfig, cars: int, steps: int = 20_000, repeats: int = 3) -> float:
    """Steps of one car a second of CPU time, at best, with pictures, rewards and new routes.

    The cars are in seen tasks, and steer at random at full throttle. Steps that only restart a car
    take time but are not counted.
    """
    rng = np.random.default_rng(0)
    world = config.world.model_copy(update={"simulator": "builtin"})
    rates = []
    for _ in range(repeats):
        env = builtin_env(world, draw_tasks(config.seen, world, cars, rng))
        actions = 3 * rng.choice(3, (steps // cars, cars), p=(0.1, 0.8, 0.1)) + THROTTLE
        env.reset(seed=0)
        env.step(actions[0])  # compiles
        driven, start_s = 0, time.process_time()
        for action in actions:
            driven += cars - np.count_nonzero(env.ended)
            env.step(action)
        rates.append(driven / (time.process_time() - start_s))
    return max(rates)


def main() -> None:
    config = DrivingConfig(**read_yaml(Path("params.yaml"))["driving"])
    table = pd.DataFrame(
        {"cars": cars, "steps_per_s": round(steps_per_s(config, cars))}
        for cars in (config.training.tasks, 48, 192)
    )
    save_table(table, "driving_speed")
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
