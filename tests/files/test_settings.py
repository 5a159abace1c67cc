"""The SDK's forms of settings, and chips."""

import json

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.sensor import BGT60TR13C
from radarlib.files.folder import read_recording
from radarlib.files.frames import to_codes
from radarlib.files.settings import read_sensor

CHIRP = {
    "type": "chirp",
    "start_frequency_Hz": 60.5e9,
    "end_frequency_Hz": 61.5e9,
    "num_samples_per_chirp": 64,
    "sample_rate_Hz": 2e6,
    "if_gain_dB": 45,
    "lp_cutoff_Hz": 600e3,
    "rx_mask": 6,
    "tx_mask": 1,
}
DELAY = {"type": "delay", "time_s": 0.001}
SCENE = {
    "rx_antennas": [1, 3],
    "if_gain_dB": 30,
    "range_resolution_m": 0.2,
    "max_range_m": 5,
    "max_speed_m_s": 3,
    "speed_resolution_m_s": 0.25,
    "frame_repetition_time_s": 0.05,
}


def loop(repetitions, period_s, *inside):
    timing = {"num_repetitions": repetitions, "repetition_time_s": period_s}
    return {"type": "loop", "sequence": inside, **timing}


def sequence(*chirps):
    return {"sequence": [loop(0, 0.1, DELAY, loop(64, 399e-6, *chirps))]}


def scene(**changes):
    return {"device_config": {"fmcw_scene": SCENE | changes}}


@pytest.fixture
def read(tmp_path):
    def read(document):
        (tmp_path / "config.json").write_text(json.dumps(document))
        return read_sensor(tmp_path / "config.json")

    return read


def test_a_sequence_gives_its_chirp_and_both_periods(read, sensor):
    changes = {"rx_antennas": (2, 3), "aaf_cutoff_hz": 600e3}
    assert read(sequence(CHIRP, DELAY)) == sensor.model_copy(update=changes)


def test_a_scene_gives_the_resolution_and_speed_that_it_asks_for(read):
    sensor = read(scene(center_frequency_Hz=61e9))
    assert sensor.frame_shape == (2, 32, 64) and sensor.bin_m == pytest.approx(0.2)
    assert sensor.end_frequency_hz == pytest.approx(61e9 + 749.481e6 * 67.1125 / 64 / 2, abs=1e3)
    assert sensor.chirp_period_s == pytest.approx(4.91463e-3 / 12, rel=1e-5)


@pytest.mark.parametrize("shape", [(2, 32, 64), (2, 24, 50)])
def test_a_scene_may_be_recorded_with_or_without_rounding(read, tmp_path, shape):
    read(scene())
    np.save(tmp_path / "radar.npy", np.zeros((3, *shape), np.uint16))
    sensor = read_recording(tmp_path).sensor
    assert sensor.frame_shape == shape and sensor.bin_m == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (sequence(CHIRP, CHIRP), "one chirp"),
        ({"sequence": [3]}, "one loop of frames"),
        (sequence(CHIRP | {"tx_mask": 3}), "several transmitters"),
        (sequence(CHIRP | {"rx_mask": 15}), "BGT60TR13C lacks"),
        (sequence(CHIRP | {"rx_mask": "all"}), "rx_mask is 'all'"),
        (scene(range_resolution_m=0), "range_resolution_m is 0"),
        (scene(max_range_m=1e9), "4096"),
        (scene(rx_antennas=[3, 1]), "ambiguous"),
        (scene() | {"device_info": {"device_name": "BGT60ATR24C"}}, "is a BGT60ATR24C"),
        ([], "fmcw_scene or sequence is missing"),
    ],
)
def test_unusable_settings_are_refused_with_the_cause(read, document, cause):
    with pytest.raises(InputError, match=f"config.json: .*{cause}"):
        read(document)


def test_the_chip_may_be_named_beside_the_settings(read, tmp_path):
    (tmp_path / "meta.json").write_text('{"description": "BGT60UTR11AIP FMCW Radar Sensor"}')
    sensor = read(scene(rx_antennas=[1]))
    assert sensor.chip.name == "BGT60UTR11AIP" and not sensor.has_azimuth
    with pytest.raises(InputError, match="BGT60UTR11AIP lacks"):
        read(scene())
    folder = tmp_path / "RadarIfxBGT60ATR24C_00"
    folder.mkdir()
    with pytest.raises(InputError, match="is a BGT60ATR24C"):
        read_sensor((tmp_path / "config.json").rename(folder / "config.json"))


@pytest.mark.parametrize("samples", [[-1.0, 1.0], [0, 65535], [-32768, 32767]])
def test_the_range_of_codes_is_the_chips(samples):
    chip = BGT60TR13C.model_copy(update={"adc_max": 65535})
    assert to_codes(np.array(samples), chip).tolist() == [0, 65535]
