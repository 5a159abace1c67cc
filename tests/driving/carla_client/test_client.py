import os
import socket
import threading
from typing import get_args

import carla
import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.driving.config import Traffic, Weather
from radarlib.driving.rollout import drive_routes
from radarlib.driving.tasks import SPEED_MPS, X_M, Y_M, Task
from radarlib.driving.worlds import open_world

TASK = Task("Town01", "HardRainNoon", Traffic(cars=3, pedestrians=4), turning=True)
AHEAD = np.array([3])


def pointed_at(world, host, port, **more):
    settings = world.carla.model_copy(update={"host": host, "port": port, **more})
    return world.model_copy(update={"carla": settings})


def test_every_weather_is_a_carla_preset():
    for name in get_args(Weather):
        assert isinstance(getattr(carla.WeatherParameters, name), carla.WeatherParameters)


def test_a_scene_has_its_town_weather_traffic_and_picture(server, carla_world):
    with open_world(carla_world, [TASK]) as (env,):
        env.reset(seed=0)
        observation, *_ = env.step(AHEAD)
        assert server.loads == ["Town01"]
        assert server.world.weather == carla.WeatherParameters.HardRainNoon
        assert [car.active for car in server.world.having("vehicle")] == [False, True, True, True]
        assert [each.active for each in server.world.having("controller")] == [True] * 4
        assert observation in env.observation_space
        assert observation["image"][0, 0, 0].tolist() == [200, 0, server.frame % 256]
        assert observation["image"][0, 0, -1].tolist() == [200, 100, server.frame % 256]
    assert server.is_clean()


@pytest.mark.parametrize("turning", [False, True])
def test_steering_towards_the_route_completes_it(server, carla_world, turning):
    with open_world(carla_world, [TASK._replace(turning=turning)]) as (env,):

        def driver(observation):
            car = server.world.having("vehicle")[0]
            at_m, heading = car.at.conjugate(), -np.radians(car.yaw)
            aim_m = env.route_m[0, min(np.abs(env.route_m[0] - at_m).argmin() + 8, 127)]
            left = np.angle((aim_m - at_m) * np.exp(-1j * heading))
            steering = 0 if left > 0.15 else 2 if left < -0.15 else 1
            return np.array([3 * steering + (observation["speed_mps"][0] > 4)])

        outcome = drive_routes(env, driver, routes=2, seed=1, discount=1.0)
    assert outcome["completed"].all()
    assert (outcome["discounted"] > 45).all()


def test_several_collision_events_cost_one_penalty(server, carla_world):
    with open_world(carla_world, [TASK]) as (env,):
        env.reset(seed=0)
        assert not env.step(AHEAD)[2][0]
        server.crashing = True
        observation, reward, terminated, _, info = env.step(AHEAD)
        assert terminated[0] and info["collided"][0]
        cost = carla_world.reward.per_kmh_of_impact * 3.6 * observation["speed_mps"][0]
        assert cost > 5 and reward[0] == pytest.approx(-cost, abs=1)
        server.crashing = False
        env.step(AHEAD)
        assert not env.step(AHEAD)[2][0]


def test_cars_take_turns_and_resume_where_they_were(server, carla_world):
    tasks = [TASK, TASK._replace(weather="ClearNoon"), TASK._replace(town="Town02")]
    with open_world(carla_world, tasks) as envs:
        envs[0].reset(seed=0)
        for _ in range(4):
            envs[0].step(AHEAD)
        before = envs[0].simulator.measurements[0].copy()
        envs[1].reset(seed=1)
        envs[2].reset(seed=2)
        server.refuse_every = 10**6
        envs[0].step(np.array([4]))  # coasting
        after = envs[0].simulator.measurements[0]
        assert server.loads == ["Town01", "Town02", "Town01"]
        assert server.world.weather == carla.WeatherParameters.HardRainNoon
    assert after[SPEED_MPS] == pytest.approx(before[SPEED_MPS], rel=1e-4)
    moved_m = np.hypot(*(after - before)[[X_M, Y_M]])
    assert moved_m == pytest.approx(before[SPEED_MPS] * carla_world.step_s, rel=1e-3)


def test_an_interrupt_leaves_the_server_clean(server, carla_world):
    with pytest.raises(KeyboardInterrupt), open_world(carla_world, [TASK]) as (env,):
        env.reset(seed=0)
        raise KeyboardInterrupt
    assert server.is_clean()


