"""The simulator against closed forms and the published levels of a real recording."""

import numpy as np
import pytest
from pydantic import ValidationError

from radarlib.core.sensor import LIGHT_MPS, Sensor
from radarlib.simulate.clutter import Reflector
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.levels import PUBLISHED, measure_walk
from radarlib.simulate.room_levels import REAL_SPANS, measure_room
from radarlib.simulate.rooms import CENTRE_HEIGHT_M, DISTURBANCES, Detour, Wall, random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scenarios import Scenario, undisturbed
from radarlib.simulate.scene import simulate, simulate_script

DEFAULT = SimulatorConfig()
IDEAL = SimulatorConfig(
    noise_counts=0,
    adc_noise_counts=0,
    leakage_counts=(0, 0),
    phase_noise_rad=(0, 0),
    antenna_phase_deg=0,
    antenna_gain_db=0,
    beam_exponent=(0, 0),
    sensor_height_m=(CENTRE_HEIGHT_M, CENTRE_HEIGHT_M),
    corner_chance=0,
    mount_sway_chance=0,
    near_field_m=(0.35, 0.35),
    bistatic=(0.5, 0.5),
    rebound=(0, 0),
    shadow_db=(12, 12),
    person_counts=4000,
    person_db=(0, 0),
    torso_parts=(1, 1),
    limb_share=(0, 0),
    body_scale=(0, 0),
    surface_m=(0, 0),
    glint=(0, 0),
    breath_m=(0, 0),
    sway_m=(0, 0),
)


def changed(config, **changes):
    return config.model_copy(update=changes)


def bare_room(**things):
    empty = dict.fromkeys(("walls", "furniture", "detours", *DISTURBANCES), ())
    return changed(random_room(0, IDEAL, 5), **{**empty, **things})


def standing(x_m, y_m):
    return [Waypoint(-9, x_m, y_m), Waypoint(99, x_m, y_m)]


def profiles(sensor, script, frames=1, room=None, config=IDEAL):
    """(frame, rx, chirp, bin): complex amplitudes in counts."""
    codes = simulate_script(sensor, room or bare_room(), script, frames, 0, config).frames[:]
    window = np.hanning(sensor.samples + 1)[:-1]
    centred = codes - codes.mean(axis=-1, keepdims=True)
    return np.fft.rfft(centred * window) * 2 / window.sum()


@pytest.mark.parametrize("seed", range(6))
def test_a_point_gives_the_beat_tone_of_the_fmcw_equation(sensor, seed):
    rng = np.random.default_rng(seed)
    samples, rate_hz = int(rng.choice([64, 128, 512])), rng.choice([1e6, 2e6])
    sweep_hz = rng.uniform(0.5e9, 1.2e9)
    sensor = changed(
        sensor,
        end_frequency_hz=60.5e9 + sweep_hz,
        samples=samples,
        sample_rate_hz=rate_hz,
        if_gain_db=55,
        hp_cutoff_hz=1,
        aaf_cutoff_hz=1e8,
    )
    range_m = rng.uniform(2.5, 3.5)
    room = bare_room(furniture=(Reflector(position_m=(0, range_m, 0), counts=5000),))
    chirp = simulate(sensor, room, 0, 1, 0, IDEAL).frames[:][0, 2, 5] - room.board.dc_counts[2]
    ramp_s = 3.1125e-6 + np.arange(samples) / rate_hz
    sent_hz = 60.5e9 + sweep_hz * ramp_s / (3.1125e-6 + samples / rate_hz)
    expected = 5000 / range_m**2 * np.cos(2 * np.pi * sent_hz * 2 * range_m / LIGHT_MPS)
    np.testing.assert_allclose(chirp, expected, atol=0.8)


@pytest.mark.parametrize(("orientation", "row"), [("landscape", 0), ("portrait", 1)])
@pytest.mark.parametrize("azimuth_deg", [-40, 10])
def test_the_phase_between_the_azimuth_pair_gives_the_angle(sensor, orientation, row, azimuth_deg):
    sensor = changed(sensor, orientation=orientation)
    angle = np.radians(azimuth_deg)
    bins = profiles(sensor, [standing(2 * np.sin(angle), 2 * np.cos(angle))])[0, :, 0]
    peak = bins[:, abs(bins[2]).argmax()]
    sines = np.angle(peak / peak[2]) * sensor.wavelength_m / (2 * np.pi * 2.5e-3)
    assert sines[row] == pytest.approx(np.sin(angle), abs=0.005)
    assert sines[1 - row] == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("speed_mps", [-1.0, 0.6])
