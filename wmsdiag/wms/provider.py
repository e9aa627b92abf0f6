"""Gets an answer from a LINQ provider that refuses a query as it is written.

Which provider a tenant has is unknown, so the plain form always goes first. Nothing is remembered from one query to
the next, and so each call can be replayed alone.
"""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import TypeVar

from wmsdiag.base.calls import Gap, aside, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import clip
from wmsdiag.linq import build, dates, literals, rewriting, syntax, tree
from wmsdiag.wms import untranslatable

T = TypeVar("T")

# Enough to find several fields among a thousand.
_MAX_PROBES = 40
_LONG_AGO = dates.parse("1990-01-01").ticks


class Provider:
    """Sends a query again, in a form that the tenant's provider takes, after it has refused the first."""

    def __init__(self, read_one_row: Callable[[str], Awaitable[object]]) -> None:
        self._read_one_row = read_one_row

    async def answer(self, send: Callable[[str], Awaitable[T]], expression: str, optional: Sequence[str] = ()) -> T:
        """Returns what `send` gives for the expression, or for a form of it that the tenant takes.

        The `optional` fields are those of a search, or those that only break ties in an order. Any of them that the
        tenant cannot query is left out, and a gap names it.
        """
        while True:
            try:
                return await send(expression)
            except RequestError as error:
                rewritten = await self._rewritten(expression, error, optional)
                if rewritten is None or rewritten == expression:
                    raise
                expression = rewritten

    async def _rewritten(self, expression: str, error: RequestError, optional: Sequence[str]) -> str | None:
        if untranslatable.is_about_time_kind(error):
            return rewriting.with_utc_times(expression, await self._utc_fields(expression))
        if not optional or not untranslatable.is_about_a_field(error):
            return None
        refused = dict.fromkeys(untranslatable.fields_named(error, optional), error)
        if not refused:
            refused = await _Bisection(self._refusal, expression, optional).refused_fields(error)
        rewritten = rewriting.without_fields(expression, refused)
        if rewritten not in (None, expression):
            _report(expression, refused)
        return rewritten

    async def _utc_fields(self, expression: str) -> list[tuple[str, str]]:
        """Returns the fields that need a time in UTC. PostgreSQL's other kind of column refuses such a time."""
        fields = rewriting.fields_compared_with_times(expression)
        if len(fields) == 1:
            return fields
        in_utc = []
        for table, field in fields:
            probe = f"{build.source(table)}.Where(x => x.{literals.name(field)} > {literals.utc_time(_LONG_AGO)})"
            error = await self._refusal(probe)
            if error is None or not untranslatable.is_about_time_kind(error):
                in_utc.append((table, field))
        return in_utc

    async def _refusal(self, expression: str) -> RequestError | None:
        """Returns the error if the provider refuses a query. Any other failure is raised."""
        try:
            with aside():
                await self._read_one_row(expression)
        except RequestError as error:
            if untranslatable.is_about_time_kind(error) or untranslatable.is_about_a_field(error):
                return error
            raise
        return None


class _Bisection:
    """Finds the fields behind an error that names none, by trying the query with half of them at a time."""

    def __init__(
        self, refusal: Callable[[str], Awaitable[RequestError | None]], expression: str, optional: Sequence[str]
    ) -> None:
        self._refusal = refusal
        self._expression = expression
        self._optional = list(dict.fromkeys(optional))
        self._probes_left = _MAX_PROBES

    async def refused_fields(self, error: RequestError) -> dict[str, RequestError]:
        """Returns the refused fields, each with its own error, or none if they cannot be told from the others."""
        refused = await self._refused_among(self._optional, error)
        if self._probes_left < 0 or len(refused) == len(self._optional):
            return {}
        return refused

    async def _refused_among(self, fields: list[str], error: RequestError) -> dict[str, RequestError]:
        if len(fields) == 1:
            return {fields[0]: error}
        middle = len(fields) // 2
        refused: dict[str, RequestError] = {}
        for half in (fields[:middle], fields[middle:]):
            if error_of_half := await self._error_with(half):
                refused |= await self._refused_among(half, error_of_half)
        return refused

    async def _error_with(self, fields: Collection[str]) -> RequestError | None:
        self._probes_left -= 1
        if self._probes_left < 0:
            return None
        others = set(self._optional).difference(fields)
        probe = rewriting.without_fields(self._expression, others)
        if probe is None:
            # The fields are only in the order, so the conditions are left out of the probe too.
            orders = "".join(f".OrderBy(x => x.{literals.name(field)})" for field in fields)
            probe = build.source(_table_of(self._expression)) + orders
        error = await self._refusal(probe)
        return error if error and untranslatable.is_about_a_field(error) else None


def _table_of(expression: str) -> str:
    return tree.table_names(syntax.parse(expression))[0]


def _report(expression: str, refused: dict[str, RequestError]) -> None:
    """Says which fields were left out. A tie-breaker that is left out loses no row, so it is only a warning."""
    table = _table_of(expression)
    tested = rewriting.tested_fields(expression)
    for field, error in refused.items():
        if field in tested:
            cause = clip(error.cause, 160)
            text = f"{table}.{field} was not searched, because the tenant cannot query it ({cause})."
            current_call.get().add_gap(Gap("field_not_searched", text, keeps_total=True))
        else:
            text = f"The tenant cannot sort by {table}.{field}, so rows that differ only there have no fixed order."
            current_call.get().warn("field_not_sorted", text)
