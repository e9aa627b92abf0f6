"""Reads a browser's HAR export as a cassette: only the WMS's own traffic, and without its secrets."""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from wmsdiag.base.errors import InputError
from wmsdiag.base.jsontext import loads_or_text
from wmsdiag.base.text import decode
from wmsdiag.base.validation import dotted
from wmsdiag.config.profiles import Profile
from wmsdiag.privacy import identities
from wmsdiag.privacy.secrets import Secrets, is_secret_key
from wmsdiag.recording.calls import RawCall
from wmsdiag.recording.cassette import Cassette, RecordedSettings
from wmsdiag.recording.interactions import Exchange, Request, Response, exchanges
from wmsdiag.recording.requests import classified
from wmsdiag.recording.sanitizer import Sanitizer
from wmsdiag.wms.contract import COMMAND_NAME, Contract, contract_with, default_contract

_PROFILE = "recorded"
_ASSET_TYPE = re.compile(r"(image|font|audio|video)/|.*(html|css|script|font|wasm|manifest|event-stream)")
_ASSET_PATH = re.compile(r"\.(m?js|css|map|html?|png|jpe?g|gif|svg|ico|webp|woff2?|ttf|eot)$", re.IGNORECASE)
_EXPRESSION = re.compile(r'["=]\s*Context\.\w')
_WMS_REPLY = re.compile(r'"(TableName|TotalDocuments)"\s*:', re.IGNORECASE)
# How ASP.NET and Java keep a session without a cookie.
_SESSION_IN_PATH = re.compile(r"/\((?:[A-Z]\([^/()]*\))+\)|;jsessionid=[^/]*", re.IGNORECASE)
# What a browser's session goes by, besides the names that are secret everywhere.
_SESSION_KEY = re.compile(r"(session[-_]?(id|key)?|^sid|^sig|signature|ticket|[cx]srf)$", re.IGNORECASE)
_JSON_MEMBER = re.compile(r'"([\w-]{1,100})"\s*:\s*"([^"\\]+)"')
_JWT = re.compile(r"\beyJ[\w-]+\.[\w-]+\.[\w-]*")
# A shorter value, such as that of `lang=fr`, would be found all over the data.
_MIN_SECRET_LENGTH = 6


class _Part(BaseModel):
    """A part of a HAR. Each browser adds keys of its own, and writes null for some that it lacks."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: each for key, each in part.items() if each is not None}
        return part


class _Pair(_Part):
    """A header, a cookie or a form's field."""

    name: str = ""
    value: str = ""


class _Body(_Part):
    """A request's `postData`, or a response's `content`."""

    mime_type: str = ""
    text: str = ""
    encoding: str = ""
    size: int = -1
    params: list[_Pair] = []

    @cached_property
    def media_type(self) -> str:
        found = re.match(r"[\w.+-]+/[\w.+-]+", self.mime_type, re.ASCII)
        return found[0].lower() if found else ""

    @cached_property
    def decoded(self) -> str:
        """Empty if the body is missing or cannot be decoded."""
        if not self.text:
            return urlencode([(each.name, each.value) for each in self.params])
        if self.encoding != "base64":
            return self.text.removeprefix("\ufeff")
        charset = re.search(r'charset="?([\w-]+)', self.mime_type)
        try:
            return decode(base64.b64decode(self.text), charset[1] if charset else None).text
        except ValueError:
            return ""


class _Message(_Part):
    """What requests and responses both have."""

    headers: list[_Pair] = []
    cookies: list[_Pair] = []


class _Request(_Message):
    """An entry's request."""

    method: str
    url: str
    post_data: _Body | None = None
    body_size: int = 0


class _Response(_Message):
    """An entry's response. Status 0 means that none came."""

    status: int = 0
    content: _Body | None = None


