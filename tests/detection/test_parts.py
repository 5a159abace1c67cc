"""The maps, the network and the peaks, against closed forms and against TensorFlow."""

import subprocess
import sys

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.detections import join
from radarlib.detection.neural import maps as mp
from radarlib.detection.neural import peaks as pk
from radarlib.detection.neural.config import DetectorConfig, TrainingConfig
from radarlib.detection.neural.detector import NeuralDetector
from radarlib.detection.neural.network import sensor_hints, weight_shapes
from radarlib.detection.neural.seats import HELD_MASS, SEAT_COLUMNS, keep_seated
from radarlib.detection.neural.stillness import drop_fixtures
from radarlib.model import Description, Model
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate
from radarlib.training.clip_pool import Clip, targets
from radarlib.training.clips import random_clip

SMALL = DetectorConfig(width=8, look_s=0.07, doppler=True, still_echoes=True, memory=True)


def random_weights(seed=0):
    rng = np.random.default_rng(seed)
    shapes = weight_shapes(SMALL.width)
    weights = {name: rng.normal(0, 0.15, shape).astype("f4") for name, shape in shapes.items()}
    weights["out_bias"][::7] = -4
    return weights


def tone(sensor, range_m, sine, speed_mps, frames=8, counts=40.0, noise_counts=4.0):
    """A point target whose range moves only its phase."""
    t = np.arange(frames)[:, None, None, None] * sensor.frame_period_s
    t = t + np.arange(sensor.chirps)[:, None] * sensor.chirp_period_s
    path_m = 2 * speed_mps * t + 2.5e-3 * sine * np.array([1, 0, 0])[:, None, None]
    cycles = range_m / sensor.bin_m * np.arange(sensor.samples) / sensor.samples
    beat = counts * np.cos(2 * np.pi * (cycles + path_m / sensor.wavelength_m))
    return np.random.default_rng(0).normal(1500 + beat, noise_counts).round().astype(np.uint16)


def maps_of(sensor, codes):
    return mp.MapMaker(sensor, 28)(codes, np.full(len(codes), 0.1)) / mp.UNIT


@pytest.mark.parametrize(
    "changes",
    [{}, {"end_frequency_hz": 61e9, "chirps": 32}, {"end_frequency_hz": 64e9, "samples": 256}],
)
@pytest.mark.parametrize(("row", "column", "band"), [(7, 3, 1), (18, 12, 5)])
def test_a_point_is_drawn_at_its_range_angle_and_speed(sensor, changes, row, column, band):
    sensor, speed_mps = sensor.model_copy(update=changes), mp.BANDS_MPS[band]
    sine = (column + 0.5) / 8 - 1
    last = maps_of(sensor, tone(sensor, (row + 0.5) * 0.2, sine, speed_mps))[-1]
    assert np.unravel_index(last[..., :8].argmax(), (28, 16, 8)) == (row, column, band)
    assert last[row, column, mp.SPEED] / 1.5 == pytest.approx(speed_mps, abs=0.03)


def test_maps_do_not_depend_on_the_gain(sensor):
    quiet, loud = (
        maps_of(sensor, tone(sensor, 2, 0.3, 1, counts=40 * gain, noise_counts=8 * gain))
        for gain in (1, 10)
    )
    np.testing.assert_allclose(quiet[..., : mp.SPEED], loud[..., : mp.SPEED], atol=0.2)


def test_a_creep_of_millimetres_shows_in_the_change_between_frames_and_furniture_does_not(sensor):
    creeping, fixed = (maps_of(sensor, tone(sensor, 2.1, 1 / 16, v))[-1] for v in (0.002, 0))
    assert creeping[10, 8, mp.STEP] > 1
    assert fixed[10, 8, mp.STEP] < 0.3


def test_a_mirrored_lesson_is_what_swapped_antennas_would_give(sensor):
    config = SimulatorConfig()
    recording = simulate(
        sensor.model_copy(update={"rx_antennas": (1, 3)}),
        random_room(950, config, 5),
        2,
        6,
        0,
        config,
    )
    codes, dt_s = recording.frames[:], np.full(6, 0.1)
    clip = Clip(
        mp.MapMaker(recording.sensor, 28)(codes, dt_s), None, targets(recording), np.zeros(1)
    )
    clip.rewind()
    np.testing.assert_allclose(
        clip.maps, mp.MapMaker(recording.sensor, 28)(codes[:, ::-1], dt_s), atol=1
    )
    present = np.isfinite(recording.labels[..., 0])
    sine = (recording.labels[..., 0] / np.linalg.norm(recording.labels, axis=2))[present]
    columns = clip.people[:, : present.shape[1], 1][present]
    np.testing.assert_allclose((columns + 0.5) / 8 - 1, -sine, atol=1e-5)


def outputs_with(*cells):
    out = np.zeros((1, 28, 16, 7), np.float32)
    out[..., 0] = -20
    for row, column, probability, votes in cells:
        out[0, row, column, :4] = np.log(probability / (1 - probability)), *votes
    return out


def test_a_peak_adds_up_its_cells_and_lies_where_they_vote():
    out = outputs_with((10, 8, 0.4, (0.5, 0.5, 1)), (11, 9, 0.3, (-0.5, -0.5, 1)))
    peaks = pk.find_peaks(out)[0]
    np.testing.assert_allclose(peaks[0, :4], [0.7, 2.2, 0.125, 1], rtol=1e-5)
    assert not peaks[1:].any()


