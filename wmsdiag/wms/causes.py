"""Finds the real cause in the error bodies that .NET, IIS and proxies send."""

import html
import re
from collections.abc import Iterator
from typing import Any

from wmsdiag.base.jsontext import clip, loads_or_text, member

_CAUSE_CHARS = 700
_TEXT_KEYS = ("ExceptionMessage", "MessageDetail", "error_description", "detail", "Message", "title", "error")
_NESTED_KEYS = ("InnerException", "InnerExceptions", "error", "ModelState", "errors")
# What a wrapper says when the cause is somewhere inside it.
_SAYS_NOTHING = re.compile(
    r"(one or more (validation )?errors occurred|an error has occurred|the request is invalid"
    r"|exception has been thrown by the target of an invocation"
    r"|une ou plusieurs erreurs se sont produites|une erreur s.est produite"
    r"|se (han producido|produjeron) uno o (varios|más) errores|se ha producido un error|error)\W*",
    re.IGNORECASE,
)
_QUOTED = r"['\"«‘“]\s*([^'\"»’”]+?)\s*['\"»’”]"  # noqa: RUF001
# CS1061 and CS0117. The compiler writes in the server's language and may leave out the number. French is observed.
_NO_SUCH_MEMBER = re.compile(
    rf"{_QUOTED}\s+(?:does not contain a definition for|ne contient pas (?:de|une) définition pour"
    rf"|no contiene una definición (?:para|de))\s+{_QUOTED}"
)
# EF Core quotes the whole query before it names the member that it cannot translate.
_QUOTED_QUERY = re.compile(r"(The LINQ expression '.{150}).{1,100000}?(?=' could not be translated)")
# What a busy server or database says, in English, French or Spanish. It may say so many times in a row.
_PASSING_CAUSE = re.compile(
    r"deadlock|interbloque|blocage|time-?out|timed out|délai d|tiempo de espera|transient|transport-level|temporar"
    r"|connection|connexion|conexión|unavailable|indisponible|no (está )?disponible|try again|out ?of ?memory",
    re.IGNORECASE,
)
_COMPILE_ERROR = re.compile(r"compile error|\bCS\d{4}\b", re.IGNORECASE)


def cause_of(body: str) -> str:
    """Sums up an error body in one line, innermost cause first. Empty if the body says nothing."""
    document = loads_or_text(body)
    if isinstance(document, str):
        messages = _headings(document) if re.match(r"\s*<", document) else [document]
    else:
        messages = list(_messages(document)) or [body]
    one_liners = [_QUOTED_QUERY.sub(r"\1…", " ".join(message.split())) for message in messages]
    messages = list(dict.fromkeys(line for line in one_liners if line))
    telling = [message for message in messages if not _SAYS_NOTHING.fullmatch(message)] or messages
    distinct = [message for message in telling if not _is_part_of_another(message, telling)]
    return clip(" | ".join(distinct), _CAUSE_CHARS)


def is_passing(cause: str) -> bool:
    """Returns True if a cause is one that a busy server gives, such as a timeout or a deadlock."""
    return bool(_PASSING_CAUSE.search(cause))


def is_compile_error(cause: str) -> bool:
    return bool(_COMPILE_ERROR.search(cause) or missing_member(cause))


def missing_member(cause: str) -> tuple[str, str] | None:
    """The type, without its namespace, and the member of a "no such member" compile error."""
    match = _NO_SUCH_MEMBER.search(cause)
    return (match[1].rpartition(".")[2], match[2]) if match else None


def _is_part_of_another(message: str, messages: list[str]) -> bool:
    return any(message in other for other in messages if other != message)


def _messages(document: Any, depth: int = 0) -> Iterator[str]:
    if depth > 20:
        return
    if isinstance(document, str):
        yield document
    elif isinstance(document, list):
        for each in document[:10]:
            yield from _messages(each, depth + 1)
    elif isinstance(document, dict):
        for key in _NESTED_KEYS:
            nested = member(document, key)
            if key in ("ModelState", "errors") and isinstance(nested, dict):
                for field, problems in list(nested.items())[:10]:
                    yield from (f"{field}: {problem}" for problem in _messages(problems, depth + 1))
            elif isinstance(nested, dict | list):
                yield from _messages(nested, depth + 1)
        for key in _TEXT_KEYS:
            text = member(document, key)
            if isinstance(text, str):
                yield text


def _headings(page: str) -> list[str]:
    found = re.findall(r"<(title|h[1-4]|(?:exception)?message)\b[^<>]*>(.{0,2000}?)</\1", page[:200_000], re.I | re.S)
    parts = [inner for _, inner in found[:5]] or [page[:5000]]
    return [html.unescape(re.sub(r"<[^<>]*>", " ", part)) for part in parts]
