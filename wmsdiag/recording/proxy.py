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
from wmsdiag.recording.interactions import Request
from wmsdiag.recording.requests import classified, request_of
from wmsdiag.wms.contract import COMMAND_NAME, Contract
from wmsdiag.wms.network import BASE_URL, ENDPOINT

# They describe one connection, or ask for an answer that a cassette could not repeat.
_NOT_FORWARDED = re.compile(
    rb"host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|content-length"
    rb"|accept-encoding|if-.*|range|x-(http-)?method.*|x-(original|rewrite)-url|date|server",
    re.IGNORECASE,
)
_WRITING_PATH = re.compile(
    r"command|/(save|create|add|insert|update|set(?!tings)|delete|remove|import|upload|publish)", re.I
)


@dataclass(frozen=True)
class Proxy:
    """An ASGI app. It adds no credentials: a client gets no further than its own take it."""

    transport: httpx.AsyncBaseTransport
    url: str
    contract: Contract
    # The call that a request belongs to.
    call: Callable[[], Call]
    # Raises ToolError to block a request that may write.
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
        path, query = incoming.scope["raw_path"].decode("latin-1"), incoming.scope["query_string"].decode("latin-1")
        if not path.startswith("/") or re.search(r"(^|/)\.\.?(/|$)|\\", unquote(path)):
            return _refusal(400, "This is not a forward proxy. Use its address in place of the tenant's.")
        headers = [(name, value) for name, value in incoming.headers.raw if not _NOT_FORWARDED.fullmatch(name)]
        try:
            url = httpx.URL(self.url + path + (f"?{query}" if query else ""))
        except httpx.InvalidURL as error:
            return _refusal(400, str(error))
        outgoing = httpx.Request(incoming.method, url, headers=headers, content=await incoming.body())
        request = classified(request_of(outgoing, self.url), self.contract)
        if request.endpoint and (own_url := self.contract[request.endpoint].url):
            outgoing = httpx.Request(
                incoming.method, own_url + request.target, headers=headers, content=outgoing.content
            )
            outgoing.extensions[BASE_URL] = own_url
        outgoing.extensions[ENDPOINT] = request.endpoint
        current_call.set(self.call())
        try:
            if _may_write(request):
                await self.permit(request)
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


def _may_write(request: Request) -> bool:
    """Our path for commands is partly a guess, so anything that looks like one counts."""
    if request.endpoint:
        return request.endpoint == "command"
    if request.method not in ("GET", "HEAD", "OPTIONS", "POST") or COMMAND_NAME.search(request.body):
        return True
    # AD kinds such as WorkflowCommand are read with a Get… action.
    return bool(_WRITING_PATH.search(request.path)) and not re.search(r"(?i)/get\w*/?$", request.path)


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"Message": f"wmsdiag proxy: {message}"}, status)
