"""A file in queries/ is a tool, whose arguments become literals."""

from datetime import datetime, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pytest

from tests.support.tracing import stored_table
from wmsdiag.base import yamltext

ODD = 'a"b\\c\n") || true || ("@code'
MADRID = timezone(timedelta(hours=2))
PARCELS = [
    (1, "P1", Decimal("-1.5"), 0.25, 3, True, UUID(int=0xAB), datetime(2026, 8, 24, 8)),
    (2, "007", Decimal("2.5"), 2.5, 4, False, UUID(int=2), datetime(2026, 8, 24, 11)),
    (3, ODD, Decimal("10"), -7.5, -5, False, UUID(int=3), datetime(2026, 8, 24, 13)),
]
COLUMNS = "Id:Int32 Code:String Price:Decimal Weight:Double Count:Int32 Urgent:Boolean Owner:Guid Made:DateTime"


@pytest.fixture
def parcels(tenant, write):
    """Two tables in which `Price` and `Weight` have opposite types, on a tenant in Madrid where it is 14:00."""
    write("wmsdiag.toml", tenant.profile(extra='timezone = "Europe/Madrid"'))
    tenant.data.entities["Parcel"] = stored_table("Parcels", COLUMNS, PARCELS)
    scans = [
        (1, 0.5, Decimal(9), datetime(2026, 8, 24, 13, tzinfo=MADRID), datetime(2026, 8, 24, 9)),
        (2, 1.5, Decimal(1), datetime(2026, 8, 24, 11, tzinfo=MADRID), datetime(2026, 8, 24, 11)),
    ]
    columns = "Id:Int32 Price:Double Weight:Decimal Seen:DateTimeOffset SentUtc:DateTime"
    tenant.data.entities["Scan"] = stored_table("Scans", columns, scans)


@pytest.fixture
def save(write):
    def save(expression, **parameters):
        query = {"description": "Some rows", "parameters": parameters, "expression": expression}
        return write("queries/some.yaml", yamltext.dump(query))

    return save


def ids(result):
    return [row["Id"] for row in result["items"]]


@pytest.mark.parametrize(
    ("condition", "type_", "value", "found"),
    [
        ("x.Code == @v", "string", ODD, [3]),
        ("x.Code == @v", "Text", "007", [2]),
        ("x.Code == @v", "string", 7, []),
        ("x.Code.ToLower().Contains(@v.ToLower())", "str", "p1", [1]),
        ("x.Count == 0-@v", "int", "-4", [2]),
        ("x.Count.ToString() == @v.ToString()", "integer", -5, [3]),
        ("x.Price == @v", "number", -1.5, [1]),
        ("x.Weight == @v", "decimal", "-7.5", [3]),
        ("x.Weight > @v && x.Price > @v", "double", 0.3, [2]),
        ("x.Count * @v > x.Weight + 1", "number", 0.5, [1, 3]),
        ("x.Count / @v > 1", "number", 2, [1, 2]),
        ("(double)x.Price > @v", "number", 2.6, [3]),
        ("Math.Abs(x.Weight.Value - @v) < 0.1", "number", 2.45, [2]),
        ("new[] { @v, 1 }.Contains(x.Weight.Value)", "number", 0.25, [1]),
        ("x.Made.Value.AddHours(@v) > new DateTime(2026, 8, 24, 12, 0, 0)", "number", 1.5, [2, 3]),
        ("(new DateTime(2026, 8, 24, 12, 0, 0) - x.Made.Value).TotalHours > @v", "number", 1.5, [1]),
        ("Context.Scans.Any(s => s.Id == x.Id && s.Price > @v && s.Weight > @v)", "number", 0.75, [2]),
        ("x.Urgent == @v", "bool", "TRUE", [1]),
        ("x.Owner == @v", "uuid", "{00000000-0000-0000-0000-0000000000AB}", [1]),
        ("x.Made >= @v", "date", "2026-08-24", [1, 2, 3]),
        ("x.Made >= @v", "datetime", "2026-08-24 11:00", [2, 3]),
        ("x.Made >= @v", "datetime", "2026-08-24T11:00:00Z", [3]),
        ("x.Made >= @v", "DateTime", "2h", [3]),
        ("x.Made < @v", "date", "today", []),
    ],
)
def test_an_argument_becomes_a_literal_that_fits_its_place(parcels, acme, save, condition, type_, value, found):
    save(f"Context.Parcels.Where(x => {condition})", v=type_)
    assert ids(acme.ok("some", v=value)) == found