def test_receding_is_positive_doppler(sensor, speed_mps):
    way = [Waypoint(-1, 0, 2.5 - speed_mps), Waypoint(3, 0, 2.5 + 3 * speed_mps)]
    bins = profiles(sensor, [way], 12)[:, 2]
    turn = np.angle((bins[:, 1:] * bins[:, :-1].conj()).sum(axis=(1, 2)))
    measured_mps = turn * sensor.wavelength_m / (4 * np.pi * sensor.chirp_period_s)
    assert measured_mps.mean() == pytest.approx(speed_mps, abs=0.03)


def test_phase_is_continuous_so_that_breathing_can_be_read_across_frames(sensor):
    config = changed(IDEAL, breath_m=(0.004, 0.004))
    bins = profiles(sensor, [standing(0, 12 * sensor.bin_m)], 100, config=config)[:, 2, 0, 12]
    chest_m = np.unwrap(np.angle(bins)) * sensor.wavelength_m / (4 * np.pi)
    assert np.ptp(chest_m) == pytest.approx(0.004, rel=0.05)


def test_a_wall_gives_ghosts_where_the_image_method_puts_them(sensor):
    sensor = changed(sensor, hp_cutoff_hz=1, aaf_cutoff_hz=1e8)
    wall = Wall(normal=(0, 1, 0), distance_m=18 * sensor.bin_m, reflection=0.5)
    bins = profiles(sensor, [standing(0, 12 * sensor.bin_m)], room=bare_room(walls=(wall,)))
    level = abs(bins[0, 2, 0])
    assert level[18] / level[12] == pytest.approx(0.5 * 12 / 24, rel=0.03)
    assert level[24] / level[12] == pytest.approx((0.5 * 12 / 24) ** 2, rel=0.05)


def levels(sensor, x_m, y_m, **things):
    """(bin,): the echoes of one point at Rx3, with no IF filters."""
    sensor = changed(sensor, hp_cutoff_hz=1, aaf_cutoff_hz=1e8)
    return abs(profiles(sensor, [standing(x_m, y_m)], room=bare_room(**things))[0, 2, 0])


