"""The calls by which orphans and duplicates are listed."""

import json

import pytest

from tests.fixtures.tenants.parts import connect, table, tenant
from tests.simulator.workspace import open_workspace
from tests.support.made_up_checks import checked

PALLETS = table("Pallet", "Id:Int32* Code", *((n, f"PAL-{n}") for n in range(1, 11)))


def numbered(name, columns, rows):
    return table(name, f"Id:Int32* {columns}", *((n, *row) for n, row in enumerate(rows, 1)))


def arguments(check, *tables, **options):
    [item] = checked(check, *tables, **options).result["items"]
    return item["call"]["arguments"]


def among(field, *values):
    return {"field": field, "op": "in", "value": list(values)}


@pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])
def test_few_values_are_listed_by_a_filter_however_many_rows_have_them(dump):
    tasks = numbered("Task", "PalletCode", zip(["X-1", "X-2"] * 30 + ["PAL-1"] * 600))
    expected = {"entity_type": "Task", "filters": [among("PalletCode", "X-1", "X-2")]}
    assert arguments("orphans", PALLETS, tasks, dump=dump) == expected


def test_a_filter_has_each_spelling_and_the_warehouse():
    rows = [("a-0", "LYO"), *((f"A-{n}", site) for n in range(12) for site in ("MAD", "LYO"))]
    filters = arguments("duplicates", numbered("Location", "Code Site", rows))["filters"]
    assert filters == [among("Code", "a-0", "A-0"), among("Site", "LYO")]


def test_rows_whose_values_sound_rows_have_too_are_listed_by_their_keys():
    tasks = numbered("Task", "PalletCode IsDeleted:Boolean", [("X-1", True), ("X-1", False), *[("PAL-1", False)] * 20])
    assert arguments("orphans", PALLETS, tasks)["filters"] == [among("Id", 2)]


def test_a_link_that_its_twin_decides_is_listed_too():
    tasks = numbered("Task", "PalletId:Int32 PalletCode", [(None, "X-1"), (99, None), *[(1, "PAL-1")] * 20])
    assert checked("orphans", PALLETS, tasks).ids == {"Task.PalletId": [1, 2]}


def test_a_value_beyond_the_rows_that_were_read_is_not_lost():
    tasks = numbered("Task", "PalletCode", zip(["X-1"] * 55 + ["X-2"] + ["PAL-1"] * 600))
    assert "expression" in arguments("orphans", PALLETS, tasks)


@pytest.mark.parametrize("placeholders", [[], ["N/A", "N/A"]])
def test_many_values_take_an_expression_that_tests_for_placeholders_only_if_some_repeat(placeholders):
    codes = [f"P-{n}" for n in [*range(300), *range(25)]]
    expression = arguments("duplicates", numbered("Pallet", "Code", zip(codes + placeholders)))["expression"]
    assert ("n/a" in expression) == bool(placeholders)


@pytest.mark.parametrize(
    ("masked", "hidden"), [("Task.PalletId", {"31337"}), ("Pallet.Code", {"SECRET-7", "HIDDEN-9"})]
)
def test_a_masked_value_in_a_filter_reaches_no_file_and_the_recording_replays(masked, hidden):
    pallets = numbered("Pallet", "Code", zip(["SECRET-7", "secret-7", *(f"PAL-{n}" for n in range(20))]))
    tasks = numbered("Task", "PalletId:Int16", zip([31337, *[1] * 20]))
    moves = numbered("Move", "PalletCode", zip(["HIDDEN-9", *["PAL-1"] * 20]))
    step = {"call": "run_checks", "args": {"checks": ["orphans", "duplicates"]}, "expect": {"result": {"total": 3}}}
    with open_workspace() as workspace:
        connect(workspace, tenant(pallets, tasks, moves), mask=[masked])
        scenario = workspace.write("scenarios/masked.yaml", json.dumps({"title": "Masked", "steps": [step]}))
        recording = (["record", scenario, "--yes", "--strict"], ["run", "--strict"])
        for command in (*recording, ["check", "--accept"]):
            printed = workspace.command(*command)
            assert printed.status == 0, printed.text
        paths = [path for path in workspace.root.rglob("*.*") if path.suffix in (".json", ".yaml", ".html", ".xml")]
        stored = "".join(path.read_text(encoding="utf-8") for path in paths).upper()
    assert {value for value in ("31337", "SECRET-7", "HIDDEN-9") if value not in stored} == hidden
