import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from radarlib.base import InputError
from radarlib.driving.builtin.scripted import Scripted, circling, standing
from radarlib.driving.env import DrivingEnv
from radarlib.driving.rollout import drive_routes
from radarlib.driving.tasks import FOLLOW, LEFT, Route
from radarlib.driving.worlds import builtin_env


class Replay:
    """A simulator that reports the given measurements, on 60 m of the x axis."""

    def __init__(self, *rows):
        self.rows, self.measurements = iter(rows), np.zeros((1, 6))

    def place(self, car, task, rng):
        self.measurements[:] = 0
        return Route(np.array([0, 60 + 0j]), LEFT, (30, 40))

    def drive(self, actions, moving):
        if moving[0]:
            self.measurements[0] = next(self.rows)

    def images(self):
        return np.zeros((1, 8, 8, 3), np.uint8)


def replay(world, task, *rows, steps=None):
    env = DrivingEnv(Replay(*rows), world, [task])
    env.reset(seed=0)
    return [env.step(np.array([0])) for _ in range(steps or len(rows))]


def test_the_reward_has_the_posters_five_terms(world, tasks):
    weights = {
        "per_metre": 1,
        "per_kmh_gained": 0.05,
        "per_kmh_of_impact": 2,
        "sidewalk": 2,
        "opposite_lane": 3,
    }
    steps = replay(
        world.model_copy(update={"reward": world.reward.model_copy(update=weights)}),
        tasks[0],
        (2.2, 1, 0, 0, 0, 0),
        (2.2, 3, 5, 0, 0, 0),  # 18 km/h
        (2.2, 3, 5, 0, 0.5, 0),
        (2.2, 3, 5, 0, 0.5, 0),  # only a change of overlap counts
        (2.2, 3, 5, 0, 0, 1),
        (1.2, 3, 0, 1, 0, 1),  # stopped by what it hit
    )
    expected = [2.2, 0.9, -1, 0, 1 - 3, -1 - 0.9 - 2 * 18]
    assert [step[1][0] for step in steps] == pytest.approx(expected)


@pytest.mark.parametrize("speed_mps", [0, 2, 8])
@pytest.mark.parametrize(("y_m", "collided"), [(0, 1), (51, 0)])
def test_colliding_and_leaving_cost_by_the_speed(world, tasks, speed_mps, y_m, collided):
    _, last = replay(
        world, tasks[0], (0, 0, speed_mps, 0, 0, 0), (0, y_m, speed_mps, collided, 0, 0)
    )
    assert last[1][0] == pytest.approx(-world.reward.per_kmh_of_impact * 3.6 * speed_mps)


@pytest.mark.parametrize(
    ("kind", "swap"),
    [("steering", [6, 7, 8, 3, 4, 5, 0, 1, 2]), ("pedals", [2, 1, 0, 5, 4, 3, 8, 7, 6])],
)
def test_crossed_controls_swap_actions_and_show_in_no_picture(world, tasks, kind, swap):
    plain, crossed = (
        builtin_env(world, [task._replace(crossed=each) for task in tasks[:4]])
        for each in ("nothing", kind)
    )
    plain.reset(seed=0), crossed.reset(seed=0)
    for steering, pedal in np.random.default_rng(0).choice(3, (40, 2), p=(0.6, 0.3, 0.1)):
        seen, reward, *_ = plain.step(np.full(4, 3 * steering + pedal))
        alike, same, *_ = crossed.step(np.full(4, swap[3 * steering + pedal]))
        assert np.array_equal(seen["image"], alike["image"]) and np.array_equal(reward, same)


def test_routes_count_the_steps_spent_braking_and_out_of_the_lane(world, tasks):
    env = builtin_env(world, [task for task in tasks if task.traffic.cars == 0][:2])
    stands, careful, wrong = (
        drive_routes(env, driver, 2, 0, 1.0)
        for driver in (standing, Scripted(env), Scripted(env, left_m=4))
    )
    assert np.array_equal(stands["braking"], stands["steps"]) and stands["steps"].min() > 50
    assert (careful["off_lane"] < 0.1 * careful["steps"]).all()
    assert (wrong["off_lane"] > 0.4 * wrong["steps"]).all()


