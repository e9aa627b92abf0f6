"""The functions that SQL calls, for what SQLite cannot compute as .NET does."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Any

from wmsdiag.engine.csharp.types import DATETIME, DATETIMEOFFSET, DECIMAL, STRING, Type
from wmsdiag.engine.csharp.values import EXACT
from wmsdiag.engine.sql.conversion import key_of, loader, spelling_of
from wmsdiag.engine.sql.fragments import Sql, joined, sql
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
        """Returns a term that has Python apply the function to the operands."""
        loaders = [loader(operand.type) for operand in operands]

        def compute(cells: Sequence[Any]) -> Any:
            return function(*[load(cells[2 * n], cells[2 * n + 1]) for n, load in enumerate(loaders)])

        key = self._registered(lambda *cells: key_of(result, compute(cells)), operands)
        may_have_offset = result.plain == DATETIME and any(operand.spelling for operand in operands)
        if result.plain in (DECIMAL, DATETIMEOFFSET) or may_have_offset:
            return Term(result, key, self._registered(lambda *cells: spelling_of(compute(cells)), operands))
        return Term(result, key)

    def _registered(self, function: Callable[..., Any], operands: Sequence[Term]) -> Sql:
        """Returns SQL that calls the function with the key and the spelling of each operand."""
        # Quantities and days repeat, while a text could be of any size.
        if all(operand.type != STRING for operand in operands):
            function = lru_cache(_REMEMBERED_CALLS)(function)
        arguments = [Sql(str(len(self._calls)))]
        for operand in operands:
            arguments += operand.cell
        self._calls.append(function)
        return replace(sql("call({})", joined(", ", arguments)), may_fail=True)


def _fail() -> None:
    raise ValueError("C# might throw here")


def _decimal_sum(spellings: str | None) -> str:
    """Adds numbers that SQLite has joined with commas, which is several times faster than a call for each."""
    text = (spellings or "").replace('"', "")
    total = Decimal(0)
    start = 0
    with localcontext(EXACT):
        while start < len(text):
            end = text.find(",", start + _SUMMED_AT_ONCE)
            if end < 0:
                end = len(text)
            total = sum(map(Decimal, text[start:end].split(",")), total)
            start = end + 1
    return f"{total:f}"
