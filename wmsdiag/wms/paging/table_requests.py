"""The requests by which a whole table is read, and its reading checked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Literal

from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object
from wmsdiag.linq import build
from wmsdiag.linq.tables import IDENTIFIER, Table
from wmsdiag.wms.client import Client
from wmsdiag.wms.coverage import reading_whole_table
from wmsdiag.wms.network import is_refusal

Direction = Literal["asc", "desc"]


@dataclass(frozen=True)
class TableRequests:
    """Sends the requests about one table. They sort by its key, or with `is_keyless` by all its fields."""

    client: Client
    table: Table
    # Each request is sent inside this, which can give it a timeout of its own.
    step: Callable[[], AbstractContextManager[object]]

    async def page(self, expression: str, *, take: int, skip: int, optional: Sequence[str] = ()) -> list[Object]:
        with self.step(), as_part_of_the_whole():
            return await self.client.page(
                expression, take=take, skip=skip, fields=self.table.field_names, optional=optional
            )

    async def page_at(self, skip: int, take: int, *, is_keyless: bool, direction: Direction = "asc") -> list[Object]:
        fields = build.key_of(self.table)
        if is_keyless:
            fields = build.sortable_fields(self.table)
        names = [field.name for field in fields if IDENTIFIER.fullmatch(field.name)]
        expression = build.rows(self.table, (), [f"{name} {direction}" for name in names])
        return await self.page(expression, take=take, skip=skip, optional=names if is_keyless else ())

    async def first_row(self, direction: Direction, *, is_keyless: bool) -> list[Object]:
        """Returns the row that comes first in this direction, or none if the tenant has none or will not say."""
        try:
            return await self.page_at(0, 1, is_keyless=is_keyless, direction=direction)
        except RequestError as error:
            if not is_refusal(error):
                raise
            return []

    async def has_at_most(self, rows: int, *, is_keyless: bool) -> bool:
        """Returns whether the tenant shows that it has no row after so many."""
        try:
            return not await self.page_at(rows, 1, is_keyless=is_keyless)
        except RequestError as error:
            if not is_refusal(error):
                raise
            return False

    async def count(self) -> int | None:
        """Returns the tenant's count of the rows, or None if it will not give one."""
        try:
            with self.step():
                return int(await self.client.scalar(build.count(self.table, ())))
        except RequestError as error:
            if error.endpoint == "token":
                raise
            return None


@contextmanager
def as_part_of_the_whole() -> Iterator[None]:
    previous = reading_whole_table.set(True)
    try:
        yield
    finally:
        reading_whole_table.reset(previous)
