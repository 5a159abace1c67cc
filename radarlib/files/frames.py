"""radar.npy, read a few frames at a time."""

import math
import warnings
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from radarlib.base import Array, InputError
from radarlib.core.recording import Recording
from radarlib.core.sensor import Chip, Sensor
from radarlib.files.disk import errors_named, unfinished_mark

WINDOW_BYTES = 2**26  # this much of a Fortran-ordered file is held at once


def to_codes(samples: Array, chip: Chip) -> Array:
    """C-ordered uint16 ADC codes, from codes (unsigned or centred on 0) or the SDK's floats."""
    top, middle = chip.adc_max, (chip.adc_max + 1) // 2
    if samples.dtype.kind not in "uif":
        raise InputError(f"the samples are {samples.dtype}, not ADC codes or floats")
    low, high = (float(samples.min()), float(samples.max())) if samples.size else (0, 0)
    if not math.isfinite(low + high):
        raise InputError("the samples hold NaN or infinity")
    if samples.dtype.kind == "f":
        if max(-low, high) <= 1 + 1 / (2 * top):
            half = np.float32(top / 2)
            return np.rint((samples + np.float32(1)) * half).astype(np.uint16, order="C")
        if (samples != np.rint(samples)).any():
            raise InputError(f"the samples span {low:g} to {high:g}, but floats must be in -1 to 1")
    if low >= 0 and high <= top:
        return np.ascontiguousarray(samples, np.uint16)
    if low >= -middle and high < middle:
        return samples.astype(np.int16, order="C").view(np.uint16) + np.uint16(middle)
    bits = top.bit_length()
    raise InputError(f"the samples span {low:g} to {high:g}, but {bits}-bit codes are 0 to {top}")


class FrameFile:
    """The frames of a .npy file. A slice reads just those frames, as (frame, rx, chirp, sample).

    The file is never mapped as a whole, since every touched page would stay resident.
    """

    def __init__(self, path: Path, sensor: Sensor) -> None:
        self.path, self.frame_shape, self._chip = path, sensor.frame_shape, sensor.chip
        with errors_named(path):
            shape, self._fortran, self._dtype, self._offset = read_header(path)
            if shape[1:] not in (self.frame_shape, (1, *self.frame_shape)):
                expected = ", ".join(map(str, self.frame_shape))
                raise InputError(
                    f"has the shape {shape}, but config.json implies (frames, {expected}) "
                    "for antennas, chirps and samples"
                )
            if shape[0] < 1:
                raise InputError("holds no frames")
            self._length = shape[0]
            self._frame_bytes = math.prod(self.frame_shape) * self._dtype.itemsize
            size, needed = path.stat().st_size, self._offset + shape[0] * self._frame_bytes
            if size < needed:
                raise InputError(f"is truncated: {shape[0]} frames need {needed} bytes, not {size}")
            if size >= needed + self._frame_bytes and not unfinished_mark(path).exists():
                raise InputError(f"is longer than the {shape[0]} frames that its header declares")
        self._window = 0, np.empty((0, *self.frame_shape), self._dtype)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, frames: slice, /) -> Array:
        start, stop, step = frames.indices(self._length)
        if step != 1:
            raise IndexError("frames are read in order, with no step")
        if stop <= start:
            return np.empty((0, *self.frame_shape), np.uint16)
        with errors_named(self.path):
            read = self._read_fortran if self._fortran else self._read_c
            try:
                return to_codes(read(start, stop), self._chip)
            except InputError as error:
                raise InputError(f"in frames {start}-{stop - 1}, {error}") from None

    def _read_c(self, start: int, stop: int) -> Array:
        count = (stop - start) * math.prod(self.frame_shape)
        offset = self._offset + start * self._frame_bytes
        samples = np.fromfile(self.path, self._dtype, count, offset=offset)
        if len(samples) < count:
            raise InputError("the file was truncated while being read")
        return samples.reshape(-1, *self.frame_shape)

    def _read_fortran(self, start: int, stop: int) -> Array:
        """A frame is spread over the whole file, so each pass reads a window of many frames."""
        first, window = self._window
        if start < first or stop > first + len(window):
            end = min(self._length, max(stop, start + WINDOW_BYTES // self._frame_bytes))
            shape = (self._length, *self.frame_shape)
            first, window = start, np.empty((end - start, *self.frame_shape), self._dtype, "F")
            for sample in range(shape[-1]):  # a new map each time frees the last one's pages
                mapped = np.memmap(self.path, self._dtype, "r", self._offset, shape, "F")
                window[..., sample] = mapped[start:end, ..., sample]
            self._window = first, window
        return window[start - first : stop - first]


def write_frames(recording: Recording, path: Path) -> None:
    shape = (len(recording.frames), *recording.sensor.frame_shape)
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, {"descr": "<u2", "fortran_order": False, "shape": shape})
        for frames, _ in recording.blocks():
            file.write(to_codes(frames, recording.sensor.chip).astype("<u2", copy=False).tobytes())


def read_header(path: Path) -> tuple[tuple[int, ...], bool, np.dtype, int]:
    """The shape, whether the order is Fortran's, the type, and where the samples begin."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        if file.peek(1)[:1] == b"\x80":
            raise InputError("is a pickle, which is unsafe to load; save the array with numpy.save")
        try:
            old = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, fortran, dtype = read(file)
        except (ValueError, TypeError, SyntaxError, TokenError, RecursionError, MemoryError):
            raise InputError("is not a NumPy array file, or its header is truncated") from None
        if dtype.hasobject:
            raise InputError("holds pickled objects, which are unsafe to load; save plain numbers")
        if dtype.kind not in "uif":
            raise InputError(f"holds {dtype.name} values, not ADC codes or floats")
        return tuple(map(int, shape)), fortran, dtype, file.tell()
