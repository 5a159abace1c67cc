"""A radar's pose, or its phase offset, from the tracks of one person's walk."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from radarlib.base import Array, InputError
from radarlib.core.pose import Pose
from radarlib.core.sensor import Sensor

LOOK_S = 0.1  # the walk is sampled no more finely
AGREE_M = 0.5  # two radars agree on a place if they are this near
LEAST_SHARED_S, LEAST_AGREEMENT = 10.0, 0.6
LEAST_WIDTH_M = 0.2  # the walk's deviation across its main direction
INDEPENDENT_S = 3.0  # a track's errors last about this long
WORST_M, WORST_DEG = 0.3, 6.0  # a fit with a larger uncertainty is refused
WALK_MPS, LEAST_WAY_M, STRAIGHT_DEG = 0.2, 1.0, 6.0


class PoseFit(NamedTuple):
    pose: Pose
    shared_s: float  # for which both radars saw somebody
    agreement: float  # the share of that time in which they agree
    residual_m: float  # their root mean square distance then
    error_m: float  # two standard errors, from the scatter alone
    error_deg: float


class PhaseFit(NamedTuple):
    offset_deg: float
    way_m: float  # the length of the walk
    scatter_deg: float  # of its azimuth


def _places(tracks: Array) -> Array:
    return tracks["x_m"] + 1j * tracks["y_m"]


def _covariances(tracks: Array) -> Array:
    names = "var_x_m2", "cov_xy_m2", "cov_xy_m2", "var_y_m2"
    return np.column_stack([tracks[name] for name in names]).reshape(-1, 2, 2)


def _simultaneous(known: Array, own: Array) -> tuple[Array, Array]:
    """Every pair of tracks at one time. Those of `own` are moved on to the times of `known`."""
    looks = np.floor(known["time_s"] / LOOK_S + 1e-3)
    known = known[np.unique(looks + 1j * known["track_id"], return_index=True)[1]]
    time_s = np.unique(own["time_s"])
    if len(time_s) < 2:
        return known[:0], own[:0]
    reach_s = np.median(np.diff(time_s)) + 1e-3
    latest_s = time_s[np.maximum(np.searchsorted(time_s, known["time_s"] + 1e-3) - 1, 0)]
    low, high = (np.searchsorted(own["time_s"], latest_s, side) for side in ("left", "right"))
    high = np.where(abs(known["time_s"] - latest_s) < reach_s, high, low)
    known = np.repeat(known, high - low)
    own = own[np.concatenate([np.arange(0), *map(np.arange, low, high)])]
    for axis in "xy":
        own[f"{axis}_m"] += own[f"v{axis}_mps"] * (known["time_s"] - own["time_s"])
    return known, own


def fit_pose(known: Array, own: Array, pose: Pose) -> PoseFit:
    """From one radar's TRACK_ROWs on the floor, and another's `own` at the origin, unmirrored.

    `pose` has the rest of the second radar's mounting. If its mirror is None, that is found too.
    """
    known, own = _simultaneous(known, own)
    moments, moment = np.unique(np.floor(known["time_s"] / LOOK_S + 1e-3), return_inverse=True)
    shared_s = LOOK_S * len(moments) * max(_usual_step(moments), 1)
    if shared_s < LEAST_SHARED_S:
        raise InputError(
            f"it sees the walk together with the others for {shared_s:.0f} s, "
            f"and {LEAST_SHARED_S:.0f} s are needed"
        )
    mirrors = (False, True) if pose.mirror is None else (pose.mirror,)
    mirror, (shift, turn) = max(
        ((mirror, _consensus(_places(known), _mirrored(own, mirror))) for mirror in mirrors),
        key=lambda found: _support(_places(known), _mirrored(own, found[0]), *found[1]),
    )
    target, source = _places(known), _mirrored(own, mirror)
    agree = abs(shift + turn * source - target) < AGREE_M
    agreement = len(np.unique(moment[agree])) / len(moments)
    if agreement < LEAST_AGREEMENT:
        raise InputError(
            f"at best it agrees with the others in {agreement:.0%} of the time; "
            "check that one person walks, and the heights, phase offsets and timestamps"
        )
    for places in target[agree], source[agree]:
        if np.linalg.eigvalsh(np.cov(places.real, places.imag))[0] < LEAST_WIDTH_M**2:
            raise InputError("the walk keeps to one spot or one line; walk all about the room")
    start = Pose(
        x_m=shift.real, y_m=shift.imag, facing_deg=-np.angle(turn, deg=True), mirror=mirror
    )
    (x_m, y_m, facing_deg), errors, residual_m = _refined(known[agree], own[agree], start)
    errors *= 2 * math.sqrt(INDEPENDENT_S * len(moments) / shared_s)
    error_m, error_deg = math.hypot(*errors[:2]), errors[2]
    if not (error_m < WORST_M and error_deg < WORST_DEG):
        raise InputError(
            f"the walk fixes it only to {error_m:.2f} m and {error_deg:.0f}°; walk longer and wider"
        )
    found = {"x_m": round(x_m, 3), "y_m": round(y_m, 3), "facing_deg": round(facing_deg, 1)}
    pose = pose.model_copy(update=found | ({"mirror": True} if mirror else {}))
    return PoseFit(pose, shared_s, agreement, residual_m, error_m, error_deg)


def _usual_step(moments: Array) -> float:
    return float(np.median(np.diff(moments))) if len(moments) > 1 else 1.0


def _mirrored(tracks: Array, mirror: bool) -> Array:
    return -_places(tracks).conj() if mirror else _places(tracks)


def _support(target: Array, source: Array, shift: complex, turn: complex) -> float:
    return float(np.maximum(1 - abs((shift + turn * source - target) / AGREE_M) ** 2, 0).sum())


def _consensus(target: Array, source: Array) -> tuple[complex, complex]:
    """RANSAC: the shift and turn that take most of `source` to `target`, despite ghosts."""
    draws, fits = np.random.default_rng(0).integers(len(target), size=(300, 3)), []
    for to, start in zip(target[draws], source[draws], strict=True):
        turn = np.exp(1j * np.angle(np.vdot(start - start.mean(), to - to.mean())))
        fits.append((to.mean() - turn * start.mean(), turn))
    return max(fits, key=lambda fit: _support(target, source, *fit))


def _refined(known: Array, own: Array, start: Pose) -> tuple[list[float], Array, float]:
    """Least squares under both tracks' covariances: x, y and facing, their errors, the residual."""
    matrix = start.mounting.matrix
    covariances = _covariances(known) + matrix @ _covariances(own) @ matrix.T
    whitening = np.linalg.inv(np.linalg.cholesky(covariances))
    source = _mirrored(own, bool(start.mirror))

    def apart_m(x_m: float, y_m: float, facing_deg: float) -> Array:
        apart = complex(x_m, y_m) + np.exp(-1j * np.radians(facing_deg)) * source - _places(known)
        return np.column_stack([apart.real, apart.imag])

    fit = least_squares(
        lambda values: (whitening @ apart_m(*values)[..., None]).ravel(),
        [start.x_m, start.y_m, start.facing_deg],
        loss="soft_l1",
    )
    errors = np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)) * np.mean(fit.fun**2))
    return fit.x.tolist(), errors, float(np.sqrt(2 * np.mean(apart_m(*fit.x) ** 2)))


