import json

import pytest

from wmsdiag.tools import queries

COUNT = "call: count_wms_entities, args: {entity_type: Warehouse}"
ROWS = "call: query_wms_entities, args: {entity_type: Warehouse}"
PALLET = "call: count_wms_entities, args: {entity_type: Pallet}"


@pytest.fixture
def played(cli, write, workspace):
    """Records one step on the demo tenant, and returns its status and verdict, and what was printed."""

    def played(step, status=0):
        write("scenarios/one.yaml", f"steps: [{{{step}}}]")
        out = cli("record", "--profile", "demo", status=status).out
        results = json.loads((workspace / "reports/latest/results.json").read_text(encoding="utf-8"))
        (result,) = results["scenarios"][0]["steps"]
        return result["status"], result["verdict"], out

    return played


@pytest.fixture
def crashing(monkeypatch):
    monkeypatch.setattr(queries.build, "filtered", lambda *_: {}["Code"])


@pytest.mark.parametrize(
    "step",
    [
        f"{COUNT}, symptom: {{result: {{total: {{gt: 0}}}}}}",
        f"{COUNT}, symptom: {{result: {{total: {{gt: 0}}}}}}, expect: {{result: {{total: 0}}}}",
        f"{PALLET}, symptom: {{error: unknown_entity, not_contains: Crate}}",
        f"{PALLET}, symptom: {{error: any, contains: Pallet}}",
    ],
)
def test_a_known_failure_that_shows_its_symptom_is_reproduced(played, step):
    assert played(f"{step}, known_failure: true")[:2] == ("known failure", "reproduced")


@pytest.mark.parametrize(
    "step",
    [
        f"{PALLET}, symptom: {{result: {{total: 0}}}}",
        f"{PALLET}, symptom: {{error: http_error}}, expect: {{result: {{total: 3}}}}",
        f"{COUNT}, symptom: {{result: {{total: 0}}}}, expect: {{result: {{total: 999}}}}",
        "call: count_wms_entities, args: {entity_typ: Warehouse}, symptom: {result: {total: 0}}",
        "call: count_wms_entities, args: {entity_typ: Warehouse}, symptom: {error: any}",
    ],
)
def test_a_known_failure_that_fails_in_another_way_fails(played, step):
    *judged, out = played(f"{step}, known_failure: true", status=1)
    assert judged == ["failed", "fails differently"]
    assert "fails in another way than its symptom" in out


def test_a_known_failure_whose_symptom_is_gone_asks_to_be_locked(played):
    *judged, out = played(f"{COUNT}, symptom: {{result: {{total: 0}}}}, known_failure: true", status=1)
    assert judged == ["failed", "not reproduced"]
    assert "This known failure now passes" in out


@pytest.mark.parametrize("mark", ["", ", known_failure: true"])
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (f"{COUNT}, symptom: {{result: {{totl: 2}}}}", "result has no key totl. Did you mean total?"),
        (f"{COUNT}, symptom: {{result: {{total: '2'}}}}", 'result.total is of type number, so it is never "2"'),
        (f"{COUNT}, symptom: {{items: {{first: {{Code: MAD1}}}}}}", "The result has no list of items"),
        (f"{ROWS}, symptom: {{result: {{items: [{{Cod: MAD1}}]}}}}", "result.items[] has no key Cod"),
        (f"{ROWS}, symptom: {{items: {{every: {{Code: [MAD1, BCN1]}}}}}}", "result.items[].Code is of type string"),
    ],
)
def test_a_symptom_that_could_never_show_is_not_a_fix(played, step, cause, mark):
    *judged, out = played(step + mark, status=1)
    assert judged == ["failed", "could not run"]
    assert f"The symptom could never show: {cause}" in out


@pytest.mark.parametrize(
    "stated",
    [
        "symptom: {result: {hint: Call again}}",
        "symptom: {result: {items: [{Secret: x}]}}, expect: {not_contains: Secret}",
    ],
)
def test_a_key_may_be_absent_because_of_the_fix(played, stated):
    assert played(f"{ROWS}, {stated}")[:2] == ("passed", "not reproduced")


@pytest.mark.parametrize("subset", ["{Code: {in: [MAD1]}}", "{Code: [MAD1]}", "{Code: true}"])
def test_a_none_that_no_item_could_match_fails(played, subset):
    assert "No item could match `none`" in played(f"{ROWS}, expect: {{items: {{none: {subset}}}}}", status=1)[2]


def test_a_passing_fault_is_not_stored_as_a_known_failure(tenant, cli, write, workspace):
    write("scenarios/one.yaml", f"steps: [{{{COUNT}, expect: {{result: {{total: 0}}}}, known_failure: true}}]")
    tenant.answer("Scalar", 500, {"Message": "Object reference not set"}, times=1)
    assert "HTTP 500, but not when it was repeated" in cli("record", status=1).out
    assert not (workspace / "cassettes/one.json").exists()
    assert "1 known to fail" in cli("record").out


def test_a_symptom_must_stay_away(played):
    assert played(f"{COUNT}, symptom: {{result: {{total: 0}}}}")[:2] == ("passed", "not reproduced")
    *judged, out = played(f"{COUNT}, symptom: {{result: {{total: {{gt: 0}}}}}}", status=1)
    assert judged == ["failed", "reproduced"]
    assert "The symptom of the reported bug is back" in out


def test_a_symptom_that_the_right_answer_also_shows_proves_nothing(played):
    step = f"{COUNT}, symptom: {{contains: total}}, expect: {{result: {{total: {{gt: 0}}}}}}, known_failure: true"
    assert "meets both its expect and its symptom" in played(step, status=1)[2]


@pytest.mark.parametrize("symptom", ["", ", symptom: {error: any}", ", symptom: {contains: KeyError}"])
def test_a_crash_is_no_known_failure(played, crashing, symptom):
    assert played(f"{COUNT}, known_failure: true{symptom}", status=1)[0] == "failed"


def test_a_crash_is_a_known_failure_if_it_is_the_symptom(played, crashing):
    assert played(f"{COUNT}, known_failure: true, symptom: {{error: internal_error}}")[0] == "known failure"


def test_a_misspelt_argument_is_no_known_failure(played):
    step = "call: count_wms_entities, args: {entity_typ: Warehouse}, expect: {result: {total: 0}}, known_failure: true"
    assert "The step has an unknown argument, which is no known failure" in played(step, status=1)[2]


def test_a_draft_neither_passes_nor_fails_a_run(played, cli, write):
    write("scenarios/later.yaml", "draft: Line 12 names no tool.")
    assert "Nothing was replayed" in cli("run", status=1).out
    write("scenarios/one.yaml", f"steps: [{{{COUNT}}}]")
    cli("record", "--profile", "demo", "--strict")
    out = cli("run", "--strict").out
    assert "Line 12 names no tool." in out
    assert "1 passed, 0 failed, 1 in draft" in out
    cli("run", "one", "--strict")
