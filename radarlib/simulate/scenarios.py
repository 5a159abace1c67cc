"""A scripted trial that random recordings seldom hold: somebody sits still for a long time."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from radarlib.base import Array, Config
from radarlib.core.recording import Recording
from radarlib.core.sensor import Sensor
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.rooms import random_room, random_spots
from radarlib.simulate.routes import Waypoint
from radarlib.simulate.scene import simulate_script

EMPTY_S = 2.0  # before the visit; three times as long after it
PACE_MPS = 0.8
SWAY_DEVIATIONS = 4  # the peak-to-peak size of an irregular sway


class Visit(Config):
    """Somebody walks in, sits and leaves. Seated, they move only by `motion_m`, peak to peak."""

    number: int
    sensor: Sensor
    simulator: SimulatorConfig
    motion: Literal["breath", "sway"]
    motion_m: float
    sit_s: float

    def recordings(self) -> Iterator[Recording]:
        size_m = self.motion_m / (SWAY_DEVIATIONS if self.motion == "sway" else 1)
        still = dict.fromkeys(("breath_m", "sway_m", "gesture_m"), (0, 0))
        config = self.simulator.model_copy(update=still | {f"{self.motion}_m": (size_m, size_m)})
        room = random_room(self.number, config, self.sensor.max_range_m)
        seat, *doors = random_spots(room, 6, np.random.default_rng(self.number))
        door = max(doors, key=lambda spot: float(np.linalg.norm(spot - seat)))
        walk_s = float(np.linalg.norm(door - seat)) / PACE_MPS
        times_s = np.cumsum([EMPTY_S, walk_s, 0.5, self.sit_s, 0.5, walk_s])
        stops = [(door, False), (seat, False), (seat, True)]
        way = [
            Waypoint(time_s, place[0], place[1], seated)
            for time_s, (place, seated) in zip(times_s, stops + stops[::-1], strict=True)
        ]
        frames = round((times_s[-1] + 3 * EMPTY_S) / self.sensor.frame_period_s)
        yield simulate_script(self.sensor, room, [way], frames, self.number, config)


def judge_visit(scores: Array, period_s: float) -> dict[str, float]:
    """From a visit's `metrics.SCORE`s: the share tracked, identities, and a track's overstay."""
    present = np.flatnonzero(scores["people"])
    lingering = np.flatnonzero(scores["tracks"][present[-1] :])
    return {
        "tracked": float(scores["matched"][present].mean()),
        "identities": float(1 + scores["switches"].sum()),
        "gone_s": float(lingering.max(initial=0) * period_s),
    }
