"""The echoes of one frame: along every path of the room, and weakened behind people."""

from typing import Any, NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.simulate.bodies import COUNTS, DROP, X, Y, part_counts, place_parts, poses_at
from radarlib.simulate.clutter import Triple

# The columns of an echo. Its range is half its path, at the start, middle and end of the chirps.
# It reaches the antennas from one or two directions, each (counts, x / r, z / r).
START, MIDDLE, END, ARRIVAL, SECOND_ARRIVAL, SPIN_M, SPIN_HZ, SPIN_PHASE = 0, 1, 2, 3, 6, 9, 10, 11
ECHO_COLUMNS = 12

SHADOW_WIDTH_M = 0.22
HEAD_M = 0.7  # above a body's centre
PANE_EDGE_M = 0.15  # a mirror image fades over this distance
FORWARD, FORWARD_M = 1.0, 0.15  # forward scatter: its amplitude, and the extra range that ends it
DETOUR_NEAR_M = 0.7  # nearer than this to its last bounce, a detour stops growing

REFLECTOR = np.dtype(
    [
        ("position_m", "f8", (3,)),
        ("counts", "f8"),
        ("sway", "f8", (3, 3)),
        ("spin", "f8", (3,)),
        ("gust", "f8", (3,)),
    ]
)  # a `clutter.Reflector`


class Scene(NamedTuple):
    """A room and its people, as arrays for compiled code."""

    poses: Array  # (person, step, 8)
    parts: Array  # (person, part, 11), padded with silent parts
    stays_s: Array  # (person, 2): when each enters and leaves
    reflectors: Array  # (reflector,) of REFLECTOR
    paths: Array  # (path,) of `paths.PATH`
    mount_sway: Array  # (3, 3)
    centre_z_m: float  # of a standing body, from the sensor
    tilt: complex  # exp(i angle), for the angle by which the sensor looks down
    beam_exponent: float
    near_field_m: float
    rebound: float
    bistatic: float
    shadow: float  # the share of amplitude lost right behind a person


@jit
def _lit(scene: Scene, x_m: float, y_m: float, z_m: float, poses: Array) -> float:
    """The share of amplitude that passes the people with `poses` (person, 8) on the way there."""
    range_m, share = np.hypot(x_m, y_m), 1.0
    for pose in poses:
        along_m = (pose[X] * x_m + pose[Y] * y_m) / range_m
        across_m = (pose[X] * y_m - pose[Y] * x_m) / range_m
        if along_m > 0 and abs(across_m) < 4 * SHADOW_WIDTH_M:
            behind = min(max((range_m - along_m - 0.1) / 0.3, 0.0), 1.0)
            under_m = scene.centre_z_m + HEAD_M - pose[DROP] - z_m * along_m / range_m
            behind *= min(max(0.5 + under_m / 0.4, 0.0), 1.0)
            share *= 1 - scene.shadow * behind * np.exp(-0.5 * (across_m / SHADOW_WIDTH_M) ** 2)
    return share


@jit
def _direction(scene: Scene, x_m: float, y_m: float, z_m: float) -> Triple:
    """The beam's amplitude on one way to a point, and x / r and z / r in the sensor's axes."""
    range_m, turned = np.sqrt(x_m**2 + y_m**2 + z_m**2), complex(y_m, z_m) * scene.tilt
    beam = (turned.real / range_m) ** (scene.beam_exponent / 2) if turned.real > 0 else 0.0
    return beam, x_m / range_m, turned.imag / range_m


@jit
def _spreading(scene: Scene, range_m: float) -> float:
    return 1 / np.sqrt(range_m**2 + scene.near_field_m**4 / range_m**2)


@jit
def _image(path: Any, place: Array) -> Triple:
    m, x_m, y_m, z_m = path.matrix, place[0], place[1], place[2]
    return (
        m[0, 0] * x_m + m[0, 1] * y_m + m[0, 2] * z_m + path.shift_m[0],
        m[1, 0] * x_m + m[1, 1] * y_m + m[1, 2] * z_m + path.shift_m[1],
        m[2, 0] * x_m + m[2, 1] * y_m + m[2, 2] * z_m + path.shift_m[2],
    )


@jit
def _length_m(path: Any, place: Array) -> float:
    """To a part's skin."""
    x_m, y_m, z_m = _image(path, place)
    return np.sqrt(x_m**2 + y_m**2 + z_m**2) + path.length_m - place[3]


@jit
def _one_way(scene: Scene, path: Any, place: Array) -> Triple:
    """The amplitude that `path` leaves on the way to `place`, and its x / r and z / r."""
    x_m, y_m, z_m = _image(path, place)
    range_m, (nx, ny, nz) = np.sqrt(x_m**2 + y_m**2 + z_m**2), path.towards
    if path.length_m > 0:  # what a reflector sends on has lobes
        beam, side, up = _direction(scene, nx, ny, nz)
        lobes = 0.65 + 0.35 * np.sin(5 * np.arctan2(x_m, y_m) + 7 * path.length_m)
        return beam * path.gain * lobes / np.hypot(range_m, DETOUR_NEAR_M), side, up
    gain = path.gain
    if path.pane[1] > 0:
        along_m = path.wall_m * (nx * y_m - ny * x_m) / (nx * x_m + ny * y_m)
        inside_m = path.pane[1] / 2 - abs(along_m - path.pane[0])
        gain += (path.pane[2] - gain) * min(max(0.5 + inside_m / PANE_EDGE_M / 2, 0.0), 1.0)
    beam, side, up = _direction(scene, x_m, y_m, z_m)
    return beam * gain * _spreading(scene, range_m), side, up


