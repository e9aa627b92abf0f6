"""Finds the results that a report quotes, whole or cut, and takes them out of their MCP envelopes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from wmsdiag.base import jsontext
from wmsdiag.base.jsontext import Object
from wmsdiag.incidents.prose.literals import Scanner, Unreadable
from wmsdiag.incidents.prose.words import CLOSE, OPEN

OUR_KEYS = {"items", "total", "count", "value", "truncated", "next_offset", "table_name"}

_START = re.compile(
    rf"""
      (?P<bracket> \{{ | \[\s*\{{ )
    | (?: {OPEN}"? | " ) (?: {"|".join(sorted(OUR_KEYS))} | TotalDocuments ) "?[ ]?[:=]  # A quoted `total: 0`.
    """,
    re.VERBOSE,
)
_MAX_PAIRS = 220


def results_in(text: str) -> Iterator[Object]:
    """Yields each quoted result. A bare list is taken as items, and `total: 0` as an object."""
    position = 0
    while start := _START.search(text, position):
        position = start.end()
        if start["bracket"]:
            scanner = Scanner(text, start.start())
        else:
            pairs = re.split(f"[\n{CLOSE}]", text[start.start() : start.start() + _MAX_PAIRS])[0]
            scanner = Scanner(f"{{{pairs}}}", 0)
        with suppress(Unreadable):
            yield _unwrapped(scanner.value())
        if start["bracket"]:
            position = max(position, scanner.position)


def _unwrapped(result: Any) -> Object:
    """Returns what the tool answered, without what JSON-RPC and MCP put around it."""
    if not isinstance(result, dict):
        return {"items": result}
    match result:
        case {"result": dict(inner)} if result.keys() <= {"jsonrpc", "id", "result"}:
            return _unwrapped(inner)
        case {"content": [{"type": "text", "text": str(text)}, *_]}:
            answer = jsontext.loads_or_text(text)
            if isinstance(answer, dict | list):
                return _unwrapped(answer)
            return {"error": text} if result.get("isError") else {}
    return result
