from collections import Counter

import carla
import numpy as np
import pytest

from radarlib.driving.carla_client.roads import find_crossings, overlaps, plan_route
from radarlib.driving.tasks import LEFT, RIGHT, STRAIGHT


def test_a_crossroads_has_three_ways_from_each_arm(town_map):
    turns = Counter(crossing.turn for crossing in find_crossings(town_map))
    assert turns == {LEFT: 4, STRAIGHT: 4, RIGHT: 4}


def test_routes_keep_right_and_turn_as_they_say(town_map):
    crossings = find_crossings(town_map)
    assert crossings
    for crossing in crossings:
        route, _ = plan_route(crossing, 30, 40)
        steps_m = np.diff(route.points_m)
        assert np.abs(steps_m).max() < 1.5
        assert np.angle(steps_m[-1] / steps_m[0]) == pytest.approx(
            {LEFT: np.pi / 2, STRAIGHT: 0, RIGHT: -np.pi / 2}[route.turn], abs=0.01
        )
        start_m = route.points_m[0] * abs(steps_m[0]) / steps_m[0]  # seen along the first road
        assert start_m.imag == pytest.approx(-2, abs=0.01)
        assert start_m.real == pytest.approx(-30, abs=3)
        assert start_m.real + route.junction_m[0] == pytest.approx(-9, abs=1.5)


@pytest.mark.parametrize(
    ("x_m", "y_m", "yaw_deg", "expected"),
    [
        (-30, 2, 0, (0, 0)),  # in CARLA's frame, y points to the right of x
        (-30, -2, 0, (0, 1)),
        (-30, -2, 180, (0, 0)),
        (-30, 0, 0, (0, 0.5)),
        (-30, 4, 0, (0.5, 0)),
        (-30, 20, 0, (1, 0)),
        (0, -2, 0, (0, 0)),  # the wrong side, but inside the junction
    ],
)
def test_overlaps(town_map, x_m, y_m, yaw_deg, expected):
    pose = carla.Transform(carla.Location(x_m, y_m), carla.Rotation(yaw=yaw_deg))
    assert overlaps(town_map, pose, carla.Vector3D(2.4, 1, 0.7)) == expected
