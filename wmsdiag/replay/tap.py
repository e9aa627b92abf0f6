"""Notes what crosses the seam, call by call. What it holds is raw: a Redactor must see it before a file does."""

import base64
import binascii
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from weakref import WeakKeyDictionary

import httpx

from wmsdiag.calls import Call, current_call
from wmsdiag.errors import ToolError
from wmsdiag.jsontext import Object
from wmsdiag.replay.entries import NO_ANSWER, Entry, Exchange, Note, Request, Response
from wmsdiag.wms import causes
from wmsdiag.wms.contract import CATALOGUES
from wmsdiag.wms.network import ENDPOINT

# `lang=fr` is a cookie too.
_SHORTEST_COOKIE = 8


class Traffic:
    def __init__(self) -> None:
        self._by_call: WeakKeyDictionary[Call, list[Entry]] = WeakKeyDictionary()
        self._shared: defaultdict[str | None, dict[str, Exchange]] = defaultdict(dict)

    def add(self, entry: Entry) -> None:
        self.of(current_call.get()).append(entry)
        if isinstance(entry, Exchange) and entry.request.endpoint in ("token", *CATALOGUES):
            shared = self._shared[entry.profile]
            # As in a session's cache, a failure does not displace the last good catalogue.
            if entry.response.is_success or entry.request.is_login or entry.key not in shared:
                shared[entry.key] = entry

    def of(self, call: Call) -> list[Entry]:
        return self._by_call.setdefault(call, [])

    def shared(self, profile: str | None) -> list[Exchange]:
        """The latest login and catalogue answers: what a call may have used without asking for it."""
        return list(self._shared[profile].values())

    @contextmanager
    def noting(self, profile: str, kind: str, question: Object) -> Iterator[Callable[[Object], None]]:
        """Notes the error that the block raises, or the answer that it hands to the yielded function."""
        note = Note(kind, question, step=current_call.get().number, profile=profile)
        try:
            yield lambda answer: self.add(replace(note, answer=answer))
        except ToolError as error:
            if error.code != "cassette_miss":
                self.add(replace(note, error=error.to_json()))
            raise


class Tap(httpx.AsyncBaseTransport):
    def __init__(self, inner: httpx.AsyncBaseTransport, traffic: Traffic, profile: str, url: str) -> None:
        self._inner = inner
        self._traffic = traffic
        self._profile = profile
        self._url = url

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            response = await self._inner.handle_async_request(request)
            await response.aread()
        except httpx.RequestError as error:
            self._add(request, Response(NO_ANSWER, str(error), failure=type(error).__name__), httpx.Headers())
            raise
        self._add(request, Response.of(response), response.headers)
        return response

    async def aclose(self) -> None:
        await self._inner.aclose()

    def _add(self, request: httpx.Request, response: Response, headers: httpx.Headers) -> None:
        step = current_call.get().number
        secrets, cookies = _secrets(request.headers), _cookies(request.headers, headers)
        self._traffic.add(Exchange(request_of(request, self._url), response, step, self._profile, secrets, cookies))


def request_of(request: httpx.Request, url: str) -> Request:
    """`url` is the profile's, whose own path is no part of the request."""
    content_type = request.headers.get("content-type", "")
    return Request(
        method=request.method,
        target=request.url.raw_path.decode().removeprefix(_base_path(url)),
        body=causes.decode(request.content, content_type)[0],
        content_type=content_type,
        endpoint=request.extensions.get(ENDPOINT),
    )


@cache
def _base_path(url: str) -> str:
    return httpx.URL(url).raw_path.decode().rstrip("/")


def _cookies(sent: httpx.Headers, received: httpx.Headers) -> tuple[str, ...]:
    cookies = sent.get("cookie", "").split(";") + [line.partition(";")[0] for line in received.get_list("set-cookie")]
    values = [cookie.partition("=")[2].strip(' "') for cookie in cookies]
    return tuple(value for value in values if len(value) >= _SHORTEST_COOKIE)


def _secrets(sent: httpx.Headers) -> tuple[str, ...]:
    scheme, _, credential = sent.get("authorization", "").rpartition(" ")
    if scheme.lower() == "basic":
        with suppress(binascii.Error, ValueError):
            return credential, base64.b64decode(credential).decode().partition(":")[2]
    return (credential,)
