import numpy as np
import pytest
from matplotlib.path import Path

from radarlib.driving.builtin import motion, town
from radarlib.driving.builtin.camera import WEATHERS, draw_boxes, draw_ground
from radarlib.driving.config import Weather
from radarlib.driving.tasks import COAST, FOOTPRINT, LEFT, RIGHT, THROTTLE
from radarlib.driving.worlds import builtin_env

CLEAR = np.array([1, 1, 1, 0, 0, 0, 0, 0, 1e9])  # white light, a black sky and no haze
LENS = np.array([100.0, 25, 2])


def box(x_m, y_m, half_x_m, half_y_m, height_m=3, colour=(1, 0, 0), velocity=(0, 0)):
    return [x_m, y_m, half_x_m, half_y_m, height_m, *colour, *velocity]


def test_every_weather_can_be_drawn():
    assert set(WEATHERS) == set(Weather.__args__)


def test_a_town_follows_from_its_seed():
    again = town.generate_town.__wrapped__(1)
    assert np.array_equal(again.buildings, town.generate_town(1).buildings)
    assert not np.allclose(again.roads_m, town.generate_town(2).roads_m)
    assert not np.allclose(again.colours, town.generate_town(2).colours)


def test_routes_stay_in_their_own_lane_and_turn_as_asked(world, tasks):
    env = builtin_env(world, tasks)
    for seed in range(3):
        for car, task in enumerate(tasks):
            route = env.simulator.place(car, task, np.random.default_rng([seed, car]))
            steps_m, place = np.diff(route.points_m), town.generate_town(task.town)
            quarters = {LEFT: 1, RIGHT: -1}.get(route.turn, 0)
            assert bool(quarters) == task.turning
            assert np.angle(steps_m[-1] / steps_m[0]) == pytest.approx(quarters * np.pi / 2)
            for at_m, step_m in zip(route.points_m[:-1] + steps_m / 2, steps_m, strict=True):
                pose = np.array([at_m.real, at_m.imag, 0, np.angle(step_m)])
                assert motion.overlaps(pose, place.ground, FOOTPRINT) == (0, 0)
                assert not motion.hits_any(pose, place.buildings)
            others = env.simulator.others[car]
            assert len(others) == task.traffic.cars + task.traffic.pedestrians
            assert not motion.hits_any(env.simulator.poses[car], others)


@pytest.mark.parametrize(
    ("lanes_left", "expected"), [(-0.5, (0, 0)), (0.5, (0, 1)), (0, (0, 0.5)), (-1, (0.5, 0))]
)
def test_overlaps_across_the_road(lanes_left, expected):
    place = town.generate_town(1)
    pose = np.array([30, place.roads_m[1, 0] + lanes_left * place.lane_m, 0, 0])
    assert motion.overlaps(pose, place.ground, FOOTPRINT) == expected


def test_the_car_accelerates_and_turns_as_in_closed_form():
    straight, turning = np.zeros(4), np.array([0, 0, 4.0, 0])
    for _ in range(20):
        motion.move_car(straight, 0, THROTTLE, 0.1)
        motion.move_car(turning, 1, COAST, 0.1)
    assert straight[0] == pytest.approx(motion.ACCELERATIONS_MPS2[THROTTLE] * 2**2 / 2)
    radius_m = motion.TURNING_RADIUS_M
    assert np.hypot(turning[0], turning[1] - radius_m) == pytest.approx(radius_m, rel=1e-3)


def test_touching_agrees_with_matplotlibs_polygons():
    def rectangle(centre, half_x, half_y, heading=0):
        x, y = np.array([[1, 1, -1, -1, 1], [1, -1, -1, 1, 1]])
        corners = centre + (x * half_x + 1j * y * half_y) * np.exp(1j * heading)
        return Path(np.column_stack([corners.real, corners.imag]))

    draws = np.random.default_rng(0).uniform((-5, -5, 0.2, 0.2, 0), (5, 5, 3, 3, 7), (300, 5))
    for x_m, y_m, half_x_m, half_y_m, heading in draws:
        car = rectangle(0, motion.HALF_LENGTH_M, motion.HALF_WIDTH_M, heading)
        expected = car.intersects_path(rectangle(complex(x_m, y_m), half_x_m, half_y_m))
        pose = np.array([0, 0, 0, heading])
        assert motion.touches(pose, x_m, y_m, half_x_m, half_y_m) == expected


def test_traffic_queues_behind_a_standing_car():
    others = np.array([box(x_m, 0, 2, 1, velocity=(5, 0)) for x_m in (-20, -40, 10)], float)
    for _ in range(100):
        motion.move_others(others, np.zeros(4), 0.1)
    first, second, ahead = others[:, town.X]
    assert -12 < first < -5 and -12 < second - first < -4
    assert ahead == pytest.approx(60)


def test_a_box_appears_where_a_pinhole_projects_it_and_hides_what_is_behind():
    image, depths_m = np.zeros((100, 200, 3), np.uint8), np.full((100, 200), np.inf, np.float32)
    boxes = np.array([box(11, 1, 1, 1), box(20, 2, 1, 1, colour=(0, 1, 0))], float)
    draw_boxes(image, depths_m, np.zeros(4), LENS, boxes, CLEAR)
    rows, columns = np.nonzero(image[..., 0])
    assert (rows.min(), rows.max() + 1) == (25 - 100 * 1 / 10, 25 + 100 * 2 / 10)
    assert (columns.min(), columns.max() + 1) == (100 - 100 * 2 / 10, 100)
    assert not image[..., 1].any()


def test_the_ground_appears_where_a_pinhole_projects_it():
    ground, colours = np.zeros((400, 400), np.uint8), np.zeros((8, 3))
    ground[:, 208:], colours[1] = 1, 1  # white from 2 m to the left of the car
    image = np.zeros((100, 200, 3), np.uint8)
    draw_ground(image, np.array([10.0, 50, 0, 0]), LENS, ground, colours, CLEAR)
    for row in (40, 60, 99):  # an edge as far aside as the eye is high runs at 45 degrees
        assert np.count_nonzero(image[row, :, 0]) == pytest.approx(100 - (row + 0.5 - 25), abs=0.6)
