"""The canceller, against a plain least-squares fit and on a sitter with a ghost."""

import numpy as np
import pytest

from radarlib.detection.neural import maps as mp
from radarlib.detection.neural.canceller import GUARD_ROWS, LOADING, MEMORY_S, Canceller


@pytest.mark.parametrize("antennas", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_what_is_left_is_the_residual_of_a_fit_to_the_nearer_rows(seed, antennas):
    rng, rows, looks, rate = np.random.default_rng(seed), 7, 60, 0.1 / MEMORY_S

    def normal(*shape):
        return rng.normal(size=(*shape, 2)) @ [1, 1j]

    drifts = (5 * normal(looks, 4) @ normal(4, rows * antennas)).astype("c8")
    echoes, noise = normal(rows * antennas, 3).astype("c8"), rng.uniform(0.5, 2, rows)
    canceller = Canceller(rows, antennas)
    for drift in drifts:
        left = canceller(drift.reshape(rows, -1), echoes.reshape(rows, antennas, 3), noise, 0.1)

    weighted = drifts * np.sqrt(rate * (1 - rate) ** np.arange(looks)[::-1, None])
    ridge = np.sqrt(LOADING * (abs(weighted) ** 2).sum(axis=0) + noise.repeat(antennas))
    table = np.vstack([weighted, np.diag(ridge)])
    for row in range(rows):
        nearer = slice(max(row - GUARD_ROWS + 1, 0) * antennas)
        own = slice(row * antennas, (row + 1) * antennas)
        fit = np.linalg.lstsq(table[:, nearer], table[:, own])[0]
        np.testing.assert_allclose(left[row], echoes[own] - fit.T @ echoes[nearer], atol=2e-3)


def last_maps(sensor, echoes):
    """(row, channel) after 15 s of breathing echoes (row, counts, hertz)."""
    time_s = np.arange(150)[:, None, None, None] * 0.1
    cycles = np.arange(sensor.samples) / sensor.samples / sensor.bin_m
    beat = np.zeros((150, *sensor.frame_shape))
    for row, counts, breath_hz in echoes:
        chest_m = 0.002 * np.sin(2 * np.pi * breath_hz * time_s)
        phase = (row + 0.5) * mp.CELL_M * cycles + 2 * chest_m / sensor.wavelength_m
        beat += counts * np.cos(2 * np.pi * phase)
    codes = np.random.default_rng(0).normal(1500 + beat, 4).round().astype(np.uint16)
    return mp.MapMaker(sensor, 28)(codes, np.full(150, 0.1))[-1].max(axis=1) / mp.UNIT


def test_a_sitters_ghost_fades_and_another_sitter_stays(sensor):
    sitter, ghost, other = (7, 60, 0.23), (14, 10, 0.23), (21, 10, 0.31)
    maps = last_maps(sensor, [sitter, ghost, other])
    before, after = maps[:, mp.USUAL_BREATHING], maps[:, mp.USUAL_OWN]
    assert before[14] == pytest.approx(before[21], abs=0.1)
    assert after[14] < after[21] - 0.7
    assert after[21] == pytest.approx(last_maps(sensor, [other])[21, mp.USUAL_OWN], abs=0.15)
