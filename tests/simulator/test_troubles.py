"""The planted troubles are really in the rows that the tenant serves, and a healthy warehouse has none."""

import pytest

from tests.simulator.case import Case
from tests.simulator.troubles.model import LOG_CHECKS, ROW_CHECKS, draw_operation
from tests.simulator.troubles.shifts import DAY

EVERY_TROUBLE = frozenset({"troubled", *ROW_CHECKS, *LOG_CHECKS})
# With no other trait, this seed has a trouble of each kind.
SEED = 26


def things_with_a_sign_of_trouble(operation):
    """Returns the records that plain code finds in the rows of the plainest schema, by check."""
    warehouse = operation.warehouse
    ids = {row["Id"] for table in warehouse.tenant.tables for row in table.rows} | {None}
    found = {check: set() for check in ROW_CHECKS}
    first_with = {}
    for thing in warehouse.records():
        row = warehouse.row(thing)
        entity = warehouse.entities[thing.concept]
        if any(row[link.id.name] not in ids for link in entity.links.values()):
            found["orphans"].add(thing)
        if thing.concept != "movement" and min(row.get("Quantity", 0), row.get("Weight", 0)) < 0:
            found["negatives"].add(thing)
        if thing.state == "failed" or thing.facts.get("error text"):
            found["failed"].add(thing)
        is_passing = thing.state in ("received", "new", "released", "picking", "packed", "waiting", "running", "queued")
        if is_passing and thing.facts["created"] < warehouse.clocks.now - 2 * DAY:
            found["stuck"].add(thing)
        for text in filter(None, (row.get("Code"), thing.facts.get("barcode"), thing.facts.get("reference"))):
            first = first_with.setdefault(text.strip().lstrip("0").upper(), thing)
            if first is not thing:
                found["duplicates"] |= {first, thing}
    return found


@pytest.mark.parametrize("traits", [frozenset(), EVERY_TROUBLE], ids=["healthy", "troubled"])
def test_the_rows_have_exactly_the_planted_troubles(traits):
    operation = draw_operation(Case(SEED, traits))
    planted = {check: set() for check in ROW_CHECKS}
    for trouble in operation.troubles:
        if trouble.check in ROW_CHECKS:
            planted[trouble.check] = set(trouble.things)

    assert {trouble.check for trouble in operation.troubles} == traits - {"troubled"}
    assert things_with_a_sign_of_trouble(operation) == planted


def test_a_seed_always_gives_the_same_rows_and_logs():
    first, again = (draw_operation(Case(SEED)) for _ in range(2))

    assert first.warehouse.tenant.tables == again.warehouse.tenant.tables
    assert first.entries == again.entries
