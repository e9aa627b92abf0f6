"""`record --missing` after a change that rewords a step's request, on the tenant and on a dump of it."""

import json
import shlex
import shutil

import pytest

from tests.support.processes import WMSDIAG
from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq import build
from wmsdiag.linq.tables import Field

OPEN = [{"field": "Status", "value": "Open"}, {"field": "Priority", "op": "ge", "value": 1}]
DEADLOCK = {"Message": "Transaction (Process ID 61) was deadlocked and has been chosen as the victim"}
UNKNOWN = {"Message": "Object reference not set to an instance of an object."}
UNTRANSLATED = {"Message": "The LINQ expression 'x.Priority' could not be translated."}
FIELDS = [
    Field("Id", "Int32", True, True),
    Field("Code", "String", False, True),
    Field("Status", "String", False, True),
    Field("Priority", "Int32", False, True),
    Field("Email", "String", False, False),
]


def count(filters=OPEN, entity="Order", **more):
    return {"call": "count_wms_entities", "args": {"entity_type": entity, "filters": filters}, **more}


def rows(filters=OPEN, **more):
    return {"call": "query_wms_entities", "args": {"entity_type": "Order", "filters": filters}, **more}


# The tool says 4, which someone takes for one too many.
BUG = count(expect={"result": {"total": 3}}, symptom={"result": {"total": 4}}, known_failure=True)


@pytest.fixture
def orders(tenant):
    """A small warehouse, which is quick to dump. Its first four orders are open."""
    table = []
    for number in range(1, 31):
        status = "Open" if number <= 4 else "Shipped"
        table.append(
            {"Id": number, "Code": f"SO-{number}", "Status": status, "Priority": 1, "Email": f"a{number}@b.example"}
        )
    tenant.data.entities = {
        "Order": StoredTable("Orders", FIELDS, table),
        "Quote": StoredTable("Quotes", FIELDS, [dict(table[0])]),
    }
    tenant.data.dictionary = {"Workflow": [{"id": "1", "name": "Pick", "version": 1, "applicationName": "EasyWMS"}]}
    return table


@pytest.fixture
def scenario(write):
    return lambda *steps: write("scenarios/one.yaml", json.dumps({"steps": steps}))


@pytest.fixture
def cassette(workspace):
    return lambda: (workspace / "cassettes/one.json").read_text(encoding="utf-8")


@pytest.fixture
def swap(monkeypatch):
    """Makes the tools write their conditions in the opposite order, which mends nothing."""
    written = build.all_of
    return lambda: monkeypatch.setattr(build, "all_of", lambda table, terms, *row: written(table, terms[::-1], *row))


@pytest.fixture
def refused(cli, cassette):
    """Runs --missing, checks that it fails and leaves the cassette alone, and returns what it said."""

    def refused(*flags):
        before = cassette()
        said = cli("record", "--missing", *flags, status=1).text
        assert cassette() == before
        return said

    return refused


def is_swapped(connection):
    return b"x => x.Priority" in connection.seen.body


def test_an_order_that_has_shipped_does_not_pass_for_a_fix(orders, scenario, cli, swap, refused):
    scenario(BUG)
    cli("record")
    swap()
    orders[0]["Status"] = "Shipped"

    said = refused("--replace")

    assert "the data has changed: on acme, its old request to Orders no longer gives the recorded answer" in said
    assert "--missing --profile dump:NAME" in said
    orders[0]["Status"] = "Open"
    assert "1 known to fail" in cli("record", "--missing").out


def test_a_step_is_checked_after_it_has_got_another_number(orders, scenario, cli, swap, refused):
    scenario(BUG)
    cli("record")
    swap()
    scenario({"call": "get_current_wms_profile"}, BUG)
    orders[0]["Status"] = "Shipped"
    assert "Step 2 was not filled in: the data has changed" in refused()


def test_masked_requests_and_replies_are_compared_by_their_real_values(tenant, orders, scenario, cli, swap, refused):
    scenario(rows([*OPEN, {"field": "Email", "value": "a1@b.example"}]))
    cli("record")
    swap()
    orders[0]["Code"] = "SO-1-B"
    assert "other values of Code" in refused()
    orders[0]["Code"] = "SO-1"
    assert "1 passed" in cli("record", "--missing").out
    assert "masked-" not in str(tenant.expressions())


def test_an_added_step_is_fetched_though_the_data_of_the_others_has_changed(orders, scenario, cli):
    scenario(rows([]))
    cli("record")
    orders[0]["Status"] = "Shipped"
    page = {"call": "query_wms_entities", "args": {"entity_type": "Order", "limit": 2}}
    scenario(rows([]), page, count(expect={"result": {"total": 3}}))
    cli("record", "--missing", "--update", "--strict")


