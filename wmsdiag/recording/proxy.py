"""Stands where a tenant would, for any HTTP client, and hands each request to one transport."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import unquote

import httpx
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Incoming
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.errors import ToolError, WmsdiagError
from wmsdiag.base.listening import foreign_request
from wmsdiag.recording.interactions import Request
from wmsdiag.recording.reads import doubt_about
from wmsdiag.recording.requests import classified, request_of
from wmsdiag.wms.contract import Contract
from wmsdiag.wms.network import BASE_URL, ENDPOINT, SEND_ONCE

# They describe one connection, or ask for an answer that a cassette could not repeat.
_NOT_FORWARDED = re.compile(
    rb"host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|content-length"
    rb"|accept-encoding|if-.*|range|x-(http-)?method.*|x-(original|rewrite)-url|date|server",
    re.IGNORECASE,
)
_HOW_TO_DECLARE = "If it only reads, declare it in the profile, as `endpoints.<name>.path` or `.body`."


@dataclass(frozen=True)
class Proxy:
    """The proxy as an ASGI app. It adds no credentials, so a client can do only what its own login allows."""

    transport: httpx.AsyncBaseTransport
    url: str
    contract: Contract
    # The call that a request belongs to.
    call: Callable[[], Call]
    # Raises ToolError to block a request that is not known to read.
    permit: Callable[[Request], Awaitable[None]]
    # Told of each request, and of the error if it was not passed on, before the client is answered.
    done: Callable[[Request, WmsdiagError | None], Awaitable[None]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._answer(Incoming(scope, receive))
        except ClientDisconnect:
            return
        await response(scope, receive, send)

    async def _answer(self, incoming: Incoming) -> Response:
        if foreign := foreign_request(incoming.scope):
            return _refusal(foreign.status, foreign.reason)
        path = incoming.scope["raw_path"].decode("latin-1")
        if not path.startswith("/") or re.search(r"(^|/)\.\.?(/|$)|\\", unquote(path)):
            return _refusal(400, "This is not a forward proxy. Use its address in place of the tenant's.")
        try:
            outgoing, request = await self._outgoing(incoming, path)
        except httpx.InvalidURL as error:
            return _refusal(400, str(error))
        current_call.set(self.call())
        try:
            if doubt := doubt_about(request, incoming.headers.keys(), self.contract):
                await self._ask_permission(request, doubt)
                outgoing.extensions[SEND_ONCE] = True
            answer = await self.transport.handle_async_request(outgoing)
        except WmsdiagError as error:
            await self.done(request, error)
            is_miss = isinstance(error, ToolError) and error.code == "cassette_miss"
            return _refusal(501 if is_miss else 403, error.message)
        except httpx.RequestError as error:
            await self.done(request, None)
            return _refusal(504 if isinstance(error, httpx.TimeoutException) else 502, f"No answer came: {error}")
        await self.done(request, None)
        response = Response(await answer.aread(), answer.status_code)
        response.raw_headers += [pair for pair in answer.headers.raw if not _NOT_FORWARDED.fullmatch(pair[0])]
        return response

    async def _outgoing(self, incoming: Incoming, path: str) -> tuple[httpx.Request, Request]:
        """Returns the request to send, at its endpoint's address, and the same as a cassette knows it."""
        query = incoming.scope["query_string"].decode("latin-1")
        url = self.url + path + (f"?{query}" if query else "")
        headers = [(name, value) for name, value in incoming.headers.raw if not _NOT_FORWARDED.fullmatch(name)]
        body = await incoming.body()
        outgoing = httpx.Request(incoming.method, url, headers=headers, content=body)
        request = classified(request_of(outgoing, self.url), self.contract)
        if request.endpoint and (own_url := self.contract[request.endpoint].url):
            outgoing = httpx.Request(incoming.method, own_url + request.target, headers=headers, content=body)
            outgoing.extensions[BASE_URL] = own_url
        outgoing.extensions[ENDPOINT] = request.endpoint
        return outgoing, request

    async def _ask_permission(self, request: Request, doubt: str) -> None:
        try:
            await self.permit(request)
        except ToolError as error:
            message = f"{error.message} This request may change data: {doubt}."
            if request.endpoint != "command":
                message += f" {_HOW_TO_DECLARE}"
            raise ToolError(error.code, message) from None


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"Message": f"wmsdiag proxy: {message}"}, status)
