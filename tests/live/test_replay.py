"""The command on recordings: its lines, its recorder, and readers who are slow or gone."""

import json
import os
import resource
import signal
import sys
import time
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd
import pytest

from radarlib.files.clouds import read_clouds
from radarlib.files.folder import read_recording, write_recording
from radarlib.files.point_tables import write_table
from radarlib.outputs import lines
from radarlib.outputs.messages import Monitor
from radarlib.site.recordings import frames_in_order
from radarlib.site.tracker import SiteTracker
from radarlib.sources.arrivals import Frame


def test_raw_frames_give_the_tracks_of_track_and_so_does_their_recording(
    folder, replay, same_as_track, tmp_path
):
    options = "--mirror", "--angle-offset", 20
    status, messages, _ = replay(folder, *options, "--record", tmp_path / "kept")
    assert status == 0 and {message["health"] for message in messages} == {"ok"}
    assert [message["frame"] for message in messages] == list(range(50))
    same_as_track(messages, folder, *options)
    same_as_track(messages, tmp_path / "kept", *options)
    assert abs(read_recording(tmp_path / "kept").start_time_s - time.time()) < 3600
    status, _, (error,) = replay(folder, "--record", tmp_path / "kept")
    assert status == 1 and "never overwritten" in error


@pytest.mark.parametrize(
    "name", ["recordings/walker-3rx", "recordings/echoing-1rx", "points/uart/tracking3d-seated.bin"]
)
def test_real_recordings_give_the_tracks_of_track(name, shared, replay, same_as_track, tmp_path):
    status, messages, _ = replay(shared / name, "--record", tmp_path / "kept")
    assert status == 0
    same_as_track(messages, shared / name)
    same_as_track(messages, tmp_path / "kept")


def test_a_site_gives_the_counts_and_events_of_track(capture, site, replay, same_as_track):
    _, messages, _ = replay(capture, "--site", site)
    results = same_as_track(messages, capture, "--site", site)
    events = pd.DataFrame([event for message in messages for event in message["events"]])
    pd.testing.assert_frame_equal(events, pd.read_csv(results / "events.csv"), atol=1e-6)
    assert {"enter", "in", "out"} <= set(events.event)
    assert messages[-1]["zones"] == {"all": 3, "left": 1, "<b>a/+#</b>": 0}


def test_the_second_radar_carries_on_when_the_first_drops_out(capture, packets, replay, tmp_path):
    recording = read_clouds(capture)
    write_table(recording, tmp_path / "b.csv")
    (tmp_path / "a.bin").write_bytes(b"".join(packets[:100]))
    (tmp_path / "site.yaml").write_text("radars: {a: {x_m: 0, y_m: 0}, b: {x_m: 0, y_m: 0}}")
    sources = tmp_path / "b.csv", tmp_path / "a.bin", "--site", tmp_path / "site.yaml"
    status, messages, errors = replay(*sources, "--frame-period", 0.055)
    assert status == 0 and [m["frame"] for m in messages if m["radar"] == "a"] == list(range(100))
    assert messages[-1]["radars"] == {"a": "unavailable", "b": "ok"}
    assert messages[-1]["zones"] == {"all": 3} and "a is unavailable" in errors[-1]


def test_what_one_antenna_cannot_know_is_null(walk, replay, tmp_path):
    sensor = walk.sensor.model_copy(update={"rx_antennas": (3,)})
    write_recording(replace(walk, sensor=sensor, frames=walk.frames[:, 2:]), tmp_path / "one")
    _, messages, errors = replay(tmp_path / "one", "--tracker", "tuned")
    (track,) = messages[25]["tracks"]
    assert track["range_m"] == pytest.approx(2.5, abs=0.4) and track["x_m"] is None
    assert sum("range only" in line for line in errors) == 1


def test_a_frozen_sensor_is_no_empty_room_but_one_repeat_is_no_outage(walk, replay, tmp_path):
    frames = walk.frames.copy()
    frames[10], frames[20:40] = frames[9], frames[19]
    write_recording(replace(walk, frames=frames), tmp_path / "frozen")
    _, messages, _ = replay(tmp_path / "frozen", "--tracker", "tuned")
    unknown = [m["frame"] for m in messages if not m["available"] and m["zones"]["all"] is None]
    assert unknown[:19] == list(range(21, 40)) and messages[30]["health"] == "frozen"
    assert 0 not in [message["zones"]["all"] for message in messages[20:]]


