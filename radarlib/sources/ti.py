"""A TI board: its .cfg goes to the command port, and packets come from the data port."""

import time
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event

from serial import Serial

from radarlib.base import InputError
from radarlib.files.disk import errors_named
from radarlib.files.text import open_text
from radarlib.files.ti_config import read_config
from radarlib.files.ti_packets import MAGIC, PacketParser
from radarlib.sources.board import Acquired, Board, BoardClock, stall_s

try:  # pyserial lets this error through when a port vanishes
    from termios import error as TerminalError
except ImportError:
    TerminalError = OSError  # type: ignore[assignment, misc]

COMMAND_BAUD, DATA_BAUD = 115_200, 921_600
READ_S = 0.2
GATHER_S = 0.002  # USB delivers a packet in many pieces, and waking for each costs time
ANSWER_S = 5.0
RESTART_S = 3.0  # a stalled board has this long to go on by itself
START, STOP = "sensorStart", "sensorStop"
NEW_COMMAND_BAUD, NEW_DATA_BAUD = "baudRate", "configDataPort"


class TiBoard(Board):
    """A board with one port, such as the xWRL6432, has the same `command_port` and `data_port`."""

    def __init__(
        self,
        name: str,
        command_port: str,
        data_port: str,
        config: Path,
        frame_period_s: float | None = None,
    ) -> None:
        self.name, self.sensor = name, read_config(config, frame_period_s)
        self._ports, self._config = (command_port, data_port), config
        self._commands = read_commands(config)

    def acquire(self, clock: BoardClock, stop: Event) -> Acquired:
        with ExitStack() as stack:
            try:
                commands = data = stack.enter_context(_open(self._ports[0], COMMAND_BAUD))
                if self._ports[1] != self._ports[0]:
                    data = stack.enter_context(_open(self._ports[1], DATA_BAUD))
                for command in self._commands:
                    if stop.is_set():
                        return
                    self._send(command, commands, data)
            except TerminalError as error:
                raise OSError(*error.args) from None
            try:
                yield from self._read(data, clock, stop)
            finally:
                if stop.is_set():
                    with suppress(OSError):
                        _write(commands, STOP)

    def _send(self, command: str, port: Serial, data: Serial) -> None:
        name, *values = command.split()
        if name == START:
            data.reset_input_buffer()  # of frames from earlier settings
        _write(port, command)
        if name == NEW_COMMAND_BAUD:  # its answer comes while the rate changes, and cannot be read
            time.sleep(READ_S)
            port.baudrate = int(values[0])
            port.reset_input_buffer()
            return
        deadline_s, line = time.monotonic() + ANSWER_S, b""
        while b"Done" not in line and not (name == START and MAGIC in line):
            if line.endswith(b"\n"):
                if b"Error" in line or b"not recognized" in line:
                    answer = line.decode("ascii", "replace").strip()
                    raise InputError(f"{self._config}: to {command!r}, the board says {answer!r}")
                line = b""
            if time.monotonic() > deadline_s:
                raise TimeoutError(
                    f"{port.port} does not answer {name}; reset the board, or swap the two ports"
                )
            line += port.readline()
        if name == NEW_DATA_BAUD:
            data.baudrate = int(values[0])

    def _read(self, port: Serial, clock: BoardClock, stop: Event) -> Acquired:
        parser, periods, heard_s = PacketParser(), 0, time.monotonic()
        while not stop.is_set():
            data = port.read(1)
            data += port.read(port.in_waiting)
            packets = parser.feed(data)
            for packet in packets:
                step, periods = packet.periods - periods, packet.periods
                yield packet.cloud, clock.stamp(self.sensor.frame_period_s, max(step, 1))
            if packets:
                heard_s = time.monotonic()
                continue
            stalled_s = time.monotonic() - heard_s - stall_s(self.sensor)
            if stalled_s > RESTART_S:
                raise TimeoutError(f"{port.port} sends no frames")
            if stalled_s > 0 and not data:
                clock.lose_count()
            time.sleep(GATHER_S)


def read_commands(path: Path) -> list[str]:
    """The lines of a .cfg without their comments. They include the start of the sensor."""
    with errors_named(path), open_text(path) as file:
        lines = [line.replace("#", "%").partition("%")[0].split() for line in file]
        for number, words in enumerate(lines, 1):
            if not "".join(words).isascii():
                raise InputError(f"line {number} is not plain ASCII, which the board needs")
            has_rate = len(words) > 1 and words[1].isdecimal() and 0 < float(words[1]) < 1e8
            if words[:1] in ([NEW_COMMAND_BAUD], [NEW_DATA_BAUD]) and not has_rate:
                raise InputError(f"line {number}: {words[0]} needs a baud rate")
    commands = [" ".join(words) for words in lines if words]
    return commands if any(words[:1] == [START] for words in lines) else [*commands, START]


def _open(port: str, baud: int) -> Serial:
    return Serial(port, baud, timeout=READ_S, write_timeout=ANSWER_S, exclusive=True)


def _write(port: Serial, command: str) -> None:
    line = f"{command}\n".encode()
    if port.baudrate == COMMAND_BAUD:
        port.write(line)
        return
    for byte in line:  # at higher rates the board drops characters that follow each other closely
        port.write(bytes([byte]))
        time.sleep(0.001)