class _Entry(_Part):
    """One request of the browser's, and its response."""

    request: _Request
    response: _Response = _Response.model_construct()

    @cached_property
    def url(self) -> SplitResult:
        try:
            return urlsplit(self.request.url)
        except ValueError:
            return urlsplit("")

    @cached_property
    def origin(self) -> str:
        return _origin(self.url)

    @cached_property
    def path(self) -> str:
        return _SESSION_IN_PATH.sub("", self.url.path) or "/"

    @cached_property
    def sent(self) -> _Body:
        return self.request.post_data or _Body()

    @cached_property
    def received(self) -> _Body:
        return self.response.content or _Body()


class _Log(_Part):
    """A HAR's traffic."""

    entries: list[_Entry]


class _File(_Part):
    """A whole HAR."""

    log: _Log


@dataclass(frozen=True)
class Har:
    """The WMS's traffic in a HAR file."""

    # What can be replayed.
    cassette: Cassette
    # Those, and the requests whose replies the browser did not keep.
    exchanges: list[Exchange]
    # The scheme, host and base path that each exchange went to, by its serial.
    addresses: Mapping[int, str]
    secrets: Secrets
    # What was read and what was left out, for a person.
    summary: str


class RedactingTransport(httpx.AsyncBaseTransport):
    """Redacts a HAR's secrets from the requests that replay it, so that they match and no miss shows one."""

    def __init__(self, inner: httpx.AsyncBaseTransport, secrets: Secrets) -> None:
        self._inner = inner
        self._secrets = secrets

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        target, body = self._secrets.redact_json(
            [decode(each).text for each in (request.url.raw_path, request.content)]
        )
        url = request.url.copy_with(raw_path=target.encode())
        redacted = httpx.Request(
            request.method, url, headers=request.headers, content=body.encode(), extensions=request.extensions
        )
        return await self._inner.handle_async_request(redacted)


def is_har(text: str, where: str) -> bool:
    """Goes by the start and the name, so that a damaged one is known too."""
    if re.match(r'\s*\{\s*"(version|interactions)"', text):
        return False
    return where.lower().endswith(".har") or bool(re.match(r'\s*\{\s*"log"\s*:', text))


def parse(text: str, where: str, profile: Profile | None = None) -> Har:
    """A profile helps to tell the WMS's hosts and base paths. Its secrets are not looked up."""
    entries = _entries(text, where)
    contract = contract_with(profile.endpoints if profile else {})
    own_addresses = [_origin(url) + url.path for url in map(urlsplit, profile.urls if profile else ())]
    calls = [each for each in entries if _is_call(each)]
    origins = _wms_origins(calls) | {_origin(urlsplit(each)) for each in own_addresses}
    ours = [each for each in calls if each.origin in origins]
    kept = [each for each in ours if _is_answered(each) and _has_request_body(each)]

    addresses = _addresses(kept, contract, own_addresses)
    raw = [_exchange(entry, address, contract) for entry, address in zip(kept, addresses, strict=True)]
    secrets = Secrets()
    # Twice, because a request may hold a secret that only a later one shows to be secret.
    _sanitized([_without_data(each) for each in raw], profile, secrets)
    sanitized, settings = _sanitized(raw, profile, secrets)
    whole = [each for each, entry in zip(sanitized, kept, strict=True) if _has_reply(entry)]

    left_out = {
        "page assets and preflights": len(entries) - len(calls),
        "requests to other hosts": len(calls) - len(ours),
        "requests with no answer, a redirect or no readable body": len(ours) - len(kept),
        "replies that the browser did not keep whole": len(kept) - len(whole),
    }
    summary = f"Read {len(kept)} of the HAR's {len(entries)} requests."
    if any(left_out.values()):
        summary += f" Left out: {'; '.join(f'{what} ({count})' for what, count in left_out.items() if count)}."
    if not kept:
        advice = "Open the browser's network panel, use the WMS, and then export it again."
        raise InputError(f"{where}: is a HAR file with no usable request to a WMS. {summary} {advice}")
    return Har(
        cassette=Cassette(_PROFILE, {_PROFILE: settings}, list(whole)),
        exchanges=sanitized,
        addresses={each.serial: secrets.redact(address) for each, address in zip(raw, addresses, strict=True)},
        secrets=secrets,
        summary=summary,
    )


