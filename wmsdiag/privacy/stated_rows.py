"""Applies the policy to the rows that a scenario states, so that they still match the rows of its recording."""

from collections.abc import Sequence
from typing import Any

from wmsdiag.base.jsontext import Object
from wmsdiag.linq.origins import Home
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.queries import homes_in, origins_in, tables_in


class StatedRows:
    """The rows stated for one call, which may never have come."""

    def __init__(self, policy: Policy, expressions: Sequence[str]) -> None:
        self._policy = policy
        self._tables = tables_in(expressions)
        # The query for the answer reads every table that the small ones around it do.
        for_rows = [each for each in expressions if not each.endswith(".Count()")]
        self._main = sorted(for_rows, key=lambda each: (len(tables_in([each])), len(each)))[-1:]
        self._homes = homes_in(self._main)

    def hidden(self, rows: Any) -> Any:
        """Hides the values of some rows or of one, also where the scenario says by `ne` that they must not come."""
        if isinstance(rows, dict) and rows.keys() == {"ne"}:
            return {"ne": self.hidden(rows["ne"])}
        if isinstance(rows, list):
            return [self._row(row) for row in rows]
        return self._policy.field("", rows, self._tables)

    def _row(self, row: Any) -> Any:
        if not isinstance(row, dict):
            return self._policy.rows([row], self._tables)[0]
        hidden = dict(row)
        own: Object = {}
        for key, value in row.items():
            if linked := self._linked(key):
                name, tables = linked
                hidden[key] = self._policy.rows([{name: value}], tables)[0][name]
            else:
                own[key] = value
        homes = {}
        if len(tables_in(self._main)) > 1:
            rest = self._homes.get("") or Home(tables_in(self._main)[:1], is_row=False)
            for key in own:
                name = key.partition(".")[0].casefold()
                homes[name] = self._homes.get(name, rest._replace(is_row=False))
        [own] = self._policy.rows([own], self._tables, homes=homes)
        return hidden | own if own.keys() <= row.keys() else own

    def _linked(self, key: str) -> tuple[str, tuple[str, ...]] | None:
        """Returns the field that a column such as Customer.Name was read from, with the tables that may have it."""
        first, _, last = key.casefold().partition(".")
        if not last or first in self._homes:
            return None
        name = ""
        tables: list[str] = []
        for column, fields in origins_in(self._main).items():
            home = self._homes.get(column.casefold())
            for field in fields:
                if home and field.casefold() == last.rpartition(".")[2]:
                    name = field
                    tables += home.tables
        if not name:
            return None
        # The first table has it only if a link leads back there.
        others = [table for table in tables if table != tables_in(self._main)[0]]
        return name, tuple(dict.fromkeys(others or tables))
