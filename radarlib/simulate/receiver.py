"""From echoes to ADC codes: beat tones, IF filters, noise and quantisation.

An echo from range r adds  a cos(2 pi (r / bin) (n / N - 1/2) + 4 pi r / wavelength + antenna phase)
to sample n. That is a phasor over the samples times a phasor over the chirps, so the sum over all
echoes is one matrix product.
"""

from typing import NamedTuple

import numpy as np

from radarlib.base import Array
from radarlib.core.compiled import jit, jit_fast
from radarlib.core.sensor import Sensor
from radarlib.simulate.clutter import amplitude
from radarlib.simulate.config import SimulatorConfig
from radarlib.simulate.echoes import (
    ARRIVAL,
    END,
    MIDDLE,
    SECOND_ARRIVAL,
    SPIN_HZ,
    SPIN_M,
    SPIN_PHASE,
    START,
    Scene,
    frame_echoes,
)
from radarlib.simulate.rooms import Board

REFERENCE_GAIN_DB = 55.0
AAF_CORNER = 1.06  # the low-pass is a fourth-order Butterworth with its corner at this x cutoff
NOISE_POOL = 2**16  # every chirp's noise is the sum of two random stretches of one long record
FAINTEST = 0.7  # echoes under this share of the noise in a range-Doppler cell are left out


class Receiver(NamedTuple):
    """A sensor and its board, as numbers for compiled code."""

    antennas: Array  # (rx,): 0 for Rx1
    arms: Array  # (rx, 2): phase per unit of x / r and of z / r
    response: Array  # (rx,): complex gain
    offset_counts: Array  # (rx,): the DC level
    leakage: Array  # (rx,): complex amplitude
    leakage_m: float
    noise: Array  # one record of noise with the receiver's spectrum
    jitter: Array  # one record of phase noise
    chirps: int
    chirp_period_s: float
    bin_m: float  # negative for falling chirps
    adc_max: int
    wavelength_m: float
    hz_per_m: float
    hp_cutoff_hz: float
    aaf_cutoff_hz: float
    faintest_counts: float


@jit
def low_pass(frequency_hz: Array, cutoff_hz: float) -> Array:
    """The power gain of the anti-aliasing filter."""
    return 1 / (1 + (frequency_hz / (AAF_CORNER * cutoff_hz)) ** 8)


def noise_record(
    sensor: Sensor, analogue_counts: float, adc_counts: float, rng: np.random.Generator
) -> Array:
    """Low-passed analogue noise, folded about half the sample rate, plus the ADC's white noise."""
    frequency_hz = np.fft.rfftfreq(NOISE_POOL, 1 / sensor.sample_rate_hz)
    folds = np.arange(-2, 2)[:, None] * sensor.sample_rate_hz
    shape = low_pass(frequency_hz + folds, sensor.aaf_cutoff_hz).sum(axis=0)
    power = analogue_counts**2 * shape / shape.mean() + adc_counts**2
    phases = np.exp(2j * np.pi * rng.uniform(size=len(power)))
    record = np.fft.irfft(np.sqrt(power * NOISE_POOL) * phases)
    return np.r_[record, record[: sensor.samples]].astype(np.float32)


def build_receiver(
    sensor: Sensor, board: Board, config: SimulatorConfig, rng: np.random.Generator
) -> Receiver:
    antennas = np.array(sensor.rx_antennas) - 1
    gain = amplitude(sensor.if_gain_db - REFERENCE_GAIN_DB)
    response = 10 ** (np.array(board.gain_db) / 20) * np.exp(1j * np.radians(board.phase_deg))
    if sensor.has_azimuth:
        response[antennas[sensor.azimuth_rows[0]]] *= np.exp(
            1j * np.radians(sensor.phase_offset_deg)
        )
    leakage = np.array(board.leakage_counts) * np.exp(1j * np.array(board.dc_counts))
    noise_counts = gain * config.noise_counts * amplitude(board.noise_db)
    return Receiver(
        antennas=antennas,
        arms=2 * np.pi * np.array(sensor.antennas_m) / sensor.wavelength_m,
        response=gain * response[antennas],
        offset_counts=np.array(board.dc_counts, np.float32)[antennas],
        leakage=gain * leakage[antennas],
        leakage_m=board.leakage_m,
        noise=noise_record(sensor, noise_counts, config.adc_noise_counts, rng),
        jitter=rng.normal(0, board.phase_noise_rad, 4096),
        chirps=sensor.chirps,
        chirp_period_s=sensor.chirp_period_s,
        bin_m=sensor.sweep_sign * sensor.bin_m,
        adc_max=sensor.chip.adc_max,
        wavelength_m=sensor.wavelength_m,
        hz_per_m=sensor.sample_rate_hz / (sensor.samples * sensor.bin_m),
        hp_cutoff_hz=sensor.hp_cutoff_hz,
        aaf_cutoff_hz=sensor.aaf_cutoff_hz,
        faintest_counts=FAINTEST
        * config.noise_counts
        * 2
        / np.sqrt(sensor.samples * sensor.chirps),
    )


