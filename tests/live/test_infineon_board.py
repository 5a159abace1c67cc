"""An Infineon board, on a fake of `ifxradarsdk` with the calls and C types of version 3.5."""

import ctypes as c
import importlib
import json
import sys
from contextlib import closing
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from radarlib.cli import live as command
from radarlib.cli.live_sources import TRACKING
from radarlib.files.folder import read_recording
from radarlib.files.settings import write_sensor
from radarlib.site.tracker import SiteTracker
from radarlib.sources import board as boards
from radarlib.sources.arrivals import Frame, Run, arrivals

MODULE = "radarlib.sources.infineon"
GeneralError = type("GeneralError", (Exception,), {})
KINDS = "NoDevice DeviceBusy Timeout FrameAcquisitionFailed CommunicationError FifoOverflow"
ERRORS = {
    f"Error{kind}": type(f"Error{kind}", (GeneralError,), {})
    for kind in [*KINDS.split(), "NumSamplesOutOfRange"]
}


class Chirp(c.Structure):
    _fields_ = (
        *((f"{end}_frequency_Hz", c.c_double) for end in ("start", "end")),
        ("sample_rate_Hz", c.c_float),
        *((name, c.c_uint32) for name in ("num_samples", "rx_mask", "tx_mask", "tx_power_level")),
        *((f"{kind}_cutoff_Hz", c.c_int32) for kind in ("lp", "hp")),
        ("if_gain_dB", c.c_int8),
    )


class SimpleConfig(c.Structure):
    _fields_ = (
        *((f"{of}_repetition_time_s", c.c_float) for of in ("frame", "chirp")),
        ("num_chirps", c.c_uint32),
        ("tdm_mimo", c.c_bool),
        ("chirp", Chirp),
    )


class EndOfScript(Exception):
    pass


def loop(period_s, inner):
    contents = SimpleNamespace(contents=inner)
    return SimpleNamespace(
        type=0, loop=SimpleNamespace(repetition_time_s=period_s, sub_sequence=contents)
    )


@pytest.fixture
def sdk(monkeypatch):
    """`opens` and `reads` are what those calls do in turn: an error's name raises it."""
    state = SimpleNamespace(opens=[], reads=[], calls=[], config=None, address=None)

    def act(step):
        if isinstance(step, str):
            raise ERRORS[f"Error{step}"]("(0x00011000)")
        return step

    class DeviceFmcw:
        def __init__(self, uuid=None, port=None):
            act(state.opens.pop(0) if state.opens else None)
            state.address, self.overflowed = (uuid, port), False

        def __enter__(self):
            return self

        def __exit__(self, *_):
            state.calls.append("close")

        @classmethod
        def create_simple_sequence(cls, config):
            return config

        def set_acquisition_sequence(self, config):
            act("NumSamplesOutOfRange" if config.chirp.num_samples > 1024 else None)
            config.frame_repetition_time_s += 0.0002  # as the board rounds
            state.config = config

        def get_acquisition_sequence(self):
            chirp = SimpleNamespace(type=1, chirp=state.config.chirp)
            chirps = loop(state.config.chirp_repetition_time_s, chirp)
            delay = SimpleNamespace(type=2, next_element=SimpleNamespace(contents=chirps))
            return loop(state.config.frame_repetition_time_s, delay)

        def stop_acquisition(self):
            self.overflowed = False

        def get_next_frame(self, timeout_ms=None):
            assert not self.overflowed and 0 < timeout_ms < 2**16 and isinstance(timeout_ms, int)
            state.calls.append("read")
            if not state.reads:
                raise EndOfScript
            step = state.reads.pop(0)
            self.overflowed = isinstance(step, str) and step == "FifoOverflow"
            return [(2 * act(step) / 4095 - 1).astype("f4")]

    exceptions = SimpleNamespace(GeneralError=GeneralError, **ERRORS)
    types = SimpleNamespace(FmcwSequenceChirp=Chirp, FmcwSimpleSequenceConfig=SimpleConfig)
    for name, module in {
        "": SimpleNamespace(),
        ".common": SimpleNamespace(exceptions=exceptions),
        ".fmcw": SimpleNamespace(DeviceFmcw=DeviceFmcw),
        ".fmcw.types": types,
    }.items():
        monkeypatch.setitem(sys.modules, f"ifxradarsdk{name}", module)
    monkeypatch.setattr(boards, "RETRY_S", 0.3)
    monkeypatch.setattr(command, "HURRIED_S", 60)
    sys.modules.pop(MODULE, None)
    yield state
    sys.modules.pop(MODULE, None)


