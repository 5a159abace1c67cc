"""The shipped tracker, on simulated scenes that no fit has seen."""

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.clouds import Clouds, CloudSensor
from radarlib.detection.clouds.neighbours import score_by_neighbours
from radarlib.live import Tracker
from radarlib.simulate.clouds import CloudScene, simulate_clouds
from radarlib.simulate.routes import Waypoint
from radarlib.training.groups import Labelled

TO_AND_FRO = [Waypoint(4 * leg, (-1, 0.5)[leg % 2], (1.5, 5)[leg % 2]) for leg in range(9)]


def tracked(script, seconds=30, **scene):
    recording = simulate_clouds(CloudScene(**scene), script, seconds, seed=77)
    return Tracker(recording.sensor).process(Clouds(*Labelled.of(recording)[1:3])), recording.labels


@pytest.mark.parametrize("frame_period_s", [0.033, 0.1, 0.25])
@pytest.mark.parametrize("points", [4, 20, 130])
def test_a_walker_is_one_track_at_any_rate_and_density(frame_period_s, points):
    block, labels = tracked([TO_AND_FRO], frame_period_s=frame_period_s, points=points)
    assert (block.frames["count"] == 1).mean() > 0.95 and block.tracks["track_id"].max() <= 2
    found = np.c_[block.tracks["x_m"], block.tracks["y_m"]]
    assert np.median(np.hypot(*(found - labels[block.tracks["frame"], 0]).T)) < 0.2


def test_a_sitter_with_three_points_a_second_is_held_and_a_leaver_is_not():
    way = [(0, 1, 6), (4, 0, 2), (64, 0, 2), (68, 1, 6)]
    block, _ = tracked([[Waypoint(*point) for point in way]], 75, still_hz=3)
    count = block.frames["count"]
    assert (count[15:675] == 1).all() and not count[705:].any()
    assert block.tracks["track_id"].max() == 1


@pytest.mark.parametrize("wall_m", [-2.5, 2])
def test_a_mirror_image_is_ignored_but_a_second_walker_is_not(wall_m):
    block, _ = tracked([TO_AND_FRO], ghost=0.4, wall_m=wall_m)
    assert (block.frames["count"] == 1).mean() > 0.9
    other = [Waypoint(point.time_s - 1.5, wall_m, point.y_m) for point in TO_AND_FRO]
    assert (tracked([TO_AND_FRO, other])[0].frames["count"] == 2).mean() > 0.9


def test_a_sitter_is_found_in_a_quiet_room_without_ever_moving():
    block, _ = tracked([[Waypoint(0, 1, 2), Waypoint(30, 1, 2)]], still_hz=5, noise_hz=0.5)
    assert (block.frames["count"][100:] == 1).all()


@pytest.mark.parametrize("noise_hz", [1, 5, 20])
def test_stray_points_are_nobody(noise_hz):
    assert not tracked([], 120, noise_hz=noise_hz)[0].frames["count"].any()


def counts(clouds, **sensor):
    return Tracker(CloudSensor(frame_period_s=0.1, **sensor)).process(clouds).frames["count"]


def test_furniture_is_told_by_its_doppler_and_the_floors_image_by_its_height():
    shelf = np.array([[1, 3, 0, speed, 25] for speed in (-0.12, 0, 0.12)] * 4)
    assert not counts([shelf] * 50).any()
    assert counts([shelf + np.array([0, 0, 0, 0.01, 0])] * 50)[-1] == 1
    below = np.array([[0, 3, -2.2, 0.1, 20]] * 12)
    assert not counts([below] * 50, height_m=1).any() and counts([below] * 50, height_m=3)[-1] == 1


def test_a_tilted_radar_reports_positions_on_the_floor():
    sensor = CloudSensor(frame_period_s=0.1, height_m=2.5, tilt_deg=30)
    tracks = Tracker(sensor).process([[[0, 3, 0, 0.01]] * 12] * 30).tracks
    assert tracks["y_m"][-1] == pytest.approx(3 * np.cos(np.pi / 6), abs=0.03)


def test_single_frames_give_the_tracks_of_a_block_and_bad_ones_change_nothing(stroll, each_cloud):
    clouds, live, tracks = each_cloud(stroll), Tracker(stroll.sensor), []
    for cloud in clouds:
        tracks += live.update(cloud).tracks
        for bad in [1, 2], [[np.nan, 1]], [[1, 1e99]], [["a", "b"]], np.ones((10_001, 2)):
            with pytest.raises(InputError):
                live.update(bad)
    assert len(tracks) > 70
    np.testing.assert_allclose(tracks, Tracker(stroll.sensor).process(clouds).tracks.tolist())
    assert live.update([]).frame == len(clouds)


def test_positions_alone_are_enough(stroll, each_cloud):
    assert (counts([cloud[:, :2] for cloud in each_cloud(stroll)]) == 1).mean() > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_any_plausible_points_give_finite_tracks(seed):
    rng = np.random.default_rng(seed)
    scale = 10.0 ** rng.integers(-3, 3, 5)
    clouds = [rng.uniform(-1, 1, (rng.choice([0, 1, 300]), 5)).round(1) * scale for _ in range(60)]
    time_s = rng.choice([0, 1e-6, 0.1, 0.1, 30, 1e6], 60).cumsum()
    tracks = Tracker(CloudSensor(frame_period_s=0.1)).process(clouds, time_s).tracks
    assert np.isfinite(tracks.tolist()).all()


def test_a_points_score_is_its_neighbours_in_its_own_frame(stroll, each_cloud):
    clouds = each_cloud(stroll)
    found = score_by_neighbours(Clouds.of(clouds), np.ones(len(clouds))).points["score_db"]
    near = [(np.linalg.norm(c[:, None, :2] - c[:, :2], axis=2) <= 0.3).sum(1) for c in clouds]
    np.testing.assert_allclose(10 ** (found / 10), np.concatenate(near), rtol=1e-5)


def test_a_tracker_for_the_other_kind_of_frames_is_refused(sensor, stroll):
    with pytest.raises(InputError, match="is for point clouds; for raw frames use"):
        Tracker(sensor, "points")
    with pytest.raises(InputError, match="is for raw frames; for point clouds use points"):
        Tracker(stroll.sensor, "learned")
