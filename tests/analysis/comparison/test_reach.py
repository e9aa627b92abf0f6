"""How many elements each difference can reach."""

from tests.support.comparing import row
from wmsdiag.demo.seed import PARAMETER
from wmsdiag.demo.seed.tables import guid


def workflow(name, script, version=1):
    key = str(guid(name, str(version)))
    return {"id": key, "name": name, "version": version, "applicationName": "EasyWMS", "script": script}


def reach(result):
    return {item["name"]: item["reach"] for item in result["items"]}


def test_what_uses_an_item_on_either_side_counts_once(pair, cli, workspace):
    pair.keep_only("Alias")
    shared = [workflow("Flow_A", PARAMETER), workflow("Flow_B", "Flow_A Context.Alias"), workflow("Flow_C", "Flow_B")]
    pair.acme.data.dictionary = {"Workflow": [*shared, workflow("Flow_B", "1", 2), workflow("Flow_Old", "Flow_C")]}
    pair.beta.data.dictionary = {"Workflow": [*shared, workflow("Flow_B", "2", 2), workflow("Flow_New", PARAMETER)]}
    row(pair.beta, "Parameter", Code=PARAMETER)["DefaultValue"] = "true"
    pair.beta.data.entities["Alias"].fields.pop()

    result = pair.compare()

    assert reach(result) == {
        PARAMETER: 5,
        "Alias": 3,
        "Workflow Flow_B (version 2)": 2,
        "Workflow Flow_New": 0,
        "Workflow Flow_Old": 0,
    }
    assert "the relations between entities, which find_usages adds" in result["not_scanned"]
    assert "Event" in result["not_scanned"][0]
    assert '"false" -> "true" (reaches 5)' in cli("diff", "acme", "beta", status=1).out
    [page] = workspace.glob("reports/**/*.html")
    assert "elements it can reach: 5" in page.read_text(encoding="utf-8")


def test_a_removed_item_reaches_what_still_names_it(pair):
    pair.keep_only()
    pair.acme.data.dictionary = {"Workflow": [workflow("Flow_Old", "")]}
    pair.beta.data.dictionary = {"Workflow": [workflow("Flow_A", "Flow_Old.Run()"), workflow("Flow_B", "Flow_A")]}
    assert reach(pair.compare(what=["dictionary"]))["Workflow Flow_Old"] == 2


def test_with_no_dictionary_it_is_unknown_and_not_zero(pair):
    pair.keep_only()
    row(pair.beta, "Parameter", Code=PARAMETER)["DefaultValue"] = "true"
    for tenant in (pair.acme, pair.beta):
        tenant.answer("/AD/", 500)
    result = pair.compare(what=["parameters"])
    assert (reach(result), result["not_scanned"]) == ({PARAMETER: None}, ["no element could be read"])


def test_equal_parameters_cost_no_dictionary(pair):
    pair.keep_only()
    assert pair.compare(what=["parameters"])["total"] == 0
    assert not pair.acme.requests("/AD/")
