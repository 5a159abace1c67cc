from collections import Counter

import numpy as np
import pytest

from radarlib.site.areas import Areas
from radarlib.site.plan import Site
from radarlib.site.presence import Presence

SITE = Site(
    radars={"a": {}},
    walls=[[0, 0], [8, 0], [8, 4], [0, 4]],
    ignore={"fan": [[4, 2], [6, 2], [6, 4], [4, 4]]},
    zones={"desk": [[1, 2], [2, 2], [2, 3], [1, 3]]},
    doors={"hall": [[0, 1], [0, 2]], "line": [[3, 0], [3, 1]]},
)
TIME_S = np.arange(600) / 10


@pytest.fixture
def reports(where):
    """For a track on each way: the frames' counts, and the reports' ids, times and places."""

    def make(*ways):
        places = np.array([where(way, TIME_S) for way in ways]).T
        frame, track = np.nonzero(np.isfinite(places))
        xy = np.c_[places.real[frame, track], places.imag[frame, track]]
        return np.isfinite(places).sum(axis=1), track + 1, TIME_S[frame], xy

    return make


@pytest.fixture
def answers(reports):
    def follow(*ways):
        counts, ids, _, places_m = reports(*ways)
        changes, events = Presence(SITE).follow(TIME_S, counts, ids, places_m)
        return [c.count for c in changes if c.zone == "all"], [e[2:] for e in events]

    return follow


def test_a_visit_from_a_door_in_the_wall(answers):
    way = [
        (2, 0.3, 1.5),
        (3, 1.5, 1.5),
        (4, 1.5, 2.5),
        (20, 1.5, 2.5),
        (21, 1.5, 1.5),
        (22, 0.3, 1.5),
    ]
    events = [("in", "hall"), ("enter", "desk"), ("leave", "desk"), ("out", "hall")]
    assert answers(way) == ([0, 1, 0], events)


def test_only_the_opening_of_a_door_counts(answers):
    assert answers([(0, 2, 0.5), (2, 4, 0.5), (4, 4, 1.6), (6, 2, 1.6)])[1] == [("in", "line")]
    assert answers([(0, 3.4, 0.5), (9, 3.4, 0.5), (12, 6, 0.5)])[1] == []  # they sat beside it


@pytest.mark.parametrize(("x_m", "y_m", "event"), [(3, 0.5, "in"), (1, 2.5, "enter")])
def test_hovering_on_a_line_gives_one_event(answers, x_m, y_m, event):
    hover = [(t, x_m + 0.25 * np.sin(2 * t), y_m) for t in np.arange(2, 55, 0.1)]
    way = [(0, x_m - 0.9, y_m), *hover, (57, x_m + 0.6, y_m), (60, x_m + 0.6, y_m)]
    assert [name for name, _ in answers(way)[1]] == [event]


def test_a_broken_track_and_a_brief_ghost_change_nothing(answers):
    pieces = [[(start, 1.5, 2.5), (start + 8, 1.5, 2.5)] for start in range(0, 60, 12)]
    assert answers(*pieces, [(30, 6, 1), (31, 7, 1)]) == ([0, 1], [("enter", "desk")])


@pytest.mark.parametrize("seed", range(10))
def test_events_add_up_to_the_counts_however_the_frames_are_cut(reports, seed):
    rng = np.random.default_rng(seed)
    ways = [
        np.c_[rng.uniform(0, 30) + rng.uniform(0, 2, 9).cumsum(), rng.uniform(0, 4, (9, 2))]
        for _ in range(6)
    ]
    counts, ids, time_s, places_m = reports(*ways)
    _, events = Presence(SITE).follow(TIME_S, counts, ids, places_m)
    presence, inside, again = Presence(SITE), Counter(), []
    for frame, now_s in enumerate(TIME_S):
        own, one = time_s == now_s, slice(frame, frame + 1)
        again += (new := presence.follow(TIME_S[one], counts[one], ids[own], places_m[own])[1])
        for event in new:
            inside[event.track_id] += {"enter": 1, "leave": -1}.get(event.event, 0)
        assert set(inside.values()) <= {0, 1}
        assert inside.total() == presence.counts["desk"] <= presence.counts["all"]
    assert events and again == events and presence.counts == {"all": 0, "desk": 0}


def test_what_is_excluded_starts_and_keeps_no_track_but_may_be_walked_through(reports):
    fan, neighbour = [(0, 5, 3), (60, 5.1, 3)], [(0, -1, 0), (60, -0.1, 4)]
    through, stuck = [(0, 3, 3), (8, 7, 3)], [(10, 3, 3), (12, 5, 3), (60, 5, 3)]
    leaver = [(20, 1, 1), (30, -9, 1)]
    _, ids, time_s, places_m = reports(fan, neighbour, through, stuck, leaver)
    new = Areas(SITE).ids(ids, time_s, places_m)
    assert not new[ids <= 2].any() and (new[ids == 3] == 1).all()
    assert 12 < time_s[new == 2].max() < 14 and places_m[new == 3, 0].min() > -0.51
