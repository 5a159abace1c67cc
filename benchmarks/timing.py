"""The clock that both we and the peers are timed with."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def best_time(work: Callable[[], T], min_runs: int = 3, budget_s: float = 1.5) -> tuple[float, T]:
    """The least CPU time of several runs, and the answer. The first run only warms up."""
    answer = work()
    times_s: list[float] = []
    while len(times_s) < min_runs or sum(times_s) < budget_s:
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    return min(times_s), answer
