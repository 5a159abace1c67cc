"""A page that shows the floor plan and the latest message. It asks for each, so none pile up."""

import asyncio
import ipaddress
import socket
import threading
from contextlib import suppress
from importlib.resources import files

from aiohttp import web

from radarlib.base import InputError
from radarlib.outputs.messages import Message
from radarlib.site.plan import Site

HOST, PORT = "127.0.0.1", 8765
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; connect-src 'self'; img-src data:; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'",
}


class Viewer:
    def __init__(self, site: Site, host: str | None, port: int | None) -> None:
        listener = _listen(host or HOST, port)
        address, port = listener.getsockname()[:2]
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        self._is_private = _is_loopback(address)
        self._plan = site.model_dump()
        self._latest: Message | None = None
        self._page = files(__package__).joinpath("view.html").read_text("utf-8")
        app = web.Application()
        app.add_routes([web.get("/", self._answer), web.get("/state", self._answer)])
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app, access_log=None)
        self._loop.run_until_complete(self._runner.setup())
        self._server = self._loop.run_until_complete(
            self._loop.create_server(self._runner.server, sock=listener)  # type: ignore[arg-type]
        )
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def send(self, message: Message) -> None:
        self._latest = message

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _answer(self, request: web.Request) -> web.Response:
        # Another site could point its own name at this machine, and so read who is in the room.
        if self._is_private and not _is_loopback(request.url.host or ""):
            raise web.HTTPForbidden(text=f"Open {self.url}")
        if request.path == "/state":
            return web.json_response({"plan": self._plan, "latest": self._latest}, headers=HEADERS)
        return web.Response(text=self._page, content_type="text/html", headers=HEADERS)


def _listen(host: str, port: int | None) -> socket.socket:
    """Without a `port`, on PORT or else on any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError, TypeError):
            return socket.create_server((host, PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError) as error:  # the second is for a name that cannot be encoded
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"the view cannot listen on {host}: {cause}") from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
