"""What a reader knows to be missing shows in `truncated` and `total`, whichever tool asked."""

import json
import random

import pytest

from tests.support.tracing import stored_table


def flags(result):
    return result["total"], result["truncated"], result["next_offset"]


def rows_reply(rows):
    return {"Table": {"Rows": [{"Values": row} for row in rows]}}


def outcome_of(tools, tool, **arguments):
    return tools.run(tools.toolbox.call(tool, arguments, tools.toolbox.new_call()))


@pytest.fixture
def few_workflows(tenant):
    """Two workflows, of which one calls the other, and no other element."""
    tenant.data.dictionary = {kind: [] for kind in tenant.data.dictionary} | {"WorkstationJob": []}
    tenant.data.dictionary["Workflow"] = [
        {"id": "id-of-pick", "name": "PickOrder", "version": 1, "steps": ["ShipOrder"]},
        {"id": "id-of-ship", "name": "ShipOrder", "version": 1, "steps": ["PickOrder"]},
    ]


def lose_workflows(tenant):
    """Makes the tenant list 40 workflows in pages of 10, with another order for each request."""
    workflows = [{"id": f"id-of-{n}", "name": f"Flow{n}", "version": 1, "steps": ["ShipOrder"]} for n in range(40)]

    def rule(connection):
        skip = connection.seen.json[3]
        connection.reply(200, {"entities": random.Random(skip).sample(workflows, 40)[skip : skip + 10]})

    tenant.on("Workflow/GetByApplication", rule)


@pytest.mark.usefixtures("few_workflows")
def test_lost_elements_void_the_total_of_every_tool_that_reads_them_from_the_cache(tenant, acme):
    lose_workflows(tenant)
    for tool, arguments in [
        ("get_ad_elements", {"element_type": "Workflow"}),
        ("search_workflows", {"query": "absent"}),
        ("list_workflow_categories", {}),
        ("search_ad_elements", {"query": "Flow"}),
        ("find_usages", {"name": "ShipOrder"}),
        ("analyze_graph", {"analysis": "pagerank"}),
    ]:
        result = acme.ok(tool, **arguments)
        assert flags(result) == (None, True, None), tool
        assert "of the 40 Workflow elements are missing" in result["warnings"][0]


@pytest.mark.usefixtures("few_workflows")
def test_usages_are_exact_only_if_everything_was_scanned(tenant, acme, open_tools):
    whole = acme.ok("find_usages", name="ShipOrder")
    assert (flags(whole), whole["not_scanned"]) == ((1, False, None), [])

    tenant.answer("Event/GetByApplication", 500)
    part = open_tools().ok("find_usages", name="ShipOrder")
    assert (flags(part), part["not_scanned"]) == ((1, True, None), ["Event: could not be read (HTTP 500)"])


@pytest.mark.usefixtures("few_workflows")
@pytest.mark.usefixtures("few_workflows")
def test_a_comparison_that_left_something_out_is_truncated(tenant, acme):
    arguments = {"other": "acme", "what": ["dictionary"]}
    tenant.answer("Event/GetByApplication", 500, times=2)
    assert flags(acme.ok("compare_profiles", **arguments)) == (0, True, None)
    tenant.rules.clear()
    assert flags(acme.ok("compare_profiles", **arguments)) == (0, False, None)


def test_a_repeated_page_gives_no_total(tenant, acme):
    tenant.answer("QueryExecute", 200, rows_reply({"Code": f"C{n}"} for n in range(3)))
    first = acme.ok("query_wms_entities", entity_type="Container")
    assert (first["count"], flags(first)) == (3, (None, True, None))
    assert flags(acme.ok("query_wms_entities", entity_type="Container", offset=3)) == (None, True, None)


def test_rows_that_have_moved_since_an_earlier_reading_are_no_repeated_page(tenant, acme):
    for codes in ("BCD", "ABC"):
        tenant.data.entities["Bin"] = stored_table("Bins", "Code:String", [(code,) for code in codes])
        pages = acme.pages("query_wms_entities", entity_type="Bin", limit=1)
        assert flags(pages[-1]) == (3, False, None)
        assert [page["warnings"] for page in pages] == [[], [], []]


