"""Checks each frame for a stalled, faulty or overdriven receiver."""

from collections import Counter, deque

import numpy as np

from radarlib.base import Array
from radarlib.core.detections import PAUSE_S
from radarlib.core.sensor import Sensor

CHIRPS_CHECKED = 4
FRAMES_COMPARED = 4  # a stalled driver may cycle through a few buffers
SATURATED_SHARE = 0.5  # of the samples at the ADC's limits: only harmonics are left
CLIPPED_SHARE = 0.05  # harmonics may show up as ghosts
DEAD_SHARE = 1 / 15  # of the other antenna's swing; working antennas differ much less

FAULTS = {  # a frame's health is the first of these that applies, or "ok"
    "blank": "are all zero or constant, so nobody is seen in them",
    "saturated": "are saturated, so nobody is seen in them; lower if_gain_dB",
    "frozen": "repeat an earlier frame, so the sensor has stalled; nobody is seen while it lasts",
    "dead_antenna": "have a dead antenna, so their azimuths mean nothing",
    "identical_antennas": "have identical antennas, so their azimuths mean nothing",
    "clipped": "clip, which can cause ghosts; lower if_gain_dB",
}
STATES = np.array([*FAULTS, "ok"])
PAUSED = f"follow a pause of over {PAUSE_S:g} s, which can end tracks; times must be in seconds"


class Health:
    """Watches the antennas that a tracker reads."""

    def __init__(self, sensor: Sensor) -> None:
        self._rows = list(sensor.azimuth_rows)
        self._adc_max = sensor.chip.adc_max
        self._stride = max(1, sensor.chirps // CHIRPS_CHECKED)
        self._recent: deque[bytes] = deque(maxlen=FRAMES_COMPARED)
        self._was_repeated = False
        self._frames = 0
        self._counts: Counter[str] = Counter()

    def check(self, codes: Array, dt_s: Array) -> tuple[Array, Array]:
        """For `codes` (frame, rx, chirp, sample): each frame's state, and whether it is unusable.

        A frame that is delivered just twice is still usable.
        """
        some = codes[:, self._rows, :: self._stride].reshape(len(codes), len(self._rows), -1)
        at_limit = ((some == 0) | (some == self._adc_max)).mean(axis=2)
        swing = np.ptp(some, axis=2)
        flat = swing == 0
        silent = flat & (some[:, :, 0] != self._adc_max)
        blank = silent.all(axis=1)
        saturated = (~silent & (at_limit > SATURATED_SHARE)).any(axis=1)
        repeated, stalled = self._repeats(some)
        dead = silent.any(axis=1) | (swing.min(axis=1) < DEAD_SHARE * swing.max(axis=1))
        identical = (some[:, 0] == some[:, -1]).all(axis=1) & (len(self._rows) > 1)
        clipped = (~flat & (at_limit > CLIPPED_SHARE)).any(axis=1)
        found = np.array([blank, saturated, repeated, dead, identical, clipped, np.ones_like(dead)])
        found[2:] &= ~blank & ~saturated
        self._frames += len(codes)
        counts = [*found[:-1].sum(axis=1).tolist(), np.count_nonzero(dt_s > PAUSE_S)]
        self._counts.update(dict(zip([*FAULTS.values(), PAUSED], counts, strict=True)))
        return STATES[found.argmax(axis=0)], blank | saturated | stalled

    def _repeats(self, samples: Array) -> Array:
        """(2, frame): whether a frame equals a recent one, and whether the frame before did too."""
        flags = []
        for frame in map(np.ndarray.tobytes, samples):
            repeated = frame in self._recent
            flags.append((repeated, repeated and self._was_repeated))
            self._recent.append(frame)
            self._was_repeated = repeated
        return np.array(flags).T

    def warnings(self) -> list[str]:
        """A line for each fault found so far."""
        return [f"{n} of {self._frames} frames {fault}" for fault, n in self._counts.items() if n]
