"""A TI board on pseudo-terminals. No real board has been tried."""

import threading
from contextlib import closing
from itertools import islice, pairwise

import numpy as np
import pytest

from benchmarks.rigs import FakeTiBoard, until
from radarlib.base import InputError
from radarlib.files.clouds import read_clouds
from radarlib.sources import board as boards
from radarlib.sources import ti
from radarlib.sources.arrivals import Frame, Outage, Run, arrivals

COMMANDS = ["sensorStop", "flushCfg", "frameCfg 0 2 96 0 55.00 1 0", "sensorStart"]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """So that a busy machine is not taken for a stalled board."""
    monkeypatch.setattr(ti, "ANSWER_S", 60)
    monkeypatch.setattr(ti, "stall_s", lambda _: 60)
    monkeypatch.setattr(boards, "RETRY_S", 0.05)


def listen(fake, config):
    source = ti.TiBoard("ti", str(fake.ports[0]), str(fake.ports[-1]), config)
    return closing(arrivals([source], Run()))


def take(items, kind, count=1):
    return list(islice((item for item in items if isinstance(item, kind)), count))


def play(fake, data):
    """In the background, cut at arbitrary places."""
    cuts = np.sort(np.random.default_rng(0).integers(0, len(data), len(data) // 1000))
    pieces = [data[start:stop] for start, stop in pairwise([0, *cuts, len(data)])]
    threading.Thread(target=lambda: [*map(fake.send, pieces)], daemon=True).start()


@pytest.mark.parametrize(
    "name", ["tracking3d-seated", "tracking3d-standing", "out-of-box", "counting2d"]
)
def test_real_bytes_give_the_frames_and_times_of_their_capture(name, shared, board, monkeypatch):
    monkeypatch.setattr(boards, "DRIFT_WINDOW_S", np.inf)
    path, config = shared / f"points/uart/{name}.bin", shared / "points/uart/tracking3d.cfg"
    blocks = list(read_clouds(path, config=config).blocks())
    time_s = np.concatenate([time_s for _, time_s in blocks])
    board.plug()
    with listen(board, config) as items:
        play(board, path.read_bytes())
        frames = take(items, Frame, len(time_s))
    points = np.concatenate([clouds.points for clouds, _ in blocks])
    np.testing.assert_array_equal(np.concatenate([frame.data for frame in frames]), points)
    np.testing.assert_allclose([f.time_s - frames[0].time_s for f in frames], time_s, atol=1e-7)
    lines = [line.strip() for line in config.read_text().splitlines()]
    commands = [line for line in lines if line[:1].isalpha()]
    assert board.heard[: len(commands)] == commands


@pytest.mark.parametrize("one_port", [False, True])
def test_the_cfg_is_sent_without_comments_and_the_board_is_stopped(one_port, capture, tmp_path):
    fake = FakeTiBoard(tmp_path, one_port=one_port)
    fake.plug()
    with listen(fake, capture.with_suffix(".cfg")) as items:
        play(fake, capture.read_bytes())
        assert len(take(items, Frame, 200)) == 200
        assert fake.heard == COMMANDS
    until(lambda: fake.heard == [*COMMANDS, "sensorStop"])
    fake.unplug()


def test_a_cfg_may_change_the_baud_rates_and_leave_out_the_start(board, packets, tmp_path):
    lines = ["configDataPort 460800 0", "baudRate 1250000", COMMANDS[2]]
    (tmp_path / "a.cfg").write_text("\n".join(lines))
    board.plug()
    with listen(board, tmp_path / "a.cfg") as items:
        play(board, packets[0])
        assert take(items, Frame) and board.heard == [*lines, "sensorStart"]


@pytest.mark.parametrize("answer", ["Error -1", "'flushCfg' is not recognized as a CLI command"])
def test_a_refused_line_ends_the_run_with_the_boards_answer(answer, board, capture, replay):
    board.refusals["flushCfg"] = answer
    board.plug()
    status, _, errors = replay(board.source, "--config", capture.with_suffix(".cfg"), speed="1")
    assert status == 1 and board.heard == COMMANDS[:2]
    assert "flushCfg" in errors[-1] and answer in errors[-1]


def test_swapped_ports_are_named_as_a_likely_cause(board, capture, monkeypatch):
    monkeypatch.setattr(ti, "ANSWER_S", 0.3)
    board.plug()
    source = ti.TiBoard("ti", *map(str, board.ports[::-1]), capture.with_suffix(".cfg"))
    with closing(arrivals([source], Run())) as items:
        assert "swap the two ports" in take(items, Outage)[0].cause


def test_a_stalled_board_is_set_up_again(board, capture, packets, monkeypatch):
    monkeypatch.setattr(ti, "RESTART_S", 0)
    board.plug()
    with listen(board, capture.with_suffix(".cfg")) as items:
        play(board, packets[0])
        (before,) = take(items, Frame)
        board.started.clear()
        with monkeypatch.context() as hasty:
            hasty.setattr(ti, "stall_s", lambda _: 0.3)
            assert "no frames" in take(items, Outage)[0].cause
        play(board, packets[1])
        (after,) = take(items, Frame)
    assert board.heard[:8] == 2 * COMMANDS and after.time_s - before.time_s > 0.3


@pytest.mark.parametrize("line", ["baudRate fast", "configDataPort", "lowPower \N{EN DASH}1 0"])
def test_a_line_that_cannot_be_sent_is_refused_at_once(line, tmp_path):
    (tmp_path / "a.cfg").write_text(f"{COMMANDS[2]} % 55 \N{MICRO SIGN}s\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        ti.TiBoard("ti", "a", "b", tmp_path / "a.cfg")


def test_an_unplugged_board_is_unavailable_and_then_counted_again(
    board, capture, packets, live, brokers, subscribe, tmp_path, same_as_track
):
    (broker := brokers()).start()
    seen, status = subscribe(broker), "radarlib/room/status"
    config = capture.with_suffix(".cfg")
    run = live(f"{board.source},{config}", "--mqtt", broker.url, "--record", tmp_path / "kept")
    for plugged in 1, 2:
        since = len(run.messages)
        absent = run.until(lambda: [m for m in run.messages[since:] if not m["available"]])[0]  # noqa: B023
        assert (absent["health"], absent["tracks"]) == ("unavailable", None)
        assert absent["zones"] == {"all": None}
        until(lambda: seen.latest.get(status) == "offline")
        board.plug()
        board.send(b"".join(packets[100 * plugged - 100 : 100 * plugged]))
        run.until(lambda: len(run.frames) == 100 * plugged)  # noqa: B023
        assert run.frames[-1]["zones"] == {"all": 3}
        until(lambda: seen.history.count((status, "online")) == plugged)  # noqa: B023
        board.unplug()
    assert run.end() == 0
    counts = [payload for topic, payload in seen.history if topic.endswith("all/count")]
    assert set(counts[counts.index("3") :]) == {"3"}
    assert any("ti is available again" in line for line in run.errors)
    same_as_track(run.frames, tmp_path / "kept")
