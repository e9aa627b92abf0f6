"""The ways in which one server differs from another that has the same rows."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from uuid import UUID

from tests.simulator.tenant.database import Database


@dataclass
class Habits:
    """The defaults are those of a server that never surprises."""

    database: Database = field(default_factory=Database)
    # The most rows that a reply has, however many were asked for.
    page_cap: int | None = None
    # True if any page may end early, after at least one row.
    has_short_pages: bool = False
    # True if rows that an order does not tell apart come in another order each time.
    shuffles_ties: bool = False
    ignores_paging_parameters: bool = False
    omits_nulls: bool = False
    sends_enum_names: bool = False
    # True if a time with a `sent_in_zone` is written as /Date(1787562900000+0200)/.
    sends_microsoft_dates: bool = False
    # The numbers of the request that finds the server busy, and of the one before which the token expires.
    busy_at: int | None = None
    token_expires_at: int | None = None
    # What answers with status 500: "scalar", "search", "rows of ENTITY" or "fields of ENTITY".
    failing: set = field(default_factory=set)

    def cell_json(self, column, value):
        """Returns a value as Json.NET writes it. `column` is None for a computed value."""
        if value is not None and column and column.members and not self.sends_enum_names:
            return column.members.index(value)
        if isinstance(value, datetime):
            return self._time_text(column, value)
        if isinstance(value, UUID):
            return str(value)
        if isinstance(value, Decimal):
            return float(value)
        return value

    def row_json(self, columns, row):
        """Returns a row as it is sent. `columns` has the column of each name in it, or those of a row in it."""
        cells = {}
        for name, column in columns.items():
            if isinstance(column, dict):
                cells[name] = self.row_json(column, row[name])
            elif row[name] is not None or not self.omits_nulls:
                cells[name] = self.cell_json(column, row[name])
        return cells

    def _time_text(self, column, time):
        if column.sent_in_zone and time.year > 1970:
            time = time.replace(tzinfo=column.sent_in_zone)
            if self.sends_microsoft_dates:
                return f"/Date({round(time.timestamp() * 1000)}{time.strftime('%z')[:5]})/"
        whole_seconds = time.isoformat(timespec="seconds")
        fraction = f".{time.microsecond:06}".rstrip(".0")
        offset = "Z" if column.storage == "timestamptz" else whole_seconds[19:25]
        return whole_seconds[:19] + fraction + offset


def draw_database(case):
    provider = case.pick("provider", ["plain", "ef6", "ef6", "efcore", "efcore", "nhibernate"])
    if provider == "plain":
        return Database()
    if provider == "efcore":
        return Database(provider, is_linguistic=case.has("linguistic_order", 0.7))
    collation = case.pick("collation", ["binary", "CS_AS", "CI_AS", "CI_AS", "CI_AS", "CI_AI"])
    return Database(
        provider,
        is_linguistic=collation != "binary",
        ignores_case=collation.startswith("CI"),
        ignores_accents=collation.endswith("AI"),
        computes_text=not case.has("no_computed_text", 0.1),
    )


def draw_habits(case):
    """Draws the habits of a server whose endpoints all work."""
    return Habits(
        database=draw_database(case),
        page_cap=case.pick("page_cap", [None] * 9 + [1, 2, 3, 5, 9, 10, 25]),
        has_short_pages=case.has("short_pages", 0.1),
        shuffles_ties=case.has("shuffled_ties", 0.5),
        ignores_paging_parameters=case.has("ignored_paging_parameters", 0.3),
        omits_nulls=case.has("omitted_nulls", 0.15),
        sends_enum_names=case.has("enum_names", 0.5),
        busy_at=case.pick("busy_at_request", [None] * 25 + [2, 4, 9, 20]),
        token_expires_at=case.pick("token_expires_at_request", [None] * 25 + [3, 5, 11, 30]),
    )
