"""The maps, the network and the peaks, against closed forms and against TensorFlow."""

import subprocess
import sys

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.detections import join
from radarlib.detection.neural import maps as mp
from radarlib.detection.neural import peaks as pk
from radarlib.detection.neural.config import DetectorConfig
from radarlib.detection.neural.detector import NeuralDetector
from radarlib.detection.neural.network import sensor_hints, slow_rates, timed, unroll, weight_shapes
from radarlib.model import Description, Model
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room
from radarlib.simulate.scene import simulate
from radarlib.training.clip_pool import Clip, TrainingConfig, targets
from radarlib.training.clips import random_clip

SMALL = DetectorConfig(
    width=8,
    look_s=0.07,
    doppler=True,
    still_echoes=True,
    breathing=True,
    memory=True,
    attention=True,
)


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


@pytest.mark.parametrize(("band", "hz"), list(enumerate([-3.3, -1.1, 1.1, 3.3])))
def test_a_creep_is_drawn_in_its_band_of_breathing(sensor, band, hz):
    last = maps_of(sensor, tone(sensor, 2.1, 1 / 16, hz * sensor.wavelength_m / 2, frames=30))[-1]
    bands = last[..., mp.BREATHING : mp.BREATHING + 4]
    assert np.unravel_index(bands.argmax(), bands.shape) == (10, 8, band)


def test_two_sitters_at_one_range_come_apart_in_the_bands_of_breathing(sensor):
    left, right = (tone(sensor, 2.1, s / 16, s * 6e-4, frames=40) for s in (-7, 7))
    last = maps_of(sensor, left + right - 1500)[-1, 10]
    assert (last[:, mp.BREATHING + 1].argmax(), last[:, mp.BREATHING + 2].argmax()) == (4, 11)


def test_a_small_turn_of_a_strong_echo_leaves_no_residual(sensor):
    last = maps_of(sensor, tone(sensor, 2.1, 1 / 16, 1e-4, counts=400))[-1, 10, 8]
    assert last[mp.DRIFT] > 1.5 and last[mp.BACKGROUND] > 1.5
    assert last[mp.RESIDUAL] < last[mp.DRIFT] / 2


def test_a_phase_offset_is_removed_before_the_maps(sensor):
    sine = 0.75 + np.radians(75) / sensor.phase_per_sine  # past 1, where the phase wraps
    offset = sensor.model_copy(update={"phase_offset_deg": 75})
    ours, true = (
        maps_of(offset, tone(sensor, 2, sine, 1)),
        maps_of(sensor, tone(sensor, 2, 0.75, 1)),
    )
    np.testing.assert_allclose(ours[-1, 9:11, 13:15, 5:8], true[-1, 9:11, 13:15, 5:8], atol=0.25)


def test_looks_follow_the_time_and_not_the_frame_count(sensor):
    codes, dt_s = tone(sensor, 2, 0.3, 1, frames=12), np.full(12, 0.1)
    fast = sensor.model_copy(update={"frame_period_s": 0.01})
    all_frames, a_tenth = (
        NeuralDetector(s, SMALL, random_weights())(codes, dt_s) for s in (sensor, fast)
    )
    np.testing.assert_array_equal(a_tenth.points, all_frames.points)


def test_a_mirrored_clip_is_what_swapped_antennas_would_give(sensor):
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
        mp.MapMaker(recording.sensor, 28)(codes, dt_s), None, dt_s, targets(recording), np.zeros(1)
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


def test_only_near_peaks_are_merged():
    out = outputs_with((2, 3, 0.9, (0, 0, 0)), (4, 13, 0.6, (0, 0, 0)), (12, 8, 0.8, (0, 0, 0)))
    peaks = pk.find_peaks(out)
    pk.merge_near(peaks, 1.0)
    found = peaks[0, peaks[0, :, pk.MASS] > 0, :2]
    np.testing.assert_allclose(found, [[0.9, (0.9 * 0.5 + 0.6 * 0.9) / 1.5], [0.8, 2.5]], rtol=1e-5)


def test_a_blob_worth_two_people_gives_two_peaks():
    out = outputs_with((20, 8, 0.95, (0, 0, 1)), (20, 9, 0.9, (0, 0, -1)))
    peaks = pk.find_peaks(out)[0]
    np.testing.assert_allclose(peaks[:3, pk.MASS], [1, 0.85, 0], rtol=1e-5)
    np.testing.assert_allclose(peaks[:2, pk.SPEED], [0.9, -1], rtol=1e-4)


@pytest.mark.parametrize("period_s", [0.1, 0.03])
def test_detections_do_not_depend_on_the_blocks(sensor, period_s):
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
    from radarlib.nn.backend import TENSORFLOW, tf

    maps = np.random.default_rng(0).integers(-9, 40, (4, 28, 16, mp.CHANNELS)).astype(np.int8)
    weights = {name: tf.constant(array) for name, array in random_weights().items()}
    dt_s, blank = np.array([[0.1], [0.07], [0.2], [0.1]]), tf.zeros((1, 14, 8, SMALL.width))
    inputs = tf.constant(maps[:, None], tf.float32), timed(sensor_hints(sensor, 28)[None], dt_s)
    rates = slow_rates(SMALL.width, dt_s)
    theirs = unroll(TENSORFLOW, SMALL, weights, *inputs, rates, (blank, blank))[0]
    ours = NeuralDetector(sensor, SMALL, random_weights()).outputs(maps, dt_s[:, 0])
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.slow
def test_training_learns_to_find_people_in_new_rooms():
    from radarlib.training.detector import train_detector

    sizes = {"clips": 6, "looks": 3, "pool": 16, "replays": 8, "far_share": 0}
    config = TrainingConfig(
        steps=300, checkpoints=2, validation_steps=20, learning_rate=0.01, **sizes
    )
    halfway, found = train_detector(SMALL, config, SimulatorConfig(), 0), []
    weights = train_detector(SMALL, config, SimulatorConfig(), 0, halfway)
    assert (len(weights["losses"]), weights["out steps"]) == (300, 300)
    assert weights["validation"][1] < weights["validation"][0] == halfway["validation"][0]
    for seed in range(8):
        recording = random_clip(False, 30, SimulatorConfig(), np.random.default_rng(seed))
        dt_s = np.full(30, 0.1)
        maps = mp.MapMaker(recording.sensor, 28)(recording.frames[:], dt_s)
        detector = NeuralDetector(recording.sensor, SMALL, weights)
        detector._hints = detector._hints[:, :14]
        detector._state = (detector._state[0][:, :14],) * 2
        logits = detector.outputs(maps, dt_s)[..., 0]
        for own, people in zip(logits, targets(recording), strict=True):
            if (people[:, 0] >= 0).any():
                best = np.unravel_index(own.argmax(), own.shape)
                found.append(np.linalg.norm(people[:, :2] - best, axis=1).min() < 2.5)
    assert np.mean(found) > 0.6
