"""The connection to a CARLA server: its town, its clock, and leaving it as it was found."""

import hashlib
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import carla
import platformdirs
from filelock import FileLock

from radarlib.base import InputError
from radarlib.driving.carla_client.roads import Crossing, find_crossings
from radarlib.driving.config import World


def attempt(action: Callable[..., object], *arguments: object) -> None:
    """A step of cleaning up. If it fails, the later steps must still happen."""
    try:
        action(*arguments)
    except RuntimeError as error:
        warnings.warn(f"while cleaning up in CARLA: {error}", stacklevel=2)


class Server:
    """One town in synchronous mode, and the actors of one car's scene.

    Only one client may tick a server, so parallel runs on this machine wait for their turn.
    """

    def __init__(self, world: World) -> None:
        self.settings, self._tick_s = world.carla, world.tick_s
        self.world: Any = None
        self.traffic_manager: Any = None
        self.town: str | None = None
        self.occupant: object = None  # whose scene is on the server
        self.on_clear = ExitStack()  # what must be stopped before the actors are destroyed
        self._actor_ids: list[int] = []
        self._maps: dict[str, tuple[carla.Map, list[Crossing]]] = {}
        address = f"{self.settings.host}:{self.settings.port}"
        try:
            self.client = carla.Client(self.settings.host, self.settings.port)
            self.client.set_timeout(self.settings.timeout_s)
            theirs, ours = self.client.get_server_version(), self.client.get_client_version()
        except RuntimeError as error:
            raise InputError(
                f"no CARLA server answers at {address}: start one, correct driving.world.carla, "
                f"or set driving.world.simulator to builtin ({error})"
            ) from None
        if theirs.split("-")[0] != ours.split("-")[0]:  # a build may add a suffix
            # A server built from source reports a commit hash, and works.
            differ = f"the CARLA server at {address} is {theirs}, but the client is {ours}"
            warnings.warn(differ, stacklevel=2)
        name = f"carla-{hashlib.sha256(address.encode()).hexdigest()[:16]}.lock"
        self._lock = FileLock(platformdirs.user_cache_path("radarlib", ensure_exists=True) / name)
        self._lock.acquire()

    def load(self, town: str) -> tuple[carla.Map, list[Crossing]]:
        """Remove the scene, and change to `town` unless the server is there."""
        self.clear()
        if town != self.town:
            names = sorted(path.rsplit("/", 1)[-1] for path in self.client.get_available_maps())
            if town not in names:
                raise InputError(f"the CARLA server has no {town}, only {', '.join(names)}")
            self.world = self.client.get_world()  # a killed run may have left it synchronous
            self._release_clock()
            self.client.set_timeout(self.settings.load_timeout_s)
            self.world = self.client.load_world(town)
            self._take_clock()
            if town not in self._maps:
                roads = self.world.get_map()
                self._maps[town] = roads, find_crossings(roads)
            self.client.set_timeout(self.settings.timeout_s)
            self.town = town
        return self._maps[town]

    def spawn(self, blueprint: Any, pose: carla.Transform, parent: Any = None) -> Any:
        """An actor that lasts until `clear`, or None if its place is taken."""
        if parent is None:
            actor = self.world.try_spawn_actor(blueprint, pose)
        else:
            actor = self.world.spawn_actor(blueprint, pose, attach_to=parent)
        if actor is not None:
            self._actor_ids.append(actor.id)
        return actor

    def clear(self) -> None:
        self.occupant = None
        self.on_clear.close()
        if self._actor_ids:
            attempt(self._destroy_actors)

    def close(self) -> None:
        """A server that is left in synchronous mode stays frozen."""
        with ExitStack() as finally_:
            finally_.callback(self._lock.release)
            finally_.callback(self._release_clock)
            self.clear()

    def _destroy_actors(self) -> None:
        children_first, self._actor_ids = self._actor_ids[::-1], []
        batch = [carla.command.DestroyActor(actor_id) for actor_id in children_first]
        responses = self.client.apply_batch_sync(batch, True)  # the tick frees their places
        if errors := [response.error for response in responses if response.error]:
            raise RuntimeError("; ".join(errors))

    def _take_clock(self) -> None:
        self._set_clock(True, self._tick_s)
        self.traffic_manager = self.client.get_trafficmanager(self.settings.traffic_manager_port)
        self.traffic_manager.set_synchronous_mode(True)

    def _release_clock(self) -> None:
        if self.world is not None:
            attempt(self._set_clock, False, None)
        if self.traffic_manager is not None:
            attempt(self.traffic_manager.set_synchronous_mode, False)
        self.world = self.traffic_manager = self.town = None

    def _set_clock(self, synchronous: bool, tick_s: float | None) -> None:
        settings = self.world.get_settings()
        settings.synchronous_mode, settings.fixed_delta_seconds = synchronous, tick_s
        self.world.apply_settings(settings)
