"""Rooms: walls, the things in them, and the radar board that looks at them.

The sensor is at the origin and looks along y. x is to its side and z is up.
"""

import numpy as np

from radarlib.base import Array, Config
from radarlib.core.compiled import jit
from radarlib.simulate import clutter
from radarlib.simulate.clutter import STILL, Reflector, Triple, Waves, amplitude
from radarlib.simulate.config import SimulatorConfig

CENTRE_HEIGHT_M = 1.05  # of a standing body
SEATED_DROP_M = 0.3
WALL_MARGIN_M = 0.35  # from a body's centre
FURNITURE_RANGE_M = 2.5  # nearer things are smaller, so their echoes are level up to here
STRONG_RANGE_M = 4.0  # likewise for strong reflectors

WALL_COUNTS = 1250.0  # the beat amplitude of a perfect wall at 1 m, by the radar equation
DISTURBANCES = ("fan", "curtain", "plant", "leaves")


class Wall(Config):
    """The plane of the points p with normal . p = distance_m. The floor is one too."""

    normal: Triple
    distance_m: float
    reflection: float  # of amplitude
    pane: Triple = (0, 0, 0)  # glass or a mirror: its centre along the wall, width and reflection


class Detour(Config):
    """A way between the sensor and a person by reflectors other than the walls."""

    last_m: Triple  # its last bounce before the person
    length_m: float  # from the sensor to there
    towards: Triple  # a point in the direction in which it leaves the sensor
    gain: float  # the amplitude left 1 m from the last bounce, against a direct way of 1 m
    spread_m: float = (
        0.0  # above 0 it is diffuse: each body part's way has its own length and angle
    )


class Board(Config):
    """How one radar differs from the ideal. Triples are for Rx1, Rx2 and Rx3."""

    dc_counts: Triple
    gain_db: Triple
    phase_deg: Triple
    leakage_counts: Triple
    leakage_m: float
    noise_db: float
    phase_noise_rad: float  # from chirp to chirp; as much again from frame to frame
    beam_exponent: float  # the two-way amplitude is cos(angle off boresight) to this power
    near_field_m: float = 0.35


class Room(Config):
    """Everything in a scene but the people, who stay within `near_m` to `far_m` on the floor."""

    walls: tuple[Wall, ...]
    furniture: tuple[Reflector, ...]
    fan: tuple[Reflector, ...]
    curtain: tuple[Reflector, ...]
    plant: tuple[Reflector, ...] = ()
    leaves: tuple[Reflector, ...] = ()
    detours: tuple[Detour, ...] = ()
    board: Board
    height_m: float  # of the sensor
    tilt_deg: float = 0.0  # downwards
    mount_sway: Waves = STILL  # of the sensor, along its axis
    near_m: float
    far_m: float
    field_of_view_deg: float  # to either side
    rebound: float  # the share of an echo's amplitude that the sensor's own wall sends out again
    bistatic: float = 0.5
    shadow_db: float  # the loss right behind a person

    @property
    def planes(self) -> Array:
        """(wall, 5): normal, distance and reflection."""
        rows = [(*wall.normal, wall.distance_m, wall.reflection) for wall in self.walls]
        return np.array(rows, dtype=float).reshape(-1, 5)

    @property
    def sector(self) -> Triple:
        return self.near_m, self.far_m, float(np.radians(self.field_of_view_deg))


@jit
def walkable(x_m: float, y_m: float, sector: Triple, planes: Array) -> bool:
    """Whether a person can be at this point of the floor."""
    near_m, far_m, half_angle = sector
    for plane in planes:
        if plane[2] == 0 and plane[0] * x_m + plane[1] * y_m > plane[3] - WALL_MARGIN_M:
            return False
    return near_m <= np.hypot(x_m, y_m) <= far_m and abs(np.arctan2(x_m, y_m)) <= half_angle


def random_spots(room: Room, count: int, rng: np.random.Generator) -> Array:
    """(count, 2): walkable points, uniform over the floor."""
    spots: list[tuple[float, float]] = []
    sector, planes = room.sector, room.planes
    while len(spots) < count:
        x_m, y_m = room.far_m * rng.uniform(-1, 1), room.far_m * rng.uniform()
        if walkable(x_m, y_m, sector, planes):
            spots.append((x_m, y_m))
    return np.array(spots).reshape(count, 2)


