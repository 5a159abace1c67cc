"""Groups of points that are remembered from frame to frame.

One frame's points cannot tell a sitter from noise, two neighbours from one person, or a person
from a ghost. So each point joins the group that expects it, and a group is judged by its history.
"""

from typing import Any

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit
from radarlib.core.detections import PAUSE_S

MAX_GROUPS = 96
LOOK_S = 0.2  # a longer step is lost frames, and is no more evidence than this
STRENGTH_S = 1.0  # the memory of a group's strength
FLOOR_WEIGHT = 0.1  # a range on the floor rests on the elevation, which is measured badly
MOVING_MPS = 0.3  # a body that is slower casts no moving ghost
SHADOW_M = 0.4  # a body hides what is behind it, this far to either side
LEAST_EVIDENCE = 0.03  # as a share of `confirm_s`; a candidate with less is forgotten

GROUP = np.dtype(
    [
        *((name, "f8") for name in ("x_m", "y_m", "z_m", "vx_mps", "vy_mps")),
        # Where it expects points in this frame:
        *((name, "f8") for name in ("range_m", "floor_m", "sin", "cos", "radial_mps")),
        *((name, "f8") for name in ("per_along", "per_across")),  # 1 / the gate's half-widths
        # Weighted sums over this frame's points:
        *((name, "f8") for name in ("weight", "sum_x", "sum_y", "sum_z", "sum_speed", "timed")),
        ("strength", "f8"),  # a running mean of `weight`
        ("recent", "f8"),  # the same over the frames in which it has points
        ("seen_s", "f8"),  # the time of those frames
        ("ghost", "f8"),  # 0 to 1: a running mean of how much it looks like another's ghost
        ("pace_mps", "f8"),  # a running mean of its speed while it is seen
        ("evidence_s", "f8"),  # time seen well; it fades until the group is a person
        ("spent", "f8"),  # the share of its hold that it has gone unseen; it ends at 1
        ("shared_s", "f8"),  # how long it has been in another group's place
        ("is_person", "?"),
    ],
    align=True,
)
# All groups together: their number, the people among them, and their weight and strength.
CROWD = np.dtype([("groups", "i8"), ("people", "i8"), ("weight", "f8"), ("strength", "f8")])


@jit
def _gain(dt_s: float, memory_s: float) -> float:
    """The share of a new value in a running mean."""
    return dt_s / (dt_s + memory_s + 1e-12)


@jit
def _below(value: float, limit: float) -> float:
    """A soft comparison: 1 far below `limit`, a half at it, and 0 far above."""
    return 1 / (1 + (value / (limit + 1e-9)) ** 4)


@jit
def _expect(group: Any, config: Any) -> None:
    """Set the gate. It is wider far from the radar, and for a walker, whose limbs swing."""
    group.floor_m = max(np.sqrt(group.x_m**2 + group.y_m**2), 1e-6)
    group.range_m = np.sqrt(group.floor_m**2 + group.z_m**2)
    group.sin, group.cos = group.x_m / group.floor_m, group.y_m / group.floor_m
    group.radial_mps = (group.vx_mps * group.x_m + group.vy_mps * group.y_m) / group.range_m
    stride_m = config.stride_s * min(group.pace_mps, 1.0)
    group.per_along = 1 / (config.along_m + stride_m)
    group.per_across = 1 / (config.across_m + config.across_rad * group.range_m + stride_m)
    group.weight = group.sum_x = group.sum_y = group.sum_z = group.sum_speed = group.timed = 0.0


@jit
def _distance(group: Any, other: Any) -> float:
    """The squared distance of an ECHO or a GROUP from `group`. The gate ends at 1."""
    along = (other.range_m - group.range_m) * group.per_along
    across = (other.x_m * group.cos - other.y_m * group.sin) * group.per_across
    floor = (other.x_m * group.sin + other.y_m * group.cos - group.floor_m) * group.per_along
    return along**2 + across**2 + FLOOR_WEIGHT * floor**2


@jit
def _start(group: Any, echo: Any, config: Any) -> None:
    group.x_m, group.y_m, group.z_m = echo.x_m, echo.y_m, echo.z_m
    group.vx_mps = group.vy_mps = group.pace_mps = 0.0
    group.strength = group.ghost = group.evidence_s = group.spent = 0.0
    group.recent = group.seen_s = group.shared_s = 0.0
    group.is_person = False
    _expect(group, config)


