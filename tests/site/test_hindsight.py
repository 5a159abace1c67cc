import tracemalloc

import numpy as np
from filterpy.kalman import KalmanFilter

from radarlib.site import hindsight
from radarlib.site.tracker import SiteTracker
from radarlib.tracking import smoothing

ONE, TIME_S = "radars: {a: {}}", np.arange(200) / 10


def test_the_smoother_agrees_with_rauch_tung_and_striebel():
    """Between the ends, and but for the two filters' ways of damping the velocity."""
    rng, dt_s, frames = np.random.default_rng(0), 0.1, 80
    measured = np.c_[np.sin(TIME_S[:frames]), 3 + 0.2 * TIME_S[:frames]] + rng.normal(
        0, 0.1, (frames, 2)
    )
    rows = np.zeros(2 * frames, smoothing.SIGHTING)
    rows["time_s"], (rows["x_m"], rows["y_m"]) = TIME_S[:frames].repeat(2), measured.repeat(2, 0).T
    rows["cos"], rows["across_m2"], rows["speed_m2ps2"] = 1, 0.01, 1e12
    rows["along_m2"] = np.tile([0.01, np.inf], frames)
    ours = smoothing.smoothed(rows, np.isinf(rows["along_m2"]))
    peer = KalmanFilter(4, 2)
    peer.x = np.zeros(4)
    peer.F, peer.H = np.kron([[1, dt_s], [0, 1]], np.eye(2)), np.eye(2, 4)
    noise = [[dt_s**3 / 3, dt_s**2 / 2], [dt_s**2 / 2, dt_s]]
    peer.Q, peer.R, peer.P = (
        smoothing.PROCESS_NOISE * np.kron(noise, np.eye(2)),
        0.01 * np.eye(2),
        100 * np.eye(4),
    )
    means, covariances = peer.rts_smoother(*peer.batch_filter(measured)[:2])[:2]
    np.testing.assert_allclose(ours["x"][10:-10, :2], means[10:-10, :2], atol=0.01)
    np.testing.assert_allclose(ours["P"][10:-10, 0, 0], covariances[10:-10, 0, 0], rtol=0.1)


def test_a_track_runs_from_arrival_to_departure_and_bridges_a_gap(tracked, seen, where):
    way = [(3, -2, 2), (17, 2, 5)]
    pieces = [
        [(t, (at := where(way, t)).real, at.imag) for t in span] for span in ((3, 8), (11, 17))
    ]
    causal, *_ = tracked(ONE, a=seen(pieces, TIME_S))
    tracks, frames, occupancy, _ = tracked(ONE, "--offline", a=seen(pieces, TIME_S))
    assert causal.time_s.min() > 3.05 and causal.time_s.max() > 17.3 and len(frames) == 200
    assert set(tracks.track_id) == {1} and np.allclose(np.diff(tracks.time_s), 0.1)
    np.testing.assert_allclose(occupancy.time_s, [0, 3, 17.1], atol=0.21)
    assert (
        abs(tracks.x_m + 1j * tracks.y_m - where(way, tracks.time_s.to_numpy().clip(3, 17))).max()
        < 0.25
    )


def test_two_people_far_apart_are_not_joined(tracked, seen):
    ways = [(0, 0, 2), (6, -2, 2)], [(8, 2, 4), (14, 0, 4)]
    assert set(tracked(ONE, "--offline", a=seen(ways, TIME_S))[0].track_id) == {1, 2}


def test_an_empty_room_and_a_long_pause(tracked, seen):
    tracks, frames, occupancy, _ = tracked(
        ONE, "--offline", a=seen([], np.r_[0:1:0.1, 2000:2001:0.1])
    )
    assert len(tracks) == 0 and len(frames) == 20 and occupancy["count"].tolist() == [0]


def test_windows_keep_identities_and_memory_flat(seen, monkeypatch):
    monkeypatch.setattr(hindsight, "WINDOW_S", 10.0)
    monkeypatch.setattr(hindsight, "MARGIN_S", 3.0)
    monkeypatch.setattr("radarlib.core.clouds.BLOCK_FRAMES", 50)
    ways = [[(t, x_m, 2 + t % 8 / 2) for t in range(0, 130, 4)] for x_m in (-1, 1)]

    def peak_bytes(frames):
        recording, done = seen(ways, np.arange(frames) / 10), 0
        tracker = SiteTracker({"a": recording.sensor})
        tracemalloc.start()
        for block in hindsight.hindsight(tracker, {"a": recording}):
            assert block.frames["frame"][0] == done and (block.frames["count"][2:] == 2).all()
            assert (
                len(set(zip(block.tracks["track_id"], block.tracks["x_m"] > 0, strict=True))) == 2
            )
            assert set(block.tracks["track_id"]) == {1, 2}
            done += len(block.frames)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert done == frames
        return peak

    peak_bytes(50)
    assert peak_bytes(1200) < 1.3 * peak_bytes(400)
