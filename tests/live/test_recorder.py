import shutil
from contextlib import closing

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.clouds import CloudSensor
from radarlib.files.clouds import read_clouds
from radarlib.files.folder import read_recording
from radarlib.files.recorder import Recorder

START_S = 1_800_000_000.25
CLOUDS = CloudSensor(frame_period_s=0.055, height_m=2, tilt_deg=15)


def test_raw_frames_come_back_with_their_times(walk, tmp_path):
    with closing(Recorder(tmp_path, {"hall": walk.sensor})) as recorder:
        for number, frame in enumerate(walk.frames[:5]):
            recorder.add("hall", (frame / 2047.5 - 1).astype("f4"), START_S + 0.1 * number)
    np.testing.assert_array_equal(np.load(tmp_path / "hall/radar.npy"), walk.frames[:5])
    recording = read_recording(tmp_path)
    assert (recording.sensor, recording.start_time_s) == (walk.sensor, START_S)
    assert recording.time_s.tolist() == [0, 0.1, 0.2, 0.3, 0.4]
    assert not list(tmp_path.rglob("*.unfinished"))


@pytest.mark.parametrize(("samples", "digits"), [(0, 0), (0.5, 0), (1, 0), (1, 4), (1, 18)])
def test_raw_frames_open_when_cut_off_anywhere_in_the_next(walk, tmp_path, samples, digits):
    with closing(Recorder(tmp_path / "open", {"hall": walk.sensor})) as recorder:
        for number, frame in enumerate(walk.frames[:5]):
            recorder.add("hall", frame, START_S + 0.1 * number)
        cut = shutil.copytree(tmp_path / "open/hall", tmp_path / "cut")
    with (cut / "radar.npy").open("ab") as frames, (cut / "radar_timestamp.csv").open("a") as times:
        frames.write(walk.frames[5].tobytes()[: int(samples * walk.frames[5].nbytes)])
        times.write(f"{START_S + 0.5:.6f}\n"[:digits])
    recording = read_recording(cut)
    np.testing.assert_array_equal(recording.frames[:], walk.frames[:5])
    assert recording.time_s[-1] == 0.4


def test_points_come_back_exactly_and_open_when_cut_off_anywhere(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "ti.csv"
    clouds = [rng.normal(2, 1, (points, 5)).astype("f4") for points in (3, 0, 4, 2)]
    clouds[2][:, 2:] = np.nan
    with closing(Recorder(tmp_path, {"ti": CLOUDS})) as recorder:
        for number, cloud in enumerate(clouds):
            before = path.stat().st_size if number else 0
            recorder.add("ti", cloud, START_S + 0.055 * number)
        whole, points = path.read_bytes(), np.concatenate(clouds)
        for size in range(before, len(whole) + 1):
            path.write_bytes(whole[:size])
            ((read, time_s),) = read_clouds(path).blocks()
            np.testing.assert_array_equal(read.points, points[: len(read.points)])
            assert len(read.points) >= 7 and time_s[:3].tolist() == [0, 0.055, 0.11]
    assert read.first.tolist() == [0, 3, 3, 7, 9]
    recording = read_clouds(path, config=tmp_path / "ti.cfg")
    assert (recording.sensor, recording.start_time_s) == (CLOUDS, START_S)


def test_nothing_is_overwritten_even_by_a_run_that_started_at_the_same_time(tmp_path):
    first, second = Recorder(tmp_path, {"ti": CLOUDS}), Recorder(tmp_path, {"ti": CLOUDS})
    first.add("ti", np.ones((1, 5)), START_S)
    first.close()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="exists"):
        second.add("ti", np.zeros((1, 5)), START_S)
    with pytest.raises(InputError, match="never overwritten"):
        Recorder(tmp_path, {"other": CLOUDS})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["../up", "..", "a/b"])
def test_a_radars_name_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(InputError, match="name"):
        Recorder(tmp_path / "new", {name: CLOUDS})
