import re
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.processes import WMSDIAG
from tests.support.rows import BOXES, csv_columns, give_boxes
from wmsdiag.base.clock import Clock


def ids(result):
    return [item["Id"] for item in result["items"]]


def before_each_query(tenant, act):
    def rule(connection):
        act(connection.seen.json["Expression"])
        connection.pass_on()

    tenant.on("/Query", rule)


def on_second_page(tenant, act):
    done = []

    def once(expression):
        if ".Skip(30)" in expression and not done:
            done.append(act())

    before_each_query(tenant, once)


@pytest.mark.parametrize("page", [(), ("limit=1",), ("limit=7",), ("limit=30",)])
def test_all_gives_each_row_once_whatever_the_page_size(tenant, cli, page):
    give_boxes(tenant, "", [[]] * 60)
    result = cli(*BOXES, "--all", *page).json
    assert ids(result) == list(range(60))
    assert [result[key] for key in ("count", "total", "truncated", "next_offset")] == [60, 60, False, None]


def test_rows_that_are_alike_are_all_kept(tenant, cli):
    give_boxes(tenant, "Status:String", [["Open"]] * 100)
    expression = "expression=Context.Boxes.OrderBy(x => x.Id).Select(x => x.Status)"
    result = cli("call", "call_query_api", expression, "limit=25", "--all").json
    assert (result["count"], result["truncated"]) == (100, False)


def test_all_starts_at_an_offset_and_says_so(tenant, cli):
    give_boxes(tenant, "", [[]] * 10)
    ran = cli(*BOXES, "--all", "offset=7", "limit=2")
    assert (ids(ran.json), ran.json["total"]) == ([7, 8, 9], 10)
    assert "leaves out 7 rows" in ran.err


def test_no_value_is_cut_for_a_file_or_under_all(tenant, cli):
    give_boxes(tenant, "Note:String", [["x" * 30_000]] * 2)
    assert cli(*BOXES).json["truncated"]
    assert [item["Note"] for item in cli(*BOXES, "--all").json["items"]] == ["x" * 30_000] * 2
    assert csv_columns(cli(*BOXES, "--format", "csv").out)["Note"] == ["x" * 30_000] * 2


def test_a_trace_under_all_has_no_size_budget(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra="max_result_chars = 2000"))
    trace = ("call", "trace_code", "code=SO-1042")
    whole = cli(*trace, "--all", status=3).json
    assert cli(*trace).json["count"] < whole["count"] == len(whole["items"])
    assert len(whole["timeline"]) == whole["timeline_total"]


@pytest.mark.parametrize("change", [lambda rows: rows.pop(3), lambda rows: rows.insert(0, {"Id": -1})])
def test_rows_that_come_or_go_meanwhile_cost_no_other_row(tenant, cli, change):
    rows = give_boxes(tenant, "", [[]] * 120)
    on_second_page(tenant, lambda: change(rows))
    result = cli(*BOXES, "--all", "limit=50").json
    assert (ids(result), result["truncated"]) == (list(range(120)), False)


def test_rows_that_may_have_slipped_between_two_pages_are_reported(tenant, cli):
    rows = give_boxes(tenant, "", [[]] * 120)
    on_second_page(tenant, lambda: rows.__delitem__(slice(25)))
    ran = cli(*BOXES, "--all", "limit=50", status=3)
    assert (ran.json["truncated"], ran.json["total"]) == (True, None)
    assert "may be missing" in ran.err
    assert "INCOMPLETE" in ran.err


def test_two_edited_rows_that_trade_places_between_pages_are_reported(tenant, cli):
    def edit():
        rows[1]["Quantity"] = 999
        rows[110]["Quantity"] = -1

    rows = give_boxes(tenant, "Quantity:Int32", [[number] for number in range(120)])
    by_quantity = (*BOXES, "--all", "limit=50", "order_by=Quantity")
    assert ids(cli(*by_quantity).json) == list(range(120))
    on_second_page(tenant, edit)
    assert "may be missing or repeated" in cli(*by_quantity, status=3).err


def test_all_exits_3_on_a_partial_dump_and_still_writes_its_rows(tenant, cli, workspace):
    give_boxes(tenant, "", [[]] * 10)
    cli("dump", "some", "--entity", "Box", "--max-rows", "4")
    to_file = (*BOXES, "--profile", "dump:some", "--output", "boxes.csv")
    assert "INCOMPLETE" in cli(*to_file, "--all", status=3).err
    assert csv_columns((workspace / "boxes.csv").read_text("utf-8-sig"))["Id"] == ["0", "1", "2", "3"]
    assert "INCOMPLETE" in cli(*to_file).err


