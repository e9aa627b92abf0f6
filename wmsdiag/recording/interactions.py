"""What a recording holds: HTTP exchanges, and the side calls that a session makes to its backend."""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, unquote

import httpx

from wmsdiag.base.jsontext import Object, walk
from wmsdiag.base.text import decode
from wmsdiag.wms import coverage
from wmsdiag.wms.network import NotSent, ReplyTooLarge

# vcrpy needs a status even where no answer came.
NO_ANSWER = 599
# The request extension in which a replay leaves `inferred_from`.
INFERRED_FROM = "wmsdiag.inferred_from"
# The kind of side call that keeps a saved query's expression.
SAVED_QUERY = "saved_query"
# The kind of side call that keeps a user's CSV file or workbook.
DATA_FILE = "data_files"
# The only ones that the client reads.
_KEPT_HEADERS = ("content-type", "location", coverage.HEADER)
_serials = itertools.count(1)


@dataclass(frozen=True)
class Request:
    """An HTTP request, without its headers."""

    method: str
    # The path and query, below the profile's url.
    target: str
    body: str = ""
    content_type: str = ""
    # Its name in the contract, if it has one.
    endpoint: str | None = None

    @property
    def is_login(self) -> bool:
        return self.endpoint == "token"

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def is_form(self) -> bool:
        return "x-www-form-urlencoded" in self.content_type

    @cached_property
    def key(self) -> str:
        """A readable text that is equal for requests that mean the same. Who logs in makes no difference."""
        if self.is_login:
            return f"{self.method} {self.path}"
        target = self.path
        if pairs := sorted(parse_qsl(self.target.partition("?")[2], keep_blank_values=True)):
            target += "?" + "&".join(map("=".join, pairs))
        return f"{self.method} {target} {self._canonical_body()}".rstrip()

    def _canonical_body(self) -> str:
        try:
            value = sorted(parse_qsl(self.body, keep_blank_values=True)) if self.is_form else json.loads(self.body)
        except (ValueError, RecursionError):
            return self.body
        return json.dumps(value, sort_keys=True, ensure_ascii=False)


@dataclass(frozen=True)
class Response:
    """An HTTP response, or the failure that came in its place."""

    status: int
    text: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    # What turns `text` back into the bytes that came.
    encoding: str = "utf-8"
    # If no answer came: the name of the httpx error, with its message in `text`.
    failure: str | None = None

    @classmethod
    def of(cls, response: httpx.Response) -> "Response":
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        text, encoding = decode(response.content, response.charset_encoding)
        return cls(response.status_code, text, headers, encoding)

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def replay(self) -> httpx.Response:
        if self.failure:
            raise _error_named(self.failure)(self.text)
        headers = [(name.encode(), value.encode()) for name, value in self.headers.items()]
        return httpx.Response(self.status, headers=headers, content=self.text.encode(self.encoding, "replace"))


@dataclass(frozen=True, kw_only=True)
class _Tagged:
    """Whose an interaction is."""

    step: int | None = None
    profile: str | None = None
    # If a dump answered in the tenant's place: when that dump was taken.
    from_dump: str | None = None
    # Tells it from an equal one, and stays the same through the privacy policy.
    serial: int = field(default_factory=_serials.__next__, compare=False)


@dataclass(frozen=True)
class Exchange(_Tagged):
    """A request and its response."""

    request: Request
    response: Response
    # What its headers held, for the policy. Never stored.
    tokens: tuple[str, ...] = field(default=(), repr=False, compare=False)
    cookies: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # In a replay that had no such request: the recorded ones from which its answer follows.
    inferred_from: tuple[Request, ...] = ()

    @property
    def key(self) -> str:
        return self.request.key

    @property
    def summary(self) -> str:
        """The response's status or failure, in words for a person."""
        status = str(self.response.failure or self.response.status)
        return f"{status} (inferred)" if self.inferred_from else status

    @property
    def characters(self) -> int:
        return len(self.request.body) + len(self.response.text)


@dataclass(frozen=True)
class SideCall(_Tagged):
    """A question to the backend that does not go over HTTP. `schema.SIDE_CALLS` has each `kind`."""

    kind: str
    question: Object
    answer: Object | None = None
    # Instead of an answer: code, message and suggestions.
    error: Object | None = None

    @property
    def key(self) -> str:
        return f"{self.kind} {json.dumps(self.question, sort_keys=True, ensure_ascii=False)}"

    @property
    def characters(self) -> int:
        return sum(len(part) for part in walk(self.answer) if isinstance(part, str | bytes))


Interaction = Exchange | SideCall


def exchanges(interactions: Iterable[Interaction], *, logins: bool = True) -> list[Exchange]:
    return [each for each in interactions if isinstance(each, Exchange) and (logins or not each.request.is_login)]


def _error_named(name: str) -> type[httpx.RequestError]:
    kind = {"NotSent": NotSent, "ReplyTooLarge": ReplyTooLarge}.get(name) or getattr(httpx, name, None)
    if isinstance(kind, type) and issubclass(kind, httpx.RequestError):
        return kind
    return httpx.TransportError
