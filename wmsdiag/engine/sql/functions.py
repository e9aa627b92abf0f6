"""The functions that SQL calls, for what SQLite cannot compute as .NET does."""

import sqlite3
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Any

from wmsdiag.engine.csharp.types import DATETIME, DATETIMEOFFSET, DECIMAL, STRING, Type
from wmsdiag.engine.csharp.values import EXACT
from wmsdiag.engine.sql.conversion import key_of, loader, spelling_of
from wmsdiag.engine.sql.terms import Term

_REMEMBERED_CALLS = 10_000
_SUMMED_AT_ONCE = 1_000_000


class Functions:
    """Lets one connection's SQL call Python."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._calls: list[Callable[..., Any]] = []
        connection.create_function("fail", 0, _fail)
        connection.create_function("call", -1, lambda number, *cells: self._calls[number](*cells))
        connection.create_function("decimal_sum", 1, _decimal_sum)

    def call(self, result: Type, function: Callable[..., Any], operands: Sequence[Term]) -> Term:
        loaders = [loader(operand.type) for operand in operands]
        arguments = [sql for operand in operands for sql in operand.cell]

        def compute(cells: Sequence[Any]) -> Any:
            return function(*[load(cells[2 * n], cells[2 * n + 1]) for n, load in enumerate(loaders)])

        def register(call: Callable[..., Any]) -> str:
            # Quantities and days repeat, while a text could be of any size.
            if all(operand.type != STRING for operand in operands):
                call = lru_cache(_REMEMBERED_CALLS)(call)
            self._calls.append(call)
            return f"call({', '.join([str(len(self._calls) - 1), *arguments])})"

        key = register(lambda *cells: key_of(result, compute(cells)))
        may_have_offset = result.plain == DATETIME and any(operand.spelling for operand in operands)
        if result.plain in (DECIMAL, DATETIMEOFFSET) or may_have_offset:
            return Term(result, key, register(lambda *cells: spelling_of(compute(cells))))
        return Term(result, key)


def _fail() -> None:
    raise ValueError("C# might throw here")


def _decimal_sum(spellings: str | None) -> str:
    """Adds numbers that SQLite has joined with commas, which is several times faster than a call for each."""
    total, start, text = Decimal(0), 0, (spellings or "").replace('"', "")
    with localcontext(EXACT):
        while start < len(text):
            end = text.find(",", start + _SUMMED_AT_ONCE)
            if end < 0:
                end = len(text)
            total = sum(map(Decimal, text[start:end].split(",")), total)
            start = end + 1
    return f"{total:f}"
