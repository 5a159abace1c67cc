import struct

import numpy as np
import pytest

from radarlib.cli import main
from radarlib.files.point_tables import write_table
from radarlib.files.tables import write_labels
from radarlib.simulate.clouds import CloudScene, simulate_clouds
from radarlib.simulate.routes import Waypoint

MAGIC = bytes.fromhex("0201040306050807")


def _records(demo, cloud):
    """TI's records for rows of x, y, z, speed and SNR in dB, written point by point."""
    x, y, z, speed, snr_db = np.reshape(cloud, (-1, 5)).T
    distance, azimuth, ratio = np.sqrt(x**2 + y**2 + z**2), np.arctan2(x, y), 10 ** (snr_db / 10)

    def packed(form, *columns, whole=False):
        rows = zip(*(np.rint(c).astype(int) if whole else c for c in columns), strict=True)
        return b"".join(struct.pack(form, *row) for row in rows)

    if demo == "out-of-box":
        side = packed("<2h", 10 * snr_db, 0 * x + 500, whole=True)
        return [(1, packed("<4f", x, y, z, speed)), (7, side), (6, bytes(24))]
    if demo == "tracking":
        columns = np.arcsin(z / distance) / 0.01, azimuth / 0.01, speed / 0.001, distance / 0.00025
        points = packed("<2bh2H", *columns, ratio / 0.04, whole=True)
        units = struct.pack("<5f", 0.01, 0.01, 0.001, 0.00025, 0.04)
        return [(1020, units + points), (1010, bytes(112))]
    if demo == "6432":
        columns = x / 0.001, y / 0.001, z / 0.001, speed / 0.002, snr_db / 0.25, 0 * x
        units = struct.pack("<4f2h", 0.001, 0.002, 0.25, 1, len(x), 0)
        return [(301, units + packed("<4h2B", *columns, whole=True))]
    return [(6, packed("<4f", np.hypot(x, y), azimuth, speed, ratio)), (7, bytes(68))]


@pytest.fixture(scope="session")
def packet():
    def make(demo, number, cloud):
        records, older = _records(demo, cloud) if len(cloud) else [], demo == "older"
        body = b"".join(struct.pack("<2I", k, len(p) + 8 * older) + p for k, p in records)
        if older:
            words = 0x3020004, 0xA1642, 0, 52 + len(body), number, *[0] * 5, len(records), 0
            return MAGIC + struct.pack("<10I2H", *words) + body + b"\n"
        body += bytes(-(40 + len(body)) % 32)
        words = 0x3050004, 40 + len(body), 0xA6843, number, 0, len(cloud), len(records), 0
        return MAGIC + struct.pack("<8I", *words) + body

    return make


@pytest.fixture(params=["out-of-box", "tracking", "6432", "older"])
def demo(request):
    return request.param


@pytest.fixture(scope="session")
def stroll():
    """Eight seconds of one person who walks out and back."""
    way = [Waypoint(0, -1, 1.5), Waypoint(4, 0, 5), Waypoint(8, 1, 1.5)]
    return simulate_clouds(CloudScene(), [way], 8, 0)


@pytest.fixture(scope="session")
def each_cloud():
    def split(recording):
        blocks = recording.blocks()
        return [cloud for c, _ in blocks for cloud in np.split(c.points, c.first[1:-1])]

    return split


@pytest.fixture
def table(stroll, tmp_path):
    """Write a recording as a table, with its labels."""

    def save(name="stroll", recording=stroll):
        path = tmp_path / f"{name}.csv"
        path.parent.mkdir(exist_ok=True)
        write_table(recording, path)
        write_labels(recording.labels, None, path.with_suffix(".labels.csv"))
        return path

    return save


@pytest.fixture
def command(capsys):
    """Run the command line: its status, and its lines of errors and warnings."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, capsys.readouterr().err.splitlines()

    return run