def test_a_pseudonym_from_a_replayed_row_is_sent_as_its_real_value(tenant, scenario, cli, write, monkeypatch):
    order = StoredTable("Orders", [*FIELDS[:2], Field("CustomerCode", "String")], [])
    order.rows.append({"Id": 1, "Code": "SO-1", "CustomerCode": "CU-4711"})
    tenant.data.entities = {
        "Order": order,
        "Customer": StoredTable("Customers", FIELDS[:2], [{"Id": 1, "Code": "CU-4711"}]),
    }
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Code"]'))
    scenario({"call": "trace_code", "args": {"code": "SO-1"}})
    cli("record")
    written = build.all_of
    monkeypatch.setattr(build, "all_of", lambda table, terms, *row: f"true && {written(table, terms, *row)}")
    tenant.seen.clear()

    cli("record", "--missing", "--strict")

    assert any("true &&" in each and "CU-4711" in each for each in tenant.expressions())
    assert "masked-" not in str(tenant.expressions())


def test_a_dump_shows_the_fix_of_a_query_that_did_not_compile(orders, scenario, cli, monkeypatch):
    scenario(count(expect={"result": {"total": 4}}, symptom={"error": "compile_error"}, known_failure=True))
    cli("dump", "d", "--entity", "Order")
    with monkeypatch.context() as faulty:
        faulty.setattr(build, "source", lambda name: f"Context.{name}es")
        cli("record")
    assert "This known failure now passes" in cli("record", "--missing", "--profile", "dump:d", status=1).out


def test_pseudonyms_of_two_machines_are_not_mixed(orders, scenario, cli, swap, refused, isolated):
    scenario(rows())
    cli("record")
    swap()
    (isolated / "wmsdiag/mask.key").unlink()
    cli("dump", "d", "--entity", "Order")
    assert "Run this on the machine that recorded the cassette" in refused()
    assert "only in what is masked (other values of Email)" in refused("--profile", "dump:d")


def test_an_old_request_that_could_write_is_not_sent_again(
    tenant, orders, scenario, cli, swap, refused, write, cassette
):
    scenario(BUG)
    cli("record")
    write("cassettes/one.json", cassette().replace(".Count()", ".ExecuteDelete()"))
    assert "its old request is not sent again" in refused()
    assert "Delete" not in str(tenant.expressions())


@pytest.mark.parametrize(
    ("status", "body", "times", "cause"),
    [
        (500, UNKNOWN, 1, "HTTP 500, but not when it was repeated"),
        (500, UNKNOWN, 2, "HTTP 500, but not when it was repeated"),
        (500, DEADLOCK, 9, "HTTP 500, as a busy server does"),
        (408, "", 9, "HTTP 408"),
        (200, "<html>Back soon</html>", 9, "a reply that is not JSON"),
    ],
)
def test_a_fault_that_may_pass_is_never_stored(
    tenant, orders, scenario, cli, swap, refused, status, body, times, cause
):
    scenario(BUG)
    cli("record")
    swap()
    faults = [body] * times
    tenant.on("Scalar", lambda c: c.reply(status, faults.pop()) if is_swapped(c) and faults else c.pass_on())
    assert cause in refused("--replace")


def test_nor_is_it_stored_in_a_first_recording(tenant, orders, scenario, cli, workspace):
    scenario(count(expect={"error": "http_error"}))
    tenant.answer("Scalar", 500, UNKNOWN, times=1)
    assert "Try again later" in cli("record", "--missing", status=1).out
    assert not (workspace / "cassettes/one.json").exists()


@pytest.mark.parametrize("error", [UNKNOWN, UNTRANSLATED])
def test_an_error_that_the_tenant_always_gives_is_an_answer(tenant, orders, scenario, cli, swap, error):
    scenario(count(expect={}, symptom={"error": "http_error"}, known_failure=True))
    tenant.answer("Scalar", 500, error)
    cli("record")
    swap()
    assert "1 known to fail" in cli("record", "--missing").out


def test_a_refusal_counts_as_fixed_only_while_the_old_request_is_refused(tenant, orders, scenario, cli, swap, refused):
    scenario(count(expect={}, symptom={"error": "http_error"}, known_failure=True))
    cli("dump", "d", "--entity", "Order")
    tenant.answer("Scalar", 500, UNTRANSLATED, times=1)
    cli("record")
    swap()
    assert "acme no longer gives that error" in refused()
    assert "the tenant refused its old request and the dump does not" in refused("--profile", "dump:d")

    tenant.on("Scalar", lambda c: c.pass_on() if is_swapped(c) else c.reply(500, UNTRANSLATED))
    said = cli("record", "--missing", status=1).out
    assert "This known failure now passes" in said
    assert "Step 1 had no recorded data to compare" in said


