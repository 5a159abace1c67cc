import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radarlib.base import InputError
from radarlib.core.clouds import is_plausible
from radarlib.files.clouds import read_clouds
from radarlib.files.ti_config import parse_config
from radarlib.files.ti_packets import MAGIC, MAX_PACKET, PacketParser

CLOUD = np.array([[1.0, 2.0, 0.5, -0.7, 12.0], [-2.0, 3.0, -0.4, 1.1, 20.0]])
DEMOS = "out-of-box", "tracking", "6432", "older"
quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def parsed(*pieces):
    parser = PacketParser()
    packets = [packet for piece in pieces for packet in parser.feed(piece)]
    return packets + parser.feed(b"", final=True), parser.torn


def test_each_demo_gives_the_points_that_were_packed(packet, demo):
    (full, empty), torn = parsed(packet(demo, 7, CLOUD), packet(demo, 8, []))
    expected = CLOUD * ([1, 1, np.nan, 1, 1] if demo == "older" else 1)
    np.testing.assert_allclose(full.cloud, expected, atol=0.02)
    assert (full.number, empty.number, len(empty.cloud), torn) == (7, 8, 0, 0)


def test_a_whole_packet_comes_out_without_waiting_for_the_next(packet, demo):
    assert len(PacketParser().feed(packet(demo, 1, CLOUD))) == 1


def test_a_packet_that_is_torn_anywhere_is_dropped_and_keeps_its_time(packet, demo):
    torn = packet(demo, 4_000_000, CLOUD).removesuffix(b"\n")
    for cut in range(len(MAGIC), len(torn)):
        data = b"junk" + packet(demo, 5, CLOUD) + torn[:cut] + packet(demo, 7, CLOUD)
        for pieces in [data], [data[i : i + 1] for i in range(len(data))]:
            packets, dropped = parsed(*pieces)
            assert [(p.number, p.periods) for p in packets] == [(5, 0), (7, 2)] and dropped == 1


def test_skips_take_their_time_and_restarts_one_period(packet):
    numbers = 100, 101, 105, 1, 2, 2, 2**32 - 1, 0
    packets, _ = parsed(*(packet("tracking", number, CLOUD) for number in numbers))
    assert [p.periods for p in packets] == [0, 1, 5, 6, 7, 8, 9, 10]


@quick
@given(
    st.sampled_from(DEMOS),
    st.lists(st.tuples(st.integers(0, 900), st.integers(0, 9), st.binary(max_size=9)), max_size=5),
    st.lists(st.integers(0, 900), max_size=20),
)
def test_damaged_bytes_give_the_same_sound_packets_however_they_are_cut(packet, demo, edits, cuts):
    data = bytearray(b"".join(packet(demo, number, CLOUD) for number in range(6)))
    for at, length, new in edits:
        data[at : at + length] = new
    data, ends = bytes(data), [0, *sorted(cuts), None]
    whole, torn = parsed(data)
    pieces, torn_in_pieces = parsed(*(data[ends[i] : ends[i + 1]] for i in range(len(cuts) + 1)))
    assert [(*p[:2], p.cloud.tobytes()) for p in whole] == [
        (*p[:2], p.cloud.tobytes()) for p in pieces
    ]
    assert torn == torn_in_pieces and len(whole) >= 6 - 2 * len(edits)
    assert all(is_plausible(p.cloud) for p in whole)


def test_endless_junk_is_not_kept(packet):
    parser = PacketParser()
    parser.feed(packet("tracking", 1, CLOUD)[:20])
    for _ in range(40):
        parser.feed(bytes(2**16))
    assert len(parser._waiting) < MAX_PACKET and len(parser.feed(packet("6432", 2, CLOUD))) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("frameCfg 0 2 96 0 55.00 1 0\nsensorPosition 2 0 15", (0.055, 2, 15)),
        ("% frameCfg 0 1 1 0 9 1 0\n FRAMECFG\t0 1 16 0 100 1 0 % slow\r", (0.1, None, 0)),
        ("frameCfg 2 8 600 16 250 0\nsensorPosition 0 0 1.9 0 10", (0.25, 1.9, 10)),
        ("frameCfg 0 5 128 0 256 50 1 0", (0.05, None, 0)),
    ],
)
def test_a_cfg_gives_the_period_and_the_mounting(text, expected):
    assert tuple(parse_config(text.split("\n")).sensor.model_dump().values()) == expected


@pytest.mark.parametrize(
    "text", ["", "frameCfg 0 1", "frameCfg 0 1 16 0 x 1 0", "frameCfg 0 1 16 0 0 1 0"]
)
def test_a_cfg_without_a_period_is_refused(text):
    with pytest.raises(InputError, match="frame"):
        parse_config([text])


def test_the_period_comes_from_the_options_or_the_only_cfg(packet, tmp_path):
    path = tmp_path / "capture.csv"  # told by its content
    path.write_bytes(packet("6432", 1, CLOUD) + packet("6432", 3, []))
    with pytest.raises(InputError, match=r"no \.cfg files"):
        read_clouds(path)
    (tmp_path / "a.CFG").write_text("frameCfg 0 1 16 0 100 1 0")
    assert read_clouds(path).time_s.tolist() == [0, 0.2]
    (tmp_path / "b.cfg").write_text("frameCfg 0 1 16 0 50 1 0")
    with pytest.raises(InputError, match=r"2 \.cfg files"):
        read_clouds(path)
    assert read_clouds(path, config=tmp_path / "b.cfg").time_s.tolist() == [0, 0.1]
    assert read_clouds(path, frame_period_s=1).time_s.tolist() == [0, 2]
