"""The server's two transports: stdio and streamable HTTP."""

import hmac
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from wmsdiag.base.errors import InputError
from wmsdiag.base.listening import is_loopback

TOKEN_VARIABLE = "WMSDIAG_HTTP_TOKEN"
_MIN_TOKEN_LENGTH = 16


async def over_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def http_app(server: Server[Any], host: str, token: str | None) -> ASGIApp:
    """Builds the app that serves streamable HTTP at /mcp.

    It has sessions and streams, without which an old client cannot be asked to confirm.
    """
    if not token and not is_loopback(host):
        raise InputError(f"{host} is open to other machines, so it needs a bearer token. Set {TOKEN_VARIABLE}.")
    if token and len(token) < _MIN_TOKEN_LENGTH:
        raise InputError(f"{TOKEN_VARIABLE} is easy to guess. Give it at least {_MIN_TOKEN_LENGTH} characters.")
    # With no token, the Host and Origin checks are all that keeps a web page out.
    hosts = [f"{each}{port}" for each in (host, "127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]
    security = TransportSecuritySettings(
        enable_dns_rebinding_protection=not token,
        allowed_hosts=hosts,
        allowed_origins=[f"http://{each}" for each in hosts],
    )
    app = server.streamable_http_app(transport_security=security)
    return _guarded(app, token) if token else app


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    def has_token(scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or has_token(scope):
            await app(scope, receive, send)
        else:
            refusal = PlainTextResponse("A bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)

    return guard
