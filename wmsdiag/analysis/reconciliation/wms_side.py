"""Sums an entity's rows by key, and finds out whether those were all its rows.

The tenant is asked to sum, which takes one request. If it cannot, or has too many keys, or its groups do not add up to
its count, the rows themselves are read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from wmsdiag.analysis.reconciliation import spellings
from wmsdiag.analysis.reconciliation.file_side import FileSide
from wmsdiag.analysis.reconciliation.ledger import Ledger, Number, Side, key_of
from wmsdiag.base.calls import child_call, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import Numeral, clip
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


@dataclass(frozen=True)
class Selection:
    """The rows to compare, and the fields by which they are compared."""

    table: Table
    conditions: Sequence[Condition]
    keys: Sequence[Field]
    values: Sequence[Field]


class WmsSide:
    """Adds the rows that are read to a ledger that has the file's. It is false if there were none."""

    def __init__(self, selection: Selection, ledger: Ledger) -> None:
        self.selection = selection
        self.ledger = ledger
        self.totals: list[Number] = [0] * len(selection.values)
        self.rows = 0
        # The values that are masked, so that their sums mean nothing.
        self.hidden: set[Field] = set()

    def __bool__(self) -> bool:
        return bool(self.rows)

    def add_keys(self, columns: Sequence[Sequence[Any]], numbers: Sequence[Sequence[Number]]) -> None:
        spelt = map(spellings.of_rows, self.selection.keys, columns)
        self.ledger.add(Side.WMS, map(key_of, zip(*spelt, strict=True)), numbers)
        for index, column in enumerate(numbers):
            self.totals[index] += sum(column)

    def add_rows(self, columns: list[list[Any]]) -> None:
        """Adds a page of rows, which has a column for each key and then for each value."""
        keys = len(self.selection.keys)
        self.add_keys(columns[:keys], list(map(self.numbers, self.selection.values, columns[keys:])))
        self.rows += len(columns[0])

    def numbers(self, field: Field, values: Sequence[Any]) -> list[Number]:
        kind = kind_of(field.data_type)
        try:
            numbers = [value if type(value) is int else _number(kind, value) for value in values]
        except (ArithmeticError, TypeError, ValueError):
            raise ToolError("invalid_argument", f"values: not every {field.name} is a number.") from None
        # A mask hides a whole field, while one real sum may well look like a pseudonym.
        if any(numbers) and all(is_pseudonym(int(number)) for number in numbers if number):
            self.hidden.add(field)
        return numbers


async def read_wms_side(client: Client, selection: Selection, file: FileSide, now: Callable[[], float]) -> WmsSide:
    """Reads the sums, and adds a gap if rows may be missing."""
    counted = await _count(client, selection)
    obstacle = f"have more than {MAX_GROUPS:,} keys"
    # A filter on an enumeration may take a second reading.
    file.ledger.clear(Side.WMS)
    side = WmsSide(selection, file.ledger)
    # The file's keys tell how many to expect.
    if file.key_count <= MAX_GROUPS or counted > MAX_ROWS:
        try:
            if await _add_sums_of_tenant(client, side, counted):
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

    def keep(columns: list[list[Any]]) -> None:
        side.add_rows(columns)
        # MAX_ROWS bounds the reading, so each page has a timeout of its own.
        current_call.get().started = now()

    fields = [*selection.keys, *selection.values]
    await read_selection(client, selection.table, selection.conditions, fields, keep, counted=counted)
    return side


async def _add_sums_of_tenant(client: Client, side: WmsSide, counted: int) -> bool:
    """Adds nothing, and returns False, unless the groups are shown to hold all the rows."""
    selection = side.selection
    summed = [field for field in selection.values if _is_summed_exactly(field)]
    # Rows are grouped by any other value too, which is then multiplied by the number of rows.
    grouped = [*selection.keys, *(field for field in selection.values if field not in summed)]
    expression = build.group_sums(selection.table, selection.conditions, grouped, summed)
    with child_call() as attempt, as_part_of_the_whole():
        groups = await client.rows(expression, take=MAX_GROUPS + 1, fields=["Rows"])
        if not all(isinstance(gap, DumpGap) for gap in attempt.gaps) or len(groups) > MAX_GROUPS:
            attempt.gaps.clear()
            attempt.warnings.clear()
            return False
    rows = list(map(rows_in, groups))
    if sum(rows) != counted:
        fewest, most = sorted((counted, await _count(client, selection)))
        if not fewest <= sum(rows) <= most:
            return False

    columns = [subqueries.values_in(groups, f"Group{index}") for index in range(len(grouped))]
    if len(set(zip(*(map(str, column) for column in columns), strict=True))) < len(groups):
        return False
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
    side.rows = sum(rows)
    return True


def _is_summed_exactly(field: Field) -> bool:
    """A database's sum of floats is rounded, and SQL Server cannot sum a subquery, which a linked field is."""
    return kind_of(field.data_type) in (Kind.INTEGER, Kind.DECIMAL) and not isinstance(field, LinkedField)


async def _count(client: Client, selection: Selection) -> int:
    return int(await client.scalar(build.count(selection.table, selection.conditions)))


def _number(kind: Kind, value: float | str | None) -> Number:
    if value is None or value == "":
        return 0
    if kind is Kind.DECIMAL and type(value) is Numeral:
        return Decimal(value.spelling)
    if kind is Kind.SINGLE:
        value = shortest_single(single(float(value)))
    elif kind is Kind.DOUBLE:
        # .NET and spreadsheets show 15 digits. Any more are the noise of binary fractions.
        value = f"{float(value):.15g}"
    number = Decimal(str(value))
    return int(number) if number == int(number) else number
