import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.core.detections import Detections, plain_points
from radarlib.core.pose import Pose, levelled
from radarlib.site.plan import read_site, write_site
from radarlib.site.recordings import group_paths

SITE = """\
radars:    # a comment
  01: {x_m: 1, y_m: 2, height_m: 2.4e0, facing_deg: 270, mirror: yes}
  no:
walls: [[0, 0], [5, 0], [5, 4], [0, 4], [0, 0]]
ignore:
zones: {küche: [[1, 2], [2, 2], [2, 3]]}
doors: {hall: [[0, 1], [0, 2]]}
"""


def test_a_site_is_read_as_people_type_it_and_survives_writing(tmp_path):
    (tmp_path / "a.yaml").write_text(SITE, "utf-8-sig", newline="\r\n")
    site = read_site(tmp_path / "a.yaml")
    assert list(site.radars) == ["01", "no"] and list(site.zones) == ["küche"]
    assert site.radars["01"] == Pose(x_m=1, y_m=2, height_m=2.4, facing_deg=270, mirror=True)
    write_site(site, tmp_path / "b.yaml")
    assert read_site(tmp_path / "b.yaml") == site


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("radars:", "radar:", "radar: no such key"),
        ("facing_deg", "facing", "radars.01.facing: no such key; use x_m"),
        ("[5, 0], [5, 4]", "[5, 4], [5, 0]", r"walls: the polygon crosses itself at \[2.5, 2\]"),
        (", [2, 3]]", "]", "three or more corners"),
        ("[2, 3]]", "[3, 2]]", "on one line"),
        ("[0, 2]]", "[0, 1]]", "doors.hall: a door is two different points"),
        ("[0, 2]]", "[0]]", "doors.hall: must be a list"),
        ("küche", "all", "no zone may have that name"),
        ("2.4e0", "240", "height_m"),
        ("x_m: 1", "x_m: .nan", "x_m"),
        ("  no:", "  01:", "line 3: found duplicate key"),
        ("  no:", "\tno:", "line 3"),
        (SITE, "[" * 5000, "not valid YAML"),
        (SITE, "", "needs the key radars"),
        (SITE, "#" * 200_000, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_site_gets_one_line_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "a.yaml").write_text(SITE.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"a.yaml: .*{cause}") as error:
        read_site(tmp_path / "a.yaml")
    assert "\n" not in str(error.value)


def test_facing_turns_from_y_towards_x():
    ahead_and_right = Pose(x_m=1, y_m=2, facing_deg=90).to_floor(np.array([[0, 3], [1, 0]]))
    np.testing.assert_allclose(ahead_and_right, [[4, 2], [1, 1]], atol=1e-12)


def test_levelling_undoes_the_slant_of_places_and_speeds():
    x_m, y_m, speed_mps = np.random.default_rng(0).uniform([-2, 1, -1], [2, 5, 1], (50, 3)).T
    floor_m = np.hypot(x_m, y_m)
    slant_m = np.hypot(floor_m, 1.5)
    points = plain_points(slant_m, np.arcsin(x_m / slant_m), x_m, x_m)
    points["speed_mps"] = speed_mps * floor_m / slant_m
    level = levelled(Detections(points, None, None, None), 1.5).points
    found = level["range_m"], level["azimuth_rad"], level["speed_mps"]
    np.testing.assert_allclose(found, [floor_m, np.arctan2(x_m, y_m), speed_mps], atol=1e-4)


def test_which_recordings_give_one_set_of_tracks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in [
        "mon/a/radar.npy",
        "mon/b/radar.npy",
        "tue/a/radar.npy",
        "x/c.csv",
        "x/d.csv",
        "y/c.csv",
    ]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    (tmp_path / "site.yaml").write_text("radars: {b: , a: , c: , d: }")

    def grouped(line):
        groups = group_paths(line.split(), read_site("site.yaml"))
        return [" ".join(path.as_posix() for path in group.values()) for group in groups]

    assert grouped("mon tue") == ["mon/b mon/a", "tue/a"]
    assert grouped("x/c.csv mon") == ["mon/b mon/a x/c.csv"]
    assert grouped("x/d.csv y/c.csv") == ["y/c.csv x/d.csv"]
    assert grouped("x/c.csv y/c.csv x/d.csv") == grouped("x y") == ["x/c.csv x/d.csv", "y/c.csv"]
    (tmp_path / "e.csv").touch()
    with pytest.raises(InputError, match="the radar e is unknown: the site has b, a, c, d"):
        grouped("e.csv")
