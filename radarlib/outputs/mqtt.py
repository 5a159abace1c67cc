"""Keeps a broker's retained messages equal to the latest counts."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from radarlib.base import InputError
from radarlib.outputs.home_assistant import BIRTH, Topics
from radarlib.outputs.messages import Message

USERNAME, PASSWORD = "RADARLIB_MQTT_USERNAME", "RADARLIB_MQTT_PASSWORD"
PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S = 15
MAX_RETRY_S = 5
CLOSING_S = 2.0


class Address(NamedTuple):
    host: str
    port: int
    is_secure: bool
    username: str
    site: str


def parse_url(url: str) -> Address:
    """No error repeats the URL, which might hold a password."""
    form = InputError("--mqtt needs mqtt://[USER@]HOST[:PORT][/SITE], or mqtts://")
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise form from None
    if parts.password is not None:
        raise InputError(f"--mqtt takes no password, as others could see it; set {PASSWORD}")
    has_more = parts.query or parts.fragment or "@" in parts.path
    if parts.scheme not in PORTS or not host or port == 0 or has_more:
        raise form
    username = unquote(parts.username or "") or os.environ.get(USERNAME, "")
    if os.environ.get(PASSWORD) and not username:
        raise InputError(f"{PASSWORD} needs a user: give mqtt://USER@HOST, or set {USERNAME}")
    site = unquote(parts.path.strip("/"))
    return Address(host, port or PORTS[parts.scheme], parts.scheme == "mqtts", username, site)


class Publisher:
    """Only the latest state is kept, so nothing piles up while the broker is slow or absent."""

    def __init__(
        self, address: Address, site: str, zones: Sequence[str], warn: Callable[[str], None]
    ) -> None:
        self._topics = Topics(address.site or site, zones)
        self._name, self._warn, self._trouble = f"{address.host}:{address.port}", warn, ""
        self._lock = threading.Lock()  # paho calls back from a thread of its own
        self._counts: dict[str, int] | None = None
        self._wanted = self._topics.configs | self._topics.states(None)
        self._sent: dict[str, str] = {}
        self._client = client = Client(CallbackAPIVersion.VERSION2, self._topics.node)
        if address.username:
            password = os.fsencode(os.environ.get(PASSWORD, "")) or None
            client.username_pw_set(address.username, password)  # type: ignore[arg-type]
        if address.is_secure:
            client.tls_set()
        client.will_set(self._topics.status, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, MAX_RETRY_S)
        client.on_connect, client.on_message = self._connected, self._received
        client.on_publish = self._catch_up
        client.on_connect_fail = lambda *_: self._report(str(sys.exception()))
        client.on_disconnect = lambda *_: self._report(self._trouble or "the connection ended")
        client.connect_async(address.host, address.port, KEEPALIVE_S)
        client.loop_start()

    def send(self, message: Message) -> None:
        counts = message["zones"] if message["available"] else None
        with self._lock:
            if counts != self._counts:
                self._counts = counts
                self._wanted = self._topics.configs | self._topics.states(counts)
        self._catch_up()

    def close(self) -> None:
        self._client.on_disconnect = self._client.on_connect_fail = None
        with self._lock:
            self._publish()
            self._wanted = self._topics.configs | self._topics.states(None)
        if self._client.is_connected():
            with suppress(RuntimeError):  # the broker has gone, or sends the last will
                last = self._client.publish(self._topics.status, "offline", qos=1, retain=True)
                last.wait_for_publish(CLOSING_S)
        self._client.disconnect()

    def _publish(self) -> None:
        if self._client.is_connected():
            for topic, payload in self._wanted.items():
                if self._sent.get(topic) != payload:
                    self._client.publish(topic, payload, retain=True)
                    self._sent[topic] = payload

    def _catch_up(self, *_: Any) -> None:
        """Publish, unless earlier messages still wait. Then the writing of the last calls again."""
        with self._lock:
            if not self._client.want_write():
                self._publish()

    def _publish_all(self) -> None:
        with self._lock:
            self._sent.clear()
            self._publish()

    def _connected(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            self._report(str(reason))
            return
        if self._trouble:
            self._warn(f"the broker {self._name} is available again")
        self._trouble = ""
        client.subscribe([(BIRTH, 0), (self._topics.all_configs, 0)])
        self._publish_all()

    def _received(self, client: Client, _: Any, message: MQTTMessage) -> None:
        if message.topic == BIRTH:
            if message.payload == b"online":
                self._publish_all()
        elif message.retain and message.topic not in self._topics.configs:
            client.publish(message.topic, b"", retain=True)  # a zone that the site no longer has

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._warn(f"the broker {self._name} is unavailable, and is tried again: {trouble}")
        self._trouble = trouble
