"""The entries of a HAR file, as browsers write them."""

import base64
import json
import re
from email.message import Message
from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, urlencode, urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from wmsdiag.base.errors import InputError
from wmsdiag.base.text import decode
from wmsdiag.base.validation import dotted

# How ASP.NET and Java keep a session without a cookie.
_SESSION_IN_PATH = re.compile(r"/\((?:[A-Z]\([^/()]*\))+\)|;jsessionid=[^/]*", re.IGNORECASE)


class _HarPart(BaseModel):
    """A part of a HAR. Each browser adds keys of its own, and writes null for some that it lacks."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: each for key, each in part.items() if each is not None}
        return part


class _Pair(_HarPart):
    """A header, a cookie or a form's field."""

    name: str = ""
    value: str = ""


class _HarBody(_HarPart):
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
        """The body as text, which is empty if the body is missing or its base64 is damaged."""
        if not self.text:
            return urlencode([(each.name, each.value) for each in self.params])
        if self.encoding != "base64":
            return self.text.removeprefix("\ufeff")
        try:
            content = base64.b64decode(self.text)
        except ValueError:
            return ""
        header = Message()
        header["content-type"] = self.mime_type
        return decode(content, header.get_content_charset()).text


class _Message(_HarPart):
    """What requests and responses both have."""

    headers: list[_Pair] = []
    cookies: list[_Pair] = []


class _HarRequest(_Message):
    """An entry's request."""

    method: str
    url: str
    post_data: _HarBody | None = None
    body_size: int = 0


class _HarResponse(_Message):
    """An entry's response. Status 0 means that none came."""

    status: int = 0
    content: _HarBody | None = None


class Entry(_HarPart):
    """One request of the browser's, and its response."""

    request: _HarRequest
    response: _HarResponse = _HarResponse.model_construct()

    @cached_property
    def url(self) -> SplitResult:
        try:
            return urlsplit(self.request.url)
        except ValueError:
            return urlsplit("")

    @cached_property
    def origin(self) -> str:
        return origin_of(self.url)

    @cached_property
    def path(self) -> str:
        return _SESSION_IN_PATH.sub("", self.url.path) or "/"

    @cached_property
    def sent(self) -> _HarBody:
        return self.request.post_data or _HarBody()

    @cached_property
    def received(self) -> _HarBody:
        return self.response.content or _HarBody()


class _Log(_HarPart):
    """A HAR's traffic."""

    entries: list[Entry]


class _HarFile(_HarPart):
    """A whole HAR."""

    log: _Log


def entries_of(text: str, where: str) -> list[Entry]:
    try:
        return _HarFile.model_validate(json.loads(text)).log.entries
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


def origin_of(url: SplitResult) -> str:
    host = url.netloc.rpartition("@")[2].lower()
    return f"{url.scheme}://{host.removesuffix(':443' if url.scheme == 'https' else ':80')}"
