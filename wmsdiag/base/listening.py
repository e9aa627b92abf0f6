"""Serves an ASGI app on a socket, and tells the requests of this machine's programs from those of a web page."""

import asyncio
import ipaddress
import re
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, NamedTuple

import uvicorn
from starlette.datastructures import Headers
from starlette.types import Scope

from wmsdiag.base.errors import InputError

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Foreign(NamedTuple):
    """Why a request must not be served, with the status to answer."""

    status: int
    reason: str


def foreign_request(scope: Scope, host: str = LOOPBACK, *, any_host: bool = False) -> Foreign | None:
    """Checks that a request's Host, and its Origin if it has one, name loopback or the `host` that is listened on.

    A web page can make a browser call loopback, and read the answer by pointing its own name there (DNS rebinding).
    """
    names = "|".join(re.escape(each) for each in (_bracketed(host), LOOPBACK, "localhost", "[::1]"))
    here = rf"({names})(:[0-9]+)?"
    headers = Headers(scope=scope)
    # Joined, so that a header that comes twice matches nothing.
    if not any_host and not re.fullmatch(here, ",".join(headers.getlist("host")), re.IGNORECASE):
        return Foreign(421, f"The Host header names another machine. Call {_bracketed(host)} or localhost.")
    origin = ",".join(headers.getlist("origin"))
    schemes = "https?" if scope["scheme"] == "https" else "http"
    if origin and not re.fullmatch(f"{schemes}://{here}", origin, re.IGNORECASE):
        return Foreign(403, "The Origin header names a web page that is not on this machine.")
    return None


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


class _Server(uvicorn.Server):
    """A uvicorn server that leaves signals to its caller."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again, and end the process before a recording is written.
        yield


@asynccontextmanager
async def serving(app: Any, host: str = LOOPBACK, port: int = 0, **options: Any) -> AsyncIterator[str]:
    """Serves the app for the length of the block, and yields its URL. `options` are uvicorn's."""
    # Bound here, so that its address is known and a busy port is a clear error.
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from None
    # Without it, a reply's headers and body wait 40 ms for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(
        uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=2, proxy_headers=False, **options
        )
    )
    scheme = "https" if server.config.is_ssl else "http"
    with listener:
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"{scheme}://{_bracketed(host)}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


async def until_stopped(announce: Callable[[], None] = lambda: None) -> None:
    """Waits for Ctrl+C or a request to terminate. Calls `announce` only once it is ready for them."""
    stopped = asyncio.Event()
    loop = asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        with suppress(AttributeError):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(stopped.set))
    announce()
    await stopped.wait()