def random_board(config: SimulatorConfig, rng: np.random.Generator) -> Board:
    phase_deg = rng.normal([0, config.rx2_phase_deg, 0], config.antenna_phase_deg / np.sqrt(2))
    return Board(
        dc_counts=tuple(rng.uniform(*config.dc_counts, 3)),
        gain_db=tuple(rng.normal(0, config.antenna_gain_db, 3)),
        phase_deg=tuple(phase_deg),
        leakage_counts=tuple(rng.uniform(*config.leakage_counts, 3)),
        leakage_m=rng.uniform(0.02, 0.12),
        noise_db=rng.uniform(*config.noise_db),
        phase_noise_rad=rng.uniform(*config.phase_noise_rad),
        beam_exponent=rng.uniform(*config.beam_exponent),
        near_field_m=rng.uniform(*config.near_field_m),
    )


def random_walls(
    config: SimulatorConfig, reach_m: float, height_m: float, corner: bool, rng: np.random.Generator
) -> tuple[Wall, ...]:
    """Left, right, back, floor and ceiling of a box that is turned a little against the sensor.

    In a corner the sensor looks along the diagonal, and there is a fourth upright wall.
    """
    yaw, size_m = rng.uniform(-0.35, 0.35) + corner * np.pi / 4, max(reach_m, 3)
    across, along = np.array([[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0]])
    left_m, right_m = 0.5 + size_m * rng.uniform(*config.side_wall, 2)
    upright = [(-across, left_m), (across, right_m), (along, size_m * rng.uniform(0.8, 1.3))]
    if corner:
        distances_m = *size_m * rng.uniform(0.7, 1.1, 2), *rng.uniform(0.1, 0.4, 2)
        upright = list(zip((-across, along, across, -along), distances_m, strict=True))
    level = [((0, 0, -1), height_m), ((0, 0, 1), max(rng.uniform(2.4, 3.2) - height_m, 0.2))]
    walls = []
    for normal, distance_m in upright + level:
        pane = (
            rng.normal(),
            rng.uniform(*config.mirror_width_m),
            rng.uniform(*config.mirror_reflection),
        )
        glazed = normal[2] == 0 and rng.uniform() < config.mirror_chance
        centre_m = pane[0] + size_m / 3 * normal[0]  # beside the middle of the room
        walls.append(
            Wall(
                normal=tuple(normal),
                distance_m=distance_m,
                reflection=rng.uniform(*config.wall_reflection),
                pane=(centre_m, *pane[1:]) if glazed else (0, 0, 0),
            )
        )
    return tuple(walls)


def _random_place(room: Room, range_m: float, rng: np.random.Generator) -> Array:
    """A point in view at about `range_m`, and not behind a wall."""
    up = rng.uniform(-0.3, 0.1) - np.tan(np.radians(room.tilt_deg))
    direction, planes = np.array([rng.uniform(-0.8, 0.8), 1, up]), room.planes
    position_m = range_m * direction / np.linalg.norm(direction)
    return position_m / np.max(planes[:, :3] @ position_m / planes[:, 3], initial=1)


