"""The built-in simulator: any number of cars, each alone in a copy of its town."""

import math

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.compiled import jit
from radarlib.driving.builtin.camera import WEATHERS, draw_boxes, draw_ground, draw_rain
from radarlib.driving.builtin.motion import hits_any, move_car, move_others, overlaps
from radarlib.driving.builtin.rules import ASKEW
from radarlib.driving.builtin.scene import lay_route, lay_traffic
from radarlib.driving.builtin.town import BOX_COLUMNS, ROADS, Town, generate_town
from radarlib.driving.config import Camera, World
from radarlib.driving.tasks import (
    FOOTPRINT,
    HORIZON_SHARE,
    LEFT,
    MEASUREMENTS,
    RIGHT,
    STRAIGHT,
    Route,
    Task,
)


@jit
def _drive(
    measured: Array,
    pose: Array,
    others: Array,
    ground: Array,
    buildings: Array,
    footprint: Array,
    action: int,
    ticks: int,
    tick_s: float,
) -> None:
    collided, sidewalk, opposite_lane = False, 0.0, 0.0
    for _ in range(ticks):
        move_others(others, pose, tick_s)
        move_car(pose, 1 - action // 3, action % 3, tick_s)
        off_road, opposite = overlaps(pose, ground, footprint)
        sidewalk, opposite_lane = sidewalk + off_road / ticks, opposite_lane + opposite / ticks
        collided = hits_any(pose, others) or (off_road > 0 and hits_any(pose, buildings))
        if collided:
            break
    measured[:] = pose[0], pose[1], pose[2], 1.0 * collided, sidewalk, opposite_lane


@jit
def _draw(
    image: Array,
    lens: Array,
    pose: Array,
    others: Array,
    ground: Array,
    colours: Array,
    buildings: Array,
    weather: Array,
    frame: int,
) -> None:
    draw_ground(image, pose, lens, ground, colours, weather)
    depths_m = np.full(image.shape[:2], np.inf, np.float32)
    draw_boxes(image, depths_m, pose, lens, others, weather)
    draw_boxes(image, depths_m, pose, lens, buildings, weather)
    draw_rain(image, weather, frame)


class BuiltinSimulator:
    """Implements `env.Simulator`. `poses` and `others` are open to scripted drivers."""

    def __init__(self, world: World, cars: int) -> None:
        self.world = world
        self.measurements = np.zeros((cars, MEASUREMENTS))
        self.poses = np.zeros((cars, 4))  # x_m, y_m, speed_mps, heading
        self.others = [np.zeros((0, BOX_COLUMNS))] * cars
        self._scenery: dict[int, tuple[Town, Array]] = {}
        self._frames = [0] * cars

    def place(self, car: int, task: Task, rng: np.random.Generator) -> Route:
        if isinstance(task.town, str):
            raise InputError(f"a built-in town is a seed, not a name like {task.town!r}")
        town = generate_town(task.town)
        column, row, quarter, coin = rng.integers((ROADS, ROADS, 4, 2))
        junction_m = complex(town.roads_m[0, column], town.roads_m[1, row])
        turn = (LEFT, RIGHT)[coin] if task.turning else STRAIGHT
        before_m, after_m = rng.uniform(*self.world.leg_m, 2)
        corner_m = town.lane_m + town.kerb_radius_m
        local_m = lay_route(STRAIGHT - turn, town.lane_m, corner_m, before_m, after_m)
        points_m = junction_m + 1j ** int(quarter) * local_m
        draws = rng.random((task.traffic.cars + task.traffic.pedestrians, 8))
        self.others[car] = lay_traffic(
            draws, task.traffic.cars, town.lane_m, town.sidewalk_m, junction_m, points_m[0]
        )
        heading = quarter * math.pi / 2 + rng.uniform(-ASKEW, ASKEW)
        self.poses[car] = points_m[0].real, points_m[0].imag, 0, heading
        self.measurements[car] = *self.poses[car, :3], 0, 0, 0
        self._scenery[car] = town, np.array(WEATHERS[task.weather])
        self._frames[car] = 0
        enters_m, inside_m = before_m - corner_m, np.abs(np.diff(local_m[1:-1])).sum()
        return Route(points_m, turn, (enters_m, enters_m + inside_m))

    def drive(self, actions: Array, moving: Array) -> None:
        timing = self.world.ticks_per_step, self.world.tick_s
        for car, action in enumerate(actions.tolist()):
            if moving[car]:
                town = self._scenery[car][0]
                state = self.measurements[car], self.poses[car], self.others[car]
                _drive(*state, town.ground, town.buildings, FOOTPRINT, action, *timing)
                self._frames[car] += 1

    def images(self, camera: Camera | None = None) -> Array:
        """Another `camera` shows the same scenes, for example at a finer resolution."""
        camera = camera or self.world.camera
        lens = np.array([camera.focal_px, HORIZON_SHARE * camera.height_px, camera.mount_height_m])
        images = np.empty((len(self.poses), camera.height_px, camera.width_px, 3), np.uint8)
        for car, (town, weather) in self._scenery.items():
            scene = self.poses[car], self.others[car], town.ground, town.colours, town.buildings
            _draw(images[car], lens, *scene, weather, self._frames[car])
        return images

    def close(self) -> None:
        """There is nothing to release."""
