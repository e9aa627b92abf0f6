"""Tenants that ignore the paging parameters, cap their pages or change their order."""

import json
import random

import pytest

from tests.support.tracing import stored_table

ORDERED = "Context.Containers.OrderBy(x => x.Id)"
UNORDERED = "Context.Containers.GroupBy(x => x.Code).Select(g => new { g.Key, Count = g.Count() })"


def ignoring(*parameters):
    def rule(connection):
        body = {key: value for key, value in connection.seen.json.items() if key not in parameters}
        connection.seen.body = json.dumps(body).encode()
        connection.pass_on()

    return rule


def capped_at(cap):
    def rule(connection):
        reply = connection.ask_tenant().json()
        del reply["Table"]["Rows"][cap:]
        connection.reply(200, reply)

    return rule


def containers(tools, **arguments):
    return tools.ok("query_wms_entities", entity_type="Container", fields=["Code"], **arguments)


@pytest.mark.parametrize("ignored", [("Skip",), ("Take",), ("Skip", "Take")])
@pytest.mark.parametrize(("offset", "limit"), [(0, 10), (10, 10), (20, 50), (120, 50), (5000, 10)])
def test_rows_are_right_whichever_parameters_the_tenant_ignores(tenant, acme, demo, ignored, offset, limit):
    tenant.on("QueryExecute", ignoring(*ignored))
    page, right = (containers(tools, offset=offset, limit=limit) for tools in (acme, demo))
    assert [page[key] for key in ("items", "total", "next_offset")] == [
        right[key] for key in ("items", "total", "next_offset")
    ]


def test_an_ordered_expression_is_paged_without_the_parameters(tenant, acme, demo):
    tenant.on("QueryExecute", ignoring("Skip", "Take"))
    page, right = (tools.ok("call_query_api", expression=ORDERED, offset=20, limit=5) for tools in (acme, demo))
    assert (page["items"], page["warnings"]) == (right["items"], [])


def test_an_unordered_expression_cannot_be_paged_in_silence(tenant, acme):
    tenant.on("QueryExecute", ignoring("Skip"), times=1)
    tenant.on("QueryExecute", ignoring("Skip", "Take"))
    arguments = {"expression": UNORDERED, "offset": 20, "limit": 5}
    assert "ignores Skip" in " ".join(acme.ok("call_query_api", **arguments)["warnings"])
    assert "ignores Take and Skip" in acme.error("call_query_api", **arguments)["message"]


def test_a_repeated_page_is_noticed_when_the_expression_does_its_own_paging(tenant, acme):
    first = acme.ok("call_query_api", expression=f"{ORDERED}.Take(5)")
    tenant.answer("QueryExecute", 200, {"Table": {"Rows": [{"Values": row} for row in first["items"]]}})
    second = acme.ok("call_query_api", expression=f"{ORDERED}.Skip(5).Take(5)")
    assert "the same rows at offset 5 as at offset 0" in " ".join(second["warnings"])


@pytest.mark.parametrize("offset", [10, 5000])
@pytest.mark.parametrize("has_total", [True, False])
def test_a_search_that_ignores_skip_is_an_error(tenant, acme, offset, has_total):
    total = {"TotalDocuments": 30} if has_total else {}
    tenant.answer("GenericSearch", 200, {"Documents": [{"Code": f"C{n}"} for n in range(5)], **total})
    assert "ignores Skip" in acme.error("generic_search", query="C", offset=offset, limit=5)["message"]


@pytest.mark.parametrize("cap", [2, 5, 9, 37, 100])
def test_capped_pages_lose_no_rows(tenant, acme, demo, cap):
    tenant.on("QueryExecute", capped_at(cap))
    page = containers(acme, limit=200)
    assert (page["items"], page["total"]) == (containers(demo, limit=200)["items"], 130)
    assert containers(acme, limit=110)["next_offset"] == 110


@pytest.mark.parametrize("cap", [1, 3])
@pytest.mark.parametrize("ignored", [(), ("Skip",), ("Skip", "Take")], ids=str)
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("query_wms_entities", {"entity_type": "Bin"}),
        ("search_wms_data", {"entity_type": "Bin", "query": "b"}),
        ("call_query_api", {"expression": "Context.Bins.Select(x => x.Zone)"}),
        ("call_query_api", {"expression": "Context.Bins.GroupBy(x => x.Code).Select(g => g.Key)"}),
    ],
    ids=["rows", "search", "alike rows", "groups"],
)
def test_the_smallest_cap_gives_the_right_total_or_none(tenant, acme, cap, ignored, tool, arguments):
    def rule(connection):
        sent = {key: value for key, value in connection.seen.json.items() if key not in ignored}
        connection.seen.body = json.dumps(sent).encode()
        capped_at(cap)(connection)

    tenant.data.entities["Bin"] = stored_table("Bins", "Code:String Zone:String", [(f"B{n}", "A") for n in range(7)])
    tenant.on("QueryExecute", rule)
    result = acme.ok(tool, **arguments)
    cannot_skip = ignored and "GroupBy" in str(arguments)
    expected = (cap, None, True) if cannot_skip else (7, 7, False)
    assert (result["count"], result["total"], result["truncated"]) == expected


def test_the_count_shows_the_end_where_the_tenant_refuses_a_second_page(tenant, acme):
    tenant.on("QueryExecute", lambda connection: connection.pass_on(), times=1)
    tenant.answer("QueryExecute", 500, {"Message": "Skip is only supported for sorted input."})
    result = acme.ok("call_query_api", expression=UNORDERED, limit=200)
    assert (result["total"], result["truncated"], result["warnings"]) == (130, False, [])


