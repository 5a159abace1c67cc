import numpy as np
import pytest
from PIL import Image

from radarlib.driving.animation import CAPTION_PX, PAUSE_MS, save_drive
from radarlib.driving.network import initial_weights, layout
from radarlib.driving.report import curve, finer, route_scores


def test_a_curve_averages_stretches_and_ends_at_the_last_step():
    table = curve(np.arange(6.0), steps_per_update=20, points=3)
    assert table.to_dict("list") == {"step": [40, 80, 120], "reward": [0.5, 2.5, 4.5]}
    assert len(curve(np.arange(2.0), 20, points=25)) == 2


def test_route_scores_are_shares_of_routes():
    routes = {
        "completed": np.array([[1, 1], [0, 1]]),
        "collided": np.array([[0, 0], [1, 0]]),
        "discounted": np.array([[9, 7], [-4, 8]]),
        "steps": np.array([[10, 20], [30, 40]]),
        "braking": np.array([[0, 0], [30, 0]]),
        "off_lane": np.array([[5, 0], [0, 5]]),
    }
    scores = route_scores(routes, np.array([True, False]))
    assert list(scores.values()) == [0.75, 0.25, 1, 5, 0.3, 0.1]
    assert np.isnan(route_scores(routes, np.zeros(2, bool))["completed_without_traffic"])


def test_the_animation_shows_a_route_to_its_end(small_agent, world, tasks, tmp_path):
    agent = small_agent.model_copy(update={"controller": False})
    weights = initial_weights(layout(agent, world.camera), np.random.default_rng(0))
    weights[-6:] = 50, 0, 0, 50, 0, 0  # left, with the throttle down
    save_drive(tmp_path / "drive.gif", weights, tasks[:1], world, agent)
    camera = finer(world.camera)
    with Image.open(tmp_path / "drive.gif") as gif:
        assert gif.size == (camera.width_px, CAPTION_PX + 2 * camera.height_px)
        assert gif.n_frames > 3
        gif.seek(gif.n_frames - 1)
        assert gif.info["duration"] == pytest.approx(PAUSE_MS)
