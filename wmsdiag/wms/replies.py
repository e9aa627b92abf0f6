"""A reply together with its request, so that every error about it can show both."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import httpx

from wmsdiag.base import jsontext
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.wms import causes
from wmsdiag.wms.contract import Endpoint
from wmsdiag.wms.network import GATEWAY_STATUSES, REFUSED_LOGIN_STATUSES, UNTRUSTED, NotSent, ReplyTooLarge

BODY_CHARS = 2_000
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

    @cached_property
    def json(self) -> Any:
        self.refuse_page()
        try:
            return jsontext.loads(self.text)
        except ValueError:
            raise self.unexpected("is not JSON, or cut short", _CHECK_THE_WAY) from None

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

    def named_items(self) -> list[tuple[str, Object]]:
        find = self.sent.endpoint.find
        named = [(find(item, "name"), item) for item in self.items()]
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
        if self.status in (404, 405):
            advice = f"Its address is partly assumed: run `wmsdiag doctor`, and set endpoints.{name}.path."
        elif self.status in GATEWAY_STATUSES:
            advice = "The WMS is busy or restarting: try again later."
        elif name == "token":
            advice = "If that is about the password, correct it before trying again: accounts lock."
        else:
            advice = "The server's logs may say more: try search_logs."
        return self.error("http_error", f"{summary} {advice}")
