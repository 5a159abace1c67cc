"""Rooms: walls, furniture, fans and curtains, and the radar board that looks at them.

The sensor is at the origin and looks along y. x is to its side and z is up.
"""

import numpy as np

from radarlib.base import Array, Config
from radarlib.core.compiled import jit
from radarlib.simulate.config import SimulatorConfig

CENTRE_HEIGHT_M = 1.05  # of a standing body
SEATED_DROP_M = 0.3
WALL_MARGIN_M = 0.35  # from a body's centre
FURNITURE_RANGE_M = 2.5  # nearer things are smaller, so their echoes are level up to here

Triple = tuple[float, float, float]


class Wall(Config):
    """The plane of the points p with normal . p = distance_m. The floor is one too."""

    normal: Triple
    distance_m: float
    reflection: float  # of amplitude


class Reflector(Config):
    """A scatterer that stays in its place. Its range may oscillate."""

    position_m: Triple
    counts: float  # the beat amplitude that it would have at 1 m
    sway: tuple[Triple, Triple, Triple] = ((0, 0, 0),) * 3  # slow: (metres, hertz, phase) each
    spin: Triple = (0, 0, 0)  # the same, but fast enough to turn within a frame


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


class Room(Config):
    """Everything in a scene but the people, who stay within `near_m` to `far_m` on the floor."""

    walls: tuple[Wall, ...]
    furniture: tuple[Reflector, ...]
    fan: tuple[Reflector, ...]
    curtain: tuple[Reflector, ...]
    board: Board
    height_m: float  # of the sensor
    near_m: float
    far_m: float
    field_of_view_deg: float  # to either side
    rebound: float  # the share of an echo's amplitude that the sensor's own wall sends out again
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
        if plane[0] * x_m + plane[1] * y_m > plane[3] - WALL_MARGIN_M:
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


def amplitude(level_db: float) -> float:
    return 10 ** (level_db / 20)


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
    )


def random_walls(
    config: SimulatorConfig, reach_m: float, height_m: float, rng: np.random.Generator
) -> tuple[Wall, ...]:
    """Left, right, back and floor of a box that is turned a little against the sensor."""
    yaw = rng.uniform(-0.35, 0.35)
    across, along = np.array([np.cos(yaw), -np.sin(yaw), 0]), (np.sin(yaw), np.cos(yaw), 0)
    left_m, right_m = 0.5 + max(reach_m, 3) * rng.uniform(*config.side_wall, 2)
    back_m = max(reach_m, 3) * rng.uniform(0.8, 1.3)
    normals = np.array([-across, across, along, (0, 0, -1)])
    return tuple(
        Wall(
            normal=tuple(normal),
            distance_m=distance_m,
            reflection=rng.uniform(*config.wall_reflection),
        )
        for normal, distance_m in zip(normals, (left_m, right_m, back_m, height_m), strict=True)
    )


def random_furniture(
    room: Room, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    pieces, planes = [], room.planes
    for range_m in rng.uniform(room.near_m / 2, room.far_m + 0.5, int(3 * room.far_m) + 2):
        direction = np.array([rng.uniform(-0.8, 0.8), 1, rng.uniform(-0.3, 0.1)])
        position_m = range_m * direction / np.linalg.norm(direction)
        position_m /= max(1, *(planes[:, :3] @ position_m / planes[:, 3]))  # not behind a wall
        counts = config.furniture_counts * min(position_m @ position_m, FURNITURE_RANGE_M**2)
        pieces.append(
            Reflector(position_m=tuple(position_m), counts=counts * amplitude(rng.normal(0, 4)))
        )
    return tuple(pieces)


def random_fan(
    room: Room, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """Blades that turn about one hub. Half of all fans also swing their head."""
    x_m, y_m = random_spots(room, 1, rng)[0]
    blades = int(rng.integers(1, 6))
    counts = config.person_counts * amplitude(rng.uniform(*config.fan_db)) / np.sqrt(blades)
    radius_m, turn_hz = np.exp(rng.uniform(np.log([0.001, 3]), np.log([0.12, 40])))
    head = (rng.choice([0, 0.04]), rng.uniform(0.05, 0.15), rng.uniform(0, 2 * np.pi))
    hub_m = (x_m, y_m, rng.uniform(-0.2, 0.1) * y_m)
    return tuple(
        Reflector(
            position_m=hub_m,
            counts=counts,
            sway=(head, (0, 0, 0), (0, 0, 0)),
            spin=(radius_m * rng.uniform(0.8, 1), turn_hz, 2 * np.pi * blade / blades),
        )
        for blade in range(blades)
    )


def random_curtain(
    room: Room, config: SimulatorConfig, rng: np.random.Generator
) -> tuple[Reflector, ...]:
    """Folds along a line, which one draught moves at three unrelated frequencies."""
    centre_m = max(random_spots(room, 2, rng), key=np.linalg.norm)
    folds = int(rng.integers(1, 8))
    counts = config.person_counts * amplitude(rng.uniform(*config.curtain_db)) / np.sqrt(folds)
    angle, width_m = rng.uniform(0, np.pi), rng.uniform(0.2, 1.2) * min(1, room.far_m / 3)
    sway_m = rng.uniform(*config.curtain_sway_m) * rng.dirichlet([0.7] * 3) ** 0.5
    sway_hz = np.exp(rng.uniform(np.log(0.12), np.log(1.0), 3))
    reflectors = []
    for along_m in rng.uniform(-0.5, 0.5, folds) * width_m:
        x_m, y_m = centre_m + along_m * np.array([np.cos(angle), np.sin(angle)])
        waves = np.stack([sway_m * rng.uniform(0.5, 1.2), sway_hz, rng.uniform(0, 6.3, 3)], 1)
        position_m = (x_m, y_m, rng.uniform(-0.15, 0.15) * y_m)
        reflectors.append(Reflector(position_m=position_m, counts=counts, sway=waves.tolist()))
    return tuple(reflectors)


def random_room(seed: int, config: SimulatorConfig, reach_m: float) -> Room:
    """A room in which people stay within the slant range `reach_m`, and in the field of view."""
    rng = np.random.default_rng([seed, 0])
    reach_m = min(reach_m, config.max_range_m)
    # A sensor that sees only a short way is mounted nearer to the height of the body's centre.
    above_m = (rng.uniform(*config.sensor_height_m) - CENTRE_HEIGHT_M) * min(1, reach_m / 4)
    slant_m = 0.93 * reach_m
    far_m = np.sqrt(max(slant_m**2 - (abs(above_m) + SEATED_DROP_M) ** 2, slant_m**2 / 4))
    height_m = CENTRE_HEIGHT_M + above_m
    bare = Room(
        walls=random_walls(config, reach_m, height_m, rng),
        furniture=(),
        fan=(),
        curtain=(),
        board=random_board(config, rng),
        height_m=height_m,
        near_m=min(0.6, 0.35 * far_m),
        far_m=far_m,
        field_of_view_deg=config.field_of_view_deg,
        rebound=rng.uniform(*config.rebound),
        shadow_db=rng.uniform(*config.shadow_db),
    )
    fan, curtain = random_fan(bare, config, rng), random_curtain(bare, config, rng)
    return bare.model_copy(
        update={
            "furniture": random_furniture(bare, config, rng),
            "fan": fan if rng.uniform() < config.fan_chance else (),
            "curtain": curtain if rng.uniform() < config.curtain_chance else (),
        }
    )
