"""Comparing with a dump, which may lack a table, have part of one, or be masked under another key."""

import json

import pytest

from tests.support.comparing import changes, row, rows
from wmsdiag.demo.seed import PARAMETER


@pytest.fixture
def monday(pair, cli, open_tools):
    """Dumps acme with the given options, and returns a function that compares the dump with acme as it is then."""
    pair.keep_only("Product", "Alias", "Customer")

    def monday(*options):
        cli("dump", "monday", "--profile", "acme", *options)
        return lambda **arguments: open_tools().ok("compare_profiles", profile="dump:monday", other="acme", **arguments)

    return monday


def test_a_dump_differs_from_its_tenant_only_in_what_has_changed_since(pair, monday, cli):
    pair.acme.data.dictionary = {"Workflow": [{"id": 1, "name": "Flow", "steps": [{"name": "Scan"}]}]}
    compare = monday("--entity", "Product")
    assert "no difference" in cli("diff", "dump:monday", "acme").out
    row(pair.acme, "Parameter", Code=PARAMETER)["DefaultValue"] = "true"
    result = compare(what=["parameters", "schema"], entity_type="Product")
    assert changes(result) == [("changed", PARAMETER, "DefaultValue", "false", "true")]
    assert (result["not_compared"], result["coverage"]) == ([], "complete")
    assert "This is a dump of acme" in cli("diff", "acme", "dump:monday", "--what", "parameters", status=1).out


def test_a_table_that_is_absent_or_partial_is_no_difference(pair, monday, cli):
    compare = monday("--entity", "Product", "--max-rows", "30")
    for each in rows(pair.acme, "Product"):
        each["ShelfLifeDays"] = 1
    absent, partial = compare(entity_type="Alias"), compare(entity_type="Product")
    assert (absent["items"], absent["coverage"]) == ([], "partial")
    assert absent["not_compared"] == ["rows of Alias: not in dump:monday (every row)"]
    assert partial["counts"] == {"rows of Product": {"changed": 30, "not_fully_compared": 10}}
    assert partial["coverage"] == "partial"
    assert "nothing was compared" in cli("diff", "acme", "dump:monday", "--entity", "Alias", status=3).out
    cli("diff", "acme", "dump:monday", "--what", "parameters", "--entity", "Alias", status=3)


def test_pseudonyms_are_compared_only_under_one_key(pair, monday, isolated):
    pair.configure(acme='mask = ["Name"]')
    compare = monday("--entity", "Customer")
    row(pair.acme, "Customer", Code="CU-004")["Name"] = "Quayside Foods"
    assert [each[:3] for each in changes(compare(entity_type="Customer"))] == [("changed", "CU-004", "Name")]

    next(isolated.rglob("mask.key")).unlink()
    assert compare(entity_type="Customer")["counts"] == {"rows of Customer": {"not_fully_compared": 6}}

    # Both sides' addresses are masked here and now, which says nothing of the key of the dump's names.
    pair.configure(acme='mask = ["Name", "Address"]')
    assert compare(entity_type="Customer")["counts"] == {"rows of Customer": {"not_fully_compared": 6}}

    pair.configure()
    result = compare(entity_type="Customer")
    assert result["counts"] == {"rows of Customer": {"not_fully_compared": 6}}
    assert "Quayside" not in json.dumps(result)


def test_a_row_without_a_code_is_found_again_though_the_dump_redacted_some_of_it(pair, cli):
    pair.keep_only()
    link = "user=a;password=hunter22"
    pair.set_tables("Link", "Id:Int32! Target Port:Int32", [(1, link, 80)], [(7, link, 80)])
    cli("dump", "monday", "--profile", "acme", "--entity", "Link")
    result = pair.compare(profile="dump:monday", entity_type="Link")
    assert (result["items"], result["counts"]) == ([], {"rows of Link": {"not_fully_compared": 1}})


def test_a_comparison_with_a_dump_is_recorded_with_what_the_dump_lacks(monday, cli, write, replayed):
    monday()
    step = {"call": "compare_profiles", "args": {"other": "dump:monday", "entity_type": "Alias"}}
    write("scenarios/since.yaml", json.dumps({"steps": [step]}))
    cli("record")
    (result,) = replayed("since")
    assert result["not_compared"] == ["rows of Alias: not in dump:monday (every row)"]
    assert any("This is a dump of acme" in each for each in result["warnings"])
