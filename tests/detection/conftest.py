import numpy as np
import pytest

from radarlib.core.recording import Recording
from radarlib.core.sensor import LIGHT_MPS


@pytest.fixture(scope="session")
def foreign():
    """A second simulator that shares no code or body model with ours, and has white noise."""

    def record(sensor, place_at, frames, seed=0, hum=None):
        """`place_at(t)` gives (person, 2, time). `hum(t)` is the range of a thing at 20 degrees."""
        rng = np.random.default_rng(seed)
        start_s = np.arange(frames) * sensor.frame_period_s
        t = (start_s[:, None] + np.arange(sensor.chirps) * sensor.chirp_period_s).ravel()
        echoes = [] if hum is None else [(hum(t), np.full_like(t, 0.34), 100)]
        for x, y in place_at(t):
            pace = np.hypot(np.gradient(x, t), np.gradient(y, t))
            for k in range(7):
                swing = 0.1 * (k > 2) * pace * np.sin(2 * np.pi * 0.9 * t + np.pi * k)
                dx, dy = rng.normal(0, 0.08, 2)
                r = np.hypot(x + dx, y + dy) + swing + 0.002 * np.sin(1.6 * t)
                echoes.append((r, (x + dx) / r, 200 if k < 3 else 80))
        sent_hz = sensor.end_frequency_hz - sensor.sampled_bandwidth_hz * (
            1 - np.arange(sensor.samples) / sensor.samples
        )
        gain = 10 ** ((sensor.if_gain_db - 55) / 20)
        codes = 1500 + rng.normal(
            0, 1 + 10 * gain, (len(t), len(sensor.rx_antennas), sensor.samples)
        )
        for r, sine, counts in echoes:
            phase = (2 * r[:, None] * sent_hz / LIGHT_MPS % 1 * 2 * np.pi).astype(np.float32)
            for row, antenna in enumerate(sensor.rx_antennas):
                turn = (np.pi * 1.02 * sine[:, None] * (antenna == 1)).astype(np.float32)
                codes[:, row] += (gain * counts / r**2)[:, None] * np.cos(phase + turn)
        codes = codes.reshape(frames, sensor.chirps, -1, sensor.samples).transpose(0, 2, 1, 3)
        labels = np.reshape(place_at(start_s), (-1, 2, frames)).transpose(2, 0, 1)
        return Recording(sensor, codes.round().clip(0, 4095).astype(np.uint16), start_s, labels)

    return record
