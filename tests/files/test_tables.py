import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.files.tables import read_labels, read_times

CLEAN = "frame,person,x_m,y_m\n0,0,-0.5,1.25\n2,0,-0.25,1.5\n2,1,1.125,3\n"
GONE = [np.nan, np.nan]
LABELS = [[[-0.5, 1.25], GONE], [GONE, GONE], [[-0.25, 1.5], [1.125, 3]]]
HEADER = "frame,person,x_m,y_m\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", " ", "   ", " , "]),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", "\n,,,\n", ",\n"]),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.upper(),
        CLEAN.replace("x_m,y_m", "X (m),Y [m]"),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace(",0,", ",Ada,").replace(",1,", ',"Grace, H.",'),
        "\ufeff" + CLEAN,
        "# " + CLEAN,
        'Monday\'s walk, "frame" by frame\n\n' + CLEAN,
        ("Salle à manger\n" + CLEAN).encode("cp1252"),
        CLEAN + "1,,,\n",
        CLEAN + CLEAN,
        ",y_m,x_m,person,frame,note\n0,3,1.125,1,2.0,hi\n1,1.25,-.5,0,0\n2,1.5,-0.25,0.0,2,\n",
    ],
)
def test_labels_as_people_save_them(saved, text):
    np.testing.assert_array_equal(read_labels(saved(text), 3)[0], LABELS)


def test_a_header_alone_is_an_empty_room(saved):
    assert read_labels(saved(HEADER), 3)[0].shape == (3, 0, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("frame,person,x_cm,y_cm\n0,0,50,125\n", "no header"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("frame,person,x_m,y_m,x_m\n", "twice"),
        (HEADER + "0,0,0,5,1,25\n", "line 2 has more cells"),
        (HEADER + "0,0,1\n", "line 2 has fewer cells"),
        (HEADER + "\n3,0,1,1\n", "line 3: .* 0 to 2"),
        (HEADER + "-1,0,1,1\n", "0 to 2"),
        (HEADER + "0.5,0,1,1\n", "0 to 2"),
        (HEADER + "0,0,,1\n", "x_m is ''"),
        (HEADER + "0,0,1,inf\n", "y_m is 'inf'"),
        (HEADER + "0,,1,1\n", "person is empty"),
        (HEADER + "0,0,500,1250\n", "past 1000 m"),
        (HEADER + "0,0,1,1\n0,0,1,2\n", "line 3: .* twice"),
        (HEADER + '0,"' + "x" * 200_000, "not a table"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_unclear_labels_are_refused_with_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read_labels(saved(text), 3)


@pytest.mark.parametrize(
    "text",
    [
        "1653497629.9\n1653497630.0\n1653497630.25\n",
        "\ufefftimestamp\r\n1653497629,9\r\n\r\n1653497630,0\r\n1653497630,25",
        "0\n1e-1\n0.35\n",
    ],
)
def test_times_count_from_the_first_frame(saved, text):
    assert read_times(saved(text), 3, 0.1)[0].tolist() == [0, 0.1, 0.35]


@pytest.mark.parametrize(
    "steps_s", [[0, 0, 0, 0.4] * 10, [0.1] * 20 + [3600] + [0.1] * 20, [0.5] * 30]
)
def test_bursts_pauses_and_skipped_frames_are_read(saved, steps_s):
    time_s = np.cumsum([0, *steps_s])
    text = "".join(f"{1.7e9 + since_s:.6f}\n" for since_s in time_s)
    np.testing.assert_allclose(read_times(saved(text), len(time_s), 0.1)[0], time_s, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "0,a,-50,125\n1,a,-40,130\n", "not in metres"),
        ("person,frame,x_m,y_m\n#1,0,0,2\n", "line 2: # may begin a comment or a name"),
    ],
)
def test_labels_that_could_be_misread_are_refused(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(saved(text), 3)


def test_jitter_never_makes_time_fall(saved):
    assert read_times(saved("5\n5.2\n5.19\n5.3\n"), 4, 0.1)[0].tolist() == [0, 0.2, 0.2, 0.3]


@pytest.mark.parametrize(
    ("text", "frames", "cause"),
    [
        ("0\n0.1\n", 3, "2 timestamps for 3 frames"),
        ("0\nsoon\n0.2\n", 3, "line 2"),
        ("60\n60.1\n0.2\n", 3, "backwards at frame 2"),
        ("1653497629900\n1653497630000\n", 2, "not seconds"),
        ("1.65E+09\n" * 30, 30, "too coarse"),
        ("0\n100.2\n199.7\n300.1\n", 4, "100.2 apart .* not seconds"),
        ("12.5\n" * 30, 30, "span only 0 s"),
        ("".join(f"{frame},{100 * frame}\n" for frame in range(30)), 30, "frame's number"),
    ],
)
def test_unclear_times_are_refused_with_the_cause(saved, text, frames, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read_times(saved(text), frames, 0.1)


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        ("0,a,1,2\n0,b,2,2\n2,a,1,2\n", [2, -1, 1, -1, -1]),
        ("0,a,1,2\n2,,,\n4,a,1,2\n", [1, -1, 0, -1, 1]),
        ("0,a,1,2\n1,b,1,2\n", [1, 1, -1, -1, -1]),
        ("0,a,1,2\n1,a,1,2\n4,b,1,2\n", None),
        ("2,,,\n", None),
    ],
)
def test_keyframes_are_labels_with_nobody_in_two_frames_running(saved, rows, counts):
    np.testing.assert_equal(read_labels(saved(HEADER + rows), 5)[1], counts)