def fit_phase(track: Callable[[float], Array], sensor: Sensor) -> PhaseFit:
    """`track` gives a walk's TRACK_ROWs under a phase offset. The right one puts it ahead."""

    def walked(offset_deg: float) -> Array:
        tracks = track(offset_deg)
        tracks = tracks[np.hypot(tracks["vx_mps"], tracks["vy_mps"]) > WALK_MPS]
        ids, counts = np.unique(tracks["track_id"], return_counts=True)
        return tracks[tracks["track_id"] == ids[counts.argmax()]] if len(ids) else tracks

    # A large offset wraps the walk round to the other side, so one of three starts is near enough.
    walks = {offset_deg: walked(offset_deg) for offset_deg in (0.0, 120.0, -120.0)}
    offset_deg = max(
        walks, key=lambda each: np.cos(np.radians(2 * walks[each]["azimuth_deg"])).sum()
    )
    walk = walks[offset_deg]
    for _ in range(2):
        if len(walk) == 0:
            break
        sine = math.sin(math.radians(np.median(walk["azimuth_deg"])))
        offset_deg = (offset_deg + math.degrees(sensor.phase_per_sine * sine) + 180) % 360 - 180
        walk = walked(offset_deg)
    way_m = float(np.ptp(walk["range_m"])) if len(walk) else 0.0
    if way_m < LEAST_WAY_M:
        raise InputError(f"nobody walks {LEAST_WAY_M:g} m away from the radar, or towards it")
    azimuth_deg = walk["azimuth_deg"] - np.median(walk["azimuth_deg"])
    scatter_deg = 1.48 * float(np.median(abs(azimuth_deg)))
    thirds = np.array_split(azimuth_deg[np.argsort(walk["range_m"])], min(3, len(walk)))
    drift_deg = max(scatter_deg, float(np.ptp([np.median(third) for third in thirds])))
    if drift_deg > STRAIGHT_DEG:
        raise InputError(
            f"the walk's azimuth varies by {drift_deg:.0f}°; for one radar's phase offset, "
            "walk straight away from it"
        )
    return PhaseFit(round(offset_deg, 1), way_m, scatter_deg)
