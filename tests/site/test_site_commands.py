import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from radarlib.files.folder import write_recording
from radarlib.files.point_tables import write_table
from radarlib.files.tables import read_labels
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.levels import PLAIN
from radarlib.simulate.rooms import random_room
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate_script
from radarlib.site.plan import read_site

SITE = """\
radars:
  a: {x_m: 12, y_m: 20, height_m: 2.2, tilt_deg: 20}
  b: {x_m: 10, y_m: 22, facing_deg: 90, mirror: true}
walls: [[10, 20], [14, 20], [14, 24], [10, 24]]
zones: {"=$a^$, 室": [[9, 19], [15, 19], [15, 25], [9, 25]]}
"""
TIME_S = np.arange(200) / 10
LOOP = [(0, -1, 2), (5, 1, 4), (10, -1, 4.5), (15, 1, 2), (20, -1, 2)]


def test_a_simulated_site_is_tracked_scored_and_tuned_on_its_floor(command, seen):
    Path("site.yaml").write_text(SITE, "utf-8")
    for seed, name in enumerate(["mon", "tue"]):
        assert (
            command(f"simulate {name} --site site.yaml --people 1 --frames 80 --seed {seed}")[0]
            == 0
        )
    assert command("track mon tue --site site.yaml --out out")[::2] == (0, [])
    both = pd.read_csv("out/mon/tracks.csv").merge(pd.read_csv("mon/labels.csv"), on="frame")
    assert (
        len(both) > 40 and np.hypot(both.x_m_x - both.x_m_y, both.y_m_x - both.y_m_y).median() < 0.2
    )
    assert set(pd.read_csv("out/tue/occupancy.csv").zone) == {"all", "'=$a^$, 室"}
    times = json.loads(Path("out/mon/summary.json").read_text())["zones"]
    assert times["all"] == times["=$a^$, 室"] and 3 < times["all"]["occupied_s"] < 8
    with Image.open("out/mon/report.png") as picture:
        assert np.asarray(picture).std() > 10
    for given in "mon", "mon --offline", "mon/a", "mon/b":
        command(f"evaluate {given} --site site.yaml --tracker learned --out scores.csv")
        assert pd.read_csv("scores.csv").rmse_m[0] < 0.3
    status, out, _ = command("tune mon tue --site site.yaml --generations 1 --out mine.npz")
    assert status == 0 and float(next(line for line in out if "after" in line).split()[-3]) < 0.3

    way = np.c_[TIME_S[:80], read_labels(Path("mon/labels.csv"), 80)[0][:, 0]]
    write_table(seen([way[np.isfinite(way[:, 1])]], TIME_S[:80:2], (12, 24, 180)), Path("ti.csv"))
    Path("mixed.yaml").write_text(
        SITE.replace("radars:", "radars:\n  ti: {x_m: 12, y_m: 24, facing_deg: 180}"), "utf-8"
    )
    assert (
        "40 frames, 1 track by points from 3 radars"
        in command("track mon ti.csv --site mixed.yaml --out out")[1][0]
    )


def test_there_is_occupancy_without_a_site(command, seen):
    write_table(seen([LOOP[:3]], TIME_S), Path("a.csv"))
    assert command("track a.csv --out out")[0] == 0
    occupancy = pd.read_csv("out/a/occupancy.csv")
    assert occupancy.to_numpy()[:, 1:].tolist() == [["all", 0], ["all", 1], ["all", 0]]
    assert Path("out/a/events.csv").read_text() == "time_s,track_id,event,name\n"


def test_a_radar_that_shares_no_time_gets_a_warning(command, seen):
    Path("site.yaml").write_text("radars: {a: , b: }")
    write_table(seen([], 1.7e9 + TIME_S[:9]), Path("a.csv"))
    write_table(seen([], 1.6e9 + TIME_S[:9]), Path("b.csv"))
    (warning,) = command("track a.csv b.csv --site site.yaml --out out")[2]
    assert "b: has no frame while a runs" in warning


@pytest.mark.parametrize("mirror", [False, True])
def test_calibrate_finds_a_pose_despite_a_ghost(command, seen, mirror):
    write_table(seen([LOOP, [(0, 2.5, 5), (9, 3, 3)]], TIME_S), Path("a.csv"))
    write_table(seen([LOOP], np.arange(300) / 15, (3, 5, -130), mirror), Path("b.csv"))
    Path("given.yaml").write_text("radars: {a: {x_m: 10}}\ndoors: {hall: [[0, 1], [0, 2]]}")
    status, out, _ = command("calibrate a.csv b.csv --site given.yaml --out site.yaml")
    site = read_site("site.yaml")
    found = site.radars["b"]
    assert status == 0 and "residual" in out[1] and list(site.doors) == ["hall"]
    assert np.hypot(found.x_m - 13, found.y_m - 5) < 0.1 and abs(found.facing_deg + 130) < 2
    assert bool(found.mirror) == mirror
    assert "never overwritten" in command("calibrate a.csv b.csv --out site.yaml")[2][0]


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ([(0, 0, 3), (20, 0, 3.1)], None, "one spot or one line"),
        ([(0, 0, 1), (10, 0, 5), (20, 0, 1)], None, "one spot or one line"),
        (LOOP[:2], None, "10 s are needed"),
        (LOOP, [(0, 0, 2), (3, 1, 5), (6, -1, 3), (9, 2, 3), (13, 0, 5), (20, 0, 2)], "agrees"),
    ],
)
def test_calibrate_refuses_a_walk_that_cannot_decide(command, seen, a, b, cause):
    write_table(seen([a], TIME_S), Path("a.csv"))
    write_table(seen([b or a], TIME_S, (-3, 3, 90)), Path("b.csv"))
    status, _, (error,) = command("calibrate . --out site.yaml")
    assert status == 1 and cause in error and not Path("site.yaml").exists()


@pytest.mark.parametrize(("offset_deg", "x_m"), [(70, 0), (-170, 0), (0, 1)])
def test_calibrate_finds_a_phase_offset_from_a_walk_straight_away(command, sensor, offset_deg, x_m):
    config, board = (
        SimulatorConfig(**PLAIN),
        sensor.model_copy(update={"phase_offset_deg": offset_deg}),
    )
    way = [Waypoint(0, x_m, 0.8), Waypoint(4, x_m, 3.8)]
    walk = simulate_script(board, random_room(1, config, 5), [way], 40, 1, config)
    write_recording(replace(walk, sensor=sensor), Path("walk"))
    status, _, errors = command("calibrate walk --out site.yaml")
    if x_m:
        assert status == 1 and "walk straight away" in errors[0]
    else:
        assert (
            abs(read_site("site.yaml").radars["RadarIfxAvian_00"].phase_offset_deg - offset_deg) < 8
        )