def _entries(text: str, where: str) -> list[_Entry]:
    try:
        return _File.model_validate(json.loads(text)).log.entries
    except ValidationError as error:
        # Only the place is told, because the value could be a secret.
        first = error.errors()[0]
        fault = "is missing" if first["type"] == "missing" else "has the wrong type"
        problem = f"{dotted(first['loc']) or 'the top level'} {fault}"
    except json.JSONDecodeError as error:
        problem = f"it is not JSON, or is cut short, at line {error.lineno}" if text.strip() else "it is empty"
    except (ValueError, RecursionError):
        problem = "it is nested too deeply, or holds too long a number"
    raise InputError(f"{where}: is a damaged HAR file ({problem}). Export it from the browser again.")


def _origin(url: SplitResult) -> str:
    host = url.netloc.rpartition("@")[2].lower()
    return f"{url.scheme}://{host.removesuffix(':443' if url.scheme == 'https' else ':80')}"


def _is_call(entry: _Entry) -> bool:
    """Whether it may be a call of an API, and not something that a browser fetches for itself."""
    if entry.url.scheme not in ("http", "https") or entry.request.method.upper() in ("OPTIONS", "CONNECT"):
        return False
    if _base_path(entry, default_contract()) is not None:
        return True
    return not (_ASSET_TYPE.match(entry.received.media_type) or _ASSET_PATH.search(entry.path))


def _is_answered(entry: _Entry) -> bool:
    # A replayed redirect would send the client to the real host.
    status = entry.response.status
    return 200 <= status < 300 or status == 304 or 400 <= status < 600


def _has_request_body(entry: _Entry) -> bool:
    if entry.sent.media_type.startswith("multipart/"):
        return False  # No endpoint can send one.
    return bool(entry.sent.decoded) or entry.request.body_size <= 0


def _has_reply(entry: _Entry) -> bool:
    body = entry.received
    if not body.decoded:
        # Browsers also give a size of 0 to a body that they have dropped.
        return not body.text and body.size <= 0 and entry.response.status not in (200, 304)
    is_broken_json = body.decoded.startswith(("{", "[")) and isinstance(loads_or_text(body.decoded), str)
    return not (is_broken_json and len(body.decoded) < body.size)


def _wms_origins(calls: list[_Entry]) -> set[str]:
    """The hosts that talk like the WMS, and those that give or take the same token."""
    origins = {each.origin for each in calls if _talks_like_the_wms(each)}
    tokens = {token for each in calls if each.origin in origins for token in _bearer_tokens(each)}
    for entry in calls:
        if entry.origin in origins:
            continue
        if tokens.intersection(_bearer_tokens(entry)) or any(token in entry.received.decoded for token in tokens):
            origins.add(entry.origin)
    return origins


def _talks_like_the_wms(entry: _Entry) -> bool:
    if _base_path(entry, default_contract()) is not None:
        return True
    sent = unquote(f"{entry.url.query} {entry.sent.decoded}")
    return bool(_EXPRESSION.search(sent) or COMMAND_NAME.search(sent) or _WMS_REPLY.search(entry.received.decoded))


def _bearer_tokens(entry: _Entry) -> list[str]:
    values = (each.value for each in entry.request.headers if each.name.lower() == "authorization")
    tokens = (value.rpartition(" ")[2] for value in values)
    return [token for token in tokens if len(token) >= _MIN_SECRET_LENGTH and token != "undefined"]


def _base_path(entry: _Entry, contract: Contract) -> str | None:
    """What stands before an endpoint's path, or None if the request has no such path."""
    for endpoint in contract.values():
        if found := re.search(f"{endpoint.path_pattern.pattern}$", entry.path, re.IGNORECASE):
            return entry.path[: found.start()]
    return None