@pytest.mark.parametrize("stays", [True, False])
def test_after_an_outage_the_tracker_gets_time_to_find_everybody(stays, capture):
    recording = read_clouds(capture)
    sensors, frames = {"ti": recording.sensor}, list(frames_in_order({"ti": recording}))
    monitor = Monitor(SiteTracker(sensors), sensors, 0, print)
    for frame in map(Frame._make, frames[:90]):
        message = monitor.frame(frame, frame.time_s)
    assert message["zones"] == {"all": 3} and monitor.silence(6) is None
    assert monitor.silence(8)["radars"] == {"ti": "unavailable"}
    after = [Frame("ti", cloud if stays else [], 60 + time_s) for _, cloud, time_s in frames[90:]]
    counts = [monitor.frame(frame, frame.time_s)["zones"]["all"] for frame in after]
    assert [count for count, _ in groupby(counts)] == [None, 3 if stays else 0]
    assert (0.055 * counts.count(None) < 5) == stays


def test_a_replay_is_never_ahead_of_its_pace(capture, replay):
    start_s = time.monotonic()
    _, messages, _ = replay(capture, speed="10")
    assert time.monotonic() - start_s > messages[-1]["time_s"] / 10 > 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "no such"),
        (["ti:a,b"], "--config"),
        (["ti:a,b,c,ti.cfg"], "COMMAND_PORT"),
        (["ti.cfg"], "COMMAND_PORT"),
        (["ti.bin", "ti.bin"], "--site"),
        (["ti.bin", "ti:a,b,ti.cfg"], "--site"),
        (["ti:a,b,ti.cfg"], "--speed"),
        (["ti.bin", "--speed", "0"], "--speed"),
        (["ti.bin", "--speed", "nan"], "--speed"),
        (["ti.bin", "--record", "ti.cfg"], "exists"),
    ],
)
def test_bad_arguments_get_one_line(arguments, cause, capture, replay, monkeypatch):
    monkeypatch.chdir(capture.parent)
    status, messages, (error,) = replay(*arguments)
    assert status and not messages and cause in error


def test_a_missing_extra_is_named(capture, replay, monkeypatch):
    monkeypatch.delitem(sys.modules, "radarlib.outputs.view", raising=False)
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    status, _, (error,) = replay(capture, "--view")
    assert status == 1 and "[live]" in error


def test_kill_9_loses_no_more_than_the_last_frame(folder, walk, live, tmp_path):
    run = live(folder, "--loop", "--speed", 5, "--tracker", "tuned", "--record", tmp_path / "kept")
    run.until(lambda: len(run.messages) > 60)
    run.end(signal.SIGKILL)
    kept = read_recording(tmp_path / "kept")
    assert len(kept.frames) >= len(run.messages) - 1
    np.testing.assert_array_equal(kept.frames[50:60], walk.frames[:10])
    np.testing.assert_allclose(np.diff(kept.time_s), 0.1, atol=1e-6)


@pytest.mark.parametrize("kind", ["folder", "capture"])
def test_a_full_disk_ends_the_recording_but_not_the_tracking(kind, request, replay, tmp_path):
    source, limits = request.getfixturevalue(kind), resource.getrlimit(resource.RLIMIT_FSIZE)
    whole = replay(source)[1]
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        status, messages, (error,) = replay(source, "--record", tmp_path / "kept")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1 and "recording ends" in error
    tracks = [message["tracks"] for message in whole]
    assert [message["tracks"] for message in messages] == tracks
    kept = [message["tracks"] for message in replay(tmp_path / "kept")[1]]
    assert 15 < len(kept) < len(whole) and kept == tracks[: len(kept)]


def test_a_reader_who_reads_nothing_holds_nothing_up(capture, live, tmp_path):
    run = live(capture, "--loop", "--speed", "inf", "--record", tmp_path / "kept", read=False)
    table = tmp_path / "kept/ti.csv"
    run.until(lambda: table.exists() and table.stat().st_size > 3e6)  # 10 pipes full of lines
    assert run.end() == 0 and "dropped" in run.errors[-1]
    assert all(json.loads(line) for line in run.process.stdout)


def test_a_closed_pipe_ends_the_run_quietly(capture, live):
    run = live(capture, "--loop", read=False)
    assert json.loads(run.process.stdout.readline())["frame"] == 0
    run.process.stdout.close()
    assert run.end(None) == 0 and not [line for line in run.errors if "compiling" not in line]


def test_a_slow_reader_loses_the_oldest_lines_and_gets_the_latest(monkeypatch):
    monkeypatch.setattr(lines, "MAX_WAITING", 1000)
    ours, theirs = os.pipe()
    with os.fdopen(ours) as reader, os.fdopen(theirs, "w") as writer:
        stream = lines.Lines(writer)
        for number in range(5000):
            stream.write(f"{number:99}\n")
        numbers = [int(line) for line in iter(reader.readline, f"{4999:99}\n")]
    assert numbers == sorted(numbers) and numbers[-9:] == list(range(4990, 4999))
    assert stream.dropped == 4999 - len(numbers) > 4000
