import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.sensor import BGT60TR13C
from radarlib.files import frames as frames_module
from radarlib.files.folder import read_recording, write_recording
from radarlib.files.settings import read_sensor, write_sensor

FORMS = {
    "codes": lambda codes: codes,
    "big-endian": lambda codes: codes.astype(">u2"),
    "int16": lambda codes: codes.astype(np.int16),
    "int64": lambda codes: codes.astype(np.int64),
    "centred": lambda codes: codes.astype(np.int16) - 2048,
    "sdk-float32": lambda codes: 2 * codes.astype(np.float32) / 4095 - 1,
    "sdk-float64": lambda codes: 2.0 * codes / 4095 - 1,
    "codes-as-floats": lambda codes: codes.astype(float),
}


def edit_settings(device, **changes):
    """Set keys of the chirp settings; None removes one."""
    document = json.loads((device / "config.json").read_text())
    chirp = document["device_config"]["fmcw_single_shape"] | changes
    kept = {key: value for key, value in chirp.items() if value is not None}
    document["device_config"]["fmcw_single_shape"] = kept
    (device / "config.json").write_text(json.dumps(document))


@pytest.mark.parametrize("named", [".", "..", "radar.npy"])
def test_a_recording_reads_back_by_any_of_its_paths(recording, device, named):
    read = read_recording((device.rename(device.with_name("left sensor")) / named).resolve())
    assert read.sensor == recording.sensor
    np.testing.assert_array_equal(read.frames[:], recording.frames)
    np.testing.assert_array_equal(read.time_s, recording.time_s)
    np.testing.assert_array_equal(read.labels, recording.labels)


def test_uneven_times_are_kept(recording, tmp_path):
    time_s = np.array([0, 0.11, 0.11, 0.3, 0.7, 0.8, 0.93])
    write_recording(replace(recording, time_s=time_s, labels=None), tmp_path)
    np.testing.assert_array_equal(read_recording(tmp_path).time_s, time_s)
    assert read_recording(tmp_path).labels is None


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axes", [4, 5])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_codes(recording, device, monkeypatch, form, axes, order):
    monkeypatch.setattr(frames_module, "WINDOW_BYTES", 1200)
    samples = FORMS[form](recording.frames if axes == 4 else recording.frames[:, None])
    np.save(device / "radar.npy", np.asarray(samples, order=order))
    frames = read_recording(device).frames
    for part in np.s_[0:2, 2:3, 3:99, 1:2, -1:, 4:4, :]:
        assert frames[part].dtype == np.uint16 and frames[part].flags.c_contiguous
        np.testing.assert_array_equal(frames[part], recording.frames[part])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_sdk_float_returns_to_its_code(dtype):
    codes = np.arange(4096)
    floats = 2 * codes.astype(dtype) / 4095 - 1
    np.testing.assert_array_equal(frames_module.to_codes(floats, BGT60TR13C), codes)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path, codes: path.write_bytes(path.read_bytes()[:-1]), "truncated"),
        (lambda path, codes: path.write_bytes(path.read_bytes()[:40]), "truncated"),
        (lambda path, codes: path.write_bytes(path.read_bytes() * 2), "longer than"),
        (lambda path, codes: path.write_bytes(b""), "not a NumPy array"),
        (lambda path, codes: path.write_bytes(pickle.dumps(codes)), "pickle"),
        (lambda path, codes: np.save(path, codes.astype(object)), "pickle"),
        (lambda path, codes: np.save(path, codes.astype(complex)), "complex"),
        (lambda path, codes: np.save(path, codes[:, :2]), r"shape \(7, 2, 4, 16\)"),
        (lambda path, codes: np.save(path, codes.swapaxes(2, 3)), "shape"),
        (lambda path, codes: np.save(path, np.stack([codes, codes], 1)), "shape"),
        (lambda path, codes: np.save(path, 3), "shape"),
        (lambda path, codes: np.save(path, codes[:0]), "no frames"),
        (lambda path, codes: np.save(path, codes * 2), "12-bit"),
        (lambda path, codes: np.save(path, codes / 7), "-1 to 1"),
        (lambda path, codes: np.save(path, np.where(codes == codes.max(), np.nan, 0)), "NaN"),
    ],
)
def test_a_bad_array_is_named_with_its_cause(recording, device, spoil, cause):
    spoil(device / "radar.npy", recording.frames)
    with pytest.raises(InputError, match=f"radar.npy: .*{cause}"):
        read_recording(device).frames[:]


