"""Frames that a faulty or overdriven receiver spoils."""

from collections import Counter

import numpy as np

from radarlib.base import Array
from radarlib.sensor import ADC_MAX, Sensor

CHIRPS_CHECKED = 4
SATURATED_SHARE = 0.5  # of the samples at the ADC's limits: only harmonics are left
CLIPPED_SHARE = 0.05  # harmonics may show up as ghosts


class Health:
    """Watches the antennas that a tracker reads."""

    def __init__(self, sensor: Sensor) -> None:
        self._rows = list(sensor.azimuth_rows)
        self._stride = max(1, sensor.chirps // CHIRPS_CHECKED)
        self._frames = 0
        self._faults: Counter[str] = Counter()

    def screen(self, codes: Array) -> Array:
        """`codes` (frame, rx, chirp, sample) with saturated frames blanked, so they find nobody."""
        some = codes[:, self._rows, :: self._stride].reshape(len(codes), len(self._rows), -1)
        at_limit = ((some == 0) | (some == ADC_MAX)).mean(axis=2)
        flat = some.min(axis=2) == some.max(axis=2)
        silent = flat & (some[:, :, 0] != ADC_MAX)
        saturated = (~silent & (at_limit > SATURATED_SHARE)).any(axis=1)
        clipped = (~flat & (at_limit > CLIPPED_SHARE)).any(axis=1) & ~saturated
        blank = silent.all(axis=1)
        faults = {
            "are all zero or constant, so nobody is seen in them": blank,
            "are saturated, so nobody is seen in them; lower if_gain_dB": saturated,
            "have a dead antenna, so their azimuths mean nothing": silent.any(axis=1) & ~blank,
            "clip, which can cause ghosts; lower if_gain_dB": clipped,
        }
        self._frames += len(codes)
        self._faults.update({fault: np.count_nonzero(found) for fault, found in faults.items()})
        return codes * ~saturated[:, None, None, None] if saturated.any() else codes

    def warnings(self) -> list[str]:
        """A line for each fault met so far."""
        return [f"{n} of {self._frames} frames {fault}" for fault, n in self._faults.items() if n]
