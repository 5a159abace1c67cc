"""A day of a TI board's frames through `radarlib live`, as fast as it takes them."""

import json
from collections.abc import Iterator
from contextlib import closing

from benchmarks.harness import check
from benchmarks.live import PERIOD_S, Figure, Live, rig
from benchmarks.rigs import Subscriber, until

HOURS = 24
RESTARTS, UNPLUGS = {HOURS // 4, HOURS // 2}, {HOURS // 3, HOURS // 2}  # after these hours


def rows() -> Iterator[Figure]:
    with rig() as (folder, broker, board, packets):
        start = ["-m", "radarlib", "live", f"{board.source},{folder / 'ti.cfg'}"]
        with closing(Live(start, "ti", folder, "--mqtt", broker.url)) as live:
            sent, memory_mb = 0, []
            for hour in range(1, HOURS + 1):
                while sent < hour * 3600 / PERIOD_S:
                    board.send(b"".join(packets))
                    sent += len(packets)
                until(lambda: live.frames == sent)  # noqa: B023
                memory_mb.append(live.process.memory_info().rss / 1e6)
                print(f"hour {hour}: {memory_mb[-1]:.1f} MB", flush=True)
                if hour in RESTARTS:
                    broker.stop()
                if hour in UNPLUGS:
                    board.unplug()
                    until(lambda: b'"available": false' in live.latest)
                    board.plug()
                if hour in RESTARTS:
                    broker.start()
            counts, used_s = json.loads(live.latest)["zones"], sum(live.process.cpu_times()[:2])
            with closing(Subscriber(broker)) as seen:
                published = until(lambda: seen.latest.get("radarlib/site/all/count"))
    check((counts["all"], counts["left"], published) == (3, 1, "3"), f"{counts}, {published}")
    name = f"{HOURS} hours of a TI board, 3 people"
    yield Figure("memory after the first hour (MB)", name, memory_mb[0])
    yield Figure("its largest growth since (MB)", name, max(memory_mb) - memory_mb[0], 5)
    yield Figure("CPU time of a frame (ms)", name, 1000 * used_s / sent)
