"""`record --check` on a tenant whose replies keep their shape, and no longer do what the requests ask."""

import json
import re
from datetime import datetime

import pytest

from wmsdiag.demo.tenant import StoredTable
from wmsdiag.engine.collation import USUAL_COLLATIONS, Collation
from wmsdiag.harness import row_orders
from wmsdiag.linq.tables import Field

FIELDS = [
    Field("Id", "Int32", True, True),
    Field("Code", "String", False, True),
    Field("Status", "String", False, True),
    Field("Email", "String", False, False),
    Field("CreatedAt", "DateTime", False, True),
]
OPEN = {"field": "Status", "value": "Open"}
RECENT = {"field": "CreatedAt", "op": "ge", "value": "2026-08-03T00:00:00"}


def rows(**args):
    return {"call": "query_wms_entities", "args": {"entity_type": "Order", "limit": 5, **args}}


def count(*filters):
    return {"call": "count_wms_entities", "args": {"entity_type": "Order", "filters": filters}}


def expression(text):
    return {"call": "call_query_api", "args": {"expression": text}}


@pytest.fixture
def orders(tenant):
    table = []
    for day in range(1, 21):
        status = "Open" if day % 2 else "Shipped"
        row = {"Id": day, "Code": f"SO-{50 - day}", "Status": status, "Email": f"a{day}@b.example"}
        table.append(row | {"CreatedAt": datetime(2026, 8, day)})
    tenant.data.entities = {"Order": StoredTable("Orders", FIELDS, table)}
    return table


@pytest.fixture
def record(orders, cli, write):
    def record(*steps):
        write("scenarios/one.yaml", json.dumps({"steps": steps}))
        cli("record")

    return record


def ignoring(pattern):
    def rule(connection):
        sent = connection.seen.json | {"Take": None}
        connection.seen.body = json.dumps(sent | {"Expression": re.sub(pattern, "", sent["Expression"])}).encode()
        connection.pass_on()

    return rule


def rewriting(pattern, replacement):
    return lambda connection: connection.reply(200, re.sub(pattern, replacement, connection.ask_tenant().text))


HIDDEN_CONDITION = 'Context.Orders.Where(x => x.Status == "Open" && x.Id > 5).Select(x => x.Code)'
LATE_CONDITION = "Context.Orders.Select(x => new { x.Id }).Where(x => x.Id > 5).Take(9)"
WHERE = r"\.Where\(.*?\)(?=\.(OrderBy|Count|Take|Sum))"


@pytest.mark.parametrize(
    ("step", "rule", "cause"),
    [
        (rows(filters=[OPEN]), ignoring(WHERE), "3 of 6 rows of Orders fail the condition on Status"),
        (rows(filters=[OPEN, RECENT]), ignoring(r" && x\.CreatedAt.*?\)"), "fail the condition on CreatedAt"),
        (rows(filters=[OPEN, {"field": "Email", "value": "a3@b.example"}]), ignoring(r' && x.Email == ".*?"'), "Email"),
        (count(OPEN), ignoring(WHERE), "Where"),
        (count(OPEN, RECENT), ignoring(r" && x\.CreatedAt.*?\)"), "1 of 10 rows of Orders fail the condition on Cr"),
        (count(OPEN, RECENT), ignoring(r" && x\.CreatedAt.*?\)(?=\)\.Count)"), "count of Orders is not the number"),
        (expression(HIDDEN_CONDITION), ignoring(r" && x\.Id > 5"), "fail the condition on Id"),
        (expression(LATE_CONDITION), ignoring(WHERE), "it ignores Where"),
        (expression("Context.Orders.Where(x => x.Id > 5).Sum(x => x.Id)"), ignoring(WHERE), "it ignores Where"),
        (rows(order_by=["Code"]), ignoring(r"\.(Order|Then)By\(.*?\)"), "are not sorted by Code, Id"),
        (rows(order_by=["CreatedAt desc"]), ignoring("Descending"), "are not sorted by CreatedAt"),
        (rows(), ignoring(r"\.Take\(\d+\)"), "it ignores Take: 20 items came, and 6 were asked for"),
        (rows(offset=5), ignoring(r"\.Skip\(\d+\)"), "it ignores Skip"),
        (expression("Context.Orders.Select(x => new { x.Code })"), ignoring(r"\.Select\(.*?\)"), "it ignores Select"),
        (rows(), rewriting(r'"Code":".*?"', '"Code":null'), "the required field Code of Orders is null in every row"),
        (rows(), rewriting(r"2026-08-(\d\d)T", r"\1/08/2026 "), "CreatedAt in Orders are no longer written as its"),
        (expression("Context.Orders.Count()"), rewriting(r"\d+", "null"), "a count of Orders is null"),
    ],
)
def test_a_reply_that_does_not_fit_its_request_is_contract_drift(tenant, record, cli, stored, step, rule, cause):
    record(step)
    tenant.on("/Query", rule)
    said = cli("record", "--check", status=1).out
    assert re.search(f"contract drift in step 1: .*{cause}", said), said
    assert "@b.example" not in said + stored()


def test_other_rows_under_another_collation_are_only_data_drift(tenant, orders, record, cli):
    steps = [rows(filters=[OPEN, RECENT], order_by=["Code"]), rows(offset=5), rows(order_by=["Email desc"])]
    record(*steps, count(OPEN, RECENT), expression(LATE_CONDITION))
    del orders[:3]
    for row in orders:
        row["Email"] = None
    codes = iter(["so-10", "SO-9", "SO_91", "Ñ-1", "SO-90", "SO"])
    recased = rewriting(r'"SO-\d+","Status":"Open"', lambda _: f'"{next(codes)}","Status":"OPEN "')
    tenant.on("/Query", recased, times=1)

    said = cli("record", "--check").out

    assert ("data drift" in said, "contract drift" in said) == (True, False)


def test_a_tenant_that_leaves_out_nulls_may_empty_an_optional_field_but_not_drop_it(tenant, orders, record, cli):
    tenant.on("/Query", rewriting(r',"\w+":null', ""))
    record(rows(), expression("Context.Orders.OrderBy(x => x.Id).Select(x => new { x.Id, To = x.Email }).Take(3)"))
    for row in orders[:10]:
        row["Email"] = None
    assert "Email is now null in every row" in cli("record", "--check").out

    tenant.rules.clear()
    tenant.on("/Query", rewriting(r',"Email":(null|".*?")', ""))
    assert "Email is gone" in cli("record", "--check", status=1).out


@pytest.mark.parametrize(
    "collation",
    [Collation(), *USUAL_COLLATIONS, Collation(alphabet="unicode", skipped="symbols", own_letters="spanish")],
)
def test_no_collations_order_is_taken_for_disorder(collation):
    parts = ["", "a", "B", "b", "Z", "-", "_", " ", "1", "10", "9", "é", "ñ", "n", "o"]
    texts = sorted({first + second + third for first in parts for second in parts for third in parts})
    ordered = [{"Code": text} for text in sorted(texts, key=collation.sort_key())]
    assert not row_orders.is_out_of_order(ordered, [(FIELDS[1], False)])
    assert row_orders.is_out_of_order(ordered, [(FIELDS[1], True)])
