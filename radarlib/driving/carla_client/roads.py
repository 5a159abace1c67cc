"""Routes and overlaps on a CARLA map. Nothing here needs a server.

CARLA's frame is left-handed, so y and the yaw change sign on the way in.
"""

import math
from typing import NamedTuple

import carla
import numpy as np

from radarlib.driving.tasks import FOOTPRINT, LEFT, RIGHT, STRAIGHT, Route

SPACING_M = 1.0  # between the waypoints of a route
MOST_POINTS = 60  # before, in or after a junction
FEWEST_POINTS = 10  # before or after it


class Crossing(NamedTuple):
    """One way through a junction, as waypoints in driving order."""

    before: list[carla.Waypoint]
    inside: list[carla.Waypoint]
    after: list[carla.Waypoint]
    turn: int


def position_m(location: carla.Location) -> complex:
    return complex(location.x, -location.y)


def _follow(first: carla.Waypoint, forwards: bool = True) -> list[carla.Waypoint]:
    """Waypoints from `first` along its lane, until that enters or leaves a junction, or ends."""
    path = [first]
    while len(path) < MOST_POINTS:
        options = path[-1].next(SPACING_M) if forwards else path[-1].previous(SPACING_M)
        if not options or options[0].is_junction != first.is_junction:
            break
        path.append(options[0])
    return path


def find_crossings(town: carla.Map) -> list[Crossing]:
    """Every way through a junction that is clearly straight or a turn, with room on both sides."""
    entries = {}  # the last waypoint of each lane that leads into a junction
    for point in town.generate_waypoints(SPACING_M):
        if not point.is_junction and any(ahead.is_junction for ahead in point.next(2 * SPACING_M)):
            last = _follow(point)[-1]
            entries[last.road_id, last.lane_id] = last
    crossings = []
    for _, entry in sorted(entries.items()):
        for branch in entry.next(SPACING_M):
            if not branch.is_junction:
                continue
            inside = _follow(branch)
            exits = [point for point in inside[-1].next(SPACING_M) if not point.is_junction]
            if not exits:
                continue
            before, after = _follow(entry, forwards=False)[::-1], _follow(exits[0])
            yaws_deg = entry.transform.rotation.yaw, after[0].transform.rotation.yaw
            left_deg = math.remainder(yaws_deg[0] - yaws_deg[1], 360)
            turn = STRAIGHT if abs(left_deg) < 20 else LEFT if left_deg > 0 else RIGHT
            clear = turn == STRAIGHT or 45 < abs(left_deg) < 135
            if clear and min(len(before), len(after)) >= FEWEST_POINTS:
                crossings.append(Crossing(before, inside, after, turn))
    return crossings


def plan_route(
    crossing: Crossing, before_m: float, after_m: float
) -> tuple[Route, list[carla.Waypoint]]:
    """A route whose ends are so far from the junction's middle, or as far as its roads allow."""
    before, after = (
        max(round(leg_m / SPACING_M - len(crossing.inside) / 2), FEWEST_POINTS)
        for leg_m in (before_m, after_m)
    )
    approach = crossing.before[-before:]
    waypoints = approach + crossing.inside + crossing.after[:after]
    points_m = np.array([position_m(point.transform.location) for point in waypoints])
    along_m = np.abs(np.diff(points_m)).cumsum()
    junction_m = along_m[len(approach) - 1], along_m[len(approach) + len(crossing.inside) - 1]
    return Route(points_m, crossing.turn, junction_m), waypoints


def overlaps(town: carla.Map, pose: carla.Transform, extent: carla.Vector3D) -> tuple[float, float]:
    """The shares of a car's footprint that are off the road, and in an oncoming lane.

    Inside a junction lanes cross and leave gaps between them, so only a sidewalk counts there.
    """
    in_junction = town.get_waypoint(pose.location).is_junction
    forward, right = pose.get_forward_vector(), pose.get_right_vector()
    off_road = opposite = 0
    for ahead, aside in FOOTPRINT.tolist():
        offset = forward * (ahead * extent.x) + right * (aside * extent.y)
        point = pose.location + carla.Location(offset)
        lane = town.get_waypoint(point, project_to_road=False, lane_type=carla.LaneType.Any)
        if lane is None:
            off_road += not in_junction
        elif lane.lane_type == carla.LaneType.Sidewalk:
            off_road += 1
        elif lane.lane_type == carla.LaneType.Driving and not (in_junction or lane.is_junction):
            opposite += lane.transform.get_forward_vector().dot(forward) < 0
    return off_road / len(FOOTPRINT), opposite / len(FOOTPRINT)
