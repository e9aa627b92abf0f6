"""The planted troubles are really in the rows, and the judge of the checks notices answers that were tampered with."""

import pytest

from tests.simulator.case import Case
from tests.simulator.judges.checks import ADMITTED, FALSE_IF_HEALTHY, HEALTHY, JUDGE
from tests.simulator.runner import run_judge
from tests.simulator.tampering import PLAIN, tamper
from tests.simulator.troubles.findings import CALL, COUNT, FIELD
from tests.simulator.troubles.model import LOG_CHECKS, ROW_CHECKS, draw_operation
from tests.simulator.troubles.shifts import DAY
from tests.simulator.verdicts import Ruling, Tally, Verdict, right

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


@pytest.mark.parametrize("traits", [PLAIN, EVERY_TROUBLE], ids=["healthy", "troubled"])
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


def rules_by_ruling(traits, seed=SEED):
    rules = {ruling: set() for ruling in Ruling}
    for verdict in run_judge(JUDGE, seed, frozenset(traits)).verdicts:
        rules[verdict.ruling].add(verdict.rule)
    return rules


def test_true_answers_find_each_kind_of_trouble():
    rules = rules_by_ruling(EVERY_TROUBLE)

    assert rules[Ruling.RIGHT] >= {*ROW_CHECKS, *LOG_CHECKS}
    assert not rules[Ruling.WRONG] | rules[Ruling.MISSED] | rules[Ruling.FALSE]


def test_the_judge_notices_each_way_of_tampering_with_a_finding(monkeypatch):
    def falsify(result):
        items = {item["check"]: item for item in result["items"]}
        del items["stopped"]
        items["new_errors"]["count"] += 1
        items["orphans"]["field"] = "Quantity"
        items["slower"]["check"] = "new_errors"
        items["negatives"]["call"] = {"tool": "query_wms_entities", "arguments": {"entity_type": "Product"}}
        return {"items": list(items.values())}

    tamper(monkeypatch, "run_checks", falsify)
    rules = rules_by_ruling(EVERY_TROUBLE)

    assert rules[Ruling.WRONG] == {COUNT, FIELD, CALL}
    assert rules[Ruling.MISSED] == {"stopped", "slower"}
    assert rules[Ruling.FALSE]


def test_a_call_that_leaves_out_a_planted_row_is_wrong(monkeypatch):
    tamper(monkeypatch, "query_wms_entities", lambda result: {"items": result["items"][1:]})
    tamper(monkeypatch, "run_checks", lambda result: {"items": [each | {"count": 1} for each in result["items"]]})

    assert rules_by_ruling({"troubled", "negatives"})[Ruling.WRONG] == {CALL}


def test_a_partial_dump_that_passes_for_checked_is_wrong(monkeypatch):
    # This trait makes a partial dump of the first seed.
    assert not rules_by_ruling({"source"}, seed=1)[Ruling.WRONG]
    tamper(monkeypatch, "run_checks", lambda _: {"not_checked": []})
    assert rules_by_ruling({"source"}, seed=1)[Ruling.WRONG] == {ADMITTED}


@pytest.mark.parametrize(("missed", "false", "is_met"), [(1, 1, True), (2, 1, False), (1, 2, False)])
def test_a_run_fails_under_either_target(missed, false, is_met):
    tally = Tally()
    tally.add(7, [right("stuck")] * 9 + [Verdict(Ruling.MISSED, "orphans", "a link")] * missed, 0)
    tally.add(8, [right(HEALTHY)] * 2 + [Verdict(Ruling.FALSE, FALSE_IF_HEALTHY, "a ledger")] * false, 0)

    lines, meets_targets = JUDGE.measure(tally)

    assert meets_targets == is_met
    assert "seed 7: MISSED orphans: a link" in lines
    assert "seed 8: FALSE in a healthy warehouse: a ledger" in lines
