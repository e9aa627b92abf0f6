"""Asks the tenant for many counts in one query, and says when a count is an exception."""

import math
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from typing import NamedTuple

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.base.calls import child_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip, member
from wmsdiag.linq import build, guard
from wmsdiag.linq.tables import Field
from wmsdiag.wms import causes, untranslatable
from wmsdiag.wms.coverage import HIDDEN_VALUES, DumpGap

# Each count is a pass over the table, and a query must end well within the timeout.
_ROWS_READ_BY_A_QUERY = 3_000_000
_MAX_COUNTS_OF_A_QUERY = 24
_MAX_CHARACTERS = guard.MAX_CHARACTERS - 1_000
_HIDDEN = "Its values, or those that it points to, are masked in the dump."


def is_exception(count: int, total: int, share: float) -> bool:
    """Returns True if so few of a total are the exception to a rule. In a small table they may exceed the share."""
    return count <= max(share * total, min(math.sqrt(total), total / 5))


class _Question(NamedTuple):
    """An expression that gives a whole number, and the field that cannot be checked without it."""

    field: Field | None
    expression: str


class Tally:
    """The counts that one check has asked for, by their expressions.

    A field whose counts cannot be had is named in `not_checked`, and the other fields are still counted.
    """

    def __init__(self, inspection: Inspection) -> None:
        # The tables of which a dump has only some rows.
        self.partial_tables: set[str] = set()
        self._inspection = inspection
        self._counts: dict[str, int] = {}
        self._skipped: set[Field] = set()

    def __getitem__(self, expression: str) -> int:
        return self._counts[expression]

    def knows(self, field: Field | None) -> bool:
        """Returns True if every count that was asked about a field has come."""
        return field not in self._skipped

    async def ask(self, questions: Iterable[tuple[Field | None, Iterable[str]]]) -> None:
        """Takes fields, each with the expressions to count for it. One for no field is 0 if it cannot be counted."""
        rows = await self._inspection.row_count()
        size = min(_MAX_COUNTS_OF_A_QUERY, _ROWS_READ_BY_A_QUERY // rows)
        batch: list[_Question] = []
        for field, expressions in questions:
            for expression in dict.fromkeys(expressions):
                characters = len(expression) + sum(len(each.expression) for each in batch)
                if len(batch) >= size or characters > _MAX_CHARACTERS:
                    await self._answer(batch)
                    batch = []
                if expression not in self._counts:
                    batch.append(_Question(field, expression))
        await self._answer(batch)

    async def ask_about(self, field: Field, *expressions: str) -> bool:
        """Asks about one field, and returns whether its counts have come."""
        await self.ask([(field, expressions)])
        return self.knows(field)

    async def _answer(self, questions: Sequence[_Question]) -> None:
        """Sends the questions together. If some field is in the way, it is found and left out."""
        questions = [each for each in questions if self.knows(each.field)]
        if not questions:
            return
        fields = list(dict.fromkeys(each.field for each in questions if each.field))
        failure = None
        try:
            if await self._send(questions):
                return
            reason = _HIDDEN
        except RequestError as error:
            reason = _lasting_reason(error)
            if not reason:
                # A count for no field would pass for 0, and a tenant that is busy is left alone.
                if not fields or not _may_be_of_one_table(error):
                    raise
                reason = clip(error.message, 200)
                failure = error
            if blamed := untranslatable.fields_named(error, [field.name for field in fields]):
                self._skip([field for field in fields if field.name in blamed], reason, failure)
                await self._answer(questions)
                return
        if len(questions) == 1:
            self._skip(fields, reason, failure)
            if not fields:
                self._counts[questions[0].expression] = 0
            return
        # A provider that takes no subquery in a Select still gives one count at a time.
        middle = len(questions) // 2
        await self._answer(questions[:middle])
        await self._answer(questions[middle:])

    async def _send(self, questions: Sequence[_Question]) -> bool:
        """Returns False if the counts are worthless, because they depend on values that a dump has masked."""
        with child_call() as child:
            counts = await self._read([each.expression for each in questions])
            if any(gap.code == HIDDEN_VALUES for gap in child.gaps):
                child.gaps.clear()
                child.warnings.clear()
                return False
        self.partial_tables.update(gap.table for gap in child.gaps if isinstance(gap, DumpGap))
        for question, count in zip(questions, counts, strict=True):
            self._counts[question.expression] = count
        return True

    async def _read(self, expressions: Sequence[str]) -> list[int]:
        if len(expressions) == 1:
            counts = [await self._inspection.scalar(expressions[0])]
        else:
            # SQL Server takes no subquery inside an aggregate, so the counts hang on any one row.
            columns = ", ".join(f"N{index} = {each}" for index, each in enumerate(expressions))
            one_row = f"{build.source(self._inspection.table.name)}.Take(1)"
            rows = await self._inspection.rows(f"{one_row}.Select(one => new {{ {columns} }})", take=1)
            counts = [member(rows[0] if rows else {}, f"N{index}") for index in range(len(expressions))]
        if any(type(count) is not int for count in counts):
            raise ToolError("unexpected_response", "The tenant's reply lacks counts that were asked for. Ask again.")
        return counts

    def _skip(self, fields: Iterable[Field], reason: str, failure: RequestError | None) -> None:
        for field in fields:
            self._skipped.add(field)
            self._inspection.skip(field, reason, failure)


def _lasting_reason(error: RequestError) -> str:
    """Says why a query can never be answered, or nothing if that is not known."""
    if error.code == "not_in_dump":
        # The first line names the entity, and the command that dumps it.
        return error.message.partition("\n")[0]
    if untranslatable.is_about_a_field(error) or untranslatable.is_unsupported(error):
        return f"The tenant cannot query it ({clip(error.cause, 160)})."
    return ""


def _may_be_of_one_table(error: RequestError) -> bool:
    """Returns True for an error that one broken or forbidden table could give, while the others answer."""
    statuses = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.INTERNAL_SERVER_ERROR)
    return error.endpoint != "token" and error.http["status"] in statuses and not causes.is_passing(error.cause)
