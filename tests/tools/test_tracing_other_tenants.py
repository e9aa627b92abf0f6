"""Tracing where the names say little: on a tenant too large to be read whole, and where codes repeat."""

from dataclasses import replace

import pytest

from tests.support.tracing import codes, not_searched, stored_table, warned


@pytest.fixture
def german(tenant):
    """Its pallets and their transports come after sixty other entities."""
    tenant.data.entities = {f"Art{n:02}": stored_table(f"Art{n:02}", "Id:Int32 Code:String", []) for n in range(60)}
    tenant.data.entities |= {
        "TransportEinheit": stored_table("LE", "Id:Int32 Code:String", [(1, "LE-100"), (2, "LE-200")]),
        "LagerBewegung": stored_table("UM", "Id:Int32 TransportEinheitId:Int32", [(5, 1), (6, 2)]),
    }
    return tenant.data.entities


def entities(result):
    return [item["entity"] for item in result["items"]]


def test_the_search_index_says_where_else_to_look(german, acme, tenant):
    documents = [{"Of": {"Type": "Acme.Reading.TransportEinheit"}, "Text": "LE-100"}, {"Table": "UM"}, {"Table": 7}]
    tenant.answer("/GenericSearch", 200, {"TotalDocuments": 3, "Documents": documents})
    result = acme.ok("trace_code", code="LE-100")
    assert (codes(result, "TransportEinheit"), codes(result, "LagerBewegung")) == (["LE-100"], [5])
    assert not [each for each in tenant.expressions() if "!= null" in each]


def test_a_masked_code_is_not_recorded_with_the_index_and_replays(german, tenant, cli, write, workspace, replayed):
    documents = [{"Type": "TransportEinheit", "Text": "Einheit LE-100"}]
    tenant.answer("/GenericSearch", 200, {"TotalDocuments": 1, "Documents": documents})
    write("wmsdiag.toml", tenant.profile(extra="mask = ['Code']"))
    write("scenarios/one.yaml", "steps: [{call: trace_code, args: {code: LE-100}}]")
    cli("record")
    assert "le-100" not in (workspace / "cassettes/one.json").read_text(encoding="utf-8").lower()
    assert entities(replayed("one")[0]) == ["TransportEinheit"]


def test_an_index_that_fails_is_only_a_warning(german, acme, tenant):
    tenant.answer("/GenericSearch", 403, {"Message": "No index here"})
    result = acme.ok("trace_code", code="LE-100")
    assert "TransportEinheit" in not_searched(result)
    assert "No index here" in warned(result)


def test_a_row_that_mentions_the_code_leads_to_the_row_that_has_it(german, acme):
    others = " ".join(f"Art{n}Id:Int32" for n in range(50, 56))
    german["Task"] = stored_table(
        "Tasks", f"Id:Int32 {others} TransportEinheitCode:String", [(9, *[None] * 6, "LE-100")]
    )
    result = acme.ok("trace_code", code="LE-100")
    assert [(item["entity"], item["depth"]) for item in result["items"]] == [("TransportEinheit", 0), ("Task", 1)]
    assert "No row has" not in warned(result)


def test_finding_no_child_among_some_entities_is_not_passed_off_as_none(german, acme):
    result = acme.ok("trace_code", code="LE-100", entity_type="TransportEinheit")
    assert entities(result) == ["TransportEinheit"]
    assert "No row that points to it was found, but 39 entities are not_searched" in warned(result)


@pytest.mark.parametrize("arguments", [{}, {"entity_type": "TransportEinheit"}])
def test_a_dump_is_searched_whole_and_so_is_its_recording(german, acme, cli, open_tools, write, replayed, arguments):
    cli("dump", "some", "--profile", "acme", "--entity", "TransportEinheit", "--entity", "LagerBewegung")
    result = open_tools("dump:some").ok("trace_code", code="LE-100", **arguments)
    assert entities(result) == ["TransportEinheit", "LagerBewegung"]
    assert "past the limit" not in str(result["not_searched"])
    write("scenarios/one.yaml", f"steps: [{{call: trace_code, args: {arguments | {'code': 'LE-100'}}}}]")
    cli("record", "--profile", "dump:some")
    assert replayed("one")[0]["items"] == result["items"]


def test_a_parent_past_the_limit_is_a_gap(german, acme):
    fields = " ".join(f"Art{n}Id:Int32" for n in range(30, 60))
    german["Task"] = stored_table("Tasks", f"Id:Int32 Code:String {fields}", [(9, "T-9", *[1] * 30)])
    result = acme.ok("trace_code", code="T-9")
    assert "Art58, Art59, which could not be read" in warned(result)
    assert (result["truncated"], result["total"]) == (True, None)


def test_a_code_that_leads_to_two_parents_says_that_only_one_is_meant(acme, tenant):
    tenant.data.entities = {
        "Bin": stored_table("Bins", "Id:Int32 Code:String Site:String", [(1, "A-01", "North"), (2, "A-01", "South")]),
        "Job": stored_table("Jobs", "Id:Int32 Code:String BinCode:String", [(1, "J-1", "A-01")]),
    }
    assert "Job J-1 points to 2 rows by Job.BinCode -> Bin.Code" in warned(acme.ok("trace_code", code="J-1"))


def test_plural_and_prefixed_names_are_followed_and_a_view_loses_no_row(acme, tenant):
    view = stored_table("V", "PalletId:Int32 Sku:String", [(1, "a"), (1, "b")])
    view.fields[0] = replace(view.fields[0], is_key=False)
    tenant.data.entities = {
        "Pallets": stored_table("T1", "PalletId:Int32 PalletCode:String", [(1, "P-100")]),
        "WmsMoves": stored_table("T2", "MoveId:Int32 PalletId:Int32", [(3, 1)]),
        "Scans": stored_table("T3", "Id:Int32 MoveId:Int32", [(4, 3)]),
        "PalletView": view,
    }
    found = entities(acme.ok("trace_code", code="P-100"))
    assert sorted(found) == ["PalletView", "PalletView", "Pallets", "Scans", "WmsMoves"]


def test_a_code_of_another_entity_than_the_one_named_is_not_denied(demo):
    result = demo.ok("trace_code", code="SO-1042", entity_type="Task")
    assert codes(result, "OutboundOrder") == ["SO-1042"]
    assert result["warnings"][0].startswith("No row of Task has the code 'SO-1042' as its own.")
