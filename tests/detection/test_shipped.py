"""The shipped `learned` tracker, on what goes wrong for other tools and on real recordings."""

from dataclasses import replace

import numpy as np
import pytest

from radarlib.core.detections import offsets
from radarlib.evaluation.metrics import score_frames
from radarlib.evaluation.presence import presence
from radarlib.evaluation.sequences import truth_of
from radarlib.files.folder import read_recording
from radarlib.live import Tracker
from radarlib.model import SHIPPED
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.levels import WALK_SENSOR
from radarlib.simulate.rooms import Wall, random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scenarios import Scenario, moving_only_by, undisturbed
from radarlib.simulate.scene import simulate, simulate_script

CALM = undisturbed(SimulatorConfig())
SETTLED = slice(15, None)


def missed(*arguments, reason):
    """A case that the shipped tracker fails, as docs/learned.md says. Passing is reported too."""
    return pytest.param(*arguments, marks=pytest.mark.xfail(reason=reason, strict=True))


def track(recording):
    return Tracker(recording.sensor, "learned").process(recording.frames[:], recording.time_s)


def score(recording):
    block, truth = track(recording), truth_of(recording)
    counts = np.ascontiguousarray(block.frames["count"])
    return score_frames(block.reports, counts, truth, offsets([len(truth)]), False)


def all_found(scores):
    """The share of frames with a track on each person, and no other."""
    return (scores["counted_right"] & (scores["matched"] == scores["people"]))[SETTLED].mean()


def play(ways, seconds, seed, config=CALM, sensor=WALK_SENSOR, **room_changes):
    room = random_room(950 + seed, config, 8).model_copy(update=room_changes)
    script = [[Waypoint(*point) for point in way] for way in ways]
    frames = round(seconds / sensor.frame_period_s)
    return simulate_script(sensor, room, script, frames, seed, config)


def test_the_weights_are_small():
    assert (SHIPPED / "learned.npz").stat().st_size < 2e6


@pytest.mark.parametrize("seed", range(2))
def test_a_strong_near_person_has_no_ghost(seed):
    way = [(0, -0.4, 0.7), (2, 0.4, 0.9), (4, -0.3, 1.1), (6, 0.2, 0.6)]
    assert all_found(score(play([way], 6, seed, rebound=0.1))) >= 0.95


@pytest.mark.parametrize("seed", range(2))
def test_a_person_beside_a_wall_has_no_ghost(seed):
    wall = Wall(normal=(1, 0, 0), distance_m=1.5, reflection=0.5)
    way = [(0, 0.9, 1.5), (4, 0.9, 5), (8, 0.9, 1.5)]
    assert all_found(score(play([way], 8, seed, walls=(wall,)))) >= 0.95


def test_strong_unsteady_leakage_is_nobody():
    leaky = CALM.model_copy(update={"leakage_counts": (900, 900), "phase_noise_rad": (0.03, 0.03)})
    assert not track(play([], 10, 0, leaky)).frames["count"].any()


def test_noise_that_rises_by_10_db_is_nobody():
    calm, noisy = (
        play([], 10, 0, CALM.model_copy(update={"noise_db": (db, db)})) for db in (0, 10)
    )
    codes = np.concatenate([calm.frames[:50], noisy.frames[50:]])
    assert not track(replace(calm, frames=codes)).frames["count"].any()


@pytest.mark.parametrize("thing", ["fan", "curtain"])
def test_a_fan_or_a_curtain_is_nobody(thing):
    config = CALM.model_copy(update={f"{thing}_chance": 1})
    counts = [track(play([], 15, seed, config)).frames["count"] for seed in range(4)]
    assert np.mean(counts) < 0.01


@pytest.mark.parametrize(
    ("gap_m", "share"), [missed(0.6, 0.6, reason="mostly one track"), (1.0, 0.85)]
)
def test_two_walkers_abreast_are_two(sensor, gap_m, share):
    ways = [[(0, x_m, 1.2), (3, x_m, 3.6), (6, x_m, 1.2)] for x_m in (-gap_m / 2, gap_m / 2)]
    assert (
        np.mean([all_found(score(play(ways, 6, seed, sensor=sensor))) for seed in range(3)]) > share
    )


