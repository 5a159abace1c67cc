"""One scene, shown to several radars. The room and the routes are in the first one's level axes."""

from collections.abc import Callable, Sequence

import numpy as np

from radarlib.base import Array, InputError
from radarlib.core.pose import BODY_M, Pose
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.simulate.bodies import HEADING, X, Y
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.echoes import Scene
from radarlib.simulate.receiver import build_receiver
from radarlib.simulate.rooms import (
    DISTURBANCES,
    Room,
    Wall,
    random_board,
    random_furniture,
    random_reverberations,
    random_room,
    walkable,
)
from radarlib.simulate.routes import Route
from radarlib.simulate.scene import SimulatedFrames, build_scene, true_positions

THINGS = ("furniture", *DISTURBANCES)
OWN_WALL_M = 0.1  # a radar is at least this far before a wall
CLEAR_M = 0.7  # nobody mounts a radar this near to a piece of furniture


def site_room(seed: int, config: SimulatorConfig, reach_m: float, corners_m: Array) -> Room:
    """A random room with the convex floor plan `corners_m` (corner, 2), if it has any corners.

    Its `furniture` lacks the walls' still echoes, which differ from radar to radar.
    """
    room = random_room(seed, config.model_copy(update={"corner_chance": 0}), reach_m)
    room = room.model_copy(update={"furniture": room.furniture[_walls_ahead(room) :]})
    if len(corners_m) == 0:
        return room
    walls, middle_m = list(room.walls[-2:]), corners_m.mean(axis=0)  # the floor and the ceiling
    for index, (start_m, end_m) in enumerate(zip(corners_m, np.roll(corners_m, 1, 0), strict=True)):
        normal = (end_m - start_m)[::-1] * [1, -1] / np.linalg.norm(end_m - start_m)
        normal *= np.sign(normal @ (start_m - middle_m))
        place = {"normal": (*normal, 0), "distance_m": max(normal @ start_m, OWN_WALL_M)}
        walls.append(room.walls[index % 3].model_copy(update=place))
    room = room.model_copy(update={"walls": tuple(walls)})
    sector, planes, steps_m = room.sector, room.planes, np.linspace(-1, 1, 41) * room.far_m
    if not any(walkable(x_m, y_m, sector, planes) for x_m in steps_m for y_m in steps_m):
        raise InputError("the first radar sees no floor within the walls")

    def inside(place_m: Sequence[float]) -> tuple[float, ...]:
        return tuple(np.divide(place_m, np.max(planes[:, :3] @ place_m / planes[:, 3], initial=1)))

    return _moved(room, inside)


def _walls_ahead(room: Room) -> int:
    """`random_furniture` begins with an echo of each."""
    return sum(wall.normal[1] > 0 and wall.distance_m > 1 for wall in room.walls)


def _moved(room: Room, move: Callable[[Sequence[float]], tuple[float, ...]]) -> Room:
    """With each thing moved, and with only those detours that go by one strong reflector."""
    changes: dict[str, object] = {}
    for kind in THINGS:
        things = getattr(room, kind)
        moved = [t.model_copy(update={"position_m": move(t.position_m)}) for t in things]
        changes[kind] = tuple(t for t in moved if np.linalg.norm(t.position_m) > CLEAR_M)
    ways = [(way, move(way.last_m)) for way in room.detours if way.last_m == way.towards]
    changes["detours"] = tuple(
        way.model_copy(update={"last_m": at, "towards": at, "length_m": np.linalg.norm(at)})
        for way, at in ways
        if np.linalg.norm(at) > CLEAR_M
    )
    return room.model_copy(update=changes)


def seen_from(
    room: Room, first: Pose, pose: Pose, config: SimulatorConfig, rng: np.random.Generator
) -> Room:
    """The room in the axes of the radar at `pose`, which has its own board and reverberations."""
    height_m = BODY_M + pose.above_m
    origin_m = np.r_[first.to_level(np.array([pose.x_m, pose.y_m])), height_m - room.height_m]
    turn = np.eye(3)
    turn[:2, :2] = pose.mounting.matrix.T @ first.mounting.matrix

    def turned(wall: Wall) -> Wall:
        (nx, ny, _), (centre_m, width_m, glass) = wall.normal, wall.pane
        centre_m = (centre_m - (nx * origin_m[1] - ny * origin_m[0])) * np.linalg.det(turn)
        return Wall(
            normal=tuple(turn @ wall.normal),
            distance_m=max(wall.distance_m - origin_m @ wall.normal, OWN_WALL_M),
            reflection=wall.reflection,
            pane=(centre_m, width_m, glass),
        )

    # The wall on which a radar hangs flat is `Room.rebound`.
    walls = tuple(wall for wall in map(turned, room.walls) if wall.normal[1] > -0.9)
    own = {"walls": walls, "height_m": height_m, "tilt_deg": pose.tilt_deg or 0.0}
    room = _moved(room, lambda at: tuple(turn @ (at - origin_m))).model_copy(update=own)
    echoes = random_furniture(room, config, rng)[: _walls_ahead(room)]
    return room.model_copy(
        update={
            "furniture": (*echoes, *room.furniture),
            "detours": (*random_reverberations(room, config, rng), *room.detours),
            "board": random_board(config, rng),
        }
    )


def record_site(
    radars: Sequence[tuple[Sensor, Pose]],
    room: Room,
    routes: Sequence[Route],
    seconds: float,
    seed: int,
    config: SimulatorConfig,
) -> list[Recording]:
    """Each radar's recording of the same people. Its labels are on the site's floor."""
    first, recordings = radars[0][1], []
    for index, (sensor, pose) in enumerate(radars):
        rng = np.random.default_rng([seed, 5, index])
        own = seen_from(room, first, pose, config, rng)
        scene = build_scene(own, routes, config, np.random.default_rng([seed, 2]))
        time_s = np.arange(max(round(seconds / sensor.frame_period_s), 1)) * sensor.frame_period_s
        poses = scene.poses.copy()
        poses[..., [X, Y]] = first.to_floor(poses[..., [X, Y]])
        burst_s = sensor.chirps * sensor.chirp_period_s
        labels = _on_floor(scene._replace(poses=poses), time_s, burst_s)
        poses[..., [X, Y]] = pose.to_level(poses[..., [X, Y]])
        ahead = np.stack([np.sin(poses[..., HEADING]), np.cos(poses[..., HEADING])], axis=-1)
        ahead = pose.mounting.to_sensor(first.mounting.to_user(ahead))
        poses[..., HEADING] = np.unwrap(np.arctan2(ahead[..., 0], ahead[..., 1]))
        receiver = build_receiver(sensor, own.board, config, rng)
        frames = SimulatedFrames(scene._replace(poses=poses), receiver, time_s, sensor.frame_shape)
        recordings.append(Recording(sensor, frames, time_s, labels))
    return recordings


def _on_floor(scene: Scene, time_s: Array, burst_s: float) -> Array:
    """(frame, person, 2). `true_positions` gives x as it is, so y takes its place once."""
    swapped = scene.poses.copy()
    swapped[..., X] = swapped[..., Y]
    scenes = scene, scene._replace(poses=swapped)
    return np.stack([true_positions(each, time_s, burst_s)[..., 0] for each in scenes], axis=-1)
