"""radar.npy, read a few frames at a time."""

import math
import warnings
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from radarlib.base import Array, InputError
from radarlib.core.recording import Recording
from radarlib.core.sensor import BGT60TR13C, Sensor
from radarlib.files.disk import errors_named

WINDOW_BYTES = 2**26  # of a Fortran-ordered file, this much is held and this much mapped at once
ADC_MAX = BGT60TR13C.adc_max
MID_CODE = (ADC_MAX + 1) // 2


def to_codes(samples: Array) -> Array:
    """C-ordered uint16 ADC codes, from codes (0 to 4095, or -2048 to 2047) or the SDK's floats."""
    if samples.dtype.kind not in "uif":
        raise InputError(f"the samples are {samples.dtype}, not ADC codes or floats")
    low, high = (float(samples.min()), float(samples.max())) if samples.size else (0, 0)
    if not math.isfinite(low + high):
        raise InputError("the samples hold NaN or infinity")
    if samples.dtype.kind == "f":
        if max(-low, high) <= 1 + 1 / (2 * ADC_MAX):
            half = np.float32(ADC_MAX / 2)
            return np.rint((samples + np.float32(1)) * half).astype(np.uint16, order="C")
        if (samples != np.rint(samples)).any():
            raise InputError(f"the samples span {low:g} to {high:g}, but floats must be in -1 to 1")
    if low >= 0 and high <= ADC_MAX:
        return np.ascontiguousarray(samples, np.uint16)
    if low >= -MID_CODE and high < MID_CODE:
        return (samples.astype(np.int16, order="C") + MID_CODE).view(np.uint16)
    raise InputError(f"the samples span {low:g} to {high:g}, but 12-bit codes are 0 to {ADC_MAX}")


class FrameFile:
    """The frames of a .npy file. A slice reads just those frames, as (frame, rx, chirp, sample).

    The file is never mapped as a whole, since every touched page would stay resident.
    """

    def __init__(self, path: Path, sensor: Sensor) -> None:
        self.path, self.frame_shape = path, sensor.frame_shape
        with errors_named(path):
            shape, self._fortran, self._dtype, self._offset = _read_header(path)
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
            if size >= needed + self._frame_bytes:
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
                return to_codes(read(start, stop))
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
        """Here a frame is spread over the whole file, so each pass gathers a window of many."""
        first, window = self._window
        if start < first or stop > first + len(window):
            end = min(self._length, max(stop, start + WINDOW_BYTES // self._frame_bytes))
            series = np.empty((math.prod(self.frame_shape), end - start), self._dtype)
            series_bytes = self._length * self._dtype.itemsize
            step = max(1, WINDOW_BYTES // series_bytes)
            for row in range(0, len(series), step):
                part, offset = series[row : row + step], self._offset + row * series_bytes
                shape = len(part), self._length
                part[:] = np.memmap(self.path, self._dtype, "r", offset, shape)[:, start:end]
            first, window = self._window = start, series.reshape(*self.frame_shape[::-1], -1).T
        return window[start - first : stop - first]


def write_frames(recording: Recording, path: Path) -> None:
    shape = (len(recording.frames), *recording.sensor.frame_shape)
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, {"descr": "<u2", "fortran_order": False, "shape": shape})
        for frames, _ in recording.blocks():
            file.write(to_codes(frames).astype("<u2", copy=False).tobytes())


def _read_header(path: Path) -> tuple[tuple[int, ...], bool, np.dtype, int]:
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
