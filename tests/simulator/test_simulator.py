"""The simulator itself: it shares no code with wmsdiag, repeats itself, and notices answers that were tampered with."""

import re
from pathlib import Path

import pytest

from tests.simulator.case import Case
from tests.simulator.judges import JUDGES
from tests.simulator.runner import command_for, run_judge, shrink
from tests.simulator.tampering import PLAIN, tamper, without_last_item
from tests.simulator.tenant.errors import SimulatorGapError
from tests.simulator.verdicts import Judge, Ruling, Tally, right, wrong
from tests.simulator.warehouse.model import draw_warehouse
from tests.simulator.workspace import Printed, Workspace, open_workspace


def test_only_the_workspace_imports_wmsdiag():
    importers = []
    for path in Path(__file__).parent.rglob("*.py"):
        if re.search(r"^\s*(from|import) (wmsdiag|tests\.(?!simulator))", path.read_text("utf-8"), re.MULTILINE):
            importers.append(path.name)
    assert importers == ["workspace.py"]


def test_a_seed_always_gives_the_same_warehouse_and_another_seed_does_not():
    first, again, other = (draw_warehouse(Case(seed)).tenant.tables for seed in (7, 7, 8))
    assert first == again
    assert first != other


def test_csharp_that_the_tenant_does_not_know_stops_the_run():
    with open_workspace() as workspace:
        draw_warehouse(Case(1, PLAIN)).connect(workspace)
        with pytest.raises(SimulatorGapError, match="Average"):
            workspace.call("call_query_api", expression="Context.Pallets.Average(x => x.Weight)")


def test_a_failure_is_shrunk_to_the_traits_that_cause_it():
    def run(case, workspace):
        present = [name for name in "abcdefg" if case.has(name, 1)]
        yield wrong("it holds", "no") if {"b", "f"} <= set(present) else right("it holds")

    smallest = shrink(Judge("example", run), 5, "it holds")

    assert command_for("example", smallest.case).endswith("--judge example --first 5 --seeds 1 --keep=b,f")


@pytest.mark.parametrize(
    ("judge", "tool", "change", "rule"),
    [
        ("query", "query_wms_entities", without_last_item, "a query gives the matching rows"),
        ("query", "search_wms_data", without_last_item, "a search gives the matching rows"),
        ("query", "count_wms_entities", lambda result: {"total": result["total"] + 1}, "a count is right"),
        ("linked-fields", "query_wms_entities", without_last_item, "a linked field has the values of the true parents"),
        ("linked-fields", "count_wms_entities", without_last_item, "groups by a linked field have the true counts"),
        ("trace", "trace_code", without_last_item, "a trace has every related row"),
        ("timeline", "trace_code", lambda result: {"timeline": result["timeline"][::-1]}, "a timeline is in order"),
        ("dump", "query_wms_entities", without_last_item, "a table that is called complete is complete"),
        ("around", "query_wms_entities", without_last_item, "a dump around a code has every related row"),
        ("replay", "trace_code", without_last_item, "a replay answers as the live call did"),
        ("settings-diff", "get_system_parameters", without_last_item, "every parameter is listed with its overrides"),
        (
            "rows-diff",
            "compare_profiles",
            lambda _: {"counts": {"rows": {"added": 1}}},
            "a comparison reports nothing that is the same",
        ),
    ],
)
def test_a_judge_finds_a_wrong_answer(monkeypatch, judge, tool, change, rule):
    assert not run_judge(JUDGES[judge], 1, PLAIN).failure(rule)
    tamper(monkeypatch, tool, change)
    assert run_judge(JUDGES[judge], 1, PLAIN).failure(rule)


def test_the_judge_of_flows_finds_a_miscounted_edge(monkeypatch):
    def miscount(result):
        path = Path(result["paths"][0])
        path.write_text(path.read_text("utf-8").replace('"count": 1', '"count": 2'), "utf-8")
        return {}

    assert not run_judge(JUDGES["flows"], 1, PLAIN).failure("a flow has the true edges")
    tamper(monkeypatch, "export_graph", miscount)
    assert run_judge(JUDGES["flows"], 1, PLAIN).failure("a flow has the true edges")


def test_the_judge_of_doctor_finds_a_wrong_zone(monkeypatch):
    rule = "a zone that doctor suggests has the right offset"
    assert not run_judge(JUDGES["doctor"], 1, PLAIN).failure(rule)
    monkeypatch.setattr(Workspace, "command", lambda *_: Printed(0, 'timezone = "Asia/Tokyo"'))
    assert run_judge(JUDGES["doctor"], 1, PLAIN).failure(rule)


def test_flagging_every_answer_does_not_pass(monkeypatch):
    tamper(monkeypatch, "trace_code", lambda _: {"truncated": True, "total": None})
    judge = JUDGES["trace"]
    tally = Tally()
    tally.add(1, run_judge(judge, 1, PLAIN).verdicts, 0)

    assert not tally.rulings[Ruling.WRONG]
    assert tally.is_too_doubtful(judge.tolerance)