@jit
def _scramble(counter: int) -> int:
    """32 random bits that depend on `counter` alone (SplitMix64), so frames come in any order."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits >> np.uint64(32)))


@jit
def _turn(angle: float) -> complex:
    wrapped = np.float32(angle - 2 * np.pi * np.floor(angle / (2 * np.pi) + 0.5))
    return complex(np.cos(wrapped), np.sin(wrapped))


@jit  # with fast rules, the run that compiles it rounds otherwise than later ones
def _multiply(a: Array, b: Array, product: Array) -> None:
    """Of complex rows stored as (2, echo): all real parts, then all imaginary parts."""
    for k in range(a.shape[1]):
        product[0, k] = a[0, k] * b[0, k] - a[1, k] * b[1, k]
        product[1, k] = a[0, k] * b[1, k] + a[1, k] * b[0, k]


@jit
def _phasors(phase: Array, length: int) -> Array:
    """(length, 2, echo): exp(i p(n)), given p(0) and its first one or two differences (_, echo)."""
    table = np.empty((length, 2, phase.shape[1]), np.float32)
    differences = np.empty((3, 2, phase.shape[1]), np.float32)
    for order in range(len(phase)):
        target = table[0] if order == 0 else differences[order]
        for k in range(phase.shape[1]):
            value = _turn(phase[order, k])
            target[0, k], target[1, k] = value.real, value.imag
    spare, step, bend = differences[0], differences[1], differences[2]
    for n in range(1, length):
        _multiply(table[n - 1], step, table[n])
        if len(phase) == 3:
            _multiply(step, bend, spare)
            step, spare = spare, step
    return table


@jit
def _fast_time(echoes: Array, bin_m: float, samples: int) -> Array:
    """(sample, 2, echo): beat tones, conjugated so that a real dot product gives the real part."""
    phase = np.empty((2, len(echoes)))
    for k, echo in enumerate(echoes):
        phase[0, k] = np.pi * echo[MIDDLE] / bin_m
        phase[1, k] = -2 * phase[0, k] / samples
    return _phasors(phase, samples)


@jit
def _slow_time(echoes: Array, receiver: Receiver) -> Array:
    """(chirp, 2, echo): the carrier's phasor, along a parabola through each echo's three ranges."""
    per_m, chirps = 4 * np.pi / receiver.wavelength_m, receiver.chirps
    phase = np.empty((3, len(echoes)))
    for k, echo in enumerate(echoes):
        bend_m = 2 * (echo[START] - 2 * echo[MIDDLE] + echo[END]) / chirps**2
        slope_m = (echo[END] - echo[START]) / chirps - bend_m * chirps
        phase[0, k], phase[1, k] = per_m * echo[START], per_m * (slope_m + bend_m)
        phase[2, k] = per_m * 2 * bend_m
    table = _phasors(phase, chirps)
    for k, echo in enumerate(echoes):
        if echo[SPIN_M] != 0:
            blade = _turn(echo[SPIN_PHASE])
            step = _turn(2 * np.pi * echo[SPIN_HZ] * receiver.chirp_period_s)
            for m in range(chirps):
                value = complex(table[m, 0, k], table[m, 1, k])
                value *= _turn(per_m * echo[SPIN_M] * blade.imag)
                table[m, 0, k], table[m, 1, k], blade = value.real, value.imag, blade * step
    return table


@jit
def _audible(echoes: Array, receiver: Receiver) -> Array:
    """The echoes that matter after the IF filters, and an empty last row for the leakage."""
    kept, count = np.zeros((len(echoes) + 1, echoes.shape[1])), 0
    for echo in echoes:
        beat_hz = echo[MIDDLE] * receiver.hz_per_m
        high_pass = beat_hz**2 / (beat_hz**2 + receiver.hp_cutoff_hz**2)
        passed = np.sqrt(high_pass * low_pass(beat_hz, receiver.aaf_cutoff_hz))
        if passed * (echo[ARRIVAL] + echo[SECOND_ARRIVAL]) > receiver.faintest_counts:
            for column in range(len(echo)):
                kept[count, column] = echo[column]
            kept[count, ARRIVAL] *= passed
            kept[count, SECOND_ARRIVAL] *= passed
            count += 1
    kept[count, START] = kept[count, MIDDLE] = kept[count, END] = receiver.leakage_m
    return kept[: count + 1]


@jit
def _antenna_weights(echoes: Array, receiver: Receiver, rx: int) -> Array:
    """(2, echo): the complex amplitude of each echo at one antenna."""
    weights = np.empty((2, len(echoes)), np.float32)
    side, up = receiver.arms[rx, 0], receiver.arms[rx, 1]
    for k, echo in enumerate(echoes):
        weight = receiver.leakage[rx] if k == len(echoes) - 1 else 0j
        for at in (ARRIVAL, SECOND_ARRIVAL):
            if echo[at] != 0:
                direction = _turn(side * echo[at + 1] + up * echo[at + 2])
                weight += receiver.response[rx] * echo[at] * direction
        weights[0, k], weights[1, k] = weight.real, weight.imag
    return weights


@jit_fast
def _digitise(beat: Array, receiver: Receiver, rx: int, key: int, codes: Array) -> None:
    """Add noise and DC to `beat` (chirp, sample), and round it into `codes`."""
    half, top = np.float32(np.sqrt(0.5)), np.float32(receiver.adc_max)
    noise, level = receiver.noise, np.float32(receiver.offset_counts[rx] + 0.5)
    for m in range(len(beat)):
        bits = _scramble(key + m)
        first, second = noise[bits % NOISE_POOL :], noise[bits // NOISE_POOL :]
        for n in range(beat.shape[1]):
            value = beat[m, n] + half * (first[n] + second[n]) + level
            codes[m, n] = np.int32(min(max(value, np.float32(0)), top))


@jit
def render(scene: Scene, receiver: Receiver, time_s: Array, keys: Array, codes: Array) -> None:
    """Fill `codes` (frame, rx, chirp, sample). `keys` (frame,) select each frame's noise."""
    _, antennas, chirps, samples = codes.shape
    for frame in range(len(codes)):
        burst_s = chirps * receiver.chirp_period_s
        echoes = _audible(frame_echoes(scene, time_s[frame], burst_s), receiver)
        fast = _fast_time(echoes, receiver.bin_m, samples)
        slow = _slow_time(echoes, receiver)
        key = keys[frame] * 4 * chirps
        drift = receiver.jitter[_scramble(-key - 1) % len(receiver.jitter)]
        rows = np.empty_like(slow)
        weights = np.empty((2, len(echoes)), np.float32)
        for rx in range(antennas):
            steady = _antenna_weights(echoes, receiver, rx)
            for m in range(chirps):
                jitter = _turn(drift + receiver.jitter[_scramble(key + m) % len(receiver.jitter)])
                cos, sin = np.float32(jitter.real), np.float32(jitter.imag)
                for k in range(len(echoes)):
                    weights[0, k] = steady[0, k] * cos - steady[1, k] * sin
                    weights[1, k] = steady[0, k] * sin + steady[1, k] * cos
                _multiply(slow[m], weights, rows[m])
            beat = rows.reshape(chirps, -1) @ fast.reshape(samples, -1).T
            own_key = key + (receiver.antennas[rx] + 1) * chirps
            _digitise(beat, receiver, rx, own_key, codes[frame, rx])
