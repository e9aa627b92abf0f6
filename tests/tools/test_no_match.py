import json
from datetime import datetime

import pytest

GUID = "794ef00a-2604-48e1-83ab-858f3c3b2b39"
TASK = "Id:Guid Code:String Status:String Zone:String Priority:Int32 LocationId:Int32 Payload:String At:DateTime"


@pytest.fixture
def tasks(tables):
    rows = [("Open", "North", 1)] * 3 + [("Blocked", "South", 2), ("Done ", "South", 2), (None, "South", 2)]
    tables(
        Location=("Id:Int32 Code:String Status:String", [(1, "A-01", "Free"), (2, "A-02", "Locked")]),
        Task=(
            TASK,
            [
                (f"{GUID[:-1]}{n}", f"T-{n}", status, zone, place, place, "<a/>", datetime(2026, 8, 24))
                for n, (status, zone, place) in enumerate(rows)
            ],
        ),
    )


def empty(acme, *filters, tool="query_wms_entities", entity="Task"):
    """Makes a call that must match nothing. A filter is a field, perhaps an op, and a value."""
    given = [{"field": field, "op": op[0] if op else None, "value": value} for field, *op, value in filters]
    result = acme.ok(tool, entity_type=entity, filters=given)
    assert (result["total"], result.get("truncated", False)) == (0, False)
    return result


@pytest.mark.parametrize("tool", ["query_wms_entities", "count_wms_entities"])
def test_the_values_of_the_field_are_shown_with_the_nearest_first(tasks, acme, tool):
    result = empty(acme, ("status", "blocked"), tool=tool)
    assert 'values of Status: "Blocked" (1), "Open" (3), null (1), "Done " (1).' in result["hint"]
    assert result["warnings"] == []


@pytest.mark.parametrize(
    ("filter_", "shown"),
    [
        (("Status", ["done", "Closed"]), 'Status: "Done " (1)'),
        (("Status", "starts_with", "block"), 'Status: "Blocked" (1)'),
        (("Priority", 9), "Priority: 1 (3), 2 (3)."),
        (("Location.Status", "locked"), 'Location.Status: "Locked" (3), "Free" (3).'),
    ],
)
def test_so_are_those_of_a_list_a_part_a_number_and_a_linked_field(tasks, acme, filter_, shown):
    assert shown in empty(acme, filter_)["hint"]


@pytest.mark.parametrize(
    ("asked", "nearest"),
    [("zz-0250", "ZZ-0250"), ("0251", "ZZ-0251"), ("ZZ-0252x", "ZZ-0252"), ("AA0007", "AA-0007")],
)
def test_of_many_values_the_nearest_is_found_even_if_it_is_rare(tenant, tables, acme, asked, nearest):
    codes = [f"AA-{n:04}" for n in range(220)] + [f"ZZ-{n:04}" for n in range(220, 300)]
    tables(Task=("Id:Int32 Code:String", list(enumerate(codes))))
    hint = empty(acme, ("Code", asked))["hint"]
    assert (f'Code has many values. The nearest found: "{nearest}", ' in hint, len(hint) < 300) == (True, True)
    assert len(tenant.expressions()) <= 6


def test_a_code_is_found_without_its_zeros_hyphens_or_case_and_with_spaces(tables, acme):
    tables(Task=("Id:Int32 Code:String", [(n, f"M-{n:05}") for n in range(1000)]))
    for asked in ("M-900", "m900", "M-0000900", " M-00900 "):
        assert 'The nearest found: "M-00900", ' in empty(acme, ("Code", asked))["hint"]


def test_two_values_for_one_field_are_told_to_be_a_list(tasks, acme):
    assert "give a list" in empty(acme, ("Status", "Open"), ("Status", "Blocked"))["hint"]


def test_of_several_filters_the_one_that_matches_nothing_is_blamed(tasks, acme):
    hint = empty(acme, ("Zone", "North"), ("At", "ge", "2026-01-01"), ("Status", "blocked"))["hint"]
    assert ("no row passes the filter on Status." in hint, '"Blocked"' in hint, "Zone" in hint) == (True, True, False)
    assert "on Zone, or that on Status." in empty(acme, ("Zone", "East"), ("Status", "blocked"))["hint"]


def test_filters_that_only_clash_show_what_each_rules_out(tasks, acme):
    hint = empty(acme, ("Zone", "North"), ("Status", "Blocked"))["hint"]
    assert 'Without the filter on Zone there are rows, which have "South" (1).' in hint
    assert 'Without the filter on Status there are rows, which have "Open" (3).' in hint
    hint = empty(acme, ("Status", "Open"), ("At", "gt", "2027-01-01"))["hint"]
    assert ("Without the filter on At, the count is 3." in hint, "Status" in hint) == (True, False)
    assert "gives no row either" in empty(acme, ("Id", GUID), ("At", "gt", "2027-01-01"))["hint"]


