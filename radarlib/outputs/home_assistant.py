"""A site's MQTT topics and payloads, with Home Assistant's discovery messages."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from radarlib.site.plan import ALL

BIRTH = "homeassistant/status"  # Home Assistant says "online" here when it starts
KINDS = {  # each zone's two entities: the component, and its own settings
    "occupancy": ("binary_sensor", {"device_class": "occupancy"}),
    "count": ("sensor", {"state_class": "measurement", "icon": "mdi:account-multiple"}),
}


def level(name: str) -> str:
    """`name` as one level of a topic, in the characters that discovery allows.

    A name that has to change gets a checksum, so that it stays apart from all others.
    """
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
    if plain == name:
        return name
    return f"{plain}-{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"


class Topics:
    def __init__(self, site: str, zones: Sequence[str]) -> None:
        base, self.node = f"radarlib/{level(site)}", f"radarlib_{level(site)}"
        self.status = f"{base}/status"
        self.all_configs = f"homeassistant/+/{self.node}/+/config"
        self._zones = {zone: f"{base}/{level(zone)}" for zone in zones}
        software = {"sw_version": version("radarlib")}
        shared = {
            "availability_topic": self.status,
            "device": {"identifiers": [self.node], "name": site, "model": "radarlib", **software},
            "origin": {"name": "radarlib", **software},
        }
        self.configs = {}
        for zone, topic in self._zones.items():
            for kind, (component, own) in KINDS.items():
                name = kind.capitalize() if zone == ALL else f"{zone} {kind}"
                state = f"{topic}/{kind}"
                config = {"name": name, "unique_id": state, "state_topic": state, **own, **shared}
                where = f"homeassistant/{component}/{self.node}/{level(zone)}_{kind}/config"
                self.configs[where] = json.dumps(config)

    def states(self, counts: Mapping[str, int] | None) -> dict[str, str]:
        """Payloads by topic. The status comes last, so that no stale count is ever available."""
        if counts is None:
            return {self.status: "offline"}
        payloads = {}
        for zone, topic in self._zones.items():
            payloads[f"{topic}/count"] = str(counts[zone])
            payloads[f"{topic}/occupancy"] = "ON" if counts[zone] else "OFF"
        return payloads | {self.status: "online"}
