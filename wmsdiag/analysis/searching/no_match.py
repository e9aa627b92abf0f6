"""Explains why some filters match no row: which is to blame, and which values its field does have.

Its queries get a third of the profile's timeout. If they fail, the empty answer stands, with a warning. A cassette that
lacks them replays without the values.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from wmsdiag.analysis.searching import field_values
from wmsdiag.base.calls import Call, child_call, current_call
from wmsdiag.base.errors import RequestError, ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition, Filter
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms import untranslatable
from wmsdiag.wms.client import Client
from wmsdiag.wms.coverage import DumpGap
from wmsdiag.wms.date_filters import in_rows_time
from wmsdiag.wms.enumerations import read_filtered
from wmsdiag.wms.statistics import ValueCount, commonest_values

T = TypeVar("T")

# The filters of so many fields are tried, and the values of so many are listed.
_MAX_TRIED = 5
_MAX_LISTED = 2


async def why_no_match(client: Client, table: Table, filters: Sequence[Filter], redact: Callable[[str], str]) -> str:
    """Returns some sentences on filters that have matched nothing, or none if there is nothing to add.

    The empty answer is right without them. So they get a third of the call's time, and a failure is only a warning.
    """
    inquiry = _Inquiry(client, table, filters, redact)
    failure = None
    with child_call() as child:
        child.started -= client.profile.timeout * 2 / 3
        try:
            await inquiry.run()
        except ToolError as error:
            if not _is_to_be_expected(error):
                failure = error.message
        if doubts := [gap for gap in child.gaps if not isinstance(gap, DumpGap)]:
            failure = doubts[0].text
            inquiry.sentences.clear()
        # These would seem to be about the answer.
        child.gaps.clear()
        child.warnings.clear()
    if failure is not None:
        text = f"No row matches, but the reason could not be looked into. {clip(failure, 200)}"
        current_call.get().warn("no_match_unexplained", text)
    return " ".join(dict.fromkeys(inquiry.sentences))


def _is_to_be_expected(error: ToolError) -> bool:
    """Returns True for a column that cannot be grouped, and for an earlier release's cassette, which has no values."""
    if isinstance(error, RequestError):
        return untranslatable.is_about_a_field(error)
    return error.code == "cassette_miss"


class _Inquiry:
    """Tries filters alone and without each other. The filters on one field, such as a range, count as one."""

    def __init__(self, client: Client, table: Table, filters: Sequence[Filter], redact: Callable[[str], str]) -> None:
        self.sentences: list[str] = []
        self._client = client
        self._table = table
        self._filters = filters
        self._redact = redact
        self._by_field: dict[Field, list[Filter]] = {}
        # For each field whose values are worth listing: the filter that names some.
        self._naming: dict[Field, Filter] = {}
        for each in filters:
            field = table.field(each.field)
            self._by_field.setdefault(field, []).append(each)
            if field_values.is_worth_listing(table, each):
                self._naming.setdefault(field, each)
        self._counts: list[tuple[Sequence[Filter], int]] = []

    async def run(self) -> None:
        for field, filters in self._by_field.items():
            if sum(each.operator == "eq" for each in filters) > 1:
                self.sentences.append(f"All filters on {field.name} must hold. For any of some values, give a list.")
        is_alone = len(self._by_field) == 1
        blamed = []
        for field in list(self._naming)[:_MAX_TRIED]:
            if is_alone or not await self._count(self._by_field[field]):
                blamed.append(field)
        if blamed and not is_alone:
            self.sentences.append(f"Even alone, no row passes the filter on {_names(blamed, ', or that on ')}.")
        for field in blamed[:_MAX_LISTED]:
            self.sentences.append(await self._all_values(field))
        if not blamed and not is_alone:
            await self._leave_out_each()

    async def _all_values(self, field: Field) -> str:
        values = await self._values(field, [])
        filter_ = self._naming[field]
        # A partial dump may lack the very value.
        where = " in the dump" if current_call.get().has_read_dump else ""
        if not values:
            return f"{self._table.name} has no rows{where}."
        if len(values) <= field_values.FEW:
            listed = field_values.listed(values, filter_, self._redact, field_values.FEW)
            return f"Rows{where} have these values of {field.name}: {listed}."
        nearest = await field_values.nearest(self._client, self._table, filter_, values, self._redact)
        return f"{field.name} has many values{where}. The nearest found: {nearest}."

    async def _leave_out_each(self) -> None:
        """Says which filters the rows that pass all the others fail."""
        for field in list(self._by_field)[:_MAX_TRIED]:
            others = [each for each in self._filters if each not in self._by_field[field]]
            if field in self._naming:
                if values := await self._values(field, others):
                    listed = field_values.listed(values, self._naming[field], self._redact, field_values.MAX_NEAREST)
                    self.sentences.append(f"Without the filter on {field.name} there are rows, which have {listed}.")
            elif count := await self._count(others):
                self.sentences.append(f"Without the filter on {field.name}, the count is {count:,}.")
        if not self.sentences:
            tried = _names(list(self._by_field)[:_MAX_TRIED], " or ")
            self.sentences.append(f"Leaving out just one of the filters on {tried} gives no row either.")

    async def _count(self, filters: Sequence[Filter]) -> int:
        for asked, known in self._counts:
            if asked == filters:
                return known

        count: int = await self._ask(filters, lambda sent: self._client.scalar(build.count(self._table, sent)))
        self._counts.append((filters, count))
        return count

    async def _values(self, field: Field, filters: Sequence[Filter]) -> list[ValueCount]:
        """Returns the commonest values among the rows that pass some filters: one over MAX_READ if there are more."""

        async def send(conditions: Sequence[Condition]) -> list[ValueCount]:
            take = field_values.MAX_READ + 1
            return (await commonest_values(self._client, self._table, field, take=take, conditions=conditions)).values

        return await self._ask(filters, send)

    async def _ask(self, filters: Sequence[Filter], send: Callable[[Sequence[Condition]], Awaitable[T]]) -> T:
        """Sends a query with some filters, in the same terms as the caller's own query had them."""
        attempts: list[Call] = []

        async def read(conditions: Sequence[Condition]) -> T:
            conditions = await in_rows_time(self._client, self._table, conditions)
            with child_call() as attempt:
                attempts.append(attempt)
                return await send(conditions)

        try:
            return await read_filtered(self._client, self._table, filters, read)
        except ToolError as error:
            # A cassette that has the start of a query is not merely an old one.
            if error.code == "cassette_miss" and any(attempt.interactions for attempt in attempts):
                raise ToolError("unexpected_response", "A reply led to a request that the cassette lacks.") from None
            raise


def _names(fields: Sequence[Field], separator: str) -> str:
    return separator.join(field.name for field in fields)
