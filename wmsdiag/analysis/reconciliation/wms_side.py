"""Sums an entity's rows by key, and finds out whether those were all its rows.

The tenant is asked to sum, which takes one request. If it cannot, or has too many keys, or its groups do not add up to
its count, the rows themselves are read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from wmsdiag.analysis.reconciliation import spellings
from wmsdiag.analysis.reconciliation.ledger import Ledger, Number
from wmsdiag.base.calls import child_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.engine.cells import shortest_single, single
from wmsdiag.linq import build, subqueries
from wmsdiag.linq.build import Condition
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, LinkedField, Table
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.wms.client import Client
from wmsdiag.wms.coverage import HIDDEN_VALUES, DumpGap
from wmsdiag.wms.network import is_refusal
from wmsdiag.wms.paging.selections import read_selection
from wmsdiag.wms.paging.table_requests import as_part_of_the_whole
from wmsdiag.wms.statistics import rows_in

# The tenant groups all the rows again for each page of groups, so they are asked for in one.
MAX_GROUPS = 50_000
MAX_ROWS = 1_000_000
# Every pseudonym of a number is below this.
_LEAST_REAL_NUMBER = -(10**9)


@dataclass(frozen=True)
class Selection:
    """The rows to compare, and the fields by which they are compared."""

    table: Table
    conditions: Sequence[Condition]
    keys: Sequence[Field]
    values: Sequence[Field]


class WmsSide:
    """The sums of the rows read. It is false if there were none."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.ledger = Ledger(len(selection.values))
        # The values of which some are masked, so that their sums mean nothing.
        self.hidden: set[Field] = set()

    def __bool__(self) -> bool:
        return bool(self.ledger.wms_rows)

    def add_keys(self, columns: Sequence[Sequence[Any]], numbers: Sequence[Sequence[Number]]) -> None:
        spelt = map(spellings.of_rows, self.selection.keys, columns)
        self.ledger.add_wms(zip(*spelt, strict=True), numbers)

    def add_rows(self, columns: list[list[Any]]) -> None:
        """Adds a page of rows, which has a column for each key and then for each value."""
        keys = len(self.selection.keys)
        self.add_keys(columns[:keys], list(map(self.numbers, self.selection.values, columns[keys:])))
        self.ledger.wms_rows += len(columns[0])

    def numbers(self, field: Field, values: Sequence[Any]) -> list[Number]:
        kind = kind_of(field.data_type)
        try:
            numbers = [value if type(value) is int else _number(kind, value) for value in values]
        except (ArithmeticError, TypeError, ValueError):
            raise ToolError("invalid_argument", f"values: not every {field.name} is a number.") from None
        if min(numbers, default=0) < _LEAST_REAL_NUMBER and any(map(is_pseudonym, values)):
            self.hidden.add(field)
        return numbers


async def read_wms_side(client: Client, selection: Selection, file_keys: int) -> WmsSide:
    """Reads the sums, and adds a gap if rows may be missing. The number of the file's keys says what to expect."""
    counted = await _count(client, selection)
    obstacle = f"have more than {MAX_GROUPS:,} keys"
    if file_keys <= MAX_GROUPS or counted > MAX_ROWS:
        try:
            if (side := await _summed_by_tenant(client, selection, counted)) is not None:
                return side
            obstacle += ", or keep changing"
        except RequestError as error:
            if error.code == "not_in_dump" or not is_refusal(error):
                raise
            obstacle = f"cannot be summed by the tenant ({clip(error.cause or error.message, 200)})"
    if counted > MAX_ROWS:
        raise ToolError(
            "invalid_argument",
            f"The {counted:,} rows of {selection.table.name} {obstacle}, and at most {MAX_ROWS:,} are read one by "
            "one. Add filters, and compare one part at a time.",
        )
    side = WmsSide(selection)
    fields = [*selection.keys, *selection.values]
    await read_selection(client, selection.table, selection.conditions, fields, side.add_rows, counted=counted)
    return side


async def _summed_by_tenant(client: Client, selection: Selection, counted: int) -> WmsSide | None:
    """Returns None unless the groups are shown to hold all the rows."""
    summed = [field for field in selection.values if _is_summed_exactly(field)]
    # Rows are grouped by any other value too, which is then multiplied by the number of rows.
    grouped = [*selection.keys, *(field for field in selection.values if field not in summed)]
    expression = build.group_sums(selection.table, selection.conditions, grouped, summed)
    with child_call() as attempt, as_part_of_the_whole():
        groups = await client.rows(expression, take=MAX_GROUPS + 1, fields=["Rows"])
        if not all(isinstance(gap, DumpGap) for gap in attempt.gaps) or len(groups) > MAX_GROUPS:
            attempt.gaps.clear()
            attempt.warnings.clear()
            return None
    rows = list(map(rows_in, groups))
    if sum(rows) != counted:
        fewest, most = sorted((counted, await _count(client, selection)))
        if not fewest <= sum(rows) <= most:
            return None

    columns = [subqueries.values_in(groups, f"Group{index}") for index in range(len(grouped))]
    if len(set(zip(*(map(str, column) for column in columns), strict=True))) < len(groups):
        return None
    side = WmsSide(selection)
    numbers = []
    for field in selection.values:
        if field in summed:
            sums = subqueries.values_in(groups, f"Sum{summed.index(field)}")
            if None in sums and any(gap.code == HIDDEN_VALUES for gap in attempt.gaps):
                side.hidden.add(field)
            numbers.append(side.numbers(field, sums))
        else:
            each = side.numbers(field, columns[grouped.index(field)])
            numbers.append([number * times for number, times in zip(each, rows, strict=True)])
    side.add_keys(columns[: len(selection.keys)], numbers)
    side.ledger.wms_rows = sum(rows)
    return side


def _is_summed_exactly(field: Field) -> bool:
    """A database's sum of floats is rounded, and SQL Server cannot sum a subquery, which a linked field is."""
    return kind_of(field.data_type) in (Kind.INTEGER, Kind.DECIMAL) and not isinstance(field, LinkedField)


async def _count(client: Client, selection: Selection) -> int:
    return int(await client.scalar(build.count(selection.table, selection.conditions)))


# Quantities repeat, and equal ones then share their memory.
@lru_cache(maxsize=65_536)
def _number(kind: Kind, value: float | str | None) -> Number:
    if value is None or value == "":
        return 0
    if kind is Kind.SINGLE:
        value = shortest_single(single(float(value)))
    elif kind is Kind.DOUBLE:
        # .NET and spreadsheets show 15 digits. Any more are the noise of binary fractions.
        value = f"{float(value):.15g}"
    number = Decimal(str(value))
    return int(number) if number == int(number) else number