def test_two_walls_give_the_image_of_an_image(sensor):
    ahead = Wall(normal=(0, 1, 0), distance_m=12 * sensor.bin_m, reflection=0.8)
    behind = Wall(normal=(0, -1, 0), distance_m=1 * sensor.bin_m, reflection=0.5)
    level = levels(sensor, 0, 8 * sensor.bin_m, walls=(ahead, behind))
    # Out to the far wall, back past the sensor and on to the person: 12 + 13 + 9 bins.
    assert level[(8 + 34) // 2] / level[8] == pytest.approx(0.8 * 0.5 * 8 / 34, rel=0.05)


@pytest.mark.parametrize(("centre_m", "reflection"), [(0, 0.9), (1.5, 0.2)])
def test_a_mirror_counts_only_where_the_ray_meets_it(sensor, centre_m, reflection):
    pane = (centre_m, 1, 0.9)
    wall = Wall(normal=(0, 1, 0), distance_m=18 * sensor.bin_m, reflection=0.2, pane=pane)
    level = levels(sensor, 0, 12 * sensor.bin_m, walls=(wall,))
    assert level[18] / level[12] == pytest.approx(reflection * 12 / 24, rel=0.05)


def test_an_echo_by_way_of_a_reflector_has_half_the_triangle_as_its_range(sensor):
    x_m, y_m, range_m = np.array([12, 16, 20]) * sensor.bin_m
    detour = Detour(last_m=(x_m, y_m, 0), length_m=range_m, towards=(x_m, y_m, 0), gain=0.5)
    level = levels(sensor, 0, y_m, detours=(detour,))
    assert 19 + level[19:29].argmax() == (16 + 12 + 20) / 2
    assert level[24] > 20 * level[20]


def test_a_swaying_mount_turns_the_phase_of_still_echoes(sensor):
    post = Reflector(position_m=(0, 12 * sensor.bin_m, 0), counts=5000)
    room = bare_room(furniture=(post,), mount_sway=((1e-4, 0.25, 0), (0, 0, 0), (0, 0, 0)))
    bins = profiles(sensor, [], 40, room)[:, 2, 0, 12]
    swing = np.ptp(np.angle(bins / bins[0]))
    assert swing == pytest.approx(4 * np.pi * 2e-4 / sensor.wavelength_m, rel=0.03)


def test_a_tilted_beam_points_down(sensor):
    post = Reflector(position_m=np.array([0, 12, -5]) * sensor.bin_m, counts=5000)
    board = changed(bare_room().board, beam_exponent=2.0)
    rooms = [bare_room(furniture=(post,), board=board, tilt_deg=deg) for deg in (0, 22.62)]
    level, tilted = (abs(profiles(sensor, [], room=room)[0, 2, 0, 13]) for room in rooms)
    assert level / tilted == pytest.approx((12 / 13) ** 2, rel=0.01)


def test_a_high_sensor_sees_over_a_person(sensor):
    post = (Reflector(position_m=(0, 20 * sensor.bin_m, 0), counts=20000),)
    low, high = (levels(sensor, 0, 2, furniture=post, height_m=h)[20] for h in (1.05, 2.2))
    assert 20 * np.log10(high / low) == pytest.approx(12, abs=0.3)


def test_scripted_people_keep_to_their_speeds_and_angles(sensor):
    def labels(kind):
        case = Scenario(number=800, sensor=sensor, simulator=IDEAL, seconds=5, kind=kind)
        return next(case.recordings()).labels[:, 0]

    assert np.linalg.norm(np.diff(labels("jog"), axis=0), axis=1).max() == pytest.approx(
        0.3, abs=0.02
    )
    assert (abs(abs(np.degrees(np.arctan2(*labels("edge").T))) - 65) < 5.5).all()
    lunge = labels("lunge")
    assert np.linalg.norm(lunge[-2] - lunge[-65]) == pytest.approx(1.2, abs=0.05)


def test_the_real_rooms_levels_overlap_those_of_simulated_rooms():
    rooms = [measure_room(seed, DEFAULT) for seed in range(12)]
    for name, span in REAL_SPANS.items():
        simulated = [room[name] for room in rooms]
        assert min(simulated) <= span[1] and span[0] <= max(simulated), name


def test_a_person_shadows_the_one_behind(sensor):
    far = standing(0, 16 * sensor.bin_m)
    hidden, beside = (abs(profiles(sensor, [standing(x, 1.3), far])[0, 2, 0, 16]) for x in (0, 1))
    assert 20 * np.log10(beside / hidden) == pytest.approx(12, abs=0.3)


def test_a_fan_blade_gives_bessel_sidebands(sensor):
    turn_hz = 4 / (sensor.chirps * sensor.chirp_period_s)
    spin = (sensor.wavelength_m / (4 * np.pi), turn_hz, 0)
    fan = (Reflector(position_m=(0, 12 * sensor.bin_m, 0), counts=5000, spin=spin),)
    lines = abs(np.fft.fft(profiles(sensor, [], room=bare_room(fan=fan))[0, 2, :, 12]))
    assert lines[[4, -4]] / lines[0] == pytest.approx(0.44005 / 0.76520, rel=0.01)


@pytest.mark.parametrize(("gain_db", "published_counts"), [(55, 11.3), (50, 6.6), (23, 1.1)])
def test_noise_follows_the_gain_as_published(sensor, gain_db, published_counts):
    config = changed(DEFAULT, noise_db=(0, 0))
    room = random_room(1, undisturbed(config), 5)
    codes = simulate(changed(sensor, if_gain_db=gain_db), room, 0, 20, 0, config).frames[:]
    assert codes.std(axis=2).mean() == pytest.approx(published_counts, rel=0.06)


def test_noise_is_coloured_as_published_and_unrelated_between_antennas(sensor):
    bins = profiles(changed(sensor, if_gain_db=55), [], 50, config=DEFAULT)
    level_db = 10 * np.log10((abs(bins) ** 2).mean(axis=(0, 1, 2)))
    assert level_db[[16, 24, 32]] - level_db[6] == pytest.approx([-2, -12, -19], abs=1.6)
    assert abs(np.corrcoef(bins[:, 0, :, 6].ravel(), bins[:, 2, :, 6].ravel())[0, 1]) < 0.05


def test_frames_depend_on_the_seed_but_not_on_slicing_or_other_antennas(sensor):
    room = random_room(3, DEFAULT, sensor.max_range_m)
    whole = simulate(sensor, room, 3, 9, 7, DEFAULT).frames[:]
    pair = simulate(changed(sensor, rx_antennas=(1, 3)), room, 3, 9, 7, DEFAULT).frames[4:8]
    np.testing.assert_array_equal(pair, whole[4:8, ::2])
    assert (simulate(sensor, room, 3, 9, 8, DEFAULT).frames[:] != whole).mean() > 0.5


@pytest.mark.parametrize("seed", range(12))
def test_any_sensor_gives_valid_codes_and_people_in_view(seed):
    rng = np.random.default_rng(seed)
    sensor = Sensor(
        start_frequency_hz=58e9,
        end_frequency_hz=58e9 + rng.uniform(0.4e9, 5.5e9),
        samples=int(rng.choice([64, 100, 512])),
        chirps=int(rng.choice([1, 16, 64])),
        sample_rate_hz=2e6,
        chirp_period_s=4e-4,
        frame_period_s=1 / rng.uniform(5, 30),
        if_gain_db=rng.uniform(18, 60),
        rx_antennas=[(2,), (1, 3), (1, 2, 3)][seed % 3],
    )
    room = random_room(seed, DEFAULT, sensor.max_range_m)
    recording = simulate(sensor, room, 1 + seed % 5, 200, seed, DEFAULT)
    codes, (x_m, y_m) = recording.frames[198:], recording.labels.T
    assert (codes.shape, codes.dtype) == ((2, *sensor.frame_shape), np.uint16)
    assert codes.max() <= 4095
    assert np.nanmax(np.hypot(x_m, y_m)) < min(sensor.max_range_m, 10)
    assert np.nanmax(abs(np.degrees(np.arctan2(x_m, y_m)))) < DEFAULT.field_of_view_deg + 2


def test_people_mostly_walk_keep_apart_and_are_mostly_all_there(sensor):
    rooms = [random_room(seed, DEFAULT, sensor.max_range_m) for seed in range(40)]
    labels = np.stack(
        [simulate(sensor, room, 3, 350, seed, DEFAULT).labels for seed, room in enumerate(rooms)]
    )
    speed_mps = np.linalg.norm(np.diff(labels, axis=1), axis=-1) / sensor.frame_period_s
    assert np.isfinite(labels).all(axis=(2, 3)).mean() == pytest.approx(0.85, abs=0.05)
    assert 0.6 < (speed_mps[np.isfinite(speed_mps)] > 0.2).mean() < 0.9
    assert np.nanquantile(speed_mps, 0.95) < 1.6 < 2.2 < np.nanmax(speed_mps) < 3.8
    assert np.nanquantile(np.linalg.norm(labels[:, :, 0] - labels[:, :, 1], axis=-1), 0.01) > 0.35


def test_a_label_is_the_slant_range_and_absent_outside_the_script(sensor):
    way = [Waypoint(0.25, 1, 2), Waypoint(0.75, 1, 2)]
    room = bare_room(height_m=CENTRE_HEIGHT_M + 2)
    labels = simulate_script(sensor, room, [way], 10, 0, IDEAL).labels[:, 0]
    np.testing.assert_allclose(labels[3:8], [[1, np.sqrt(8)]] * 5)
    assert np.isnan(labels[[0, 1, 2, 8, 9]]).all()


def test_a_span_must_rise():
    with pytest.raises(ValidationError, match="speed_mps"):
        SimulatorConfig(speed_mps=(2, 1))


def test_a_walk_has_the_published_levels():
    walks = [measure_walk(seed, DEFAULT) for seed in range(12)]
    tolerances = {
        "beat_counts_at_1m": 60,
        "snr_db_at_1m": 2,
        "snr_db_a_decade": 4,
        "furniture_db": 2,
    }
    for name, published in PUBLISHED.items():
        measured = np.mean([walk[name] for walk in walks])
        assert measured == pytest.approx(published, abs=tolerances.get(name, 0.7)), name
