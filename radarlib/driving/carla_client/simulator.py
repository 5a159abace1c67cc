"""One car on a CARLA server, behind the same interface as the built-in simulator."""

import math
from collections.abc import Iterable
from typing import Any

import carla
import numpy as np

from radarlib.base import Array, InputError
from radarlib.driving.builtin.rules import ASKEW, TOP_SPEED_MPS
from radarlib.driving.carla_client.roads import overlaps, plan_route, position_m
from radarlib.driving.carla_client.sensors import Sensors
from radarlib.driving.carla_client.server import Server
from radarlib.driving.carla_client.traffic import add_traffic
from radarlib.driving.config import World
from radarlib.driving.tasks import (
    BRAKE,
    COLLIDED,
    MEASUREMENTS,
    SIDEWALK,
    SPEED_MPS,
    STRAIGHT,
    THROTTLE,
    Route,
    Task,
)

CAR = "vehicle.tesla.model3"
DROP_M = 0.3  # a car is spawned this far above the road
SETTLING_S = 1.0  # and given this long to land


def control(action: int, speed_mps: float) -> carla.VehicleControl:
    """CARLA does not clamp controls. The throttle is cut at the built-in car's top speed."""
    steering, pedal = divmod(action, 3)
    return carla.VehicleControl(
        throttle=0.7 * (pedal == THROTTLE and speed_mps < TOP_SPEED_MPS),
        steer=0.5 * (steering - STRAIGHT),
        brake=1.0 * (pedal == BRAKE),
    )


class CarlaSimulator:
    """Implements `env.Simulator` for one car. Several can take turns on one server.

    A car that gets the server back resumes with its pose and velocity, among fresh traffic.
    """

    def __init__(self, server: Server, world: World) -> None:
        self.server, self.world = server, world
        self.measurements = np.zeros((1, MEASUREMENTS))

    def place(self, car: int, task: Task, rng: np.random.Generator) -> Route:
        self._task, self._rng = task, rng.spawn(1)[0]  # traffic must not use up the routes' draws
        self._map, crossings = self.server.load(str(task.town))
        fitting = [
            crossing for crossing in crossings if (crossing.turn != STRAIGHT) == task.turning
        ]
        for number in rng.permutation(len(fitting)):
            route, self._waypoints = plan_route(fitting[number], *rng.uniform(*self.world.leg_m, 2))
            self._junction = fitting[number].inside[0].transform.location
            start = self._waypoints[0].transform
            start.rotation.yaw += math.degrees(rng.uniform(-ASKEW, ASKEW))
            if self._enter([start]):
                self.measurements[:] = 0
                self._measure()
                return route
        kind = "turning" if task.turning else "straight"
        raise InputError(f"{task.town} has no {kind} route through a junction with a free start")

    def drive(self, actions: Array, moving: Array) -> None:
        if not moving[0]:
            return
        if self.server.occupant is not self:
            self._resume()
        now = self.measurements[0]
        now[COLLIDED:] = 0
        for _ in range(self.world.ticks_per_step):
            self._car.apply_control(control(int(actions[0]), float(now[SPEED_MPS])))
            self._image = self._sensors.image(self.server.world.tick())
            self._measure()
            shares = overlaps(self._map, self._pose, self._car.bounding_box.extent)
            now[SIDEWALK:] += np.array(shares) / self.world.ticks_per_step
            if self._sensors.collided():
                now[COLLIDED] = 1
                break

    def images(self) -> Array:
        return self._image[None]

    def close(self) -> None:
        if self.server.occupant is self:
            self.server.clear()

    def _enter(self, poses: Iterable[carla.Transform]) -> bool:
        """Build the scene, with the car at rest at the first free one of `poses`, if any is."""
        server = self.server
        blueprint = server.world.get_blueprint_library().find(CAR)
        blueprint.set_attribute("role_name", "hero")
        for pose in poses:
            above = carla.Transform(pose.location + carla.Location(z=DROP_M), pose.rotation)
            self._car: Any = server.spawn(blueprint, above)
            if self._car is not None:
                break
        else:
            return False
        self._car.apply_control(control(3 * STRAIGHT + BRAKE, 0))
        server.world.set_weather(getattr(carla.WeatherParameters, self._task.weather))
        places = self._map.get_spawn_points()
        add_traffic(server, places, self._task.traffic, above.location, self._junction, self._rng)
        self._sensors = Sensors(server, self._car, self.world.camera)
        for _ in range(math.ceil(SETTLING_S / self.world.tick_s)):
            frame = server.world.tick()
        self._image = self._sensors.image(frame)
        self._sensors.collided()  # landing is not a collision
        server.occupant = self
        return True

    def _resume(self) -> None:
        """If something now stands where the car was, it resumes on its route, close by."""
        self.server.load(str(self._task.town))
        on_route = [waypoint.transform for waypoint in self._waypoints]
        on_route.sort(key=lambda pose: pose.location.distance(self._pose.location))
        if not self._enter([self._pose, *on_route]):
            raise RuntimeError(f"no place on the car's route in {self._task.town} is free")
        self._car.set_target_velocity(self._velocity)

    def _measure(self) -> None:
        self._pose, self._velocity = self._car.get_transform(), self._car.get_velocity()
        at_m, speed_mps = position_m(self._pose.location), self._velocity.length()
        self.measurements[0, :COLLIDED] = at_m.real, at_m.imag, speed_mps
