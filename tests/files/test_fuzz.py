"""A damaged file is either read into a sound recording or refused in one line."""

import os
import random

import numpy as np
import pytest

from radarlib.base import InputError
from radarlib.files.folder import read_recording

ROUNDS = int(os.environ.get("RADARLIB_FUZZ_ROUNDS", 250))
TOKENS = b"""- . , ; " ' # ( ) [ ] { } : \\ 0 -1 1e999 1e308 nan NaN null true [] {}
<f2 |O |V0 <U1 <f16 True 99999999999999999999 \\ud800 \\n L""".split()
TOKENS += [b"\n", b"\r", b"\0", b"\xff", b"\xe2\x80\xa8", b" ", b"", b"[" * 2000, b"9" * 5000]


def damage(data, rng, reach):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(min(len(data), reach) + 1)
        token = rng.choice(TOKENS) if rng.random() < 0.8 else rng.randbytes(2)
        data = data[:at] + token + data[at + rng.choice([0, 1, 4, len(token), len(token)]) :]
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.05 else data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", ["radar.npy", "config.json", "radar_timestamp.csv", "../labels.csv"]
)
def test_damage_never_crashes_a_reader(device, name):
    np.savetxt(device / "radar_timestamp.csv", 1.6e9 + np.arange(7) / 10, "%.6f")
    path, rng, refused = device / name, random.Random(0), 0
    clean = path.read_bytes()
    for _ in range(ROUNDS):
        path.write_bytes(damage(clean, rng, reach=90 if name == "radar.npy" else len(clean)))
        try:
            recording = read_recording(device)
            frames = recording.frames[:]
        except InputError as error:
            assert len(str(error).encode().splitlines()) == 1 and str(device.parent) in str(error)
            refused += 1
            continue
        assert frames.shape[1:] == recording.sensor.frame_shape and frames.max() <= 4095
        assert len(recording.time_s) == len(recording.labels) == len(frames)
        assert (np.diff(recording.time_s) >= 0).all() and not np.isinf(recording.labels).any()
    assert 0 < refused < ROUNDS
