"""The packets that TI's demos send over a serial port, from bytes that may be cut anywhere."""

import struct
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.clouds import COLUMNS, MAX_POINTS, SNR, SPEED, X, Y, Z, is_plausible

MAGIC = bytes([2, 1, 4, 3, 6, 5, 8, 7])
HEADER = struct.Struct("<12x I 4x I 8x I 4x")  # the packet's length, frame number and records
OLDER_HEADER = struct.Struct("<20x I I 20x H 2x")  # the same, of the older 2D demo
RECORD = struct.Struct("<I I")  # a record's type and length
MAX_PACKET = 2**19  # the older header has its platform here, which is a larger number
PADDING = 32
MAX_SKIPPED = 100_000  # frames; a larger step of the frame number is a restart

SIDE_INFO, OLDER_POINTS, OLDER_TRACKS = 7, 6, 7
COMPRESSED = np.dtype(
    [("elevation", "i1"), ("azimuth", "i1"), ("speed", "<i2"), ("range", "<u2"), ("snr", "<u2")]
)
LOW_POWER = np.dtype([("xyz", "<i2", 3), ("speed", "<i2"), ("snr", "u1"), ("noise", "u1")])


class Packet(NamedTuple):
    """One whole frame."""

    number: int  # as the board counts
    periods: int  # frame periods since the first packet, with those of lost frames
    cloud: Array


def decibels(ratio: Array) -> Array:
    return 10 * np.log10(np.maximum(ratio, 1e-3))


def _unmeasured(points: int) -> Array:
    return np.full((points, len(COLUMNS)), np.nan, np.float32)


def _from_angles(range_m: Array, azimuth_rad: Array, elevation_rad: Array | None) -> Array:
    cloud = _unmeasured(len(range_m))
    if elevation_rad is not None:
        cloud[:, Z], range_m = range_m * np.sin(elevation_rad), range_m * np.cos(elevation_rad)
    cloud[:, X], cloud[:, Y] = range_m * np.sin(azimuth_rad), range_m * np.cos(azimuth_rad)
    return cloud


def _floats(payload: bytes) -> Array:
    return np.frombuffer(payload, "<f4").reshape(-1, 4)


def _cartesian(payload: bytes) -> Array:
    points = _floats(payload)
    cloud = _unmeasured(len(points))
    cloud[:, :SNR] = points
    return cloud


def _spherical(payload: bytes) -> Array:
    range_m, azimuth_rad, elevation_rad, speed_mps = _floats(payload).T
    cloud = _from_angles(range_m, azimuth_rad, elevation_rad)
    cloud[:, SPEED] = speed_mps
    return cloud


def _compressed(payload: bytes) -> Array:
    elevation, azimuth, speed, distance, snr = struct.unpack_from("<5f", payload)
    points = np.frombuffer(payload, COMPRESSED, offset=20)
    angles_rad = points["azimuth"] * azimuth, points["elevation"] * elevation
    cloud = _from_angles(points["range"] * distance, *angles_rad)
    cloud[:, SPEED], cloud[:, SNR] = points["speed"] * speed, decibels(points["snr"] * snr)
    return cloud


def _low_power(payload: bytes) -> Array:
    distance, speed, snr = struct.unpack_from("<3f", payload)
    points = np.frombuffer(payload, LOW_POWER, offset=20)
    columns = points["xyz"] * distance, points["speed"] * speed, points["snr"] * snr
    return np.column_stack(columns).astype(np.float32)


def older_cloud(payload: bytes) -> Array:
    """The points of the older 2D demo."""
    range_m, azimuth_rad, speed_mps, snr = _floats(payload).T
    cloud = _from_angles(range_m, azimuth_rad, None)
    cloud[:, SPEED], cloud[:, SNR] = speed_mps, decibels(snr)
    return cloud


# By the record's type: the out-of-box demo's two, 3D people tracking's and the xWRL6432's.
DECODERS: dict[int, Callable[[bytes], Array]] = {
    1: _cartesian,
    1000: _spherical,
    1020: _compressed,
    301: _low_power,
}


def split_records(body: bytes, most: int, older: bool) -> tuple[list[tuple[int, bytes]], int]:
    """The type and payload of up to `most` whole records, and the bytes that they take."""
    records: list[tuple[int, bytes]] = []
    at = 0
    while len(records) < most and at + RECORD.size <= len(body):
        kind, length = RECORD.unpack_from(body, at)
        end = at + length + (0 if older else RECORD.size)
        if not at + RECORD.size <= end <= len(body):
            break
        records.append((kind, body[at + RECORD.size : end]))
        at = end
    return records, at


def _cloud(body: bytes, count: int, older: bool) -> Array | None:
    """The points of a packet with `count` records, or None if the packet is damaged."""
    records, used = split_records(body, count, older)
    if len(records) < count or len(body) - used >= PADDING:
        return None
    decoders = {OLDER_POINTS: older_cloud} if older else DECODERS
    cloud = _unmeasured(0)
    try:
        for kind, payload in records:
            if kind in decoders:
                cloud = decoders[kind](payload)
            elif kind == SIDE_INFO and not older and len(payload) == 4 * len(cloud):
                cloud[:, SNR] = 0.1 * np.frombuffer(payload, "<i2")[::2]
    except (ValueError, struct.error):  # a payload that is not a whole number of points
        return None
    return cloud if len(cloud) <= MAX_POINTS and is_plausible(cloud) else None


class PacketParser:
    """Gives the same packets however the bytes are cut, and keeps at most one packet of them.

    A packet is torn if another starts within it, or if its records do not fill it.
    """

    def __init__(self) -> None:
        self.torn = 0
        self._waiting = b""
        self._last: Packet | None = None

    def feed(self, data: bytes, *, final: bool = False) -> list[Packet]:
        """The packets that `data` completes. `final` says that no more bytes will come."""
        data, packets = self._waiting + data, list[Packet]()
        start = data.find(MAGIC)
        with np.errstate(all="ignore"):  # damaged floats
            while start >= 0:
                following = data.find(MAGIC, start + len(MAGIC))
                is_closed = final or following >= 0
                stop = following if following >= 0 else len(data)
                if not self._take(data[start:stop], is_closed, packets):
                    break
                start = following
        self._waiting = data[start:] if start >= 0 else data[1 - len(MAGIC) :]
        return packets

    def _take(self, data: bytes, is_closed: bool, packets: list[Packet]) -> bool:
        """Read the packet at the start of `data`, or count it as torn. False if it is too soon."""
        older = len(data) >= HEADER.size and not (
            HEADER.size <= HEADER.unpack_from(data)[0] <= MAX_PACKET
        )
        header = OLDER_HEADER if older else HEADER
        if len(data) < header.size:
            self.torn += is_closed
            return is_closed
        length, number, count = header.unpack_from(data)
        cloud = None
        if header.size <= length <= MAX_PACKET:
            # Its last bytes may yet turn out to be the start of the next packet.
            tails = (data[at:] for at in range(length - len(MAGIC) + 1, length))
            if not is_closed and (len(data) < length or any(map(MAGIC.startswith, tails))):
                return False
            if length <= len(data):
                cloud = _cloud(data[header.size : length], count, older)
        if cloud is None:
            self.torn += 1
            return True
        periods = (
            self._last.periods + periods_between(self._last.number, number) if self._last else 0
        )
        self._last = Packet(number, periods, cloud)
        packets.append(self._last)
        return True


def periods_between(earlier: float, later: float) -> int:
    """Of two frames that follow each other, by their numbers. A restart counts as one period."""
    return int(later - earlier) if 1 <= later - earlier <= MAX_SKIPPED else 1