@pytest.fixture
def acquire(sdk, walk, tmp_path, replay, capsys):
    """Run the command on the walk's settings until the script ends, and return its messages."""

    def run(*arguments):
        write_sensor(walk.sensor, tmp_path / "config.json")
        with pytest.raises(EndOfScript):
            replay("infineon", "--config", tmp_path / "config.json", *arguments, speed="1")
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_frames_are_counted_at_the_boards_own_period(
    sdk, acquire, walk, tmp_path, same_as_track, monkeypatch
):
    def built(*arguments, **more):
        sdk.calls.append("compile")
        return SiteTracker(*arguments, **more)

    monkeypatch.setattr(command, "SiteTracker", built)
    sdk.reads += list(walk.frames)
    frames = [m for m in acquire("--record", tmp_path / "kept") if m["frame"] is not None]
    assert sdk.calls[:3] == ["close", "compile", "read"]
    np.testing.assert_allclose([m["time_s"] for m in frames], 0.1002 * np.arange(50), atol=2e-6)
    kept = read_recording(tmp_path / "kept")
    assert kept.sensor == walk.sensor.model_copy(update={"frame_period_s": 0.1002})
    np.testing.assert_array_equal(kept.frames[:], walk.frames)
    same_as_track(frames, tmp_path / "kept")


def test_every_fault_is_survived(sdk, acquire, walk):
    a, b, d, e, f = walk.frames[:5]
    sdk.opens += ["NoDevice", "DeviceBusy", None, "NoDevice"]
    sdk.reads += [a, "FifoOverflow", b, "FrameAcquisitionFailed", d, "CommunicationError"]
    sdk.reads += [e, "Timeout", f]
    messages = acquire()
    frames = [message for message in messages if message["frame"] is not None]
    assert [message["frame"] for message in frames] == [0, 1, 2, 3, 4]
    for outage in (0, messages.index(frames[2]) + 1, messages.index(frames[3]) + 1):
        assert (messages[outage]["health"], messages[outage]["tracks"]) == ("unavailable", None)
    assert frames[3]["time_s"] >= 0.6  # two retries, which no frame counted


@pytest.mark.parametrize(
    ("address", "expected"),
    [("", (None, None)), ("COM5", (None, "COM5")), ("0a" * 16, ("0a" * 16, None))],
)
def test_the_default_settings_reach_the_board_that_is_named(sdk, address, expected):
    importlib.import_module(MODULE).InfineonBoard("a", address, TRACKING)
    chirp = sdk.config.chirp
    assert sdk.address == expected and sdk.calls == ["close"]
    assert (chirp.rx_mask, chirp.num_samples, sdk.config.num_chirps) == (0b111, 128, 64)
    assert (chirp.end_frequency_Hz - chirp.start_frequency_Hz, chirp.if_gain_dB) == (1e9, 48)


def test_refused_settings_get_one_line(sdk, sensor, tmp_path, replay):
    write_sensor(sensor.model_copy(update={"samples": 2048}), tmp_path / "big.json")
    status, _, (error,) = replay(f"infineon:{tmp_path / 'big.json'}", speed="1")
    assert status == 1 and "ErrorNumSamplesOutOfRange" in error


def test_a_missing_sdk_gets_one_line(replay, monkeypatch):
    monkeypatch.setitem(sys.modules, "ifxradarsdk", None)
    monkeypatch.delitem(sys.modules, MODULE, raising=False)
    status, _, (error,) = replay("infineon", speed="1")
    assert status == 1 and "Radar Development Kit" in error


def test_a_real_board_gives_healthy_frames():
    fmcw = pytest.importorskip("ifxradarsdk.fmcw", reason="Infineon's SDK is not installed")
    if not fmcw.DeviceFmcw.get_list():
        pytest.skip("no Infineon board is plugged in")
    board = importlib.import_module(MODULE).InfineonBoard("board", "", TRACKING)
    tracker = SiteTracker({"board": board.sensor})
    with closing(arrivals([board], Run())) as items:
        frames = list(islice(filter(None, items), 30))
    assert all(isinstance(frame, Frame) for frame in frames), frames[-1]
    assert {tracker.update(*frame).health for frame in frames} == {"ok"}
    assert frames[-1].time_s - frames[0].time_s == pytest.approx(2.9, abs=0.1)