def _addresses(entries: list[_Entry], contract: Contract, known: list[str]) -> list[str]:
    """The address of each entry. One with an unknown path gets the longest base that others have shown."""
    shown: dict[int, str] = {}
    for index, entry in enumerate(entries):
        for each in (contract, default_contract()):
            if (base_path := _base_path(entry, each)) is not None:
                shown.setdefault(index, entry.origin + base_path)
    bases = {*known, *shown.values()}

    def likeliest(entry: _Entry) -> str:
        fitting = (base for base in bases if (entry.origin + entry.path).startswith(f"{base}/"))
        return max(fitting, key=len, default=entry.origin)

    return [shown.get(index) or likeliest(entry) for index, entry in enumerate(entries)]


def _exchange(entry: _Entry, address: str, contract: Contract) -> Exchange:
    target = (entry.origin + entry.path).removeprefix(address)
    if entry.url.query:
        target += f"?{entry.url.query}"
    content_type = entry.sent.media_type
    if entry.sent.params and not entry.sent.text:
        content_type = "application/x-www-form-urlencoded"
    request = Request(entry.request.method.upper(), target, entry.sent.decoded, content_type)

    media_type = entry.received.media_type
    # For "not modified", the file holds what the browser had in its cache.
    response = Response(200 if entry.response.status == 304 else entry.response.status)
    if _has_reply(entry):
        headers = {"content-type": f"{media_type}; charset=utf-8"} if media_type else {}
        response = replace(response, text=entry.received.decoded, headers=headers)
    return Exchange(
        classified(request, contract),
        response,
        tokens=tuple(each for each in _tokens(entry) if len(each) >= _MIN_SECRET_LENGTH),
        cookies=tuple(each for each in _cookies(entry) if len(each) >= _MIN_SECRET_LENGTH),
        profile=_PROFILE,
    )


def _tokens(entry: _Entry) -> Iterator[str]:
    yield unquote(entry.url.password or "")
    texts = f"{entry.url.query} {entry.sent.decoded} {entry.received.decoded}"
    yield from _JWT.findall(texts)
    named = [*parse_qsl(entry.url.query), *parse_qsl(entry.sent.decoded), *_JSON_MEMBER.findall(texts)]
    yield from (value for name, value in named if _SESSION_KEY.search(name))
    for header in (*entry.request.headers, *entry.response.headers):
        if is_secret_key(header.name) or _SESSION_KEY.search(header.name):
            scheme, _, credential = header.value.rpartition(" ")
            yield credential
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    yield decode(base64.b64decode(credential)).text.partition(":")[2]


def _cookies(entry: _Entry) -> Iterator[str]:
    for message in (entry.request, entry.response):
        yield from (each.value for each in message.cookies)
        for header in message.headers:
            if header.name.lower() == "cookie":
                yield from re.findall(r'="?([^;"]+)', header.value)
            elif header.name.lower() == "set-cookie":
                # Firefox joins them with line breaks.
                yield from re.findall(r'(?m)^[^=;\n]*="?([^;"\n]+)', header.value)


def _without_data(exchange: Exchange) -> Exchange:
    """Rows and catalogues are most of a file, and the sanitizer learns no secret from them."""
    if exchange.request.endpoint in (None, "token"):
        return exchange
    return replace(exchange, response=Response(exchange.response.status))


def _sanitized(
    raw: list[Exchange], profile: Profile | None, secrets: Secrets
) -> tuple[list[Exchange], RecordedSettings]:
    endpoints = profile.endpoints if profile else {}
    # The sanitizer learns the real tenant and user from the HAR's own requests.
    stand_in = Profile(url=identities.URL, tenant="unknown-tenant", username="unknown-user", endpoints=endpoints)
    sanitizer = Sanitizer({_PROFILE: stand_in}, {_PROFILE: secrets}, {})
    call = sanitizer.sanitize(RawCall(profile=_PROFILE, interactions=list(raw)))
    return exchanges(call.interactions), sanitizer.settings(_PROFILE)
