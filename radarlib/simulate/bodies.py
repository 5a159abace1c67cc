"""A person as a few scatterers that walk, sit, breathe, sway and gesture."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.simulate.clutter import amplitude
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import SEATED_DROP_M
from radarlib.simulate.routes import LEAD_S, STEP_S, Route

# The columns of a pose
X, Y, DROP, HEADING, GAIT, STRIDE, BREATH, GESTURE = range(8)
# The columns of a body part: its place from the centre, its echo, and its share in each motion
AHEAD, ASIDE, ABOVE, SURFACE, COUNTS, SWINGS, LAG, BREATHES, GESTURES, GLINT, FACETS = range(11)

STRIDE_M = 1.3  # two steps at 1 m/s. The stride grows with the root of the speed
SURGE = 0.06  # how far the torso runs ahead and falls back at each step, against a foot's swing


def _smooth_noise(steps: int, time_s: float, rng: np.random.Generator) -> Array:
    """(step,): Gaussian noise of unit variance that changes over about `time_s`."""
    width = time_s / STEP_S
    return gaussian_filter1d(rng.normal(size=steps), width, mode="wrap") * np.sqrt(3.545 * width)


def animate(route: Route, config: SimulatorConfig, rng: np.random.Generator) -> Array:
    """(step, 8): the poses along a route."""
    steps = len(route.steps)
    poses = np.zeros((steps, 8))
    place_m = gaussian_filter1d(route.steps[:, :2], 0.15 / STEP_S, axis=0, mode="nearest")
    velocity_mps = np.gradient(place_m, STEP_S, axis=0)
    speed_mps = np.hypot(*velocity_mps.T)
    seated = gaussian_filter1d(route.steps[:, 2], 0.35 / STEP_S, mode="nearest")
    poses[:, DROP] = SEATED_DROP_M * seated

    last_moved = np.maximum.accumulate(np.where(speed_mps > 0.1, np.arange(steps), 0))
    facing = np.where(last_moved[:, None] > 0, velocity_mps[last_moved], rng.normal(size=2))
    heading = np.unwrap(np.arctan2(*facing.T))
    poses[:, HEADING] = gaussian_filter1d(heading, 0.25 / STEP_S, mode="nearest")
    stride_m = STRIDE_M * rng.uniform(0.85, 1.15) * np.sqrt(speed_mps + 0.05)
    poses[:, GAIT] = (
        rng.uniform(0, 2 * np.pi) + np.cumsum(speed_mps / stride_m) * 2 * np.pi * STEP_S
    )
    # A foot that swings this far stands still on the floor once a stride.
    poses[:, STRIDE] = stride_m / (2 * np.pi) * np.tanh(speed_mps / 0.2)

    sway_m, sway_s = rng.uniform(*config.sway_m), rng.uniform(0.3, 1.2)
    for axis in (X, Y):
        poses[:, axis] = place_m[:, axis] + sway_m * _smooth_noise(steps, sway_s, rng)
    breath_hz = rng.uniform(0.15, 0.4) * (1 + 0.1 * _smooth_noise(steps, 3, rng))
    cycle = 2 * np.pi * (rng.uniform() + np.cumsum(breath_hz) * STEP_S)
    poses[:, BREATH] = rng.uniform(*config.breath_m) / 2 * np.sin(cycle)
    restless = np.maximum(_smooth_noise(steps, 1, rng) - 0.8, 0) ** 2
    gesture = np.tanh(restless * _smooth_noise(steps, 0.25, rng))
    poses[:, GESTURE] = rng.uniform(*config.gesture_m) * gesture
    return poses


def random_body(config: SimulatorConfig, rng: np.random.Generator) -> Array:
    """(part, 11): the torso with the head, then legs and arms. The strongest parts come first."""
    torso = int(rng.integers(*config.torso_parts, endpoint=True))
    joints = int(rng.integers(*config.limb_parts, endpoint=True))
    parts = np.zeros((torso + 4 * joints, 11))
    trunk, limbs = parts[:torso], parts[torso:]
    trunk[:, :3] = rng.uniform([-0.06, -0.17, -0.2], [0.06, 0.17, 0.5], (torso, 3))
    trunk[0, :3] *= 0.3
    trunk[:, SWINGS] = 0.5 * trunk[:, ASIDE]  # the shoulders turn with the arms
    trunk[:, BREATHES] = np.r_[1, rng.uniform(0.3, 1, torso - 1)]

    side, is_arm = np.tile([1, -1], 2 * joints), np.repeat([0, 1], 2 * joints)
    reach = np.tile(np.repeat(np.arange(joints, 0, -1) / joints, 2), 2)  # 1 is a foot or a hand
    limbs[:, ASIDE] = side * np.where(is_arm, 0.24, 0.1)
    limbs[:, ABOVE] = np.where(is_arm, 0.35 - 0.55 * reach, -0.1 - 0.75 * reach)
    limbs[:, SWINGS] = (
        side * reach * np.where(is_arm, rng.uniform(0.3, 0.8), -rng.uniform(0.8, 1.3))
    )
    limbs[:, LAG] = rng.normal(0, 0.25, len(limbs))
    limbs[:, BREATHES] = rng.uniform() ** 2
    limbs[:, GESTURES] = is_arm * reach * rng.uniform(-1, 1, len(limbs))

    limb_share = rng.uniform(*config.limb_share)
    trunk_power = rng.uniform(0.3, 0.6) ** np.arange(torso)
    limb_power = rng.uniform(0.5, 1.5, len(limbs)) * np.where(is_arm, 0.6, 1)
    trunk[:, COUNTS] = np.sqrt((1 - limb_share) * trunk_power / trunk_power.sum())
    limbs[:, COUNTS] = np.sqrt(limb_share * limb_power / limb_power.sum())
    parts[:, COUNTS] *= config.person_counts * amplitude(rng.uniform(*config.person_db))
    parts[:, :3] *= rng.uniform(*config.body_scale)
    parts[:, SURFACE] = rng.uniform(*config.surface_m)
    parts[:, GLINT] = rng.uniform(*config.glint)
    parts[:, FACETS] = rng.uniform(3, 9, len(parts))
    return parts[np.argsort(-parts[:, COUNTS], kind="stable")]


@jit
def poses_at(poses: Array, time_s: Array, result: Array) -> Array:
    """Fill `result` (time, 8) from a cubic B-spline of `poses`: smooth enough for the phase."""
    for row, now_s in enumerate(time_s):
        position = (now_s + LEAD_S) / STEP_S
        step = min(int(position), len(poses) - 3)
        u = position - step
        a, b, d = (1 - u) ** 3 / 6, (3 * u**3 - 6 * u**2 + 4) / 6, u**3 / 6
        for column in range(poses.shape[1]):
            p = poses[step - 1 : step + 3, column]
            result[row, column] = a * p[0] + b * p[1] + (1 - a - b - d) * p[2] + d * p[3]
    return result


@jit
def place_parts(parts: Array, pose: Array, centre_z_m: float, places: Array) -> None:
    """Fill `places` (part, 4) with x, y, z, and how much nearer than that the skin reflects."""
    sin, cos = np.sin(pose[HEADING]), np.cos(pose[HEADING])
    gait_sin, gait_cos = np.sin(pose[GAIT]), np.cos(pose[GAIT])
    surge = SURGE * 2 * gait_sin * gait_cos
    for k, part in enumerate(parts):
        swing = part[SWINGS] * (gait_sin + part[LAG] * gait_cos) + surge
        ahead_m = part[AHEAD] + pose[STRIDE] * swing + part[GESTURES] * pose[GESTURE]
        folded_m = pose[DROP] * max(-part[ABOVE], 0.0)  # seated legs reach forward, not down
        ahead_m += 1.5 * folded_m
        places[k, 0] = pose[X] + ahead_m * sin + part[ASIDE] * cos
        places[k, 1] = pose[Y] + ahead_m * cos - part[ASIDE] * sin
        places[k, 2] = centre_z_m + part[ABOVE] - pose[DROP] + folded_m
        places[k, 3] = part[SURFACE] + part[BREATHES] * pose[BREATH]


@jit
def part_counts(part: Array, pose: Array) -> float:
    """A part's echo at 1 m. It glints as the body turns and strides, about a constant power."""
    aspect = pose[HEADING] - np.arctan2(pose[X], pose[Y]) + 0.15 * pose[GAIT]
    glint = 1 + part[GLINT] * np.sin(part[FACETS] * (aspect + 10))
    return part[COUNTS] * glint / np.sqrt(1 + part[GLINT] ** 2 / 2)
