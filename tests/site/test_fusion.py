import numpy as np
import pytest

from radarlib.live import Tracker
from radarlib.site.plan import Site
from radarlib.site.recordings import frames_in_order
from radarlib.site.tracker import SiteTracker

TWO = "radars: {a: {}, b: {x_m: -3, y_m: 3, facing_deg: 90}}"
B, UNIX_S = (-3, 3, 90), 1.7e9
TIME_S = np.arange(200) / 10
LOOP = [(0, -1, 2), (5, 1, 4), (10, -1, 4.5), (15, 1, 2), (20, -1, 2)]


def error_m(tracks, way, where, start_s=0):
    return abs(tracks.x_m + 1j * tracks.y_m - where(way, tracks.time_s.to_numpy() + start_s)).mean()


def test_a_high_turned_and_mirrored_radar_gives_places_on_the_floor(tracked, seen, where):
    site = "radars: {a: {x_m: -3, y_m: 3, facing_deg: 90, height_m: 2.5, mirror: true}}"
    tracks, *_ = tracked(site, a=seen([LOOP], TIME_S, B, mirror=True, above_m=1.5))
    assert len(tracks) > 190 and error_m(tracks, LOOP, where) < 0.1
    slant_m = np.sqrt((tracks.x_m + 3) ** 2 + (tracks.y_m - 3) ** 2 + 1.5**2)
    np.testing.assert_allclose(tracks.range_m, slant_m, atol=1e-5)


def test_a_plain_site_changes_no_track(seen):
    recording = seen([LOOP], TIME_S)
    (block,) = recording.blocks()
    placed = SiteTracker({"a": recording.sensor}, Site(radars={"a": {}})).process({"a": block})
    alone = Tracker(recording.sensor).process(*block)
    np.testing.assert_allclose(placed.tracks.tolist(), alone.tracks.tolist(), atol=1e-9)


@pytest.mark.parametrize("options", ["", "--offline"])
@pytest.mark.parametrize("clock_s", [UNIX_S, 500])
def test_timestamps_align_radars_of_two_rates_and_one_may_drop_out(
    tracked, seen, where, options, clock_s
):
    way = [(clock_s + t, x, y) for t, x, y in LOOP]
    a_s, b_s = clock_s + TIME_S[20:], clock_s + np.r_[0:6:0.06, 12:20:0.06]
    tracks, frames, occupancy, _ = tracked(TWO, options, b=seen([way], b_s, B), a=seen([way], a_s))
    np.testing.assert_allclose(frames.time_s, a_s - a_s[0], atol=1e-5)
    assert (frames["count"][5:] == 1).all() and set(tracks.track_id) == {1}
    assert error_m(tracks, LOOP, where, 2) < 0.1 and occupancy["count"].tolist()[-1] == 1


@pytest.mark.parametrize("options", ["", "--offline"])
@pytest.mark.parametrize(
    "ghost", [[(0, 1.5, 1.5), (4, 0, 1), (8, 1.5, 1.5)], [(0, 0, 1.5), (8, 0, 1.5)]]
)
def test_a_ghost_dies_only_if_the_other_radar_should_see_it(tracked, seen, options, ghost):
    radars = {"a": seen([ghost], TIME_S[:80]), "b": seen([], TIME_S[:80], B)}
    assert tracked(TWO, options, **radars)[1]["count"].mean() < 0.1
    behind_a_wall = "\nwalls: [[-3, 2.8], [-1, 2.8], [-1, 0], [3, 0], [3, 5], [-3, 5]]"
    for site in TWO.replace("90", "-90"), TWO.replace("90", "90, reach_m: 2"), TWO + behind_a_wall:
        assert tracked(site, options, **radars)[1]["count"].mean() > 0.9


def test_a_slightly_wrong_pose_does_not_double_a_person(tracked, seen):
    radars = {"a": seen([LOOP], TIME_S), "b": seen([LOOP], TIME_S, (-3.2, 3.2, 93))}
    assert (tracked(TWO, **radars)[1]["count"][5:] == 1).all()


def test_single_frames_give_what_blocks_give_also_while_the_first_radar_is_out(seen):
    recordings = {"a": seen([LOOP], np.r_[0:4:0.1, 14:20:0.1]), "b": seen([LOOP], TIME_S[::2], B)}
    radars = {"a": {}, "b": {"x_m": -3, "y_m": 3, "facing_deg": 90}}
    site = Site(radars=radars, doors={"line": [[0, 0], [0, 6]]})
    tracker = SiteTracker({name: own.sensor for name, own in recordings.items()}, site)
    results = [tracker.update(*frame) for frame in frames_in_order(recordings)]
    tracker.reset()
    blocks = list(tracker.follow(recordings))
    tracks = [track for result in results if result.radar == "a" for track in result.tracks]
    np.testing.assert_allclose(tracks, np.concatenate([b.tracks for b in blocks]).tolist())
    events = [event for result in results for event in result.events]
    assert events == [event for block in blocks for event in block.events]
    assert [event.event for event in events] == ["in", "out", "in", "out"]
