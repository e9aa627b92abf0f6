"""Serves an ASGI app on a socket that is bound first, so that its address is known and a busy port is a clear error."""

import asyncio
import ipaddress
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import uvicorn

from wmsdiag.base.errors import InputError

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _Server(uvicorn.Server):
    """A uvicorn server that leaves signals to its caller."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again, and end the process before a recording is written.
        yield


@asynccontextmanager
async def serving(app: Any, host: str = LOOPBACK, port: int = 0, **options: Any) -> AsyncIterator[str]:
    """Serves the app for the length of the block, and yields its URL. `options` are uvicorn's."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from None
    # Without it, a reply's headers and body wait 40 ms for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2, **options))
    scheme = "https" if server.config.is_ssl else "http"
    address = f"[{host}]" if ":" in host else host
    with listener:
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"{scheme}://{address}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


async def until_stopped(announce: Callable[[], None] = lambda: None) -> None:
    """Waits for Ctrl+C or a request to terminate. Calls `announce` only once it is ready for them."""
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        with suppress(AttributeError):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(stopped.set))
    announce()
    await stopped.wait()
