import json
import os
import re
import shutil
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from benchmarks.rigs import until
from radarlib.base import InputError
from radarlib.outputs.view import Viewer
from radarlib.site.plan import read_site

QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
SHOWN = """
const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
return {
  status: document.getElementById("status").textContent,
  zones: all("#zones tr", row => [...row.cells].map(cell => cell.textContent)),
  people: all(".person", dot => [dot.cx.baseVal.value / 100, -dot.cy.baseVal.value / 100]),
  shapes: all("polygon", shape => shape.getAttribute("class")),
  fetched: performance.getEntriesByType("resource").map(entry => entry.name),
};
"""


@pytest.fixture
def browser(tmp_path, monkeypatch):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium or chromedriver is not installed")
    from selenium import webdriver

    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = [*QUIET.split(), "disable-component-update", f"user-data-dir={tmp_path / 'profile'}"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_the_page_shows_the_plan_the_people_and_an_outage(
    browser, board, capture, packets, site, live
):
    def shown(status):
        return until(lambda: (page := browser.execute_script(SHOWN))["status"] == status and page)

    config = capture.with_suffix(".cfg")
    run = live(board.source, "--config", config, "--site", site, "--view", "--view-port", 0)
    url = run.until(lambda: re.search(r"http://127\.0\.0\.1:\d+", "".join(run.errors)))[0]
    browser.get(url)
    assert shown("Radar unavailable")["zones"][0] == ["all", "unknown"]
    board.plug()
    endless, places = iter(100 * packets), set()
    while len(places) < 2:  # the picture moves
        board.send(b"".join(next(endless) for _ in range(5)))
        page = browser.execute_script(SHOWN)
        settled = len(page["people"]) == 3  # where the capture starts again, its people jump
        if settled and page["status"] == "3 people" and page["zones"][1] == ["left", "1"]:
            places.add(str(page["people"]))
    assert page["zones"] == [["all", "3"], ["left", "1"], ["<b>a/+#</b>", "0"]]
    assert page["shapes"] == ["walls", "zone occupied", "zone", "door", "radar"]
    assert sorted(x_m for x_m, _ in page["people"]) == pytest.approx([1, 3, 5], abs=0.5)
    assert all(1 < y_m < 5.5 for _, y_m in page["people"])
    assert set(page["fetched"]) == {f"{url}/state"}
    board.unplug()
    assert shown("Radar unavailable")["people"] == []
    assert not browser.get_log("browser")
    assert run.end() == 0 and shown("radarlib is not running")


def test_only_this_machines_names_are_answered_and_a_mute_client_holds_nothing_up(site):
    with closing(Viewer(read_site(site), None, 0)) as viewer:
        port = urlsplit(viewer.url).port
        with socket.create_connection(("127.0.0.1", port)):
            for frame in range(3):
                viewer.send({"frame": frame})
            with closing(HTTPConnection("127.0.0.1", port)) as client:
                client.request("GET", "/state", headers={"Host": f"localhost:{port}"})
                assert json.load(client.getresponse())["latest"] == {"frame": 2}
                client.request("GET", "/state", headers={"Host": "elsewhere.invalid"})
                assert client.getresponse().status == 403
        with pytest.raises(InputError, match="in use"):
            Viewer(read_site(site), None, port)