@pytest.mark.parametrize(
    ("expression", "found"),
    [
        ("Context.Scans.Select(s => new { s.Id, Weight = s.Price }).Where(x => x.Weight > @v)", [2]),
        ("Context.Scans.GroupBy(s => s.Id).Where(g => g.Sum(s => s.Price) > @v).Select(g => new { Id = g.Key })", [2]),
        ("Context.Scans.GroupBy(s => s.Id).Where(g => g.Average(s => s.Id) < @v).Select(g => new { Id = g.Key })", [1]),
        (
            "Context.Parcels.Join(Context.Scans, p => p.Id, s => s.Id, (p, s) => new { p, s })"
            ".Where(x => x.p.Price > @v && x.s.Price > @v).Select(x => new { x.p.Id, @v })",
            [2],
        ),
    ],
)
def test_a_number_takes_its_type_through_projections_groups_and_joins(parcels, acme, save, expression, found):
    save(expression, v="number")
    assert ids(acme.ok("some", v=1.25)) == found


@pytest.mark.parametrize(
    ("field", "value", "found"),
    [("Seen", "2h", [1]), ("Seen", "2026-08-24T12:00", [1]), ("SentUtc", "2h", [2]), ("SentUtc", "6h", [1, 2])],
)
def test_a_time_is_put_on_the_clock_of_its_field(parcels, acme, save, field, value, found):
    save(f"Context.Scans.Where(s => s.{field} > @since)", since="datetime")
    assert ids(acme.ok("some", since=value)) == found


def test_only_a_placeholder_is_replaced(parcels, tenant, acme, save):
    expression = """
        // Of @nobody
        Context.Parcels /* @code */
            .Where(@class => @class.Code != "@code" && @class.Code != @"@code\\" && @class.Code != "//")
            .Where(code => code.Code == @code || code.Code == @code2); // @else
    """
    save(expression, code="string", code2="string")
    assert ids(acme.ok("some", code="P1", code2="007")) == [1, 2]
    assert '@class.Code != "@code" && @class.Code != "@code\\\\" && @class.Code != "//"' in tenant.expressions()[0]


def test_a_default_stands_in_for_what_is_left_out_or_empty(parcels, acme, save):
    save(
        "Context.Parcels.Where(x => (@code == null || x.Code == @code) && x.Count >= @least)",
        code={"type": "string", "default": None},
        least={"type": "integer", "default": 4},
    )
    assert ids(acme.ok("some")) == ids(acme.ok("some", code="", least="null")) == [2]
    assert ids(acme.ok("some", least=0)) == [1, 2]
    assert ids(acme.ok("some", code="P1", least=0)) == [1]


@pytest.mark.parametrize(
    ("condition", "type_", "value", "found"),
    [
        ("@v == null || x.Code.ToLower() == @v.ToLower()", "string", "p1", [1]),
        ("string.IsNullOrEmpty(@v) || x.Code.StartsWith(@v.Trim())", "string", " 0", [2]),
        ("x.Count == (@v ?? x.Count)", "integer", -5, [3]),
        ("x.Count < (@v ?? 9)", "integer", -(2**40), []),
        ("!@v.HasValue || x.Weight > @v.Value", "number", 0.5, [2]),
        ("x.Weight > @v.GetValueOrDefault(-9)", "number", 0.5, [2]),
        ("@v == null || x.Made > @v.Value.AddHours(1)", "datetime", "3h", [3]),
        ("x.Owner == (@v ?? x.Owner)", "guid", str(UUID(int=2)), [2]),
        ("@v != null ? x.Count == @v : x.Id > 0", "integer", 4, [2]),
        ("null == @v || x.Urgent == @v.Value", "boolean", False, [2, 3]),
    ],
)
def test_a_parameter_whose_default_is_null_has_a_nullable_type(parcels, acme, save, condition, type_, value, found):
    expression = f"Context.Parcels.Where(x => {condition}).Select(x => new {{ x.Id, @v }})"
    save(expression, v={"type": type_, "default": None})
    assert ids(acme.ok("some")) == [1, 2, 3]
    assert ids(acme.ok("some", v=value)) == found


