"""A recording, simulated or real."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from radarlib.base import Array
from radarlib.core.sensor import Sensor

BLOCK_SAMPLES = 2**21  # a block this large amortises Python and still fits the processor's cache
UNLABELLED = -1  # the head count of a frame about which the labels say nothing


class Frames(Protocol):
    """Anything that slices into uint16 ADC codes (frame, rx, chirp, sample): an array or a file."""

    def __len__(self) -> int: ...
    def __getitem__(self, frames: slice, /) -> Array: ...


@dataclass(frozen=True)
class Recording:
    """Raw frames with their settings, times and, if known, the people in them.

    `labels` alone gives everybody's position in every frame. `counts` alone gives head counts.
    With both, the positions are known in the frames that have as many labels as their count.
    """

    sensor: Sensor
    frames: Frames
    time_s: Array  # (frame,), from 0 and never falling
    labels: Array | None = None  # (frame, person, 2): x and y in metres, NaN while absent
    counts: Array | None = None  # (frame,): people present, or UNLABELLED
    start_time_s: float | None = None  # the Unix time of the first frame

    def blocks(self) -> Iterator[tuple[Array, Array]]:
        """Consecutive blocks of (frames, their times), so that memory does not grow with length."""
        size = max(1, BLOCK_SAMPLES // int(np.prod(self.sensor.frame_shape)))
        for start in range(0, len(self.frames), size):
            yield self.frames[start : start + size], self.time_s[start : start + size]
