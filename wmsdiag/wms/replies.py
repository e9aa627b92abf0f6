"""A reply together with its request, so that every error about it can show both."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import unquote

import httpx

from wmsdiag.base import jsontext
from wmsdiag.base.errors import RequestError
from wmsdiag.base.files import MEGABYTE
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.wms import causes, untranslatable
from wmsdiag.wms.contract import Endpoint
from wmsdiag.wms.network import GATEWAY_STATUSES, REFUSED_LOGIN_STATUSES, UNTRUSTED, NotSent, ReplyTooLarge

T = TypeVar("T")

BODY_CHARS = 2_000
_TRY_THE_LOGS = "The server's logs may say more: try search_logs."
_CHECK_THE_WAY = "Check the profile's url, and any proxy before the WMS."


@dataclass(frozen=True)
class Sent:
    """A request as an error may show it: without secrets."""

    endpoint: Endpoint
    url: str
    payload: Any

    def error(self, code: str, message: str, status: int | None = None, body: str | None = None) -> RequestError:
        http = {"status": status, "method": self.endpoint.method, "url": self.url, "payload": self.payload}
        return RequestError(code, message, endpoint=self.endpoint.name, http={**http, "body": body})

    def failure(self, failure: httpx.RequestError) -> RequestError:
        detail = str(failure).rstrip(".") or type(failure).__name__
        if isinstance(failure, ReplyTooLarge | httpx.DecodingError):
            return self.error("unexpected_response", f"The reply cannot be read: {detail}. Ask for fewer rows.")
        if isinstance(failure, httpx.TimeoutException):
            advice = "Narrow the request, or raise the profile's timeout."
            return self.error("unreachable", f"The {self.endpoint.name} request timed out ({detail}). {advice}")
        if isinstance(failure, NotSent):
            return self.error("unreachable", f"The {self.endpoint.name} request was not sent: {detail}. Try later.")
        if detail.startswith(UNTRUSTED):
            advice = "Add its CA to the OS trust store, or set the profile's verify to the CA's PEM file."
            return self.error("unreachable", f"{detail}. {advice}")
        what = "Could not connect to the tenant" if isinstance(failure, httpx.ConnectError) else "The connection broke"
        return self.error("unreachable", f"{what}: {detail}. Check the profile's url, the VPN and that the WMS is up.")


@dataclass(frozen=True)
class Reply:
    """A tenant's reply, and the request that it answers."""

    sent: Sent
    status: int
    text: str
    location: str | None = None
    # How long reading it may take, if there is a limit.
    seconds_left: float | None = None
    is_from_dump: bool = False
    _abandoned: threading.Event = field(default_factory=threading.Event, repr=False, compare=False)

    @cached_property
    def json(self) -> Any:
        self.refuse_page()
        try:
            return jsontext.loads(self.text, self.check_abandoned if self._is_large else None)
        except ValueError:
            raise self.unexpected("is not JSON, or cut short", _CHECK_THE_WAY) from None

    async def read(self, reader: Callable[["Reply"], T]) -> T:
        """Applies `reader`. For a large reply it does so in a thread, so that pings and the deadline go on working."""
        if not self._is_large:
            return reader(self)
        try:
            async with asyncio.timeout(self.seconds_left):
                return await asyncio.to_thread(reader, self)
        except TimeoutError:
            megabytes = len(self.text) / MEGABYTE
            raise self.sent.failure(
                httpx.ReadTimeout(f"its reply of {megabytes:.0f} MB took too long to read")
            ) from None
        finally:
            self._abandoned.set()

    def check_abandoned(self, value: T) -> T:
        """Returns the value, or ends a thread whose result nobody waits for."""
        if self._abandoned.is_set():
            raise CancelledError
        return value

    @property
    def _is_large(self) -> bool:
        return len(self.text) > MEGABYTE

    def refuse_page(self) -> None:
        """Raises if the reply is a web page. A proxy's login page comes with status 200."""
        if self.text.lstrip().startswith("<"):
            raise self.unexpected(f"is a web page ({self.cause})", _CHECK_THE_WAY)

    @property
    def cause(self) -> str:
        return causes.cause_of(self.text).rstrip(".") or "The server gave no reason"

    def find(self, holder: Any, part: str) -> Any:
        return self.sent.endpoint.find(holder, part, None)

    def items(self) -> list[Any]:
        items = self.sent.endpoint.items(self.json)
        if items is None:
            place = self.sent.endpoint.reply["at"]
            raise self.unexpected(f"has no list at {place!r}" if place else "is not a list")
        return items

    @cached_property
    def references(self) -> Object:
        """The objects that Json.NET has given an `$id`, by that id."""
        if '"$ref"' not in self.text:
            return {}
        values = map(self.check_abandoned, jsontext.walk(self.json))
        return {each["$id"]: each for each in values if isinstance(each, dict) and isinstance(each.get("$id"), str)}

    def referenced(self, value: Any) -> Any:
        """The object that a `{"$ref": …}` stands for, or else the value itself."""
        if not isinstance(value, dict) or "$ref" not in value:
            return value
        if str(value["$ref"]) not in self.references:
            advice = "Ask for fewer fields with a .Select(…) in call_query_api."
            raise self.unexpected(f"refers to an object {clip(str(value['$ref']), 80)!r} that it does not hold", advice)
        return self.references[str(value["$ref"])]

    def named_items(self) -> list[tuple[str, Object]]:
        find = self.sent.endpoint.find
        named = [(find(item, "name"), item) for item in map(self.referenced, self.items())]
        if not all(type(name) is str for name, _ in named):
            raise self.unexpected(f"has items without {self.sent.endpoint.reply['name']!r}")
        return named

    def error(self, code: str, message: str) -> RequestError:
        return self.sent.error(code, message, self.status, clip(self.text, BODY_CHARS))

    def unexpected(self, problem: str, advice: str = "") -> RequestError:
        name = self.sent.endpoint.name
        advice = advice or f"Compare http.body with the wire contract, and set endpoints.{name}.reply in the profile."
        return self.error("unexpected_response", f"The {name} reply {problem}. {advice}")

    def rejection(self) -> RequestError:
        """The error for a status other than success."""
        name = self.sent.endpoint.name
        summary = f"{self.cause} (HTTP {self.status} from the {name} endpoint)."
        if 300 <= self.status < 400:
            target = clip(self.location or "nowhere", 200)
            advice = "Credentials never follow a redirect: if that address is right, make it the profile's url."
            return self.error("http_error", f"The server redirects to {target} (HTTP {self.status}). {advice}")
        if name == "token" and self.status in REFUSED_LOGIN_STATUSES:
            advice = "Check the user, tenant, client and secrets. Accounts lock, so do not try the same ones again."
            return self.error("auth_failed", f"The login was refused: {summary} {advice}")
        if self.status in (401, 403):
            return self.error("auth_failed", f"{summary} The login worked, so check this user's rights in the WMS.")
        if causes.is_compile_error(self.cause):
            return self.error("compile_error", f"{summary} Check names and types with get_entity_schema.")
        if self.is_from_dump and self.status == httpx.codes.INTERNAL_SERVER_ERROR:
            return self.error("http_error", f"The query failed on the dump: {self.cause}.")
        expression = " ".join(jsontext.strings(self.sent.payload)) or unquote(self.sent.url)
        if name in ("query", "scalar") and (form := untranslatable.advice(self.cause, self.text, expression)):
            advice = form
        elif self.status in (404, 405):
            advice = f"Its address is partly assumed: run `wmsdiag doctor`, and set endpoints.{name}.path."
        elif self.status in GATEWAY_STATUSES:
            advice = "The WMS is busy or restarting: try again later."
        elif name == "token":
            advice = "If that is about the password, correct it before trying again: accounts lock."
        else:
            advice = _TRY_THE_LOGS
        return self.error("http_error", f"{summary} {advice}")
