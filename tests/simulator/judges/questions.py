"""Random questions about one table, and their true answers, which are worked out without any C#."""

import operator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from tests.simulator.tenant.tables import Column

COMPARISONS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}
TEXT_TESTS = {"contains": operator.contains, "starts_with": str.startswith, "ends_with": str.endswith}


@dataclass(frozen=True)
class Condition:
    """A filter. Its value is as the table has it, and a list for `in`."""

    column: Column
    op: str
    value: object

    def argument(self, habits):
        """Returns it as a user would write it, who copies values from the rows that the tenant sent."""
        if self.op == "in":
            value = [habits.cell_json(self.column, each) for each in self.value]
        else:
            value = habits.cell_json(self.column, self.value)
        return {"field": self.column.name, "op": self.op, "value": value}

    def holds(self, database, row):
        cell = row[self.column.name]
        if self.op == "in":
            return database.key(cell) in [database.key(each) for each in self.value]
        if self.op in ("eq", "ne"):
            return (database.key(cell) == database.key(self.value)) == (self.op == "eq")
        if cell is None:
            return False
        if self.op in TEXT_TESTS:
            return TEXT_TESTS[self.op](database.folded(cell), database.folded(self.value))
        return COMPARISONS[self.op](database.key(cell), database.key(self.value))


@dataclass(frozen=True)
class Question:
    """Asks for the rows of a table that pass some conditions, perhaps in the order of a column."""

    conditions: list
    order: Column | None = None
    is_descending: bool = False

    def arguments(self, table, habits):
        return {"entity_type": table.name, "filters": [each.argument(habits) for each in self.conditions]}

    @property
    def order_by(self):
        if self.order is None:
            return None
        return [f"{self.order.name} desc" if self.is_descending else self.order.name]

    def rows(self, table, database):
        rows = [row for row in table.rows if all(each.holds(database, row) for each in self.conditions)]
        return sorted(rows, key=lambda row: self.rank(database, row), reverse=self.is_descending)

    def rank(self, database, row):
        """Returns what decides a row's place. Rows of equal rank may come in any order."""
        if self.order is None:
            return ()
        return database.sort_key(database.key(row[self.order.name]))


def draw_question(random, table):
    columns = [column for column in table.columns if column.storage not in ("computed", "jsonb")]
    conditions = []
    for _ in range(random.choice([0, 1, 1, 1, 1, 2])):
        conditions.append(draw_condition(random, table, _draw_column(random, table, columns)))
    if random.random() < 0.5:
        return Question(conditions)
    # Nothing in the Metadata API says in which order an enumeration's members are.
    sortable = [column for column in columns if not column.members]
    return Question(conditions, _draw_column(random, table, sortable), is_descending=random.random() < 0.5)


def _draw_column(random, table, columns):
    """Draws a column, and more often one that providers and databases disagree about."""
    weights = []
    for column in columns:
        has_null = any(row[column.name] is None for row in table.rows)
        is_delicate = has_null or column.storage or column.members or column.type == "Single"
        weights.append(4 if is_delicate else 1)
    return random.choices(columns, weights)[0]


def draw_condition(random, table, column):
    values = [row[column.name] for row in table.rows]
    value = random.choice(values)
    ops = ["eq", "eq", "ne"]
    if value is None:
        return Condition(column, random.choice(ops), None)
    if column.type == "String":
        value = random.choice([value, value, value.lower(), value.upper()])
        ops += [*TEXT_TESTS, "gt", "le"]
    elif isinstance(value, int | float | Decimal | datetime) and not isinstance(value, bool):
        ops += COMPARISONS
    op = random.choice([*ops, "in"])
    if op == "in":
        return Condition(column, op, [value, random.choice([each for each in values if each is not None])])
    if op in TEXT_TESTS:
        value = value.strip()
        value = {"contains": value[1:4], "starts_with": value[:3], "ends_with": value[-2:]}[op] or value
    return Condition(column, op, value)
