"""The server's two transports: stdio and streamable HTTP."""

import hmac
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from wmsdiag.base.listening import foreign_request
from wmsdiag.server.http_access import HttpAccess


async def over_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def http_app(server: Server[Any], access: HttpAccess) -> ASGIApp:
    """Builds the app that serves streamable HTTP at /mcp.

    It has sessions and streams, without which an old client cannot be asked to confirm.
    """
    # The guard below checks Host and Origin, whatever a request's path or session.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(transport_security=unchecked)

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        # The app has no WebSocket route, so any other scope reaches nothing.
        if scope["type"] == "http" and (refusal := _refusal(Request(scope), access)):
            await refusal(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guard


def _refusal(request: Request, access: HttpAccess) -> Response | None:
    if foreign := foreign_request(request.scope, access.host, any_host=access.any_host):
        return PlainTextResponse(foreign.reason, foreign.status)
    if access.token and not _has_token(request, access.token):
        reason = "A bearer token is required. The server said where it is when it started."
        return PlainTextResponse(reason, 401, {"WWW-Authenticate": "Bearer"})
    return None


def _has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())