def test_a_server_left_frozen_is_recovered(server, carla_world):
    server.world.synchronous, server.world.tick_s = True, 0.1
    with open_world(carla_world, [TASK]) as (env,):
        env.reset(seed=0)
    assert server.loads == ["Town01"] and server.is_clean()


def test_an_actor_that_vanished_does_not_stop_the_clean_up(server, carla_world):
    with pytest.warns(match="actor not found"), open_world(carla_world, [TASK]) as (env,):
        env.reset(seed=0)
        del server.world.actors[server.world.having("walker")[0].id]
    assert server.is_clean()


def test_a_server_that_dies_reports_the_first_error(server, carla_world):
    with (
        pytest.warns(match="cleaning up"),
        pytest.raises(RuntimeError, match="time-out"),
        open_world(carla_world, [TASK]) as (env,),
    ):
        env.reset(seed=0)
        server.alive = False
        env.step(AHEAD)


@pytest.mark.parametrize(
    ("fault", "town", "error", "message"),
    [
        ({}, "Town99", InputError, "no Town99, only Town01"),
        ({"refuse_every": 1}, "Town01", InputError, "no turning route"),
        ({"renders": False}, "Town01", TimeoutError, "no camera image"),
    ],
)
def test_faults_are_named(server, carla_world, fault, town, error, message):
    vars(server).update(fault)
    task = TASK._replace(town=town)
    with pytest.raises(error, match=message), open_world(carla_world, [task]) as (env,):
        env.reset(seed=0)
    assert server.is_clean()


@pytest.mark.parametrize("version", ["0.9.15", "294096e"])
def test_a_server_of_another_version_works_with_a_warning(server, carla_world, version):
    server.version = version
    warning = pytest.warns(UserWarning, match=f"is {version}, but the client is 0.9.16")
    with warning, open_world(carla_world, [TASK]) as (env,):
        assert env.reset(seed=0)[0]["image"].any()


def test_a_second_run_waits_for_the_server(server, carla_world):
    order = []

    def second():
        with open_world(carla_world, [TASK]):
            order.append("second")

    with open_world(carla_world, [TASK]):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.2)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def test_an_unreachable_server_gets_a_clear_error(carla_world):
    with socket.socket() as reserved:  # bound but not listening, so nothing else can be there
        reserved.bind(("127.0.0.1", 0))
        host, port = reserved.getsockname()
        with (
            pytest.raises(InputError, match=f"no CARLA server answers at {host}:{port}"),
            open_world(pointed_at(carla_world, host, port), [TASK]),
        ):
            pass


@pytest.mark.slow
def test_every_experiment_runs_in_carla(server, carla_world, config, small_agent):
    from radarlib.driving.experiments import adapt, evaluate, train

    common = {"seed": 0, "split": config.seen, "world": carla_world, "agent": small_agent}
    training = config.training.model_copy(update={"steps": 30, "tasks": 2})
    weights = train("meta", **common, training=training)["weights"]
    assert not np.array_equal(weights, train("random", **common, training=training)["weights"])
    server.maps_sent.clear()
    assert adapt(weights, 0.01, **common, tasks=2, updates=2)["reward"].shape == (2, 2)
    server.maps_sent.clear()
    evaluation = config.evaluation.model_copy(update={"tasks": 2, "routes_per_task": 1})
    assert evaluate(weights, **common, evaluation=evaluation)["completed"].shape == (2, 1)
    assert server.is_clean()


@pytest.mark.skipif("RADARLIB_CARLA" not in os.environ, reason="RADARLIB_CARLA names no server")
def test_a_live_server(world):
    """RADARLIB_CARLA=host:port. This loads Town01 there, and so removes whatever is running."""
    host, port = os.environ["RADARLIB_CARLA"].rsplit(":", 1)
    live = pointed_at(world.model_copy(update={"simulator": "carla"}), host, int(port))
    with open_world(live, [TASK]) as (env,):
        first, _ = env.reset(seed=0)
        steps = [env.step(AHEAD) for _ in range(6)]
    assert first["image"].std() > 5
    assert max(observation["speed_mps"][0] for observation, *_ in steps) > 1
    assert sum(reward[0] for _, reward, *_ in steps) > 0
    left = carla.Client(host, int(port)).get_world()
    assert not left.get_settings().synchronous_mode
    assert not left.get_actors().filter("sensor.*")
