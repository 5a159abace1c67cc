"""Stand-ins for what `radarlib live` talks to, all on this machine. The tests use them too."""

import os
import select
import shutil
import socket
import subprocess
import threading
import time
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
DEADLINE_S = 300  # a first run may have to compile, on a busy machine
T = TypeVar("T")


def until(condition: Callable[[], T]) -> T:
    deadline_s = time.monotonic() + DEADLINE_S
    while not (result := condition()):
        if time.monotonic() > deadline_s:
            raise TimeoutError("the condition never held")
        time.sleep(0.02)
    return result


class FakeTiBoard:
    """Two pseudo-terminals, behind links that stay the same when it is plugged in again.

    It answers as the command line of TI's SDK 3 does. `refusals` replace the answer to a command.
    """

    def __init__(self, folder: Path, *, one_port: bool = False) -> None:
        self.ports = [folder / "commands"] if one_port else [folder / "commands", folder / "data"]
        self.source = "ti:" + ",".join(map(str, self.ports))
        self.refusals: dict[str, str] = {}
        self.heard: list[str] = []
        self.started = threading.Event()
        self._terminals: list[tuple[int, int]] = []

    def plug(self) -> None:
        self._terminals = [os.openpty() for _ in self.ports]
        self._server = threading.Thread(target=self._serve, args=[self._terminals], daemon=True)
        self._server.start()
        for port, (_, theirs) in zip(self.ports, self._terminals, strict=True):
            tty.setraw(theirs)
            port.symlink_to(os.ttyname(theirs))

    def unplug(self) -> None:
        terminals, self._terminals = self._terminals, []
        for port, ends in zip(self.ports, terminals, strict=False):
            self._server.join()
            port.unlink()
            for end in ends:
                os.close(end)
        self.started.clear()

    def send(self, data: bytes) -> None:
        until(self.started.is_set)
        while data:
            data = data[os.write(self._terminals[-1][0], data) :]

    def _serve(self, terminals: list[tuple[int, int]]) -> None:
        port, waiting = terminals[0][0], b""
        while terminals is self._terminals:
            if select.select([port], [], [], 0.1)[0]:
                *lines, waiting = (waiting + os.read(port, 4096)).split(b"\n")
                for line in map(bytes.decode, lines):
                    self.heard.append(line)
                    name = line.split()[0]
                    usual = "Ignored: Sensor is already stopped\n\r" * (name == "sensorStop")
                    answer = self.refusals.get(name, f"{usual}Done")
                    os.write(port, f"{line}\n\r{answer}\n\rmmwDemo:/>".encode())
                    if name == "sensorStart":
                        self.started.set()


class Broker:
    """A real Mosquitto on loopback, which forgets everything when it stops."""

    def __init__(self, folder: Path, settings: str = "allow_anonymous true") -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url, self._config = f"mqtt://127.0.0.1:{self.port}", folder / "mosquitto.conf"
        # Run as root, it would otherwise become a user who cannot read `folder`.
        self._config.write_text(f"user root\nlistener {self.port} 127.0.0.1\n{settings}\n")
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen([str(MOSQUITTO), "-c", self._config], stderr=quiet)
        until(self._is_listening)

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def _is_listening(self) -> bool:
        if self.process and self.process.poll() is not None:
            raise RuntimeError(f"Mosquitto does not start with {self._config}")
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class Subscriber:
    """Sees all of a broker's topics, as Home Assistant would. `prepare` may set a login."""

    def __init__(self, broker: Broker, prepare: Callable[[Client], Any] = id) -> None:
        self.latest: dict[str, str] = {}
        self.history: list[tuple[str, str]] = []
        self.client, ready = Client(CallbackAPIVersion.VERSION2), threading.Event()
        prepare(self.client)
        self.client.on_connect = lambda client, *_: client.subscribe("#")
        self.client.on_subscribe = lambda *_: ready.set()
        self.client.on_message = self._received
        self.client.connect("127.0.0.1", broker.port)
        self.client.loop_start()
        until(ready.is_set)

    def close(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()

    def _received(self, _: Client, __: Any, message: MQTTMessage) -> None:
        self.history.append((message.topic, message.payload.decode()))
        self.latest[message.topic] = message.payload.decode()
