"""A recording that is written a frame at a time, and that opens wherever it is cut off."""

import io
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from numpy.lib import format as npy

from radarlib.base import Array, InputError
from radarlib.core.clouds import CloudSensor
from radarlib.core.sensor import Sensor
from radarlib.files.disk import errors_named, unfinished_mark
from radarlib.files.folder import FRAMES, SETTINGS, TIMES, check_file_name
from radarlib.files.frames import to_codes
from radarlib.files.point_tables import HEADER, table_rows
from radarlib.files.settings import write_sensor


class Recorder:
    """Writes each radar's frames into `folder`, under its name. Files appear at its first frame."""

    def __init__(self, folder: Path, sensors: Mapping[str, Sensor | CloudSensor]) -> None:
        self._folder, self._sensors, self._is_closed = folder, sensors, False
        self._writers: dict[str, _Writer] = {}
        for name in sensors:
            check_file_name(name)
        with errors_named(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.glob("[!.]*")):
                raise InputError("is not empty, and is never overwritten; name a new folder")

    def add(self, name: str, frame: Array, unix_s: float) -> None:
        """The system has the frame when this returns. A failed write ends the recording."""
        if self._is_closed:
            return
        try:
            if name not in self._writers:
                sensor = self._sensors[name]
                self._writers[name] = (
                    _Frames(self._folder / name, sensor)
                    if isinstance(sensor, Sensor)
                    else _Points(self._folder, name, sensor)
                )
            self._writers[name].add(frame, unix_s)
        except OSError as error:
            self.close()
            raise InputError(f"{self._folder}: {error.strerror}; the recording ends here") from None

    def close(self) -> None:
        self._is_closed = True
        while self._writers:
            with suppress(OSError):  # it then stays marked as unfinished, and opens all the same
                self._writers.popitem()[1].close()


class _Writer(ABC):
    """Files that grow together. The first is marked as unfinished until they end with a frame."""

    def __init__(self, *paths: Path) -> None:
        self._mark = unfinished_mark(paths[0])
        self._files = [path.open("xb", buffering=0) for path in paths]
        self._whole = 0, [0] * len(paths)  # frames, and the bytes that they take in each file
        self._mark.touch()

    @abstractmethod
    def _encoded(self, number: int, frame: Array, unix_s: float) -> list[bytes]:
        """What each file grows by."""

    def _declare(self, frames: int) -> None:  # noqa: B027 (a table has no count to update)
        pass

    def add(self, frame: Array, unix_s: float) -> None:
        number = self._whole[0]
        for file, data in zip(self._files, self._encoded(number, frame, unix_s), strict=True):
            while data:
                data = data[file.write(data) :]
        sizes = [file.tell() for file in self._files]
        self._declare(number + 1)
        self._whole = number + 1, sizes

    def close(self) -> None:
        frames, sizes = self._whole
        with ExitStack() as stack:
            for file in self._files:
                stack.enter_context(file)
            self._declare(frames)
            for file, size in zip(self._files, sizes, strict=True):
                file.truncate(size)
        self._mark.unlink()


class _Frames(_Writer):
    def __init__(self, device: Path, sensor: Sensor) -> None:
        device.mkdir()
        write_sensor(sensor, device / SETTINGS)
        super().__init__(device / FRAMES, device / TIMES)
        self._sensor = sensor

    def _encoded(self, number: int, frame: Array, unix_s: float) -> list[bytes]:
        codes = to_codes(frame, self._sensor.chip).astype("<u2", copy=False).tobytes()
        return [codes if number else self._header(0) + codes, b"%.6f\n" % unix_s]

    def _declare(self, frames: int) -> None:
        """The header counts a frame only once both files hold it."""
        self._files[0].seek(0)
        self._files[0].write(self._header(frames))
        self._files[0].seek(0, io.SEEK_END)

    def _header(self, frames: int) -> bytes:
        """NumPy pads it, so that its length does not depend on `frames`."""
        shape, header = (frames, *self._sensor.frame_shape), io.BytesIO()
        npy.write_array_header_1_0(header, {"descr": "<u2", "fortran_order": False, "shape": shape})
        return header.getvalue()


class _Points(_Writer):
    def __init__(self, folder: Path, name: str, sensor: CloudSensor) -> None:
        super().__init__(folder / f"{name}.csv")
        with (folder / f"{name}.cfg").open("x") as file:
            file.write(
                "% The frame period and the mounting. This is not enough to set a board up.\n"
                f"frameCfg 0 0 0 0 {1000 * sensor.frame_period_s:.12g} 1 0\n"
                f"sensorPosition {sensor.height_m or 0} 0 {sensor.tilt_deg}\n"
            )

    def _encoded(self, number: int, frame: Array, unix_s: float) -> list[bytes]:
        rows = table_rows(number, unix_s, frame, digits=9)  # all those of single precision
        return [(rows if number else HEADER + rows).encode()]