@pytest.mark.parametrize(
    ("row", "expected"),  # terminated, truncated, completed, collided
    [
        ((20, 1, 5, 0, 0, 0), (False, False, False, False)),
        ((20, 1, 5, 1, 0, 0), (True, False, False, True)),
        ((20, 51, 5, 0, 0, 0), (True, False, False, False)),
        ((60.1, 0, 5, 0, 0, 0), (False, True, True, False)),
        ((60.1, 0, 5, 1, 0, 0), (True, False, False, True)),
    ],
)
def test_how_episodes_end(world, tasks, row, expected):
    ((_, _, terminated, truncated, info),) = replay(world, tasks[0], row)
    assert (terminated, truncated, info["completed"], info["collided"]) == expected


def test_the_step_after_an_end_only_restarts(world, tasks):
    _, (observation, reward, terminated, _, info) = replay(
        world, tasks[0], (20, 1, 5, 1, 1, 0), steps=2
    )
    assert not (observation["speed_mps"] or reward or terminated or info["collided"])


def test_the_command_shows_only_around_the_junction(world, tasks):
    places_m = 29 - world.command_m, 31 - world.command_m, 39, 41
    steps = replay(world, tasks[0], *[(x_m, 0, 0, 0, 0, 0) for x_m in places_m])
    assert [step[0]["command"][0] for step in steps] == [FOLLOW, LEFT, LEFT, FOLLOW]


def test_standing_times_out_under_a_gymnasium_wrapper(world, tasks):
    env = RecordEpisodeStatistics(builtin_env(world, tasks[:1]))
    observation, info = env.reset(seed=0)
    while "episode" not in info:
        observation, _, terminated, truncated, info = env.step(standing(observation))
    allowed_s = env.unwrapped.length_m[0] / (world.slowest_kmh / 3.6)
    assert truncated[0] and not terminated[0] and not info["completed"][0]
    assert info["episode"]["l"][0] == np.ceil(allowed_s / world.step_s)


def test_a_car_drives_the_same_alone_as_in_a_batch(world, tasks):
    batch, alone = builtin_env(world, tasks[:4]), builtin_env(world, tasks[3:4])
    batch.reset(seed=10), alone.reset(seed=13)
    batch.action_space.seed(0)
    for _ in range(150):
        actions = batch.action_space.sample() // 3 * 3
        (many, rewards, *_), (one, reward, *_) = batch.step(actions), alone.step(actions[3:])
        assert many in batch.observation_space
        assert np.array_equal(many["image"][3], one["image"][0])
        assert rewards[3] == pytest.approx(reward[0])


def test_weather_changes_only_the_picture(world, tasks):
    dry, wet = (
        builtin_env(world, [task._replace(weather=weather) for task in tasks[:4]])
        for weather in ("ClearNoon", "HardRainNoon")
    )
    dry.reset(seed=0), wet.reset(seed=0)
    for _ in range(60):
        (bright, reward, *_), (dark, same, *_) = (env.step(np.full(4, 3)) for env in (dry, wet))
        assert np.array_equal(reward, same)
        assert bright["image"].mean() > dark["image"].mean()


@pytest.mark.parametrize("actions", [[9, 0], [-1, 0], [0], [0.5, 1], [[0, 1]]])
def test_bad_actions_are_refused(world, tasks, actions):
    env = builtin_env(world, tasks[:2])
    with pytest.raises(InputError, match="reset before step"):
        env.step([0, 0])
    env.reset()
    with pytest.raises(InputError, match="2 integers from 0 to 8"):
        env.step(actions)


def test_careful_driving_completes_routes_and_earns_most(config, world, tasks):
    env = builtin_env(world, tasks)
    careless = Scripted(env, heeds_traffic=False), Scripted(env, left_m=4), standing, circling
    careful, *others = (
        drive_routes(env, driver, 2, 0, config.agent.discount)
        for driver in (Scripted(env), *careless)
    )
    empty = np.array([task.traffic.cars + task.traffic.pedestrians == 0 for task in tasks])
    assert careful["completed"][empty].all()
    assert careful["completed"].mean() > 0.85 and careful["collided"].mean() < 0.05
    for other in others:
        assert careful["discounted"].mean() > other["discounted"].mean()
