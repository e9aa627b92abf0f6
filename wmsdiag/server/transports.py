"""The server's two transports: stdio and streamable HTTP."""

import hmac
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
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
    hosts = [f"{each}{port}" for each in (host, "127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]
    security = TransportSecuritySettings(
        # Behind a reverse proxy the Host can be anything, and the token does that check's job.
        validate_host=not token,
        allowed_hosts=hosts,
        allowed_origins=[f"http://{each}" for each in hosts],
    )
    return _guarded(server.streamable_http_app(transport_security=security), security, token)


def _guarded(app: ASGIApp, security: TransportSecuritySettings, token: str | None) -> ASGIApp:
    """Checks the Host and Origin of every request, whatever its path, session or token, and then its token."""
    checks = TransportSecurityMiddleware(security)

    async def refusal_of(request: Request) -> Response | None:
        if refusal := await checks.validate_request(request):
            return refusal
        if token and not _has_token(request, token):
            return PlainTextResponse("A bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})
        return None

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        # The app has no WebSocket route, so any other scope reaches nothing.
        refusal = await refusal_of(Request(scope)) if scope["type"] == "http" else None
        await (refusal or app)(scope, receive, send)

    return guard


def _has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())
