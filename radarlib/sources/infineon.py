"""An Infineon board, through the `ifxradarsdk` of Infineon's Radar Development Kit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event
from typing import Any

from ifxradarsdk.common import exceptions as errors
from ifxradarsdk.fmcw import DeviceFmcw
from ifxradarsdk.fmcw.types import FmcwSequenceChirp, FmcwSimpleSequenceConfig

from radarlib.base import InputError
from radarlib.core.sensor import Sensor
from radarlib.sources.board import Acquired, Board, BoardClock, stall_s

LOOP, CHIRP = 0, 1  # the types of a sequence's elements
MAX_TIMEOUT_MS = 2**16 - 1
MAX_FAILURES = 5  # in a row, before the board is opened anew
LOST_FRAMES = errors.ErrorFrameAcquisitionFailed, errors.ErrorFifoOverflow
LOST_BOARD = errors.ErrorNoDevice, errors.ErrorCommunicationError, errors.ErrorTimeout


class InfineonBoard(Board):
    """`address` is a UUID or a port. Without one, the first free board is taken."""

    sensor: Sensor

    def __init__(self, name: str, address: str, wanted: Sensor) -> None:
        self.name, self.sensor, self._wanted = name, wanted, wanted
        is_uuid = re.fullmatch(r"[0-9a-fA-F]{32}", address.replace("-", ""))
        self._address = {"uuid" if is_uuid else "port": address} if address else {}
        if not address.isascii():
            raise InputError(f"{address} is neither a port nor a UUID")
        # This acquires nothing, so the tracker can be compiled for the rounded settings first.
        with suppress(OSError), self._configured() as (_, rounded):
            self.sensor = rounded

    def acquire(self, clock: BoardClock, stop: Event) -> Acquired:
        with self._configured() as (device, rounded):
            timeout_ms, failures = min(round(1000 * stall_s(rounded)), MAX_TIMEOUT_MS), 0
            while not stop.is_set():
                try:
                    frame, failures = device.get_next_frame(timeout_ms=timeout_ms)[0], 0
                except LOST_FRAMES:
                    failures += 1
                    if failures == MAX_FAILURES:
                        raise
                    device.stop_acquisition()  # the next read starts it again
                    clock.lose_count()
                else:
                    yield frame, clock.stamp(rounded.frame_period_s)

    @contextmanager
    def _configured(self) -> Iterator[tuple[Any, Sensor]]:
        """The open device, and the settings as it has rounded them."""
        try:
            with DeviceFmcw(**self._address) as device:
                try:
                    sequence = device.create_simple_sequence(_config(self._wanted))
                    device.set_acquisition_sequence(sequence)
                except (*LOST_BOARD, errors.ErrorDeviceBusy):
                    raise
                except errors.GeneralError as error:
                    refusal = f"{self.name}: the board refuses the settings: {_cause(error)}"
                    raise InputError(refusal) from None
                yield device, _rounded(self._wanted, device.get_acquisition_sequence())
        except errors.GeneralError as error:
            raise OSError(_cause(error)) from None


def _cause(error: Exception) -> str:
    return f"{type(error).__name__} {error}".strip()


def _config(sensor: Sensor) -> FmcwSimpleSequenceConfig:
    return FmcwSimpleSequenceConfig(
        frame_repetition_time_s=sensor.frame_period_s,
        chirp_repetition_time_s=sensor.chirp_period_s,
        num_chirps=sensor.chirps,
        tdm_mimo=False,
        chirp=FmcwSequenceChirp(
            start_frequency_Hz=sensor.start_frequency_hz,
            end_frequency_Hz=sensor.end_frequency_hz,
            sample_rate_Hz=sensor.sample_rate_hz,
            num_samples=sensor.samples,
            rx_mask=sum(1 << (antenna - 1) for antenna in sensor.rx_antennas),
            tx_mask=1,
            tx_power_level=31,
            lp_cutoff_Hz=round(sensor.aaf_cutoff_hz),
            hp_cutoff_Hz=round(sensor.hp_cutoff_hz),
            if_gain_dB=round(sensor.if_gain_db),
        ),
    )


def _rounded(wanted: Sensor, element: Any) -> Sensor:
    """From a sequence's first element: a loop of frames, around a loop of one chirp, and delays."""
    periods_s = []
    while element.type != CHIRP:
        if element.type == LOOP:
            periods_s.append(float(f"{element.loop.repetition_time_s:.7g}"))  # single precision
            element = element.loop.sub_sequence.contents
        else:
            element = element.next_element.contents
    chirp = element.chirp
    actual = {
        "frame_period_s": periods_s[0],
        "chirp_period_s": periods_s[-1],
        "start_frequency_hz": chirp.start_frequency_Hz,
        "end_frequency_hz": chirp.end_frequency_Hz,
        "sample_rate_hz": chirp.sample_rate_Hz,
        "aaf_cutoff_hz": chirp.lp_cutoff_Hz,
        "hp_cutoff_hz": chirp.hp_cutoff_Hz,
        "if_gain_db": chirp.if_gain_dB,
    }
    return Sensor.model_validate(wanted.model_dump() | actual)