@jit
def _part_echoes(
    scene: Scene, part: Array, places: Array, counts: float, lit: float, echoes: Array
) -> None:
    """Write two echoes for each path to one `part` at `places` (3 times, 4)."""
    direct, side, up = _one_way(scene, scene.paths[0], places[1])
    direct *= np.sqrt(lit)
    for k, path in enumerate(scene.paths):
        twice, once = echoes[2 * k], echoes[2 * k + 1]
        share = (1e3 * part[COUNTS] * k) % 1  # from 0 to 1, and the same in every frame
        for when in range(3):
            twice[when] = _length_m(path, places[when]) + path.spread_m * share
            once[when] = (twice[when] + echoes[0, when]) / 2 if k else 2 * twice[when]
        way, own_side, own_up = _one_way(scene, path, places[1]) if k else (direct, side, up)
        own_side += np.sin(40 * share) * min(path.spread_m, 0.5)
        twice[ARRIVAL], twice[ARRIVAL + 1], twice[ARRIVAL + 2] = counts * way**2, own_side, own_up
        once[ARRIVAL + 1], once[ARRIVAL + 2] = side, up
        if k == 0:  # the echo comes back, and goes out again
            once[ARRIVAL] = scene.rebound * twice[ARRIVAL] * min(direct, 1.0)
            continue
        # The path is the way out or the way back: one length, two directions.
        bistatic = scene.bistatic
        if path.length_m > 0:  # a body that stands in the way scatters most strongly onwards
            bistatic += FORWARD * np.exp(-abs(once[MIDDLE] - path.length_m) / FORWARD_M)
        once[ARRIVAL] = once[SECOND_ARRIVAL] = bistatic * counts * direct * way
        once[SECOND_ARRIVAL + 1], once[SECOND_ARRIVAL + 2] = own_side, own_up


@jit
def _swing_m(waves: Array, time_s: float) -> float:
    total_m = 0.0
    for wave in waves:
        if wave[0] != 0:
            total_m += wave[0] * np.sin(2 * np.pi * wave[1] * time_s + wave[2])
    return total_m


@jit
def _reflector_echo(scene: Scene, thing: Any, time_s: Array, poses: Array, echo: Array) -> None:
    x_m, y_m, z_m = thing.position_m
    range_m, (beam, side, up) = np.sqrt(x_m**2 + y_m**2 + z_m**2), _direction(scene, x_m, y_m, z_m)
    counts = thing.counts * (beam * _spreading(scene, range_m)) ** 2
    echo[ARRIVAL] = counts * _lit(scene, x_m, y_m, z_m, poses)
    echo[ARRIVAL + 1], echo[ARRIVAL + 2] = side, up
    power, gust_hz, phase = thing.gust
    for when in range(3):
        now_s, gust = time_s[when], 1.0
        if power:
            gust = (0.5 + 0.5 * np.sin(2 * np.pi * gust_hz * now_s + phase)) ** power
        echo[when] = range_m + gust * _swing_m(thing.sway, now_s)
        echo[when] -= _swing_m(scene.mount_sway, now_s) * y_m / range_m
    echo[SPIN_M], echo[SPIN_HZ] = thing.spin[0], thing.spin[1]
    echo[SPIN_PHASE] = thing.spin[2] + 2 * np.pi * thing.spin[1] * time_s[0]


@jit
def frame_echoes(scene: Scene, start_s: float, burst_s: float) -> Array:
    """(echo, 12): all echoes of the chirps that are sent from `start_s` for `burst_s`."""
    time_s = np.array([start_s, start_s + burst_s / 2, start_s + burst_s])
    present = [
        person for person, stay_s in enumerate(scene.stays_s) if stay_s[0] <= start_s <= stay_s[1]
    ]
    parts, a_part = scene.parts.shape[1], 2 * len(scene.paths)
    echoes = np.zeros((len(present) * parts * a_part + len(scene.reflectors), ECHO_COLUMNS))
    poses = np.empty((len(present), 3, scene.poses.shape[2]))
    for row, person in enumerate(present):
        poses_at(scene.poses[person], time_s, poses[row])
    middle, places, count = poses[:, 1], np.empty((3, parts, 4)), 0
    for row, person in enumerate(present):
        for when in range(3):
            place_parts(scene.parts[person], poses[row, when], scene.centre_z_m, places[when])
        pose = middle[row]
        lit = _lit(scene, pose[X], pose[Y], scene.centre_z_m - pose[DROP], middle)
        for k in range(parts):
            part = scene.parts[person, k]
            counts = part_counts(part, pose)
            if counts > 0:
                _part_echoes(scene, part, places[:, k], counts, lit, echoes[count:])
                count += a_part
    for reflector in scene.reflectors:
        _reflector_echo(scene, reflector, time_s, middle, echoes[count])
        count += 1
    return echoes[:count]