@pytest.mark.parametrize("seed", [missed(0, reason="the hidden one is lost for a while"), 1])
def test_two_who_cross_keep_their_identities(sensor, seed):
    ways = [[(0, -1, 1.5), (5, 1.5, 4)], [(0, 1.8, 1.5), (5, -0.7, 3.2)]]
    scores = score(play(ways, 5, seed, sensor=sensor))
    assert all_found(scores) > 0.85
    assert scores["switches"].sum() == 0


@pytest.mark.parametrize(
    ("room", "motion"),
    [(960, "breath"), (960, "sway"), missed(3007, "sway", reason="taken for a plant")],
)
def test_somebody_who_sits_for_a_minute_is_kept(sensor, room, motion):
    still = CALM.model_copy(update=moving_only_by(motion, 0.002, 0.002))
    visit = Scenario(number=room, sensor=sensor, simulator=still, kind="visit", seconds=60)
    verdict = presence(score(next(visit.recordings())), sensor.frame_period_s)
    assert verdict["tracked"] > 0.95
    assert verdict["identities"] == 1
    assert verdict["gone_s"] < 3


@pytest.mark.parametrize(
    "changes",
    [
        {"end_frequency_hz": 60.96e9, "if_gain_db": 55},
        {"samples": 128, "sample_rate_hz": 1e6, "chirps": 32, "frame_period_s": 0.2},
        {"end_frequency_hz": 63.5e9, "samples": 256, "chirps": 16, "frame_period_s": 0.033},
        {"rx_antennas": (2,), "if_gain_db": 40},
        missed(
            {"samples": 128, "chirps": 16, "chirp_period_s": 7e-5, "frame_period_s": 0.01},
            reason="frames of 1 ms show no slow motion, so the walker is found after 2.4 s",
        ),
    ],
)
def test_a_walker_from_another_simulator_is_followed(sensor, foreign, changes):
    sensor = sensor.model_copy(update={"rx_antennas": (1, 3)} | changes)
    circle = lambda t: [(1.2 * np.sin(0.6 * t), 2.5 + np.cos(0.6 * t))]  # noqa: E731
    scores = score(foreign(sensor, circle, round(6 / sensor.frame_period_s)))
    settled = scores[len(scores) // 3 :]  # it starts across the line of sight, which is hardest
    assert settled["counted_right"].mean() > 0.9
    assert settled["gospa_m"].mean() < 0.2
    assert scores["switches"].sum() == 0


def test_a_sensor_that_sees_only_a_metre_follows_one_person(sensor):
    wide = sensor.model_copy(update={"start_frequency_hz": 58e9, "end_frequency_hz": 63e9})
    room = random_room(950, CALM, wide.max_range_m)
    way = [Waypoint(0, -0.2, 0.4), Waypoint(2, 0, 0.85), Waypoint(4, 0.2, 0.4)]
    scores = score(simulate_script(wide, room, [way], 40, 0, CALM))
    assert all_found(scores) > 0.9
    assert scores["gospa_m"][SETTLED].mean() < 0.2


@pytest.mark.parametrize("sweep_hz", [180e6, 250e6])
def test_one_person_in_wide_range_bins_is_one(sensor, sweep_hz):
    coarse = sensor.model_copy(update={"end_frequency_hz": sensor.start_frequency_hz + sweep_hz})
    way = [(0, -0.5, 1.5), (4, 0.5, 5), (8, 1, 2)]
    assert all_found(score(play([way], 8, 0, sensor=coarse))) > 0.9


def test_the_real_walker_is_one_at_half_the_resolution(shared):
    walk = read_recording(shared / "recordings" / "walker-3rx")
    sensor, half = walk.sensor, walk.sensor.samples // 2
    end_hz = sensor.end_frequency_hz - sensor.sampled_bandwidth_hz / 2
    coarse = sensor.model_copy(update={"samples": half, "end_frequency_hz": end_hz})
    block = track(replace(walk, sensor=coarse, frames=walk.frames[:][..., :half]))
    assert (block.frames["count"][32:71] == 1).mean() >= 0.9


@pytest.mark.parametrize("code", [0, 4095])
def test_constant_frames_are_nobody(sensor, code):
    block = Tracker(sensor, "learned").process(np.full((20, *sensor.frame_shape), code, np.uint16))
    assert not block.frames["count"].any()
    assert (block.frames["expected_error_m"] < 0.2).all()


def steady_crowd(sensor, people):
    room = random_room(970, CALM, sensor.max_range_m)
    return simulate(sensor, room, people, 200, 0, CALM.model_copy(update={"absent_share": 0}))


def test_crowds_are_flagged(sensor):
    assert track(steady_crowd(sensor, 1)).frames["crowded"].mean() == 0
    assert track(steady_crowd(sensor, 5)).frames["crowded"].mean() > 0.8


@pytest.mark.parametrize("people", [1, missed(5, reason="too high in this room")])
def test_the_error_is_foreseen(sensor, people):
    recording = steady_crowd(sensor, people)
    expected_m = track(recording).frames["expected_error_m"].mean()
    assert expected_m == pytest.approx(score(recording)["gospa_m"].mean(), rel=0.4, abs=0.15)


def test_the_real_walker_is_one_track_from_near_to_far(shared):
    block = track(read_recording(shared / "recordings" / "walker-3rx"))
    counts, tracks = block.frames["count"], block.tracks
    walking = tracks[(tracks["frame"] >= 30) & (tracks["frame"] <= 70)]
    assert not counts[:11].any()
    assert (counts[30:71] == 1).mean() >= 0.95
    assert len(set(tracks["track_id"])) == 1
    for frame, range_m, azimuth_deg in [(40, 2.35, 11), (50, 3.55, 2), (60, 4.8, 1), (70, 5.9, 1)]:
        (row,) = walking[walking["frame"] == frame]
        angle = np.radians(azimuth_deg)
        assert (
            np.hypot(row["x_m"] - range_m * np.sin(angle), row["y_m"] - range_m * np.cos(angle))
            < 0.45
        )


def real(shared, name):
    block = track(read_recording(shared / "recordings" / name))
    assert not block.frames["crowded"].any()
    return block.frames["count"], block.tracks


def test_the_real_approach_is_the_walker_alone(shared):
    counts, tracks = real(shared, "approach-1rx")
    assert len(set(tracks["track_id"])) == 1
    assert (counts[120:241] == 1).all()
    assert not counts[:100].any()
    for frame, range_m in [(120, 3.2), (144, 2.2), (179, 1.22), (210, 2.2), (240, 3.6)]:
        assert tracks["range_m"][tracks["frame"] == frame] == pytest.approx(range_m, abs=0.45)


def test_the_real_background_is_nobody(shared):
    assert not real(shared, "background-1rx")[0].any()


def test_the_real_echoes_that_move_in_step_are_nobody(shared):
    counts, tracks = real(shared, "echoing-1rx")
    assert (counts[10:] == 1).all()
    assert len(set(tracks["track_id"])) == 1
    assert tracks["range_m"].max() < 3.3


def test_the_real_sitter_at_a_desk_is_one_track(shared):
    counts, tracks = real(shared, "desk-ifxdaq")
    assert (counts[15:] == 1).all()
    assert len(set(tracks["track_id"])) == 1
    assert abs(tracks["range_m"] - 0.5).max() < 0.25


def test_a_tenth_of_a_fast_sensors_frames_is_enough(sensor):
    fast = sensor.model_copy(update={"chirps": 16, "frame_period_s": 0.01})
    whole = play([[(0, -0.5, 1.5), (4, 0.5, 4), (8, 1, 2)]], 8, 0, sensor=fast)
    tenth = {
        "frames": whole.frames[::10],
        "time_s": whole.time_s[::10],
        "labels": whole.labels[::10],
    }
    assert all_found(score(replace(whole, **tenth))) > 0.9


@pytest.mark.parametrize("kind", ["edge", "jog", "lunge", "reflector", "seated", "departure"])
def test_one_person_in_a_hard_case_has_one_identity(sensor, kind):
    cases = [
        Scenario(number=n, sensor=sensor, simulator=CALM, kind=kind, seconds=10)
        for n in range(980, 985)
    ]
    verdicts = [presence(score(next(case.recordings())), sensor.frame_period_s) for case in cases]
    assert np.median([verdict["identities"] for verdict in verdicts]) == 1
    assert np.median([verdict["right"] for verdict in verdicts]) > 0.85


def test_the_expected_error_rises_when_the_tracker_is_lost(sensor):
    case = Scenario(number=971, sensor=sensor, simulator=CALM, people=12, seconds=15)
    recording = next(case.recordings())
    expected_m = track(recording).frames["expected_error_m"][SETTLED].mean()
    assert expected_m == pytest.approx(score(recording)["gospa_m"][SETTLED].mean(), rel=0.3)
