"""Opening the world that `world.simulator` names."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from radarlib.base import InputError
from radarlib.driving.builtin.simulator import BuiltinSimulator
from radarlib.driving.config import World
from radarlib.driving.env import DrivingEnv
from radarlib.driving.tasks import Task


def builtin_env(world: World, tasks: Sequence[Task]) -> DrivingEnv:
    return DrivingEnv(BuiltinSimulator(world, len(tasks)), world, tasks)


@contextmanager
def open_world(world: World, tasks: Sequence[Task]) -> Iterator[list[DrivingEnv]]:
    """Environments that between them hold one car for each of `tasks`, in order.

    The built-in world drives all cars at once, in one environment. A CARLA server holds one town
    and one weather, so there each car has an environment and they take turns on the server.
    """
    if world.simulator == "builtin":
        yield [builtin_env(world, tasks)]
        return
    try:
        from radarlib.driving.carla_client.server import Server
        from radarlib.driving.carla_client.simulator import CarlaSimulator
    except ModuleNotFoundError as error:
        raise InputError(f"{error}: install the extra with pip install -e '.[carla]'") from None
    with closing(Server(world)) as server:
        yield [DrivingEnv(CarlaSimulator(server, world), world, [task]) for task in tasks]