def test_a_blob_worth_two_people_gives_two_peaks():
    out = outputs_with((20, 8, 0.95, (0, 0, 1)), (20, 9, 0.9, (0, 0, -1)))
    peaks = pk.find_peaks(out)[0]
    np.testing.assert_allclose(peaks[:3, pk.MASS], [1, 0.85, 0], rtol=1e-5)
    np.testing.assert_allclose(peaks[:2, pk.SPEED], [0.9, -1], rtol=1e-4)


@pytest.mark.parametrize("period_s", [0.1, 0.03])
def test_sightings_do_not_depend_on_the_blocks(sensor, period_s):
    sensor = sensor.model_copy(update={"frame_period_s": period_s})
    codes, dt_s = tone(sensor, 2, 0.3, 1, frames=30), np.full(30, period_s)
    whole = NeuralDetector(sensor, SMALL, random_weights())(codes, dt_s)
    detector = NeuralDetector(sensor, SMALL, random_weights())
    parts = join([detector(codes[a:b], dt_s[a:b]) for a, b in [(0, 1), (1, 2), (2, 19), (19, 30)]])
    assert len(whole.points) > 30
    for ours, theirs in zip(whole, parts, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_a_stored_tracker_that_does_not_fit_is_refused_by_name(textbook):
    with pytest.raises(InputError, match="no array maps of shape"):
        Model(
            Description(detector=dict(SMALL) | {"width": 16}, settings=textbook), random_weights()
        )
    with pytest.raises(ValueError, match=r"detector\.look_s"):
        Description(detector=dict(SMALL) | {"look_s": 0}, settings=textbook)


def test_tracking_does_not_import_tensorflow():
    code = "import sys, radarlib.tracking.reliability; sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_numpy_gives_what_tensorflow_gives(sensor):
    from radarlib.training.detector import tf, unroll

    maps = np.random.default_rng(0).integers(-9, 40, (4, 28, 16, mp.CHANNELS)).astype(np.int8)
    weights = {name: tf.constant(array) for name, array in random_weights().items()}
    hints, memory = sensor_hints(sensor, 0.1, 28)[None], tf.zeros((1, 14, 8, SMALL.width))
    theirs = unroll(SMALL, weights, tf.constant(maps[:, None]), hints, memory)[0]
    ours = NeuralDetector(sensor, SMALL, random_weights()).outputs(maps)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.slow
def test_training_learns_to_find_people_in_new_rooms():
    from radarlib.training.detector import train_detector

    config = TrainingConfig(
        steps=200, clips=6, looks=3, pool=16, replays=8, far_share=0, learning_rate=0.01
    )
    weights, found = train_detector(SMALL, config, SimulatorConfig(), 0), []
    for seed in range(8):
        recording = random_clip(False, 30, SimulatorConfig(), np.random.default_rng(seed))
        maps = mp.MapMaker(recording.sensor, 28)(recording.frames[:], np.full(30, 0.1))
        detector = NeuralDetector(recording.sensor, SMALL, weights)
        detector._hints, detector._memory = detector._hints[:, :14], detector._memory[:, :14]
        for logits, people in zip(detector.outputs(maps)[..., 0], targets(recording), strict=True):
            if (people[:, 0] >= 0).any():
                best = np.unravel_index(logits.argmax(), logits.shape)
                found.append(np.linalg.norm(people[:, :2] - best, axis=1).min() < 2.5)
    assert np.mean(found) > 0.6


def kept(masses, speeds_mps):
    """Which of the peaks at one place, one in each look, outlast `drop_fixtures`."""
    peaks = np.zeros((len(masses), 1, pk.PEAK_COLUMNS))
    peaks[:, 0, pk.MASS], peaks[:, 0, pk.RANGE], peaks[:, 0, pk.SPEED] = masses, 3, speeds_mps
    drop_fixtures(peaks, np.full(len(peaks), 0.1), np.zeros((28, 16, 2)))
    return peaks[:, 0, pk.MASS] > 0


def test_a_still_peak_needs_a_walk_or_seconds_of_certainty():
    assert not kept(np.full(600, 0.9), 0).any()
    assert kept(np.full(600, 0.9), np.arange(600) < 5).all()
    assert kept(np.ones(100), 0).argmax() == pytest.approx(40, abs=1)


@pytest.mark.parametrize(
    ("walked", "stirring_looks", "held"),
    [(True, 200, True), (True, 100, False), (False, 200, False)],
)
def test_a_seat_outlasts_its_peak_while_the_echo_changes(walked, stirring_looks, held):
    peaks = np.zeros((200, 2, pk.PEAK_COLUMNS))
    peaks[:20, 0, pk.MASS], peaks[:20, 0, pk.RANGE] = 1, 3.1
    maps = np.zeros((200, 28, 16, mp.CHANNELS), np.int8)
    maps[:stirring_looks, 15, 8, [mp.STEP, mp.DRIFT]] = mp.UNIT
    arrived, seats = np.full((200, 2), walked), np.zeros((2, SEAT_COLUMNS))
    keep_seated(peaks, arrived, maps, np.full(200, 0.1), seats)
    expected = [HELD_MASS, 3.1] if held else [0, 0]
    np.testing.assert_allclose(peaks[130:, 0, :2], [expected] * 70)


def test_no_tuning_can_drop_a_seat_or_let_it_start_a_track(params):
    seat_db = -10 * np.log10(1 - HELD_MASS)
    for ranges in params["learned"]["ranges"], params["learned"]["agent"]["actions"]:
        assert ranges["threshold_db"][1] < seat_db < ranges["birth_db"][0]