@pytest.mark.parametrize(
    "filters",
    [
        [("Id", GUID)],
        [("At", "ge", "2027-01-01"), ("At", "lt", "2027-02-01")],
        [("LocationId", 7)],
        [("Priority", "lt", 0)],
        [("Zone", None)],
        [("Code", GUID)],
        [("Payload", "contains", "SO-1")],
    ],
)
def test_no_further_query_is_sent_where_values_would_tell_nothing(tenant, tasks, acme, filters):
    empty(acme, *filters)
    assert len(tenant.expressions()) == 1


def test_a_count_by_groups_shows_them_too(tasks, acme):
    filters = {"field": "Status", "value": "blocked"}
    assert (
        '"Blocked" (1)' in acme.ok("count_wms_entities", entity_type="Task", filters=filters, group_by="Zone")["hint"]
    )


def test_an_empty_table_is_named_as_the_reason(tables, acme):
    tables(Task=("Id:Int32 Status:String", []))
    assert "TTask has no rows." in empty(acme, ("Status", "Open"))["hint"]


@pytest.mark.parametrize("tool", ["query_wms_entities", "count_wms_entities"])
@pytest.mark.parametrize(("status", "body"), [(500, {"Message": "Deadlock"}), (200, "<html>"), (200, [{}]), (401, "")])
def test_a_failure_to_read_the_values_leaves_the_answer_whole(tenant, tasks, acme, tool, status, body):
    tenant.on("/Query", lambda connection: connection.pass_on(), times=1)
    tenant.answer("/Query", status, body)
    [warning] = empty(acme, ("Status", "blocked"), tool=tool)["warnings"]
    assert warning.startswith("No row matches, but the reason could not be looked into.")


def test_a_secret_is_never_among_the_values(tenant, tables, acme):
    row = (1, f"{'x' * 70} {tenant.data.password}", "hunter2hunter2", "SmtpPassword", "hunter3hunter3")
    tables(User=("Id:Int32 Name:String Password:String Key:String Value:String", [row]))
    assert " REDACTED" in empty(acme, ("Name", "ana"), entity="User")["hint"]
    for field in ("Password", "Value"):
        assert "hunter" not in empty(acme, (field, "guess"), entity="User")["hint"]


@pytest.mark.parametrize("customers", [3, 250])
def test_a_recording_masks_the_values_and_replays(tenant, tables, write, cli, stored, replayed, customers):
    rows = [(n, f"Quill Brothers {n}", f"quill{n}@customer.example") for n in range(customers)]
    tables(
        Customer=("Id:Int32 Name:String Email:String", rows),
        Order=("Id:Int32 CustomerId:Int32", [(n, n) for n in range(customers)]),
    )
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Customer.Name"]'))
    asked = [("Customer", "Name", "QUILL bro"), ("Customer", "Email", "quill@customer.example")]
    asked.append(("Order", "Customer.Name", "Quill Bros"))
    step = "  - {call: count_wms_entities, args: {entity_type: %s, filters: {field: %s, value: %s}}}\n"
    write("scenarios/one.yaml", "steps:\n" + "".join(step % each for each in asked))
    cli("record", "--strict")
    cli("run", "--strict")
    assert "quill" not in stored().lower()
    assert ['"masked-' in result["hint"] for result in replayed("one")] == [True] * 3


def test_a_cassette_that_lacks_the_values_replays_the_answer_alone(tasks, write, cli, workspace, replayed):
    filters = "[{field: Zone, value: North}, {field: Status, value: blocked}]"
    write(
        "scenarios/one.yaml",
        f"steps:\n  - {{call: query_wms_entities, args: {{entity_type: Task, filters: {filters}}}}}",
    )
    cli("record")
    path = workspace / "cassettes/one.json"
    cassette = json.loads(path.read_bytes())
    cassette["interactions"] = [each for each in cassette["interactions"] if "GroupBy" not in json.dumps(each)]
    write("cassettes/one.json", json.dumps(cassette))
    cli("run", "--strict")
    assert "values of Status" not in replayed("one")[0]["hint"]


def test_a_partial_dump_says_that_the_values_are_its_own(tasks, cli):
    cli("dump", "part", "--entity", "Task", "--max-rows", "2")
    asked = ("entity_type=Task", 'filters={"field": "Status", "value": "Blocked"}', "--profile", "dump:part")
    result = cli("call", "count_wms_entities", *asked).json
    assert ("Rows in the dump have" in result["hint"], result["coverage"]) == (True, "partial")
