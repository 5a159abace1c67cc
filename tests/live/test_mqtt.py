"""Against a real Mosquitto on loopback."""

import json
import re
import shutil
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.rigs import until
from radarlib.outputs.home_assistant import Topics
from radarlib.outputs.mqtt import PASSWORD, Publisher, parse_url

DISCOVERY = re.compile(r"homeassistant/(binary_sensor|sensor)/[\w-]+/[\w-]+/config", re.ASCII)
STATUS, COUNT = "radarlib/office/status", "radarlib/office/all/count"


def message(count):
    return {"available": True, "zones": {"all": count, "desk": 0}}


def publisher(url, warnings=None, zones=("all", "desk")):
    warn = ([] if warnings is None else warnings).append
    return closing(Publisher(parse_url(url), "office", zones, warn))


def entities(latest):
    """What Home Assistant would show: each discovered entity's name and state."""
    latest = dict(latest)
    configs = [json.loads(text) for at, text in latest.items() if text and DISCOVERY.fullmatch(at)]
    return {
        config["name"]: latest.get(config["state_topic"])
        if latest.get(config["availability_topic"]) == "online"
        else "unavailable"
        for config in configs
    }


def test_the_command_is_discovered_and_its_death_is_announced(
    capture, site, live, brokers, subscribe
):
    (broker := brokers()).start()
    run, seen = live(capture, "--site", site, "--mqtt", broker.url, "--loop"), subscribe(broker)
    expected = {"Occupancy": "ON", "Count": "3", "left occupancy": "ON", "left count": "1"}
    expected |= {"<b>a/+#</b> occupancy": "OFF", "<b>a/+#</b> count": "0"}
    run.until(lambda: entities(seen.latest) == expected)
    run.end(signal.SIGKILL)
    until(lambda: seen.latest[STATUS] == "offline")
    late = subscribe(broker)
    until(lambda: entities(late.latest) == dict.fromkeys(expected, "unavailable"))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text(min_size=1), st.sets(st.text("a_/+#\0 é$", min_size=1, max_size=3), max_size=8))
def test_names_never_change_a_topics_structure_or_collide(site, zones):
    topics = Topics(site, ["all", *zones])
    states = topics.states(dict.fromkeys(["all", *zones], 1))
    configs = [json.loads(text) for text in topics.configs.values()]
    assert all(map(DISCOVERY.fullmatch, topics.configs))
    assert len({config["unique_id"] for config in configs}) == 2 + 2 * len(zones)
    assert {config["state_topic"] for config in configs} == set(states) - {topics.status}
    form = r"radarlib/[\w-]+/(status|[\w-]+/(count|occupancy))"
    assert all(re.fullmatch(form, topic, re.ASCII) for topic in states)


def test_a_late_or_restarted_broker_and_home_assistant_get_everything(brokers, subscribe):
    broker, warnings = brokers(), []
    with publisher(broker.url, warnings) as output:
        until(lambda: warnings)
        for count in 2, 1:
            output.send(message(count))
            broker.start()
            seen = subscribe(broker)
            shown = {"Occupancy": "ON", "Count": str(count)}
            shown |= {"desk occupancy": "OFF", "desk count": "0"}
            until(lambda: entities(seen.latest) == shown)  # noqa: B023
            seen.latest.clear()
            seen.client.publish("homeassistant/status", "online")
            until(lambda: entities(seen.latest) == shown)  # noqa: B023
            broker.stop()
    assert "unavailable" in warnings[0] and "available again" in warnings[1]


def test_a_zone_that_is_gone_leaves_home_assistant(brokers, subscribe):
    (broker := brokers()).start()
    seen = subscribe(broker)
    for zones in ("all", "desk"), ("all",):
        with publisher(broker.url, zones=zones) as output:
            output.send(message(1))
            until(lambda: len(entities(seen.latest)) == 2 * len(zones))  # noqa: B023
            until(lambda: seen.latest.get(STATUS) == "online")
        until(lambda: seen.latest[STATUS] == "offline")


def test_nothing_piles_up_for_a_broker_that_hangs(brokers, subscribe):
    (broker := brokers()).start()
    seen, zones = subscribe(broker), ["all", *(f"{n:90}" for n in range(50))]
    with publisher(broker.url, zones=zones) as output:
        until(lambda: STATUS in seen.latest)
        broker.process.send_signal(signal.SIGSTOP)
        for count in range(20_000):
            output.send(message(count) | {"zones": dict.fromkeys(zones, count)})
            assert len(output._client._out_packet) < 4 * len(zones)
        broker.process.send_signal(signal.SIGCONT)
        until(lambda: seen.latest.get(COUNT) == "19999")


def test_tls_and_a_password_from_the_environment(brokers, subscribe, tmp_path, monkeypatch):
    if not (shutil.which("openssl") and shutil.which("mosquitto_passwd")):
        pytest.skip("openssl or mosquitto_passwd is not installed")
    monkeypatch.chdir(tmp_path)
    for command in (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
        " -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1",
        "mosquitto_passwd -c -b users ha s3cret",
    ):
        subprocess.run(command.split(), check=True, capture_output=True)
    (broker := brokers("certfile cert\nkeyfile key\npassword_file users")).start()
    seen = subscribe(broker, lambda us: (us.tls_set("cert"), us.username_pw_set("ha", "s3cret")))
    url, warnings = f"mqtts://ha@127.0.0.1:{broker.port}/kitchen", []
    for password, cause in ("s3cret", "CERTIFICATE_VERIFY_FAILED"), ("s3cret?", "Not authorized"):
        monkeypatch.setenv(PASSWORD, password)
        with publisher(url, warnings):
            until(lambda: any(cause in line for line in warnings))  # noqa: B023
        monkeypatch.setenv("SSL_CERT_FILE", str(Path("cert").resolve()))
    assert not seen.latest and "s3cret" not in str(warnings)
    monkeypatch.setenv(PASSWORD, "s3cret")
    with publisher(url) as output:
        output.send(message(2))
        until(lambda: seen.latest.get("radarlib/kitchen/all/count") == "2")


@pytest.mark.parametrize(
    "url",
    [
        "mqtt://ha:s3cret@127.0.0.1",
        "mqtt://ha:s3cret/x@127.0.0.1",
        "mqtt://127.0.0.1:1/s3cret@127.0.0.1",
        "mqtt://127.0.0.1?password=s3cret",
        "ha:s3cret@127.0.0.1",
        "http://127.0.0.1",
        "mqtt://127.0.0.1:99999",
        "mqtt://",
        "",
    ],
)
def test_a_bad_url_gets_one_line_without_its_password(url, capture, replay):
    status, messages, (error,) = replay(capture, "--mqtt", url)
    assert status == 1 and not messages and "--mqtt" in error and "s3cret" not in error