@pytest.mark.parametrize("limit", [1, 5, 50])
def test_a_tenant_that_repeats_its_first_page_ends_the_reading_with_a_warning(tenant, cli, limit):
    def without_skip(connection):
        connection.seen.body = re.sub(rb"\.Skip\(\d+\)", b"", connection.seen.body)
        connection.pass_on()

    give_boxes(tenant, "", [[]] * 200)
    tenant.on("/Query", without_skip)
    result = cli(*BOXES, "--all", f"limit={limit}", status=3).json
    assert ids(result) == list(range(result["count"]))
    assert (result["truncated"], result["total"]) == (True, None)


def test_a_column_that_first_comes_on_a_later_page_is_kept(tenant, cli):
    rows = give_boxes(tenant, "Extra:Object", [[None]] * 5)
    rows[-1]["Extra"] = {"Colour": "red"}
    columns = csv_columns(cli(*BOXES, "--all", "limit=2", "--format", "csv").out)
    assert columns["Extra.Colour"] == ["", "", "", "", "red"]


def test_each_page_has_a_timeout_of_its_own(tenant, write, cli, monkeypatch):
    write("wmsdiag.toml", tenant.profile(extra="timeout = 60"))
    give_boxes(tenant, "", [[]] * 20)
    monkeypatch.setattr(Clock, "monotonic", lambda self: 10.0 * len(tenant.requests("/Query")))
    assert cli(*BOXES, "--all", "limit=2").json["count"] == 20
    assert len(tenant.requests("/Query")) > 6


def test_a_tool_that_works_out_its_whole_list_does_so_once(tenant, cli):
    parameters = ("call", "get_system_parameters", "limit=5")
    total = cli(*parameters).json["total"]
    requests = len(tenant.requests("/Query"))
    assert cli(*parameters, "--all").json["count"] == total > 5
    assert len(tenant.requests("/Query")) == 2 * requests


def test_a_saved_query_is_read_to_its_end(tenant, write, cli):
    give_boxes(tenant, "", [[]] * 1100)
    write("queries/boxes.yaml", "description: Boxes\nexpression: Context.Boxes.OrderBy(x => x.Id)\n")
    assert ids(cli("call", "boxes", "--all").json) == list(range(1100))


def test_all_lines_of_a_log_come_oldest_first(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra='log_dirs = ["logs"]'))
    lines = [f"2026-08-24 09:{number // 60:02}:{number % 60:02} INFO Line {number}" for number in range(2500)]
    write("logs/wms.log", "\n".join(lines) + "\n")
    assert [item["text"] for item in cli("call", "read_recent_logs", "--all").json["items"]] == lines


def test_a_command_is_sent_once_and_never_to_a_file(tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra='writes = "confirm"'))
    name = "command_name=Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"
    command = ("call", "execute_command", name, 'properties={"LocationCode": "A-03-02"}', "--yes")
    assert "Leave out --output" in cli(*command, "--output", "reply.json", status=2).err
    assert "command_name" in cli(*command, "--all", "--format", "table").out
    assert len(tenant.data.commands) == 1


def test_a_failure_on_a_later_page_leaves_the_earlier_file(tenant, cli, write, workspace):
    give_boxes(tenant, "", [[]] * 120)
    path = write("out/boxes.csv", "earlier")
    on_second_page(tenant, lambda: tenant.data.entities.pop("Box"))
    ran = cli(*BOXES, "--all", "limit=50", "--output", path, status=1)
    assert "Nothing was written" in ran.err
    assert {each.name: each.read_text() for each in path.parent.iterdir()} == {"boxes.csv": "earlier"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_leaves_no_file(tenant, workspace):
    give_boxes(tenant, "", [[]] * 120)
    asked = threading.Event()
    on_second_page(tenant, lambda: (asked.set(), tenant.stopping.wait()))
    command = [*WMSDIAG, *BOXES, "--all", "limit=50", "--output", "boxes.xlsx"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert [each.name for each in workspace.iterdir()] == ["wmsdiag.toml"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--output", "a.xls"), "must end in .xlsx"),
        (("--output", "a.txt"), "must end in .xlsx"),
        (("--output", "a.xlsx", "--format", "csv"), "does not go with"),
        (("--format", "xlsx"), "needs a file"),
        (("--output", "folder.csv"), "not a plain file"),
        (("--output", "wmsdiag.toml/a.csv"), "cannot be written"),
        (("--all", "--report", "Wrong"), "Leave out --all"),
        (("file=erp.csv", "--output", "folder.csv/../erp.csv"), "the file that the call reads"),
    ],
)
def test_a_bad_destination_is_refused_before_any_request(tenant, cli, write, options, said):
    write("folder.csv/inside", "")
    write("erp.csv", "Code\n")
    assert said in cli(*BOXES, *options, status=2).err
    assert tenant.seen == []


def test_a_file_that_cannot_be_opened_is_named_as_in_use(tenant, cli, write, monkeypatch):
    def as_windows_does(self, *arguments, **options):
        raise PermissionError(13, "Permission denied")

    path = write("boxes.xlsx", "")
    monkeypatch.setattr(type(path), "open", as_windows_does)
    assert "such as Excel" in cli(*BOXES, "--output", path, status=2).err