@pytest.mark.parametrize(("step", "count", "total"), [(1, 25, 25), (0, 10, None)], ids=["honours Skip", "ignores Skip"])
def test_capped_pages_with_no_order_give_a_total_only_if_all_their_rows_differ(tenant, acme, step, count, total):
    def rule(connection):
        start = connection.seen.json["Skip"] * step
        connection.reply(200, rows_reply({"Key": n} for n in range(25)[start : start + 10]))

    tenant.on("QueryExecute", rule)
    result = acme.ok("call_query_api", expression="Context.Containers.Select(x => x.Code).Distinct()")
    assert (result["count"], flags(result)) == (count, (total, total is None, None))


def test_an_index_that_counts_documents_but_gives_none_is_truncated(tenant, acme):
    tenant.answer("GenericSearch", 200, {"Documents": [], "TotalDocuments": 30})
    assert flags(acme.ok("generic_search", query="C")) == (30, True, None)


def test_a_search_names_the_fields_whose_type_could_not_be_inferred(tenant, acme):
    tenant.data.entities["Bin"] = stored_table("Bins", "Code Note", [("A", None), ("B", "damaged")])
    tenant.answer("EntityProperties", 500)
    result = acme.ok("search_wms_data", entity_type="Bin", query="damaged")
    assert flags(result) == (0, True, None)
    assert result["warnings"][-1].endswith("their types are not known: Note.")


def test_unknown_fields_are_not_a_schema_of_no_fields(tenant, acme):
    tenant.data.entities["Bin"] = stored_table("Bins", "Code", [])
    tenant.answer("EntityProperties", 500)
    assert flags(acme.ok("get_entity_schema", entity_type="Bin")) == (None, True, None)


def test_parameters_are_read_whole_through_capped_pages(tenant, acme):
    tenant.data.entities["Parameter"] = stored_table("Parameters", "Id:Int32 Code", [(n, f"P{n}") for n in range(1100)])

    def rule(connection):
        connection.reply(200, {"Table": {"Rows": connection.ask_tenant().json()["Table"]["Rows"][:333]}})

    tenant.on("QueryExecute", rule)
    assert acme.ok("get_system_parameters")["total"] == 1100


@pytest.mark.usefixtures("few_workflows")
@pytest.mark.parametrize(
    ("step", "lost"),
    [
        ({"call": "find_usages", "args": {"name": "ShipOrder"}}, "/Event/"),
        ({"call": "query_wms_entities", "args": {"entity_type": "Location", "limit": 100}}, ".Skip(60)"),
    ],
    ids=["usages", "the end of a list"],
)
def test_a_request_that_the_cassette_lacks_fails_the_step(write, cli, workspace, replayed, step, lost):
    write("scenarios/one.yaml", json.dumps({"steps": [step]}))
    cli("record")
    path = workspace / "cassettes/one.json"
    cassette = json.loads(path.read_text(encoding="utf-8"))
    cassette["interactions"] = [each for each in cassette["interactions"] if lost not in json.dumps(each["request"])]
    path.write_text(json.dumps(cassette), encoding="utf-8")
    assert replayed("one")[0]["error"]["code"] == "cassette_miss"


def test_an_outcome_tells_a_page_that_the_budget_ended_from_one_that_the_limit_did(demo):
    assert not outcome_of(demo, "query_wms_entities", entity_type="Container", limit=2).is_cut_by_budget
    assert outcome_of(demo, "query_wms_entities", entity_type="Container", limit=1000).is_cut_by_budget


def test_an_outcome_gives_an_errors_cause_apart_from_the_valid_names(demo):
    outcome = outcome_of(demo, "count_wms_entities", entity_type="Container", filter=[])
    assert outcome.error_cause == "Unknown parameter 'filter'. Did you mean filters?"
    assert sorted(outcome.valid_names) == ["entity_type", "filters", "group_by", "limit", "offset", "profile"]
