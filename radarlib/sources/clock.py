"""Frame times: from any clock, or from the frame count, to seconds since the first frame."""

import numpy as np

from radarlib.base import Array, InputError
from radarlib.files.tables import never_falling


class Clock:
    """Times are rounded to the microsecond, as in a recording's file."""

    def __init__(self, period_s: float) -> None:
        self.period_s = period_s
        self.frames = 0
        self._first_s = 0.0  # on the caller's clock
        self._latest_s = -period_s  # since the first frame, whose step counts as one period

    def advance(self, count: int, clock_s: Array | None) -> tuple[Array, Array]:
        """The next `count` frames' times and time steps. Refused times change nothing."""
        time_s = self._counted(count) if clock_s is None else self._stamped(count, clock_s)
        dt_s = np.diff(time_s, prepend=self._latest_s)
        self.frames, self._latest_s = self.frames + count, time_s[-1]
        return time_s, dt_s

    def _counted(self, count: int) -> Array:
        late_s = self._latest_s - (self.frames - 1) * self.period_s
        even_s = (self.frames + np.arange(count)) * self.period_s
        return np.round(even_s + (late_s if abs(late_s) > 1e-6 else 0), 6)

    def _stamped(self, count: int, clock_s: Array) -> Array:
        numeric = clock_s.dtype.kind in "uif"
        if not numeric or clock_s.shape != (count,) or not np.isfinite(clock_s).all():
            raise InputError("time_s must be one finite number of seconds for each frame")
        if self.frames == 0:
            self._first_s = float(clock_s[0])
        since_s = np.round(clock_s.astype(float) - self._first_s, 6)
        return never_falling(np.concatenate([[self._latest_s], since_s]), self.frames - 1)[1:]
