"""Frames that a faulty or overdriven receiver, or a pause, spoils."""

from collections import Counter

import numpy as np

from radarlib.base import Array
from radarlib.core.detections import PAUSE_S
from radarlib.core.sensor import Sensor

CHIRPS_CHECKED = 4
SATURATED_SHARE = 0.5  # of the samples at the ADC's limits: only harmonics are left
CLIPPED_SHARE = 0.05  # harmonics may show up as ghosts
DEAD_SHARE = 1 / 15  # of the other antenna's swing; live ones differ much less


class Health:
    """Watches the antennas that a tracker reads."""

    def __init__(self, sensor: Sensor) -> None:
        self._rows = list(sensor.azimuth_rows)
        self._adc_max = sensor.chip.adc_max
        self._stride = max(1, sensor.chirps // CHIRPS_CHECKED)
        self._frames = 0
        self._faults: Counter[str] = Counter()

    def screen(self, codes: Array, dt_s: Array) -> Array:
        """`codes` (frame, rx, chirp, sample) with saturated frames blanked, so they find nobody."""
        some = codes[:, self._rows, :: self._stride].reshape(len(codes), len(self._rows), -1)
        at_limit = ((some == 0) | (some == self._adc_max)).mean(axis=2)
        swing = np.ptp(some, axis=2)
        flat = swing == 0
        silent = flat & (some[:, :, 0] != self._adc_max)
        saturated = (~silent & (at_limit > SATURATED_SHARE)).any(axis=1)
        clipped = (~flat & (at_limit > CLIPPED_SHARE)).any(axis=1) & ~saturated
        blank = silent.all(axis=1)
        dead = silent.any(axis=1) | (swing.min(axis=1) < DEAD_SHARE * swing.max(axis=1))
        twins = (some[:, 0] == some[:, -1]).all(axis=1) & (len(self._rows) > 1)
        seen, paused = ~blank & ~saturated, f"follow a pause of over {PAUSE_S:g} s"
        faults = {
            "are all zero or constant, so nobody is seen in them": blank,
            "are saturated, so nobody is seen in them; lower if_gain_dB": saturated,
            "have a dead antenna, so their azimuths mean nothing": dead & seen,
            "have identical antennas, so their azimuths mean nothing": twins & seen,
            "clip, which can cause ghosts; lower if_gain_dB": clipped,
            f"{paused}, which can end tracks; times must be in seconds": dt_s > PAUSE_S,
        }
        self._frames += len(codes)
        self._faults.update({fault: np.count_nonzero(found) for fault, found in faults.items()})
        return codes * ~saturated[:, None, None, None] if saturated.any() else codes

    def warnings(self) -> list[str]:
        """A line for each fault met so far."""
        return [f"{n} of {self._frames} frames {fault}" for fault, n in self._faults.items() if n]
