"""Each old fault is put back, and its scenario must notice: offline, and on the tenant with the fault's own symptom."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from tests.fixtures import shipped
from wmsdiag.base.errors import ToolError
from wmsdiag.harness import scenario
from wmsdiag.tools import arguments, budget, registry
from wmsdiag.wms.catalog import Catalog, Entity
from wmsdiag.wms.dictionary import Dictionary
from wmsdiag.wms.replies import Reply


def wrap(patch, owner, name, wrapper):
    original = getattr(owner, name)
    patch.setattr(owner, name, lambda *given, **named: wrapper(original, *given, **named))


def replace_handler(patch, name, handler):
    patch.setattr(registry, "TOOLS", {**registry.TOOLS, name: replace(registry.TOOLS[name], handler=handler)})


def name_is_sent(patch):
    async def resolve(original, catalog, name):
        return Entity(found := (await original(catalog, name)).name, found)

    wrap(patch, Catalog, "resolve", resolve)


def plural_rule(patch):
    async def resolve(original, catalog, name):
        found = (await original(catalog, name)).name
        return Entity(found, found + ("es" if found.endswith("s") else "s"))

    wrap(patch, Catalog, "resolve", resolve)


def unknown_names_go_to_the_server(patch):
    async def resolve(original, catalog, name):
        try:
            return await original(catalog, name)
        except ToolError:
            return Entity(name, name)

    wrap(patch, Catalog, "resolve", resolve)


def twelve_hard_coded_entities(patch):
    names = "Container Product Stock Location Task OutboundOrder InboundOrder Warehouse Customer Zone User Supplier"

    async def entities(catalog):
        return [Entity(name, f"{name}s") for name in names.split()]

    patch.setattr(Catalog, "entities", entities)


def the_body_is_dropped(patch):
    patch.setattr(Reply, "rejection", lambda reply: ToolError("http_error", "Request failed with status code 500"))


def prefix_routing(patch):
    def route(original, toolbox, name):
        if not name.startswith(("query_", "search_", "count_", "call_", "read_")):
            raise ToolError("unknown_tool", f"Unknown tool: {name}")
        return original(toolbox, name)

    wrap(patch, registry.Toolbox, "_tool", route)


def capitalised_keys(patch):
    async def elements(original, dictionary, kind):
        keys = ("Id", "Code", "Name", "Category")
        found = await original(dictionary, kind)
        return [replace(each, summary={key: each.body[key] for key in keys if key in each.body}) for each in found]

    wrap(patch, Dictionary, "elements", elements)


def invented_categories(patch):
    async def categories(session, args):
        counts = Counter(
            each.body.get("Category", "Uncategorized") for each in await session.dictionary.elements("Workflow")
        )
        return budget.Page.of([{"category": name, "workflows": count} for name, count in counts.items()], 0, 50)

    replace_handler(patch, "list_workflow_categories", categories)


def unknown_parameters_are_ignored(patch):
    def normalised(original, schema, given, **named):
        return original(schema, {key: value for key, value in given.items() if key in schema["properties"]}, **named)

    wrap(patch, arguments, "normalised", normalised)


def no_budget(patch):
    wrap(patch, budget, "fit", lambda original, result, warnings, limit: original(result, warnings, 10**9))


def select_is_sent(patch):
    async def call_query_api(session, args):
        entity = await session.catalog.resolve(args.expression.removeprefix("Context."))
        contract = session.client.contract
        contract["query"] = replace(contract["query"], body=contract["query"].body | {"Select": args.select_expression})
        return budget.Page.peeked(await session.client.rows(f"Context.{entity.table_name}", take=4), 0, 3)

    replace_handler(patch, "call_query_api", call_query_api)


FAULTS = [
    ("a01", name_is_sent, r"ne contient pas de définition pour 'Container' \(HTTP 500"),
    ("a02", plural_rule, r"ne contient pas de définition pour 'Aliases' \(HTTP 500"),
    ("a03", unknown_names_go_to_the_server, r"expected: error unknown_entity\s+actual: +error compile_error: .*'Item'"),
    ("a04", twelve_hard_coded_entities, r"'ContainerType' is not in the Reading model.*its 12 entities"),
    ("a05", the_body_is_dropped, r"actual: +error http_error: Request failed with status code 500\n"),
    ("a06", prefix_routing, r"(?s)Unknown tool: get_entity_metadata.*Unknown tool: list_log_files"),
    ("a07", capitalised_keys, r"is a list of empty objects.\s+expected: .*\s+actual: +50 times"),
    ("a08", invented_categories, r'"category":"Uncategorized","workflows":6\b'),
    ("a09", unknown_parameters_are_ignored, r"The step succeeded.\s+expected: error unknown_parameter"),
    ("a10", no_budget, r"over budget.\s+expected: at most 25,000 characters\s+actual: +[7-9]\d,\d{3}"),
    ("a11", no_budget, r"over budget.\s+expected: at most 25,000 characters\s+actual: +[7-9]\d,\d{3}"),
    ("a12", select_is_sent, r"expected: success\s+actual: +error compile_error: Compile Error"),
]


@pytest.mark.parametrize(("finding", "fault", "symptom"), FAULTS, ids=[finding for finding, *_ in FAULTS])
def test_a_scenario_fails_while_its_fault_is_present(cli, workspace, monkeypatch, finding, fault, symptom):
    shipped.copy_to(workspace)
    (path,) = workspace.glob(f"scenarios/{finding}-*.yaml")
    cli("run", path)

    fault(monkeypatch)

    assert "0 passed, 1 failed" in cli("run", path, status=1).out
    on_the_tenant = cli("record", path, "--profile", "demo", status=1).out
    assert re.search(symptom, on_the_tenant), on_the_tenant
    assert "cassette_miss" not in on_the_tenant


def test_every_tool_has_a_scenario():
    called = {step.call for path in shipped.scenarios(shipped.ROOT) for step in scenario.load(path, "").steps}
    # It needs a server's memory of earlier calls.
    assert set(registry.TOOLS) - called == {"report_anomaly"}


def test_the_report_links_each_finding_to_its_scenario():
    report = shipped.ROOT / "reports/field-report.md"
    links = dict(re.findall(r"\[A(\d+)]\((.*?)\)", report.read_text(encoding="utf-8")))
    assert list(links) == [str(number) for number in range(1, 14)]
    for number, link in links.items():
        assert scenario.load(report.parent / link, "").title.startswith(f"A{number}:")