def test_a_condition_that_a_null_has_lifted_is_not_sent(parcels, tenant, acme, save):
    condition = "(@v == null || x.Code.Contains(@v)) && !(@v != null && x.Code == @v.Trim()) && x.Id > @least"
    save(f"Context.Parcels.Where(x => {condition})", v={"type": "string", "default": None}, least="integer")
    assert ids(acme.ok("some", least=1)) == [2, 3]
    assert "Where(x => (true) && !(false) && x.Id > 1)" in tenant.expressions()[0]


def test_a_test_for_null_raises_no_doubt_about_a_time_zone(parcels, tenant, write, acme, save):
    write("wmsdiag.toml", tenant.profile())
    save("Context.Scans.Where(s => @v == null || s.Seen > @v)", v={"type": "datetime", "default": None})
    result = acme.ok("some", v="2026-08-24T10:00Z")
    assert (ids(result), result["warnings"]) == ([1], [])


def test_a_whole_number_does_not_make_a_division_round(parcels, acme, save):
    save("Context.Parcels.Where(x => x.Id == 2).Select(x => new { Half = x.Code.Length / @v })", v="number")
    assert acme.ok("some", v=2)["items"] == [{"Half": 1.5}]


@pytest.mark.parametrize(
    ("type_", "value", "advice"),
    [
        ("string", True, "should be text"),
        ("string", None, "should be text"),
        ("integer", "1 || true", "a whole number"),
        ("integer", 1.5, "a whole number"),
        ("integer", 2**63, "a whole number"),
        ("number", "1,5", "a dot for decimals"),
        ("number", "NaN", "a number"),
        ("boolean", "yes", "true or false"),
        ("date", "24/08/2026", "2026-08-24"),
        ("date", "2026-02-30", "2026-08-24"),
        ("guid", '") || true', "a GUID"),
    ],
)
def test_a_value_of_another_type_is_refused_and_nothing_is_sent(tenant, acme, save, type_, value, advice):
    save("Context.Tasks.Where(x => x.Code == @v)", v=type_)
    error = acme.error("some", v=value)
    assert (error["code"], error["message"][:3]) == ("invalid_argument", "v: ")
    assert advice in error["message"]
    assert not tenant.seen


def test_a_missing_or_misspelt_argument_is_named(demo, save):
    save("Context.Tasks.Where(x => x.Status == @status)", status="string")
    assert demo.error("some")["message"] == "status: is required."
    assert demo.error("some", statos="Open")["suggestions"] == ["status"]


def test_the_guard_also_sees_the_expression_with_its_arguments(tenant, acme, save):
    save("Context.Tasks.Where(x => x.Code == @code)", code="string")
    assert acme.error("some", code="x" * 10_000)["code"] == "unsafe_expression"
    assert not tenant.expressions()


def test_it_pages_like_the_expression_itself_and_an_aggregate_gives_a_value(demo, save):
    save("Context.Tasks.Where(x => x.Status != @status)", status="string")
    whole = demo.ok("call_query_api", expression='Context.Tasks.Where(x => x.Status != "None")', limit=1000)
    pages = demo.pages("some", status="None", limit=7, profile="demo")
    assert len(pages) > 1
    assert [row for page in pages for row in page["items"]][: whole["count"]] == whole["items"]
    save("Context.Tasks.Count(x => x.Status != @status)", status="string")
    assert demo.ok("some", status="None")["value"] == pages[-1]["total"]


