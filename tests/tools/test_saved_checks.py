"""The rows of a saved query with `check` are a finding of run_checks."""

import pytest

from tests.support.tracing import stored_table

HEAVY = """
    description: Parcels that are too heavy
    check: Error
    parameters:
      most: {type: number, default: 2.5}
    expression: Context.Parcels.Where(x => x.Weight > @most).ToList()
"""


@pytest.fixture(autouse=True)
def parcels(tenant, write):
    rows = [(number, f"P{number}", float(number)) for number in range(1, 11)]
    tenant.data.entities["Parcel"] = stored_table("Parcels", "Id:Int32 Code:String Weight:Double", rows)
    write("queries/heavy.yaml", HEAVY)


def test_its_finding_has_the_exact_count_and_the_call_that_lists_the_rows(acme):
    result = acme.ok("run_checks", checks=["HEAVY"])
    (finding,) = result["items"]
    assert (finding["check"], finding["severity"], finding["entity"]) == ("heavy", "error", "Parcel")
    assert (finding["what"], finding["count"]) == ("Parcels that are too heavy: 8 rows.", 8)
    rows = acme.ok(finding["call"]["tool"], **finding["call"]["arguments"])["items"]
    assert (len(rows), finding["examples"]) == (8, rows[:3])
    assert (result["checked"], result["not_checked"], result["truncated"]) == ({"heavy": 1}, [], False)


def test_without_rows_it_is_checked_and_finds_nothing(acme, write):
    write("queries/heavy.yaml", HEAVY.replace("2.5", "10"))
    result = acme.ok("run_checks", checks=["heavy"])
    assert (result["items"], result["checked"], result["truncated"]) == ([], {"heavy": 1}, False)


def test_a_query_without_check_is_no_check_even_if_its_file_is_bad(acme, write):
    write("queries/plain.yaml", "description: Parcels\nexpression: Context.Parcels")
    write("queries/broken.yaml", "description: Parcels\nexpression: Context.Parcels.Where(")
    result = acme.ok("run_checks", entity_type="Parcel")
    assert "heavy" in [each["check"] for each in result["items"]]
    assert not result["checked"].keys() & {"plain", "broken"}


def test_entity_type_chooses_the_checks_that_start_at_it(acme, write):
    write("queries/tasks.yaml", "description: Tasks\ncheck: warning\nexpression: Context.Tasks")
    assert "tasks" not in [each["check"] for each in acme.ok("run_checks", entity_type="parcels")["items"]]
    named = acme.ok("run_checks", entity_type="Parcel", checks=["tasks"])
    assert [each["reason"] for each in named["not_checked"]] == ["It reads Tasks. Leave entity_type out."]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("check:", "chek:", "queries/other.yaml:2: Unknown key 'chek'"),
        ("{type", "[{type", "is not valid YAML"),
        (", default: 2.5", "", "Give a `default` to: most."),
        ("x.Weight", "x.Wieght", "Wieght"),
        ("Context.Parcels", "Context.Crates", "Crates"),
    ],
)
def test_one_that_cannot_run_is_not_checked_and_stops_no_other(acme, write, old, new, reason):
    write("queries/other.yaml", HEAVY.replace(old, new))
    result = acme.ok("run_checks", checks=["heavy", "other"])
    (omitted,) = result["not_checked"]
    assert reason in omitted["reason"]
    assert (result["checked"], result["truncated"], result["count"]) == ({"heavy": 1, "other": 0}, True, 1)
    assert acme.ok("run_checks", checks=["other"])["not_checked"] == [omitted]


def test_a_partial_dump_is_not_checked_and_gives_only_findings_that_more_rows_could_not_clear(cli, write):
    alone = "Context.Parcels.Where(x => !Context.Parcels.Any(next => next.Id == x.Id + 1))"
    write("queries/last.yaml", f"description: Parcels with no next\ncheck: error\nexpression: {alone}")
    write("queries/tasks.yaml", "description: Tasks\ncheck: warning\nexpression: Context.Tasks")
    cli("dump", "part", "--entity", "Parcel", "--max-rows", "5")
    result = cli("call", "run_checks", "checks=heavy,last,tasks", "--profile", "dump:part").json
    assert [each["check"] for each in result["items"]] == ["heavy"]
    assert result["checked"] == {"heavy": 0, "last": 0, "tasks": 0}
    reasons = {each["reason"] for each in result["not_checked"]}
    assert reasons == {"The dump has only some of the rows.", "Not in the dump."}
    assert (result["coverage"], result["truncated"]) == ("partial", True)


def test_the_command_reports_it_and_masks_the_fields_of_a_joined_table(tenant, cli, write, stored):
    tenant.data.entities["Price"] = stored_table("Prices", "Id:Int32 Cents:Int32", [(1, 987654)])
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Price.Cents"]'))
    joined = "Context.Parcels.Join(Context.Prices, a => a.Id, b => b.Id, (a, b) => new { a.Code, Cost = b.Cents })"
    write("queries/priced.yaml", f"description: Parcels with a price\ncheck: error\nexpression: {joined}")
    assert "Parcels with a price: 1 row." in cli("check", status=1).text
    assert "Parcels with a price" in stored()
    assert "987654" not in stored().replace(",", "")