def test_a_dump_fills_in_a_cassette_and_the_tenant_can_confirm_it(tenant, orders, scenario, cli, swap, cassette):
    scenario(BUG, rows(), rows([{"field": "Status", "value": "Shipped"}, OPEN[1]]))
    cli("record")
    cli("dump", "d", "--entity", "Order")
    before = json.loads(cassette())
    swap()
    tenant.seen.clear()

    assert "missing answers from dump:d" in cli("record", "--missing", "--profile", "dump:d").out

    after = json.loads(cassette())
    assert tenant.seen == []
    assert after["metadata"] == before["metadata"]
    assert [each for each in after["interactions"] if "from_dump" not in each["response"]] == before["interactions"]
    said = cli("run").out
    assert ("inferred: step 1, 2, 3" in said, "1 known to fail" in said) == (True, True)
    cli("run", "--strict", status=1)

    orders[0]["Status"] = "Shipped"
    assert "What a dump has filled in was kept" in cli("record", "--missing").out
    orders[0]["Status"] = "Open"
    cli("record", "--missing")
    cli("run", "--strict")


def test_the_tenant_may_still_record_over_what_a_dump_filled_in(orders, scenario, cli, swap, cassette):
    scenario(rows())
    cli("record")
    cli("dump", "d", "--entity", "Order")
    swap()
    cli("record", "--missing", "--profile", "dump:d")
    assert "contract drift" not in cli("record").out
    assert "from_dump" not in cassette()


def test_a_dump_serves_a_machine_that_has_neither_the_profile_nor_the_key(
    orders, scenario, cli, swap, workspace, isolated
):
    scenario(rows([*OPEN, {"field": "Email", "value": "a1@b.example"}], expect={"result": {"total": 1}}))
    cli("record")
    cli("dump", "d", "--entity", "Order")
    (workspace / "wmsdiag.toml").unlink()
    shutil.rmtree(isolated / "wmsdiag")
    swap()
    cli("record", "--missing", "--profile", "dump:d")
    assert "inferred: step 1" in cli("run").out


def test_a_dump_answers_in_the_tenants_own_contract(tenant, orders, scenario, cli, swap, write):
    def respelt(connection):
        connection.seen.path = connection.seen.path.replace("/Rows", "/ApplicationService/api/QueryExecute")
        connection.seen.body = json.dumps(
            connection.seen.json | {"Take": min(connection.seen.json["Take"], 12)}
        ).encode()
        found = [each["Values"] for each in connection.ask_tenant().json()["Table"]["Rows"]]
        connection.reply(200, {"data": [{key.lower(): value for key, value in row.items()} for row in found]})

    tenant.on("/Rows", respelt)
    write("wmsdiag.toml", tenant.profile(extra='endpoints.query = { path = "/Rows", reply = "data" }'))
    scenario(rows([{"field": "Status", "value": "Shipped"}, OPEN[1]], expect={"items": {"first": {"code": "SO-5"}}}))
    cli("record")
    cli("dump", "d", "--entity", "Order")
    swap()
    assert "1 passed" in cli("record", "--missing", "--profile", "dump:d").out


def test_a_dump_from_another_moment_proves_nothing(orders, scenario, cli, swap, refused):
    scenario(BUG)
    cli("record")
    orders[0]["Status"] = "Shipped"
    cli("dump", "d", "--entity", "Order")
    swap()
    assert "the data has changed: on dump:d" in refused("--profile", "dump:d")


def test_a_dump_of_another_tenant_proves_nothing(tenant, orders, start_tenant, scenario, cli, swap, refused, write):
    scenario(BUG)
    cli("record")
    other = start_tenant("GLOBEX")
    other.data.entities, other.data.dictionary = tenant.data.entities, tenant.data.dictionary
    write("wmsdiag.toml", other.profile())
    cli("dump", "d", "--entity", "Order")
    swap()
    assert "tenants must not be mixed" in refused("--profile", "dump:d", "--replace")


