import numpy as np
import pytest

from radarlib.sources.board import BoardClock


def stamped(arrivals_s, periods=None, lost_at=()):
    clock, times_s = BoardClock(iter(arrivals_s).__next__), []
    for number in range(len(arrivals_s)):
        if number in lost_at:
            clock.lose_count()
        times_s.append(clock.stamp(0.1, periods[number] if periods else 1))
    return np.array(times_s)


def test_a_stall_of_the_host_leaves_the_frames_evenly_spaced():
    true_s = 5 + 0.1 * np.arange(1000)
    arrivals_s = np.where((true_s > 30) & (true_s < 39), 39, true_s)
    np.testing.assert_allclose(stamped(arrivals_s), true_s, atol=1e-6)


def test_the_hosts_clock_tells_how_long_a_fault_took():
    assert stamped([0, 0.1, 7, 7.3], lost_at=[2]).tolist() == [0, 0.1, 7, 7.1]
    assert stamped([0, 0, 0, 0], lost_at=[2]).tolist() == [0, 0.1, 0.2, 0.3]


def test_lost_frames_count_but_a_damaged_frame_number_does_not():
    assert stamped([0, 0.3, 0.4, 0.5], periods=[1, 3, 70_000, 1]).tolist() == [0, 0.3, 0.4, 0.5]


@pytest.mark.parametrize("drift", [-200e-6, 200e-6])
def test_a_drifting_crystal_stays_with_the_host(drift):
    true_s = 0.1 * (1 + drift) * np.arange(36_000)  # 0.72 s off after this hour
    delay_s = np.random.default_rng(0).exponential(0.01, len(true_s))
    time_s = stamped(np.maximum.accumulate(true_s + delay_s))
    assert abs(time_s - true_s).max() < 0.03
    assert abs(np.diff(time_s) - 0.1).max() < 0.03