def random_furniture(
    room: Room, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """Pieces of furniture, and the still echo of each wall ahead."""
    pieces = [
        (np.multiply(wall.normal, wall.distance_m), WALL_COUNTS * wall.reflection * wall.distance_m)
        for wall in room.walls
        if wall.normal[1] > 0 and wall.distance_m > 1
    ]
    for range_m in rng.uniform(room.near_m / 2, room.far_m + 0.5, int(3 * room.far_m) + 2):
        position_m = _random_place(room, range_m, rng)
        counts = config.furniture_counts * min(position_m @ position_m, FURNITURE_RANGE_M**2)  # type: ignore[operator]
        pieces.append((position_m, counts * amplitude(rng.normal(0, 4))))
    return tuple(clutter.fixed(*piece, config, rng) for piece in pieces)


def with_strong_reflector(
    room: Room, position_m: Array, config: SimulatorConfig, rng: np.random.Generator
) -> Room:
    """It has a still echo, and carries people's echoes too."""
    range_m, place = float(np.linalg.norm(position_m)), tuple(position_m)
    size = min(range_m / STRONG_RANGE_M, 1)
    counts = config.furniture_counts * (size * STRONG_RANGE_M) ** 2
    counts *= amplitude(rng.uniform(*config.strong_db))
    gain = rng.uniform(*config.bounce) * min(size, STRONG_RANGE_M / range_m)
    detour = Detour(last_m=place, length_m=range_m, towards=place, gain=gain)
    furniture = *room.furniture, clutter.fixed(position_m, counts, config, rng)
    return room.model_copy(update={"furniture": furniture, "detours": (*room.detours, detour)})


def random_reverberations(
    room: Room, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Detour, ...]:
    """Ways of several bounces. One that ends at the sensor's own wall keeps its distance."""
    level_db, db_per_m = rng.uniform(*config.reverberation_db), rng.uniform(0.3, 1.5)
    detours = []
    for extra_m in rng.uniform(1, 13, rng.integers(*config.reverberations, endpoint=True)):
        last_m, towards = (_random_place(room, r, rng) for r in rng.uniform(1, room.far_m + 1, 2))
        last_m = last_m * (0.1 if rng.uniform() < 0.5 else 1)
        detours.append(
            Detour(
                last_m=tuple(last_m),
                length_m=float(np.linalg.norm(last_m)) + extra_m,
                towards=tuple(towards),
                spread_m=rng.choice([0, rng.uniform(0.5, 4)]),
                gain=amplitude(level_db - db_per_m * (extra_m - 1) + rng.normal(0, 3)),
            )
        )
    return tuple(detours)


def with_disturbance(
    room: Room, kind: str, spot_m: Array, config: SimulatorConfig, rng: np.random.Generator
) -> Room:
    """The room with its one of DISTURBANCES of this `kind` at `spot_m` (2,) on the floor."""
    z_m = CENTRE_HEIGHT_M - room.height_m + rng.uniform(-0.2, 0.15) * min(spot_m[1], 3)
    counts = config.person_counts * amplitude(rng.uniform(*getattr(config, f"{kind}_db")))
    reflectors = clutter.KINDS[kind](np.r_[spot_m, z_m], counts, config, rng)
    return room.model_copy(update={kind: reflectors})


def random_room(seed: int, config: SimulatorConfig, reach_m: float) -> Room:
    """A room in which people stay within the slant range `reach_m`, and in the field of view."""
    rng = np.random.default_rng([seed, 0])
    reach_m = min(reach_m, config.max_range_m)
    corner = rng.uniform() < config.corner_chance and reach_m > 3
    height_m = rng.uniform(*(config.corner_height_m if corner else config.sensor_height_m))
    # A sensor that sees only a short way is mounted nearer to the height of the body's centre.
    above_m = (height_m - CENTRE_HEIGHT_M) * min(1, reach_m / 4)
    slant_m = 0.93 * reach_m
    far_m = np.sqrt(max(slant_m**2 - (abs(above_m) + SEATED_DROP_M) ** 2, slant_m**2 / 4))
    height_m = CENTRE_HEIGHT_M + above_m
    sway = clutter.waves(rng.uniform(*config.mount_sway_m), (0.2, 10), rng)
    room = Room(
        walls=random_walls(config, reach_m, height_m, corner, rng),
        furniture=(),
        fan=(),
        curtain=(),
        board=random_board(config, rng),
        height_m=height_m,
        tilt_deg=corner * rng.uniform(15, 35),
        mount_sway=sway if rng.uniform() < config.mount_sway_chance else STILL,
        near_m=min(0.5, 0.35 * far_m),
        far_m=far_m,
        field_of_view_deg=config.field_of_view_deg,
        rebound=rng.uniform(*config.rebound),
        bistatic=rng.uniform(*config.bistatic),
        shadow_db=rng.uniform(*config.shadow_db),
    )
    furniture = random_furniture(room, config, rng)
    detours = random_reverberations(room, config, rng)
    room = room.model_copy(update={"furniture": furniture, "detours": detours})
    for _ in range(rng.integers(*config.strong_reflectors, endpoint=True)):
        position_m = _random_place(room, rng.uniform(0.3, 1.1) * room.far_m, rng)
        room = with_strong_reflector(room, position_m, config, rng)
    for kind in DISTURBANCES:
        # Curtains and leaves are mostly at the far side of a room.
        spots_m = random_spots(room, 2 if kind in ("curtain", "leaves") else 1, rng)
        disturbed = with_disturbance(room, kind, max(spots_m, key=np.linalg.norm), config, rng)
        room = disturbed if rng.uniform() < getattr(config, f"{kind}_chance") else room
    return room
