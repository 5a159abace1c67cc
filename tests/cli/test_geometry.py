"""Positions against a closed form of the beat signal that shares no code with the simulator."""

import json

import numpy as np
import pandas as pd
import pytest

LIGHT_MPS, RATE_HZ, DELAY_S, CHIRP_S, SAMPLES = 299_792_458, 2e6, 3.1125e-6, 399e-6, 64


def write_walk(folder, azimuth_deg, start_hz=60.5e9, end_hz=61.5e9, phase_error_deg=0):
    """A few scatterers recede from 1.2 m at 0.5 m/s for 5 s. Returns the range in each frame."""
    rng = np.random.default_rng(0)
    time_s = 0.1 * np.arange(50)[:, None, None, None] + CHIRP_S * np.arange(64)[:, None]
    ramp = (DELAY_S + np.arange(SAMPLES) / RATE_HZ) / (DELAY_S + SAMPLES / RATE_HZ)
    frequency_hz = start_hz + (end_hz - start_hz) * ramp
    first = np.array([1, 0])[:, None, None]  # Rx1, then Rx3
    codes = rng.normal(1500, 4, (50, 2, 64, SAMPLES))
    for size, offset_m, sway_m in (1, 0, 0), (0.4, 0.05, 0.08), (0.4, -0.05, -0.08):
        range_m = 1.2 + 0.5 * time_s + offset_m + sway_m * np.sin(6 * time_s)
        path_m = 2 * range_m + first * 2.5e-3 * np.sin(np.radians(azimuth_deg))
        phase = 2 * np.pi * frequency_hz * path_m / LIGHT_MPS + first * np.radians(phase_error_deg)
        codes += size * 120 / range_m**2 * np.cos(phase)
    chirp = {
        "rx_antennas": [1, 3],
        "start_frequency_Hz": start_hz,
        "end_frequency_Hz": end_hz,
        "num_samples_per_chirp": SAMPLES,
        "num_chirps_per_frame": 64,
        "sample_rate_Hz": RATE_HZ,
        "chirp_repetition_time_s": CHIRP_S,
        "frame_repetition_time_s": 0.1,
        "if_gain_dB": 45,
    }
    folder.mkdir()
    np.save(folder / "radar.npy", codes.round().astype(np.uint16))
    (folder / "config.json").write_text(json.dumps({"device_config": {"fmcw_single_shape": chirp}}))
    return 1.2 + 0.05 * np.arange(50)


@pytest.fixture
def tracks(radarlib, tracker, tmp_path):
    def run(name, *options):
        out = "--out", tmp_path / "out", "--tracker", tracker
        assert radarlib("track", tmp_path / name, *out, *options).errors == []
        return pd.read_csv(tmp_path / "out" / name / "tracks.csv")

    return run


@pytest.mark.parametrize("sweep_hz", [(60.5e9, 61.5e9), (61.5e9, 60.5e9)], ids=["up", "down"])
def test_rising_and_falling_chirps_give_the_true_track(tracks, tmp_path, sweep_hz):
    range_m = write_walk(tmp_path / "walk", 30, *sweep_hz)
    found = tracks("walk")
    assert found.frame.nunique() > 30
    assert abs(found.range_m - range_m[found.frame]).median() < 0.15
    assert found.azimuth_deg.median() == pytest.approx(30, abs=3)
    assert (found.vx_mps / 2 + found.vy_mps * 0.866).median() == pytest.approx(0.5, abs=0.15)


def test_a_phase_offset_from_one_walk_corrects_the_sides(tracks, tmp_path):
    write_walk(tmp_path / "ahead", 0, phase_error_deg=75)
    write_walk(tmp_path / "aside", 50, phase_error_deg=75)
    measured_deg = 183 * np.sin(np.radians(tracks("ahead").azimuth_deg.median()))
    assert measured_deg == pytest.approx(75, abs=5)
    assert tracks("aside", "--phase-offset", 75).azimuth_deg.median() == pytest.approx(50, abs=3)
    assert json.loads((tmp_path / "out/aside/summary.json").read_text())["phase_offset_deg"] == 75