@jit
def _gather(groups: Array, count: int, echoes: Array, config: Any) -> int:
    """Add each echo to the nearest group, or start one; returns how many there are now.

    People choose before candidates. Doppler decides between groups, but excludes no point.
    """
    per_doppler = 1 / config.doppler_mps
    for echo in echoes:
        best, least, has_speed = -1, np.inf, not np.isnan(echo.speed_mps)
        for i in range(count):
            cost = _distance(groups[i], echo)
            if cost < 1:
                if has_speed:
                    cost += min(((echo.speed_mps - groups[i].radial_mps) * per_doppler) ** 2, 1.0)
                cost += 0.0 if groups[i].is_person else 2.0
                if cost < least:
                    best, least = i, cost
        if best < 0:
            if count == len(groups):
                continue
            best, count = count, count + 1
            _start(groups[best], echo, config)
        group = groups[best]
        group.weight += echo.weight
        group.sum_x += echo.weight * echo.x_m
        group.sum_y += echo.weight * echo.y_m
        group.sum_z += echo.weight * echo.z_m
        if has_speed:
            group.sum_speed += echo.weight * echo.speed_mps
            group.timed += echo.weight
    return count


@jit
def _move(group: Any, dt_s: float, config: Any) -> None:
    """An alpha-beta filter towards the points' centre and their mean Doppler."""
    if group.weight == 0:
        kept = 1 - _gain(dt_s, config.coast_s)
        group.vx_mps, group.vy_mps = kept * group.vx_mps, kept * group.vy_mps
        return
    is_new = group.seen_s == 0
    group.recent += _gain(dt_s, min(STRENGTH_S, group.seen_s)) * (group.weight - group.recent)
    seen_s = dt_s * min(group.weight / max(group.strength, config.half_points), 1.0)
    dx_m, dy_m = group.sum_x / group.weight - group.x_m, group.sum_y / group.weight - group.y_m
    alpha = 1.0 if is_new else _gain(seen_s, config.position_s)
    group.x_m += alpha * dx_m
    group.y_m += alpha * dy_m
    group.z_m += alpha * (group.sum_z / group.weight - group.z_m)
    if not is_new:
        group.vx_mps += alpha * dx_m / (config.velocity_s + dt_s)
        group.vy_mps += alpha * dy_m / (config.velocity_s + dt_s)
    if group.timed > 0:
        gain = 1.0 if is_new else _gain(seen_s, config.doppler_s)
        change_mps = gain * (group.sum_speed / group.timed - group.radial_mps)
        group.vx_mps += change_mps * group.sin
        group.vy_mps += change_mps * group.cos
        group.radial_mps += change_mps
    speed_mps = np.sqrt(group.vx_mps**2 + group.vy_mps**2)
    gain = 1.0 if is_new else _gain(seen_s, config.pace_s)
    group.pace_mps += gain * (speed_mps - group.pace_mps)


@jit
def _ghostliness(group: Any, source: Any, config: Any) -> float:
    """0 to 1. A ghost's path is longer than its source's, loses power, and changes in step.

    In step means at the source's radial speed, or at that of its image in a wall between the two.
    A group that is close to the source is a companion, as a wall would need more room.
    """
    if source.range_m >= group.range_m or not source.is_person:
        return 0.0
    dx_m, dy_m = group.x_m - source.x_m, group.y_m - source.y_m
    turn = 2 * (source.vx_mps * dx_m + source.vy_mps * dy_m) / (dx_m**2 + dy_m**2 + 1e-9)
    vx_mps, vy_mps = source.vx_mps - turn * dx_m, source.vy_mps - turn * dy_m
    image_mps = vx_mps * group.sin + vy_mps * group.cos
    apart_mps = min(abs(group.radial_mps - source.radial_mps), abs(group.radial_mps - image_mps))
    moving = min(source.pace_mps / MOVING_MPS, 1.0)
    weaker = _below(group.recent, config.ghost_ratio * source.recent)
    clear = 1 - _below(np.sqrt(dx_m**2 + dy_m**2), config.ghost_m)
    return moving * weaker * clear * _below(apart_mps, config.ghost_mps)


