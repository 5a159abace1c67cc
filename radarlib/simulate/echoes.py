"""The echoes of one frame: direct, by way of walls, and weakened behind people."""

from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.simulate.bodies import X, Y, part_counts, place_parts, poses_at

# The columns of an echo. Its range is half its path, at the start, middle and end of the chirps.
# It reaches the antennas from one or two directions, each (counts, x / r, z / r).
START, MIDDLE, END, ARRIVAL, SECOND_ARRIVAL, SPIN_M, SPIN_HZ, SPIN_PHASE = 0, 1, 2, 3, 6, 9, 10, 11
ECHO_COLUMNS = 12

MIRRORED_PARTS = 6  # only a body's strongest parts are followed around the walls
SHADOW_WIDTH_M = 0.22
NEAR_FIELD_M = 0.35  # nearer than about this, the echo of a body stops growing


class Scene(NamedTuple):
    """A room and its people, as arrays for compiled code."""

    poses: Array  # (person, step, 8)
    parts: Array  # (person, part, 11), padded with silent parts
    stays_s: Array  # (person, 2): when each enters and leaves
    reflectors: Array  # (reflector, 16): position, counts, three sways and the spin
    planes: Array  # (wall, 5)
    centre_z_m: float  # of a standing body, from the sensor
    beam_exponent: float
    rebound: float
    shadow: float  # the share of amplitude lost right behind a person


@jit
def _lit(x_m: float, y_m: float, centres: Array, shadow: float) -> float:
    """The share of amplitude that passes the people at `centres` (person, 2) on the way to x, y."""
    range_m, share = np.hypot(x_m, y_m), 1.0
    for centre in centres:
        along_m = (centre[0] * x_m + centre[1] * y_m) / range_m
        across_m = (centre[0] * y_m - centre[1] * x_m) / range_m
        if along_m > 0 and abs(across_m) < 4 * SHADOW_WIDTH_M:
            behind = min(max((range_m - along_m - 0.1) / 0.3, 0.0), 1.0)
            share *= 1 - shadow * behind * np.exp(-0.5 * (across_m / SHADOW_WIDTH_M) ** 2)
    return share


@jit
def _one_way(x_m: float, y_m: float, z_m: float, exponent: float) -> tuple[float, float, float]:
    """The amplitude that the beam and the distance leave of one way, and x / r and z / r."""
    range_m = np.sqrt(x_m**2 + y_m**2 + z_m**2)
    beam = max(y_m / range_m, 0.0) ** (exponent / 2)
    return beam / np.sqrt(range_m**2 + NEAR_FIELD_M**4 / range_m**2), x_m / range_m, z_m / range_m


@jit
def _range_m(place: Array, plane: Array, mirrored: bool) -> float:
    """To a part's skin, or to its image in `plane`."""
    square = place[0] ** 2 + place[1] ** 2 + place[2] ** 2
    if mirrored:
        square += 4 * plane[3] * _gap_m(place, plane)
    return np.sqrt(square) - place[3]


@jit
def _gap_m(place: Array, plane: Array) -> float:
    return plane[3] - plane[0] * place[0] - plane[1] * place[1] - plane[2] * place[2]


@jit
def _arrive(echo: Array, column: int, counts: float, side: float, up: float) -> None:
    echo[column], echo[column + 1], echo[column + 2] = counts, side, up


@jit
def _part_echoes(
    scene: Scene, places: Array, counts: float, lit: float, mirrored: bool, echoes: Array
) -> int:
    """Write the echoes of one part at `places` (3 times, 4), and return their number."""
    x_m, y_m, z_m = places[1, 0], places[1, 1], places[1, 2]
    direct, side, up = _one_way(x_m, y_m, z_m, scene.beam_exponent)
    direct *= np.sqrt(lit)
    for when in range(3):
        echoes[0, when] = _range_m(places[when], places[when], False)
    _arrive(echoes[0], ARRIVAL, counts * direct**2, side, up)
    if not mirrored:
        return 1
    for when in range(3):
        echoes[1, when] = 2 * echoes[0, when]
    _arrive(echoes[1], ARRIVAL, scene.rebound * counts * direct**2 * min(direct, 1.0), side, up)
    count = 2
    for plane in scene.planes:
        twice_m = 2 * _gap_m(places[1], plane)
        image = x_m + twice_m * plane[0], y_m + twice_m * plane[1], z_m + twice_m * plane[2]
        bounced, image_side, image_up = _one_way(*image, scene.beam_exponent)
        bounced *= plane[4]
        once, twice = echoes[count], echoes[count + 1]
        for when in range(3):
            twice[when] = _range_m(places[when], plane, True)
            once[when] = (twice[when] + echoes[0, when]) / 2
        # The wall lies on the way out or on the way back: one path length, two directions.
        _arrive(once, ARRIVAL, counts * direct * bounced / 2, side, up)
        _arrive(once, SECOND_ARRIVAL, counts * direct * bounced / 2, image_side, image_up)
        _arrive(twice, ARRIVAL, counts * bounced**2, image_side, image_up)
        count += 2
    return count


@jit
def _reflector_echo(scene: Scene, row: Array, time_s: Array, centres: Array, echo: Array) -> None:
    way, side, up = _one_way(row[0], row[1], row[2], scene.beam_exponent)
    _arrive(echo, ARRIVAL, row[3] * way**2 * _lit(row[0], row[1], centres, scene.shadow), side, up)
    for when in range(3):
        echo[when] = np.sqrt(row[0] ** 2 + row[1] ** 2 + row[2] ** 2)
        for wave in (4, 7, 10):
            if row[wave] != 0:
                angle = 2 * np.pi * row[wave + 1] * time_s[when] + row[wave + 2]
                echo[when] += row[wave] * np.sin(angle)
    echo[SPIN_M], echo[SPIN_HZ] = row[13], row[14]
    echo[SPIN_PHASE] = row[15] + 2 * np.pi * row[14] * time_s[0]


@jit
def frame_echoes(scene: Scene, start_s: float, burst_s: float) -> Array:
    """(echo, 12): all echoes of the chirps that are sent from `start_s` for `burst_s`."""
    time_s = np.array([start_s, start_s + burst_s / 2, start_s + burst_s])
    present = [
        person for person, stay_s in enumerate(scene.stays_s) if stay_s[0] <= start_s <= stay_s[1]
    ]
    parts = scene.parts.shape[1]
    a_person = parts + MIRRORED_PARTS * (1 + 2 * len(scene.planes))
    echoes = np.zeros((len(present) * a_person + len(scene.reflectors), ECHO_COLUMNS))
    poses = np.empty((len(present), 3, scene.poses.shape[2]))
    for row, person in enumerate(present):
        poses_at(scene.poses[person], time_s, poses[row])
    centres, places, count = poses[:, 1, X : Y + 1], np.empty((3, parts, 4)), 0
    for row, person in enumerate(present):
        for when in range(3):
            place_parts(scene.parts[person], poses[row, when], scene.centre_z_m, places[when])
        lit = _lit(centres[row, 0], centres[row, 1], centres, scene.shadow)
        for k in range(parts):
            counts = part_counts(scene.parts[person, k], poses[row, 1])
            if counts > 0:
                mirrored = k < MIRRORED_PARTS
                count += _part_echoes(scene, places[:, k], counts, lit, mirrored, echoes[count:])
    for reflector in scene.reflectors:
        _reflector_echo(scene, reflector, time_s, centres, echoes[count])
        count += 1
    return echoes[:count]