def test_a_dump_with_other_masks_proves_nothing(tenant, orders, scenario, cli, swap, refused, write):
    scenario(rows(), count([], "Quote"))
    cli("record")
    write("wmsdiag.toml", tenant.profile(extra="mask_personal = false"))
    cli("dump", "d", "--entity", "Order")
    scenario(rows(), count([], "Quote"), rows([{"field": "Id", "value": 9}]))
    assert "only in what is masked" in refused("--profile", "dump:d")
    write("wmsdiag.toml", tenant.profile())
    assert "other masks than the profile acme" in refused("--profile", "dump:d")


def test_a_partial_table_proves_nothing_beyond_its_rows(orders, scenario, cli, swap, cassette):
    shipped = [{"field": "Status", "value": "Shipped"}, OPEN[1]]
    scenario(count(), rows(), count(shipped), count())
    cli("record")
    cli("dump", "d", "--entity", "Order", "--max-rows", 10)
    swap()
    by_key = [rows([{"field": "Id", "value": number}]) for number in (7, 17)]
    scenario(count(), rows(), count(shipped), count(OPEN[1:]), *by_key, count([], "Quote"))

    said = cli("record", "--missing", "--profile", "dump:d", status=1).out

    filled = {
        each["response"]["step"] for each in json.loads(cassette())["interactions"] if "from_dump" in each["response"]
    }
    assert filled == {1, 2, 5}
    assert "Step 3 was not filled in: the dump has only some rows of Orders, and they do not give" in said
    assert "Step 4 was not filled in: the dump has only some rows of Orders, and the request may select others" in said
    assert "Step 7 was not filled in: the dump has no rows of Quotes" in said
    assert "`wmsdiag dump NAME --profile acme --entity Quote`" in said


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"call": "generic_search", "args": {"query": "SO-1"}}, "a dump has no search index"),
        (count([{"field": "Email", "op": "contains", "value": "a1"}]), "depends on real values that were not stored"),
        ({"call": "call_query_api", "args": {"expression": "Context.Orders.Sum(x => x.No)"}}, "fails on the dump"),
        ({"call": "search_logs", "args": {"query": "Timeout"}}, "the dump lacks those logs"),
    ],
)
def test_a_dump_says_what_it_cannot_answer(orders, scenario, cli, refused, step, cause):
    scenario(count())
    cli("record")
    cli("dump", "d", "--entity", "Order")
    scenario(count(), step)
    assert cause in refused("--profile", "dump:d")


def test_a_dump_fills_in_catalogues_and_a_login(tenant, orders, scenario, cli):
    scenario({"call": "get_current_wms_profile"})
    cli("record")
    cli("dump", "d", "--entity", "Order")
    workflows = {"call": "search_workflows", "expect": {"contains": "Pick"}}
    scenario({"call": "get_current_wms_profile"}, workflows, count(expect={"result": {"total": 4}}))
    cli("record", "--missing", "--profile", "dump:d")
    assert "inferred: step 2, 3" in cli("run").out


def test_logs_are_added_only_while_the_old_question_has_its_answer(tenant, orders, scenario, cli, write, refused):
    line = "2026-08-24 09:15:02,123 [14] ERROR Db - Timeout\n"
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    write("logs/app.log", line)
    write("logs/other.log", line)
    scenario({"call": "search_logs", "args": {"query": "Timeout", "file": "app.log"}})
    cli("record")
    cli("dump", "d", "--logs")
    write("logs/app.log", line * 2)
    scenario({"call": "search_logs", "args": {"query": "Timeout"}, "expect": {"result": {"total": 2}}})

    assert "its old question about the logs no longer gives the recorded answer" in refused()

    cli("record", "--missing", "--profile", "dump:d", "--update")
    assert "inferred: step 1" in cli("run").out


def test_a_report_gives_the_command_for_a_dump_that_can_stand_in(orders, cli, swap, workspace, write, tenant):
    arguments = json.dumps(count()["args"])
    reported = cli("call", "count_wms_entities", "--json", arguments, "--report", "It's $(one) too many").json
    words = shlex.split(reported["dump_command"])
    assert words[3:7] == ["--profile", "acme", "--entity", "Order"]
    assert shlex.join(words[:7]) in next(workspace.glob("reports/*.md")).read_text(encoding="utf-8")

    cli(*words[1:])
    tenant.stop()
    swap()
    assert "1 known to fail" in cli("record", "--missing", "--profile", f"dump:{words[2]}").out


def test_another_servers_old_request_is_checked_too(orders, scenario, cli):
    server = ["--server", shlex.join([*WMSDIAG, "serve"])]
    scenario(count())
    cli("record", *server)
    scenario(count(OPEN[::-1]))
    orders[0]["Status"] = "Shipped"
    assert "the data has changed" in cli("record", "--missing", *server, status=1).out
