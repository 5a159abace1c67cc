import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radarlib.base import InputError
from radarlib.core.clouds import is_plausible
from radarlib.files.clouds import read_clouds
from radarlib.files.labels import with_labels

HEADER = "frame,time_s,x_m,y_m,speed_mps\n"
TABLE = HEADER + "4,7.5,1.5,2,0.5\n4,7.5,-1,3,\n5,7.6,,,\n8,7.9,0,1,-1\n"
MMGAIT = (
    "Frame #,# Obj,X,Y,Z,Doppler,,y,m,d,h,m,s\n"
    "9,1,1,2,3,0.5,100,2019,7,13,23,59,59.9\n1,1,4,5,6,-0.5,10,2019,7,14,0,0,0.2\n"
)
FRAME = {"pointCloud": [[0, 2, 0, 0.5, 100, 0, 255]], "error": 0}
REPLAY = {
    "cfg": ["frameCfg 0 2 96 0 55 1 0\n", "sensorPosition 2 0 45\n"],
    "demo": "3D People Tracking",
    "data": [
        {"timestamp": 1.7e12, "frameData": FRAME},
        {"timestamp": 1.7e12 + 55, "frameData": {"error": 1}},
        {"timestamp": 1.7e12 + 110, "frameData": {"error": 0}},
    ],
}
nan = np.nan


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(text, name="points.txt"):
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        "My room\n\n" + TABLE.upper().replace(",", "\t"),
        "# " + TABLE.replace(",,,", ",nan,NaN,") + "# the end\n",
        TABLE.replace(",,,", "").replace("\n8", f"\n{HEADER}8"),
    ],
)
def test_a_table_is_read_however_it_was_saved(saved, text):
    ((clouds, time_s),) = read_clouds(saved(text)).blocks()
    expected = [[1.5, 2, nan, 0.5, nan], [-1, 3, nan, nan, nan], [0, 1, nan, -1, nan]]
    np.testing.assert_array_equal(clouds.points, expected)
    assert clouds.first.tolist() == [0, 2, 2, 3] and time_s.tolist() == [0, 0.1, 0.4]


def test_mmgait_has_a_calendar_and_mars_only_frame_numbers(saved):
    recording = read_clouds(saved(MMGAIT))
    ((clouds, time_s),) = recording.blocks()
    np.testing.assert_allclose(clouds.points, [[1, 2, 3, 0.5, 20], [4, 5, 6, -0.5, 10]])
    assert time_s.tolist() == [0, 0.3] and recording.start_time_s == pytest.approx(1563062399.9)
    mars = "Frame #,# Obj,X,Y,Z,Doppler,Intensity\n7,1,1,2,3,0,9\n9,1,1,2,3,0,9\n1,1,1,2,3,0,9\n"
    assert read_clouds(saved(mars)).time_s.tolist() == [0, 0.2, 0.3]


def test_the_visualizers_points_go_back_into_the_radars_axes(saved):
    """A point on the floor, 2 m out, is straight ahead of a radar 2 m high that looks down 45°."""
    recording = read_clouds(saved(json.dumps(REPLAY)))
    ((clouds, time_s),) = recording.blocks()
    np.testing.assert_allclose(clouds.points, [[0, 8**0.5, 0, 0.5, 20]], atol=1e-6)
    assert time_s.tolist() == [0, 0.11] and recording.warnings == ["1 torn packet was dropped"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no header"),
        (HEADER, "no whole frame"),
        (TABLE.encode("utf-16"), "UTF-8"),
        (HEADER + "0,0,1,,0", "line 2 has only one of x and y"),
        (HEADER + "0,0,1,two,0", "line 2: y_m is 'two'"),
        (HEADER + "#DIV/0!,0,1,2,0", "line 2: frame is '#DIV/0!'"),
        (MMGAIT.replace("2019", "2.019"), "not whole numbers"),
        (HEADER + "0,0,1,inf,0", "line 2 has a value past"),
        (HEADER + "0,0,100,250,0", "not in metres"),
        (HEADER + "0,0,1,2,0\n1,100,1,2,0", "not seconds"),
        (HEADER + "0,5,1,2,0\n1,1,1,2,0", "jumps backwards at frame 1"),
        (HEADER + "0,0,1,2,0\n" * 10_001, "over 10,000 points"),
        (MMGAIT.replace(",7,13", ",13,13"), "not a date"),
        ('{"device_config": 1}', "not the Industrial Visualizer's"),
        (json.dumps(REPLAY)[:-9], "not valid JSON"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_its_name_and_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=rf"^\S*points.txt: .*{cause}"):
        list(read_clouds(saved(text)).blocks())


PIECES = [b"", b",", b"\n", b'"', b"-", b"1e99", b"nan", b"null", b"[]", b"\xff", b"\0", b"9" * 400]


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from([TABLE, MMGAIT, json.dumps(REPLAY)]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(PIECES)), max_size=3),
)
def test_a_damaged_file_is_read_soundly_or_refused(saved, text, edits):
    data = bytearray(text.encode())
    for share, length, piece in edits:
        data[int(share * len(data)) : int(share * len(data)) + length] = piece
    with suppress(InputError):
        for clouds, time_s in read_clouds(saved(bytes(data))).blocks():
            assert is_plausible(clouds.points) and clouds.frames == len(time_s)
            assert np.isfinite(time_s).all() and (np.diff(time_s, prepend=0) >= 0).all()


@pytest.mark.parametrize(
    "text", ["frame,count\n0,2\n1,2.0\n2,\n3,0\n", "Start (s);End (s);Count\n0;0,2;2\n0,3;0,4;0\n"]
)
def test_head_counts_by_frame_or_by_time(saved, stroll, text):
    recording = with_labels(stroll, saved(text))
    assert recording.labels is None and recording.counts.tolist() == [2, 2, -1, 0] + [-1] * 76


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,count\n", "gives no frame a count"),
        ("frame,count\n80,1", "frames 0 to 79"),
        ("frame,count\n0,1.5", "whole number"),
        ("start_s,end_s,count\n2,1,1", "not after"),
        ("start_s,end_s,count\n1700000000,1700000009,1", "runs from 0 to 7.9 s"),
        ("start_s,end_s,count\n0,2,1\n1,3,2", "line 3: an earlier row"),
    ],
)
def test_bad_head_counts_are_refused(saved, stroll, text, cause):
    with pytest.raises(InputError, match=cause):
        with_labels(replace(stroll, labels=None), saved(text))
