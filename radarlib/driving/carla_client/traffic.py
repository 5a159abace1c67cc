"""Cars on autopilot and walking pedestrians around a route."""

from typing import Any

import carla
import numpy as np

from radarlib.driving.builtin.rules import CLEARANCE_M, CROSSING_SHARE, WALKING_SPEEDS_MPS
from radarlib.driving.carla_client.server import Server, attempt
from radarlib.driving.config import Traffic

PLACES_PER_PEDESTRIAN = 20  # CARLA draws places from the whole town, and the nearest are used


def add_traffic(
    server: Server,
    spawn_points: list[carla.Transform],
    traffic: Traffic,
    car: carla.Location,
    junction: carla.Location,
    rng: np.random.Generator,
) -> None:
    """Fill the free places nearest to `junction`, keeping clear of the `car`."""
    world, port = server.world, server.settings.traffic_manager_port
    library = world.get_blueprint_library()
    seed = int(rng.integers(2**31))
    server.traffic_manager.set_random_device_seed(seed)
    world.set_pedestrians_seed(seed)
    world.set_pedestrians_cross_factor(CROSSING_SHARE)

    def fill(count: int, pattern: str, places: list[carla.Transform]) -> list[Any]:
        blueprints = sorted(library.filter(pattern), key=lambda blueprint: blueprint.id)
        actors: list[Any] = []
        for place in sorted(places, key=lambda place: place.location.distance(junction)):
            if len(actors) < count and place.location.distance(car) > CLEARANCE_M:
                actor = server.spawn(blueprints[rng.integers(len(blueprints))], place)
                actors += [] if actor is None else [actor]
        return actors

    for vehicle in fill(traffic.cars, "vehicle.*", spawn_points):
        vehicle.set_autopilot(True, port)
        server.on_clear.callback(attempt, vehicle.set_autopilot, False, port)

    draws = range(PLACES_PER_PEDESTRIAN * traffic.pedestrians)
    drawn = [world.get_random_location_from_navigation() for _ in draws]
    places = [place for place in drawn if place is not None]
    above = [carla.Transform(place + carla.Location(z=1.0)) for place in places]
    controllers = [
        server.spawn(library.find("controller.ai.walker"), carla.Transform(), walker)
        for walker in fill(traffic.pedestrians, "walker.pedestrian.*", above)
    ]
    world.tick()  # a controller can start only once the client has seen its walker
    for controller in controllers:
        controller.start()
        server.on_clear.callback(attempt, controller.stop)
        controller.go_to_location(places[rng.integers(len(places))])
        controller.set_max_speed(rng.uniform(*WALKING_SPEEDS_MPS))
