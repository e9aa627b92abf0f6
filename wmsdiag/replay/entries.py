"""The two things that a recording holds: HTTP exchanges, and the other answers that a session got."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, unquote

import httpx

from wmsdiag.jsontext import Object
from wmsdiag.wms import causes
from wmsdiag.wms.network import NotSent, ReplyTooLarge

# vcrpy needs a status even where no answer came.
NO_ANSWER = 599
# The only ones that the client reads.
_KEPT_HEADERS = ("content-type", "location")


@dataclass(frozen=True)
class Request:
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
        """Equal for requests that mean the same, and readable. Who logs in makes no difference."""
        if self.is_login:
            return f"{self.method} {self.path}"
        query = self.target.partition("?")[2]
        pairs = "&".join(map("=".join, sorted(parse_qsl(query, keep_blank_values=True)))) if query else ""
        return f"{self.method} {self.path}{'?' if pairs else ''}{pairs} {self._canonical_body()}".rstrip()

    def _canonical_body(self) -> str:
        try:
            value = sorted(parse_qsl(self.body, keep_blank_values=True)) if self.is_form else json.loads(self.body)
        except (ValueError, RecursionError):
            return self.body
        return json.dumps(value, sort_keys=True, ensure_ascii=False)


@dataclass(frozen=True)
class Response:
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
        text, encoding = causes.decode(response.content, headers.get("content-type", ""))
        return cls(response.status_code, text, headers, encoding)

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def replay(self) -> httpx.Response:
        if self.failure:
            ours = {each.__name__: each for each in (NotSent, ReplyTooLarge)}
            kind = ours.get(self.failure) or getattr(httpx, self.failure, None)
            known = isinstance(kind, type) and issubclass(kind, httpx.RequestError)
            raise (kind if kind and known else httpx.TransportError)(self.text)
        headers = [(name.encode(), value.encode()) for name, value in self.headers.items()]
        return httpx.Response(self.status, headers=headers, content=self.text.encode(self.encoding, "replace"))


@dataclass(frozen=True)
class Exchange:
    request: Request
    response: Response
    step: int | None = None
    profile: str | None = None
    # What its headers held, for the redactor. Never stored.
    secrets: tuple[str, ...] = field(default=(), repr=False, compare=False)
    cookies: tuple[str, ...] = field(default=(), repr=False, compare=False)

    @property
    def key(self) -> str:
        return self.request.key


@dataclass(frozen=True)
class Note:
    """An answer that did not come over HTTP. `kind` is logs, consent or credentials."""

    kind: str
    question: Object
    answer: Object | None = None
    # Instead of an answer: code, message and suggestions.
    error: Object | None = None
    step: int | None = None
    profile: str | None = None

    @property
    def key(self) -> str:
        return f"{self.kind} {json.dumps(self.question, sort_keys=True, ensure_ascii=False)}"


Entry = Exchange | Note


def exchanges(entries: list[Entry], *, logins: bool = True) -> list[Exchange]:
    return [each for each in entries if isinstance(each, Exchange) and (logins or not each.request.is_login)]
