"""Tables whose rows have a state and an age, for the checks `stuck` and `failed`."""

from datetime import datetime, timedelta

from tests.fixtures.tenants.parts import table

# The time in a simulated workspace: noon on a Monday.
NOW = datetime(2026, 8, 24, 12)
DAY = 24


def ago(hours):
    return (NOW - timedelta(hours=hours)).replace(microsecond=0).isoformat()


def spread(state, count, newest, oldest):
    """Returns rows of one state and their ages in hours, evenly from the newest to the oldest."""
    return [(state, newest + (oldest - newest) * n / max(count - 1, 1)) for n in range(count)]


def work(name, *groups, state="Status", dates="CreatedAt:DateTime", cells=lambda state, age: [ago(age)]):
    """Makes a table of groups of states and ages. The ids start at 1, so the rows of the first group have the least."""
    rows = [row for group in groups for row in group]
    made = [(n, f"R-{n}", row[0], *cells(*row)) for n, row in enumerate(rows, 1)]
    return table(name, f"Id:Int32* Code {state} {dates}", *made)


def first(count):
    return list(range(1, count + 1))