def test_old_keys_a_byte_order_mark_and_defaults(recording, device):
    edit_settings(device, start_frequency_Hz=None, end_frequency_Hz=None, sample_rate_Hz=None)
    edit_settings(device, lower_frequency_Hz=60.5e9, upper_frequency_Hz=61.5e9, hp_cutoff_Hz=None)
    path = device / "config.json"
    path.write_text(path.read_text(), encoding="utf-8-sig")
    assert read_sensor(path) == recording.sensor.model_copy(update={"sample_rate_hz": 1e6})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"num_chirps_per_frame": None}, "num_chirps_per_frame is missing"),
        ({"chirp_repetition_time_s": 0.399}, "must be in seconds"),
        ({"num_samples_per_chirp": 10**9}, "num_samples_per_chirp .* 4096"),
        ({"frame_repetition_time_s": float("nan")}, "frame_repetition_time_s .* finite"),
        ({"end_frequency_Hz": 60.5e9}, "differ from the start"),
        ({"lower_frequency_Hz": 58e9}, "disagree"),
        ({"rx_antennas": [1, 4]}, "rx_antennas"),
        ({"rx_antennas": [3, 2, 1]}, "ambiguous: the SDK ignores"),
        ({"tx_antennas": [1, 2]}, "several transmitters"),
        ({"IF_GAIN_DB": 3}, "two different values"),
    ],
)
def test_bad_settings_are_named_by_their_key(device, changes, cause):
    edit_settings(device, **changes)
    with pytest.raises(InputError, match=f"config.json: .*{cause}"):
        read_recording(device)


def test_an_unclear_folder_is_refused(device, tmp_path):
    shutil.copytree(device, device.with_name("RadarIfxAvian_01"))
    (device / "config.json").unlink()
    causes = {
        device.parent: "several sensors",
        device: "config.json: No such file",
        tmp_path: "no radar.npy",
        tmp_path / "typo": "no such folder",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_recording(path)


def test_a_recording_is_never_overwritten(recording, device):
    with pytest.raises(InputError, match="already holds"):
        write_recording(replace(recording, frames=recording.frames // 2), device.parent)
    np.testing.assert_array_equal(read_recording(device).frames[:], recording.frames)


def test_a_failed_write_leaves_nothing(recording, tmp_path):
    with pytest.raises(InputError):
        write_recording(replace(recording, frames=recording.frames * np.nan), tmp_path / "new")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("fortran", [False, True])
def test_memory_stays_flat(sensor, tmp_path, fortran):
    write_sensor(sensor, tmp_path / "config.json")
    shape = (30_000, *sensor.frame_shape)  # 740 MB, as a sparse file
    np.lib.format.open_memmap(tmp_path / "radar.npy", "w+", np.uint16, shape, fortran)
    script = (
        "import sys; from radarlib.files.folder import read_recording;"
        "print(sum(len(frames) for frames, _ in read_recording(sys.argv[1]).blocks()));"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path])
    frames, peak_kb = map(int, output.split())
    assert frames == 30_000 and peak_kb < 350_000


@pytest.mark.parametrize(
    ("name", "shape", "bin_m"),
    [("walker-3rx", (78, 3, 64, 64), 0.358), ("approach-1rx", (359, 1, 64, 64), 0.216)],
)
def test_real_recordings_have_their_published_resolution(shared, name, shape, bin_m):
    real = read_recording(shared / "recordings" / name)
    assert real.frames[:].shape == shape
    assert real.sensor.bin_m == pytest.approx(bin_m, abs=0.001)


def test_real_timestamps_set_the_times(shared):
    time_s = read_recording(shared / "recordings/desk-ifxdaq").time_s
    assert time_s[0] == 0 and np.diff(time_s).std() > 1e-3
    assert np.diff(time_s).mean() == pytest.approx(0.05, abs=0.003)


def test_real_settings_give_the_azimuth_pair(shared):
    rows = {path.stem: read_sensor(path).azimuth_rows for path in shared.glob("configs/*.json")}
    assert rows == {
        "gui-export": (0,),
        "presence": (0,),
        "one-chirp": (0, 2),
        "wide-band": (0, 2),
        "portrait": (0, 1),
        "scene": (0, 1),
        "sequence": (0, 1),
        "tracking-old-keys": (0, 1),
    }
