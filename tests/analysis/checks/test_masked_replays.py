"""Recordings of the checks on states and numbers, where a field that they read is masked."""

import json

import pytest

from tests.fixtures.tenants.parts import PROFILE, connect, tenant
from tests.simulator.workspace import open_workspace
from tests.support.lives import DAY, ago, spread, work

CHECKS = {"failed", "stuck", "negatives"}


def cells(state, age):
    return [ago(age), -4040 if state == "Faulted" else 7, 4242.5, "Jammed at Quayside" if age == 0 else None]


@pytest.mark.parametrize(
    ("masked", "value", "found", "not_checked"),
    [
        ("Code", "R-1", CHECKS, set()),
        ("ErrorMessage", "Quayside", CHECKS, set()),
        ("Price", "4242", CHECKS, {"Task.Price"}),
        ("Weight", "-4040", {"failed", "stuck"}, {"Task.Weight"}),
        ("Status", "Faulted", {"negatives"}, {"Task.Status", "Task.ErrorMessage"}),
        ("CreatedAt", ago(3), {"failed", "negatives"}, {"Task.CreatedAt", "Task.Status"}),
    ],
)
def test_a_masked_value_is_in_no_file_and_the_replay_says_what_it_cannot_see(masked, value, found, not_checked):
    groups = [[("Faulted", 3), ("Queued", 6 * DAY)], spread("Queued", 6, 0, 1), spread("Done", 30, 1, 900)]
    tasks = work("Task", *groups, dates="CreatedAt:DateTime Weight:Int32 Price:Decimal ErrorMessage", cells=cells)
    step = {"call": "run_checks", "args": {"checks": sorted(CHECKS)}}
    with open_workspace() as workspace:
        connect(workspace, tenant(tasks), mask=[masked])
        workspace.write("scenarios/morning.yaml", json.dumps({"title": "A morning", "steps": [step]}))
        printed = workspace.command("record", "--profile", PROFILE)
        assert printed.status == 0, printed.text
        [answer] = workspace.replay("morning")
        stored = "".join(path.read_text(encoding="utf-8") for path in workspace.root.rglob("*.json"))
    assert {item["check"] for item in answer["items"]} == found
    assert {name for each in answer["not_checked"] for name in each["entities"]} == not_checked
    assert value not in stored
