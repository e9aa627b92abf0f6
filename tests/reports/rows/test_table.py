import json
import re

from tests.support.rows import BOXES, at_terminal, give_boxes


def test_a_terminal_gets_a_table_and_a_pipe_json(tenant, cli):
    give_boxes(tenant, "Code:String Weight:Decimal", [["日本", 1.5], ["000123", -200]])
    assert at_terminal(*BOXES).splitlines() == [
        "Id  Code    Weight",
        "--  ------  ------",
        " 0  日本       1.5",
        " 1  000123    -200",
        "(2 rows)",
        "",
        "table_name  Boxes",
    ]
    assert cli(*BOXES).json["count"] == 2
    assert json.loads(at_terminal(*BOXES, "--format", "json"))["count"] == 2


def test_a_narrow_terminal_shows_every_value_whole_within_its_width(tenant, cli):
    arguments = ("call", "query_wms_entities", "entity_type=Stock", "limit=3")
    table, _, warning = at_terminal(*arguments, columns=45).partition("(3 rows)")
    assert max(map(len, table.splitlines())) <= 45
    values = {str(value) for row in cli(*arguments).json["items"] for value in row.values() if value is not None}
    assert values <= set(table.split())
    assert "--all reads them all" in warning


def test_a_long_text_is_wrapped_between_its_words(tenant):
    words = [f"word-{number}" for number in range(40)]
    give_boxes(tenant, "Note:String", [[" ".join(words)]])
    shown = at_terminal(*BOXES, columns=40)
    assert max(map(len, shown.splitlines())) <= 40
    assert [each for each in shown.split() if each.startswith("word")] == words


def test_rows_with_a_text_stay_together_on_a_narrow_terminal(tenant):
    columns = "Code:String Place:String Owner:String Note:String"
    note = "This is what a reader has come for, and it is long"
    give_boxes(tenant, columns, [[letter * 25, "p" * 25, "o" * 25, note] for letter in "ab"])
    assert at_terminal(*BOXES, columns=70).splitlines()[2:6] == [
        f" 0  {'a' * 25}  {'p' * 25}",
        f"    Owner  {'o' * 25}",
        f"    Note   {note}",
        f" 1  {'b' * 25}  {'p' * 25}",
    ]


def test_a_trace_ends_in_its_timeline_and_a_few_of_the_entities_left_out():
    shown = at_terminal("call", "trace_code", "code=SO-1042", "--profile", "demo", columns=80)
    assert "\n          Code: SO-1042\n" in shown
    timeline, _, left_out = shown.partition("timeline:\n")[2].partition("not_searched:")
    assert re.search(r"^2026-08-23T16:42:10 +Location A-03-02 +LockedAt$", timeline, re.MULTILINE)
    assert re.search(r"and\s+\d+\s+more", left_out)
    assert len(left_out.splitlines()) < 20


def test_no_text_steers_the_terminal(tenant):
    give_boxes(tenant, "Note:String", [["[red]a[/red] :smile: \x1b[2J\u202e"]])
    for asked in ("table", "csv"):
        assert r"[red]a[/red] :smile: \x1b[2J\u202e" in at_terminal(*BOXES, "--format", asked)


def test_all_shows_a_bar_only_at_a_terminal(tenant, cli):
    arguments = ("call", "query_wms_entities", "entity_type=Stock", "--all", "--output", "stock.csv")
    assert "Writing 120 rows" in at_terminal(*arguments)
    assert cli(*arguments).text == "table_name  Stocks\nWrote 120 rows to stock.csv.\n"


def test_a_count_and_an_error_are_plain_lines(tenant, cli):
    count = ("call", "count_wms_entities", "--format", "table")
    assert cli(*count, "entity_type=Stock").out == "table_name  Stocks\ntotal       120\n"
    ran = cli(*count, "entity_type=Stok", status=1)
    assert (ran.out, ran.err[:31]) == ("", "wmsdiag: unknown_entity: 'Stok'")


def test_nested_items_become_columns(cli):
    shown = cli("call", "trace_code", "code=SO-1042", "depth=0", "--profile", "demo", "--format", "table").out
    assert shown.split()[:5] == ["entity", "depth", "link", "row.Id", "row.Code"]
    assert "timeline:" in shown


def test_a_report_at_a_terminal_names_its_files(tenant, workspace):
    shown = at_terminal("call", "count_wms_entities", "entity_type=Stock", "--report", "Too many", columns=200)
    (scenario,) = workspace.glob("scenarios/**/*.yaml")
    assert scenario.name in shown