@pytest.mark.parametrize("later", ["BCDEF", "0ABCDEF"], ids=["deleted", "inserted"])
def test_rows_that_move_between_capped_pages_give_no_total(tenant, acme, later):
    def rule(connection):
        if ".Skip(" in connection.seen.json["Expression"]:
            tenant.data.entities["Bin"] = stored_table("Bins", "Code:String", [(code,) for code in later])
        capped_at(2)(connection)

    tenant.data.entities["Bin"] = stored_table("Bins", "Code:String", [(code,) for code in "ABCDEF"])
    tenant.on("QueryExecute", rule)
    result = acme.ok("query_wms_entities", entity_type="Bin")
    codes = [item["Code"] for item in result["items"]]
    assert (result["total"], result["truncated"], len(codes)) == (None, True, len(set(codes)))


def test_a_search_without_a_total_is_read_past_a_cap_of_one(tenant, acme):
    def rule(connection):
        connection.reply(200, [{"Code": f"C{n}"} for n in range(4)][connection.seen.json["Skip"] :][:1])

    tenant.on("GenericSearch", rule)
    result = acme.ok("generic_search", query="C")
    assert (result["count"], result["total"], result["truncated"]) == (4, 4, False)


def shuffled_workflows(cap):
    """2,000 workflows, in another order for each request."""
    workflows = [{"id": f"id-{n}", "name": f"Flow{n}", "version": 1} for n in range(2000)]

    def rule(connection):
        _, _, take, skip = connection.seen.json
        order = random.Random(skip).sample(workflows, len(workflows))
        connection.reply(200, {"entities": order[skip : skip + min(take, cap)]})

    return rule


def test_a_dictionary_in_unstable_order_is_read_in_one_page(tenant, acme):
    tenant.on("Workflow/GetByApplication", shuffled_workflows(cap=10_000))
    pages = acme.pages("get_ad_elements", element_type="Workflow", limit=1000)
    assert {item["name"] for page in pages for item in page["items"]} == {f"Flow{n}" for n in range(2000)}
    assert (pages[0]["total"], pages[0]["warnings"]) == (2000, [])


def test_an_unstable_dictionary_with_capped_pages_says_how_many_are_missing(tenant, acme):
    tenant.on("Workflow/GetByApplication", shuffled_workflows(cap=500))
    pages = acme.pages("get_ad_elements", element_type="Workflow", limit=1000)
    names = [item["name"] for page in pages for item in page["items"]]
    assert len(names) == len(set(names)) < 2000
    assert {(page["total"], page["truncated"]) for page in pages} == {(None, True)}
    assert f"{2000 - len(names)} of the 2000 Workflow elements are missing" in pages[0]["warnings"][0]
    lost = next(f"Flow{n}" for n in range(1000, 2000) if f"Flow{n}" not in names)
    assert "may still exist" in json.dumps(acme.run(acme.call("get_workflow_details", {"name": lost})))


def test_capped_pages_with_no_order_carry_a_warning(tenant, acme):
    def rule(connection):
        rows = [{"Values": {"Key": number}} for number in range(200)]
        random.Random(len(tenant.seen)).shuffle(rows)
        connection.reply(200, {"Table": {"Rows": rows[connection.seen.json["Skip"] :][:64]}})

    tenant.on("QueryExecute", rule)
    result = acme.ok("call_query_api", expression="Context.Containers.Select(x => x.Code).Distinct()", limit=1000)
    assert "caps its pages" in str(result["warnings"])


def test_alike_rows_are_read_past_a_cap(tenant, acme):
    def rule(connection):
        connection.reply(200, {"Table": {"Rows": connection.ask_tenant().json()["Table"]["Rows"][:64]}})

    tenant.on("QueryExecute", rule)
    assert acme.ok("call_query_api", expression="Context.Containers.Select(x => 1)", limit=1000)["total"] == 130


def test_a_dictionary_that_shuffles_and_ignores_skip_is_not_asked_for_ever(tenant, acme):
    def rule(connection):
        elements = [{"id": str(number), "name": f"W{number}"} for number in range(30)]
        random.Random(len(tenant.seen)).shuffle(elements)
        connection.reply(200, {"entities": elements if len(tenant.seen) < 100 else []})

    tenant.on("/AD/", rule)
    assert "repeats a page" in acme.error("get_ad_elements", element_type="Workflow")["message"]
    assert len(tenant.seen) < 20


@pytest.mark.parametrize(
    ("rows", "cap", "repeated_at", "expected"),
    [(7, 100, 7, (7, 7)), (7, 3, 7, (7, 7)), (6, 3, 6, (6, 6)), (3, 1, 3, (3, 3)), (9, 3, 3, (3, None))],
)
def test_a_page_that_comes_again_at_one_offset_is_not_taken_for_alike_rows(
    tenant, acme, rows, cap, repeated_at, expected
):
    codes = [f"B{number}" for number in range(rows)]

    def rule(connection):
        before = (repeated_at - 1) // cap * cap
        connection.seen.body = connection.seen.body.replace(b".Skip(%d)" % repeated_at, b".Skip(%d)" % before)
        capped_at(cap)(connection)

    tenant.data.entities["Bin"] = stored_table("Bins", "Code:String", [(code,) for code in codes])
    tenant.on("QueryExecute", rule)
    result = acme.ok("query_wms_entities", entity_type="Bin")
    count, total = expected
    assert ([item["Code"] for item in result["items"]], result["total"]) == (codes[:count], total)
