"""Tells an error that a tenant gives every time, which is an answer, from a fault that may pass.

A query that cannot be compiled or translated is an answer at once. No answer, a busy server's error and a reply that is
not JSON never are. Any other error is an answer only if it comes three times in a row.
"""

import re
from dataclasses import replace
from http import HTTPStatus

import httpx

from wmsdiag.base.calls import current_call
from wmsdiag.base.clock import Clock
from wmsdiag.base.jsontext import loads_or_text
from wmsdiag.recording.interactions import NO_ANSWER, Response
from wmsdiag.tools.session import Backend
from wmsdiag.wms import causes, untranslatable
from wmsdiag.wms.network import ENDPOINT, GATEWAY_STATUSES, SEND_ONCE

_REPEATS = 2
_PAUSE_SECONDS = 0.25
_PASSING_STATUSES = (408, 409, 423, 425, *GATEWAY_STATUSES)
# Ids, times and other numbers differ between errors of one cause. A code such as CS1061 does not.
_VOLATILE = re.compile(r"[0-9a-f]{8}[0-9a-f-]{8,}|\b\d[\dT]*", re.IGNORECASE)


def is_same_error(old: Response, new: Response) -> bool:
    """True if two failed replies have the same status and the same cause, apart from ids and times."""
    if old.status != new.status:
        return False
    if new.failure:
        return True
    return _VOLATILE.sub("", causes.cause_of(old.text)) == _VOLATILE.sub("", causes.cause_of(new.text))


def is_busy(response: Response) -> bool:
    """True if a failed reply is what a busy server gives, however often it comes."""
    return response.status in _PASSING_STATUSES or causes.is_passing(causes.cause_of(response.text))


def is_about_the_query(response: Response) -> bool:
    """True if the tenant could not compile or translate what it was sent, which no later attempt will change."""
    if response.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.INTERNAL_SERVER_ERROR):
        return False
    cause = causes.cause_of(response.text)
    return causes.is_compile_error(cause) or untranslatable.advice(cause, response.text, "") is not None


class PassingFaults:
    """Watches a tenant's replies, and notes the steps that met a fault which may pass."""

    def __init__(self, clock: Clock) -> None:
        # By step number: a clause about its first such fault.
        self.by_step: dict[int, str] = {}
        self._clock = clock

    def watching(self, backend: Backend) -> Backend:
        return replace(backend, transport=_Watched(backend.transport, self.by_step, self._clock))


class _Watched(httpx.AsyncBaseTransport):
    """Gives each reply as it first came. It repeats a failed read only to learn whether the failure lasts."""

    def __init__(self, inner: httpx.AsyncBaseTransport, faults: dict[int, str], clock: Clock) -> None:
        self._inner = inner
        self._faults = faults
        self._clock = clock

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        endpoint = request.extensions.get(ENDPOINT)
        # A command is sent once, and a login that is repeated can lock the account.
        if endpoint in ("command", "token"):
            return await self._inner.handle_async_request(request)
        step = current_call.get().number
        try:
            response = await self._inner.handle_async_request(request)
        except httpx.RequestError as error:
            self._faults.setdefault(step, f"its {endpoint} request got no answer ({type(error).__name__})")
            raise
        await response.aread()
        if fault := await self._fault_in(Response.of(response), request):
            self._faults.setdefault(step, f"its {endpoint} request gave {fault}")
        return response

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def _fault_in(self, response: Response, request: httpx.Request) -> str | None:
        if response.is_success:
            # Such as a proxy's page, or a body that was cut short.
            is_json = loads_or_text(response.text) != response.text
            return None if is_json else "a reply that is not JSON"
        # The client logs in again after a 401.
        if response.status == HTTPStatus.UNAUTHORIZED or is_about_the_query(response):
            return None
        if is_busy(response):
            return f"HTTP {response.status}, as a busy server does"
        if request.extensions.get(ENDPOINT) is None or request.extensions.get(SEND_ONCE):
            return f"HTTP {response.status}, and is not safe to repeat"
        for _ in range(_REPEATS):
            if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                await self._clock.sleep(_PAUSE_SECONDS)
            if not is_same_error(response, await self._repeated(request)):
                return f"HTTP {response.status}, but not when it was repeated"
        return None

    async def _repeated(self, request: httpx.Request) -> Response:
        try:
            response = await self._inner.handle_async_request(request)
        except httpx.RequestError as error:
            return Response(NO_ANSWER, failure=type(error).__name__)
        await response.aread()
        return Response.of(response)