@jit
def _weigh(group: Any, others: Array, crowd: Any, look_s: float, config: Any) -> float:
    """0 to 1: how much of a sighting the group's points in this frame are."""
    if group.weight == 0:
        return 0.0
    ghost = strongest = 0.0
    for other in others:
        if other.is_person:
            ghost = max(ghost, _ghostliness(group, other, config))
            strongest = max(strongest, other.strength)
    # The more walkers there are, the likelier it is that one of them is in step by chance.
    ghost /= 1 + config.crowd_gain * max(crowd.people - group.is_person - 1, 0)
    group.ghost += _gain(look_s, min(config.ghost_s, group.seen_s)) * (ghost - group.ghost)
    group.seen_s += look_s
    # Boards differ in their numbers of points. So one point counts if there are no others, and
    # many are needed beside a strong person.
    elsewhere = max(crowd.strength - group.strength, crowd.weight - group.weight, 0.0)
    share = config.keep_share if group.is_person else config.half_share
    half = min(1 + config.clutter_gain * elsewhere, config.half_points) + share * strongest
    seen = group.weight**2 / (group.weight**2 + half**2)
    return seen * _below(group.ghost, config.ghost_limit) ** 3


@jit
def _hold_s(group: Any, others: Array, config: Any) -> float:
    """Somebody who vanishes while walking has left, unless they are behind somebody else.

    Somebody who had come to rest is still there.
    """
    hidden = 0.0
    for other in others:
        if other.is_person and other.range_m < group.range_m and other.weight > 0:
            hidden = max(hidden, _below(other.x_m * group.cos - other.y_m * group.sin, SHADOW_M))
    still = _below(group.pace_mps, config.still_mps)
    settled = min(group.evidence_s / config.settled_s, 1.0)
    return config.moving_hold_s + settled * (hidden * config.hidden_s + still * config.still_hold_s)


@jit
def _judge(group: Any, others: Array, crowd: Any, dt_s: float, config: Any) -> None:
    """Count this frame as evidence for a candidate, or towards the end of a person."""
    look_s = min(dt_s, LOOK_S)
    seen = _weigh(group, others, crowd, look_s, config)
    if not group.is_person:  # ghosts and limbs need somebody else, so they are less likely alone
        group.evidence_s *= 1 - _gain(dt_s, config.company_s if crowd.people else config.alone_s)
    group.evidence_s += seen * look_s
    group.is_person |= group.evidence_s >= config.confirm_s
    group.spent += dt_s * (1 - seen) / _hold_s(group, others, config)
    group.spent *= 1 - _gain(seen * look_s, config.refill_s)


@jit
def _is_double(group: Any, others: Array, dt_s: float, config: Any) -> bool:
    """Whether a group with more evidence is in the same place; for a person, for some time."""
    nearest = np.inf
    for other in others:
        if other.spent < 1 and other.evidence_s > group.evidence_s:
            nearest = min(nearest, _distance(other, group))
    group.shared_s = max(group.shared_s + (dt_s if nearest < config.merge**2 else -dt_s), 0.0)
    return group.shared_s > config.merge_s if group.is_person else nearest < config.clearance**2


@jit
def step(groups: Array, crowd: Any, echoes: Array, dt_s: float, config: Any) -> None:
    """Advance groups[: crowd.groups] by one frame of ECHOs."""
    for i in range(crowd.groups):
        groups[i].x_m += groups[i].vx_mps * min(dt_s, PAUSE_S)
        groups[i].y_m += groups[i].vy_mps * min(dt_s, PAUSE_S)
        _expect(groups[i], config)
    count = _gather(groups, crowd.groups, echoes, config)
    present, gain = groups[:count], _gain(min(dt_s, LOOK_S), STRENGTH_S)
    crowd.people, crowd.weight = 0, 0.0
    for group in present:
        _move(group, dt_s, config)
        group.strength += gain * (group.weight - group.strength)
        crowd.people += group.is_person
        crowd.weight += group.weight
    crowd.strength += gain * (crowd.weight - crowd.strength)
    for group in present:
        _judge(group, present, crowd, dt_s, config)
    for group in present:
        faded = group.weight == 0 and group.evidence_s < LEAST_EVIDENCE * config.confirm_s
        if faded or _is_double(group, present, dt_s, config):
            group.spent = 1.0
    kept = 0
    for i in range(count):
        if groups[i].spent < 1:
            if kept != i:
                groups[kept] = groups[i]
            kept += 1
    crowd.groups = kept
