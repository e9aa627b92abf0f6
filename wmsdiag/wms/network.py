"""Talks to a production system with care: few requests at once, bounded retries, one deadline.

It sits below the recorder, so a cassette holds only the last attempt and replay never waits.
"""

import asyncio
import ssl
from email.utils import parsedate_to_datetime

import httpx

from wmsdiag.calls import current_call
from wmsdiag.clock import Clock
from wmsdiag.errors import InputError
from wmsdiag.files import MEGABYTE

# The request extension that names the endpoint of the contract.
ENDPOINT = "wmsdiag.endpoint"
GATEWAY_STATUSES = (429, 502, 503, 504)
MOST_AT_ONCE = 4
MOST_ATTEMPTS = 3
MOST_REPLY_MEGABYTES = 64
REFUSED_LOGIN_SECONDS = 15 * 60

_BROKEN = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class ReplyTooLarge(httpx.TransportError):
    pass


def ssl_context(verify: bool | str) -> ssl.SSLContext:
    if verify is True:
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if verify is False:
        return httpx.create_ssl_context(verify=False)
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(verify)
    except OSError as error:
        raise InputError(f"verify: {verify} is not a readable PEM certificate ({error.strerror}).") from None
    return context


class CarefulTransport(httpx.AsyncBaseTransport):
    def __init__(self, wire: httpx.AsyncBaseTransport, timeout: float, clock: Clock) -> None:
        self._wire = wire
        self._timeout = timeout
        self._clock = clock
        self._slots = asyncio.Semaphore(MOST_AT_ONCE)
        self._refused_logins: dict[tuple[str, bytes, str], tuple[float, httpx.Response]] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.extensions.get(ENDPOINT) != "token":
            return await self._with_retries(request)
        # An agent makes call after call, and each would bring a wrong password closer to locking the account.
        login = (str(request.url), request.content, request.headers.get("Authorization", ""))
        until, response = self._refused_logins.get(login, (0.0, None))
        if response is None or self._clock.monotonic() >= until:
            response = await self._with_retries(request)
            if response.status_code in (400, 401, 403):
                self._refused_logins[login] = (self._clock.monotonic() + REFUSED_LOGIN_SECONDS, response)
        return response

    async def aclose(self) -> None:
        await self._wire.aclose()

    async def _with_retries(self, request: httpx.Request) -> httpx.Response:
        endpoint = request.extensions.get(ENDPOINT)
        deadline = current_call.get().started + self._timeout
        if endpoint in ("entities", "fields"):
            # A tool can go on without metadata, if it has time left.
            deadline = min(deadline, self._clock.monotonic() + self._timeout / 3)
        # What is not known to be a read is sent once.
        for attempt in range(1, 1 if endpoint in ("command", None) else MOST_ATTEMPTS):
            pause = 0.25 * 2**attempt
            try:
                response = await self._attempt(request, deadline)
            except _BROKEN:
                if self._clock.monotonic() + pause >= deadline:
                    raise
            else:
                pause = max(pause, self._retry_after(response))
                if response.status_code not in GATEWAY_STATUSES or self._clock.monotonic() + pause >= deadline:
                    return response
            await self._clock.sleep(pause)
        return await self._attempt(request, deadline)

    async def _attempt(self, request: httpx.Request, deadline: float) -> httpx.Response:
        try:
            # Over the whole exchange: a limit on each read would let a body drip for ever.
            async with asyncio.timeout(deadline - self._clock.monotonic()), self._slots:
                return await _read(await self._wire.handle_async_request(request))
        except TimeoutError:
            raise httpx.ReadTimeout(f"a call may take {self._timeout:g} s") from None
        except ssl.SSLError as error:
            raise httpx.ReadError(str(error)) from None

    def _retry_after(self, response: httpx.Response) -> float:
        header = response.headers.get("Retry-After", "0")
        try:
            if header.isdigit():
                return int(header)
            return (parsedate_to_datetime(header) - self._clock.now()).total_seconds()
        except (ValueError, TypeError):
            return 0


async def _read(response: httpx.Response) -> httpx.Response:
    """The response with its whole body, decompressed."""
    body = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MOST_REPLY_MEGABYTES * MEGABYTE:
                raise ReplyTooLarge(f"it is larger than {MOST_REPLY_MEGABYTES} MB")
    finally:
        await response.aclose()
    headers = [pair for pair in response.headers.raw if pair[0].lower().decode("latin-1") not in _FRAMING_HEADERS]
    return httpx.Response(response.status_code, headers=headers, content=bytes(body))