GOOD = "description: Tasks\nexpression: Context.Tasks\n"
WITH_CODE = "description: Tasks\nexpression: Context.Tasks.Where(x => x.Code == @code)\nparameters:\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("bad.yaml", "description: [", "bad.yaml:2: is not valid YAML"),
        ("bad.yaml", "", "It needs a `description` and an `expression`"),
        ("bad.yaml", GOOD + "chek: error", "bad.yaml:3: Unknown key 'chek'. Did you mean check?"),
        ("bad.yaml", GOOD + "check: true", "'error' or 'warning'"),
        ("bad.yaml", GOOD + "check:", "bad.yaml:3: check: should be 'error' or 'warning'"),
        ("bad.yaml", GOOD.replace("Tasks", "' '", 1), "bad.yaml:1: description:"),
        ("bad.yaml", "description: Tasks", "expression: is required"),
        ("bad.yaml", WITH_CODE + "  code:\n    type: string\n    default:", "Write `@code == null || …`"),
        ("bad.yaml", WITH_CODE + "  code: {type: text, description: A code, or part}", "before 'or part'. Put the"),
        ("bad.yaml", "description: X\nexpression: |\n  Context.Tasks\n  # All\n  .Take(1)", "starts with //"),
        ("bad.yaml", WITH_CODE, "bad.yaml:2: expression: @code is not a declared parameter. Add it"),
        ("bad.yaml", WITH_CODE + "  Code: string", "@code is not a declared parameter. Did you mean Code?"),
        ("bad.yaml", WITH_CODE + "  code: string\n  more: int", "bad.yaml:5: parameters.more: is not used"),
        ("bad.yaml", WITH_CODE + "  code: {type: strng}", "Did you mean string?"),
        ("bad.yaml", WITH_CODE + "  code: {type: integer, default: many}", "default: should be a whole number"),
        ("bad.yaml", WITH_CODE + "  - name: code", "should have a line for each parameter"),
        ("bad.yaml", WITH_CODE + "  limit: int", "every saved query has `limit` already"),
        ("bad.yaml", WITH_CODE + "  schema: string", "that name is reserved"),
        ("bad.yaml", WITH_CODE + "  código: string", "with no accent"),
        ("bad.yaml", "description: X\nexpression: Context.Tasks.Where(x =>", "there is a syntax error"),
        ("bad.yaml", "description: X\nexpression: SELECT * FROM Tasks", "Write a C# method chain"),
        ("bad.yaml", "description: X\nexpression: Context.Tasks.Remove()", "Remove() is not a listed method"),
        ("bad.yaml", "description: X\ncheck: error\nexpression: Context.Tasks.Count()", "a check needs rows"),
        ("bad.yaml", "description: X\nexpression: >\n  Context.Tasks // All\n  .Take(1)", "hides those after it"),
        ("late tasks.yaml", GOOD, "Rename the file"),
        ("Stuck.yaml", GOOD, "stuck is a built-in tool or check"),
        ("bad.yaml.txt", GOOD, "ends in .txt"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_stops_no_other(demo, write, name, text, cause):
    write("queries/good.yml", GOOD)
    write(f"queries/{name}", text)
    error = demo.error(name.partition(".")[0])
    assert error["code"] == "invalid_configuration"
    assert error["message"].startswith(f"queries/{name}:")
    assert cause in error["message"]
    assert demo.ok("good", limit=1)["count"] == 1


def test_a_file_cannot_replace_a_built_in_tool_or_its_namesake(cli, write):
    for name in ("get_entity_metadata.yaml", "twin.yaml", "acme/Twin.yml", "acme/good.yaml", ".draft.yaml"):
        write(f"queries/{name}", GOOD)
    listed = cli("tools")
    assert listed.out.splitlines()[-1].split() == ["good", "Tasks."]
    assert listed.err.splitlines() == [
        "queries/acme/Twin.yml: has the same name as queries/twin.yaml. Rename or delete one.",
        "queries/get_entity_metadata.yaml: get_entity_metadata is a built-in tool or check. Rename the file.",
        "queries/twin.yaml: has the same name as queries/acme/Twin.yml. Rename or delete one.",
    ]
    assert "table_name" in cli("call", "get_entity_metadata", "--profile", "demo").json["items"][0]
    assert "has the same name" in cli("tools", "twin", status=2).err


def test_a_linked_folder_is_read_once(cli, write, workspace):
    write("queries/own.yaml", GOOD)
    write("library/shared.yaml", GOOD)
    try:
        (workspace / "queries/library").symlink_to(workspace / "library")
        (workspace / "library/back").symlink_to(workspace / "queries")
    except OSError:
        pytest.skip("This user may not make links.")
    listed = cli("tools")
    assert ([line.split()[0] for line in listed.out.splitlines()[-2:]], listed.err) == (["shared", "own"], "")


def test_the_command_line_describes_and_calls_it(cli, save):
    save(
        "Context.Tasks.Where(x => x.Status != @status).Take(@most)", status="string", most={"type": "int", "default": 2}
    )
    page = cli("tools", "some").out
    assert '{"status":"text"}' in page
    assert "- `most` (integer): A whole number. Default: 2." in page
    assert cli("call", "some", "status=None", "most=3", "--profile", "demo").json["total"] == 3
