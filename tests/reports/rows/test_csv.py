import os
import subprocess

from tests.support.processes import WMSDIAG
from tests.support.rows import BOXES, csv_columns, give_boxes


def test_a_file_has_a_byte_order_mark_and_the_quoting_of_rfc_4180(tenant, cli, workspace):
    give_boxes(tenant, "Note:String IsOpen:Boolean", [['Año, "3"\nb', True], [None, None]])
    cli(*BOXES, "--output", "boxes.csv")
    expected = '\ufeffId,Note,IsOpen\r\n0,"Año, ""3""\nb",true\r\n1,,\r\n'
    assert (workspace / "boxes.csv").read_bytes() == expected.encode()


def test_only_what_would_run_as_a_formula_gets_an_apostrophe(tenant, cli):
    formulas = ["=SUM(A1)", "+34600", "-x", "@x", "\t=1", " =1", "-1+1"]
    plain = ["000123", "1E5", "1-2", "384123450000000017", "https://wms.example", "-12.5", "a=b", "1;-2"]
    give_boxes(tenant, "Code:String Weight:Decimal", [[text, -3] for text in [*formulas, *plain, "a;=1"]])
    ran = cli(*BOXES, "--format", "csv")
    columns = csv_columns(ran.out)
    assert columns["Code"] == [*(f"'{each}" for each in formulas), *plain, "a;'=1"]
    assert set(columns["Weight"]) == {"-3"}
    assert "an apostrophe before it: 8." in ran.err
    assert "FILE.xlsx" in ran.err


def test_a_header_is_no_formula_and_decimals_keep_every_digit(tenant, cli):
    give_boxes(tenant, "", [])
    tenant.answer("/Query", 200, '{"Table": {"Rows": [{"Id": 1e-7, "=A1": -1234567890.1234567891}]}}', times=1)
    assert cli(*BOXES, "--format", "csv").out == "Id,'=A1\r\n0.0000001,-1234567890.1234567891\r\n"


def test_a_pipe_gets_utf_8_and_single_line_ends_whatever_its_code_page(tenant):
    give_boxes(tenant, "Note:String", [["日本"]])
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*WMSDIAG, *BOXES, "--format", "csv"], env=variables, capture_output=True, check=True)
    assert done.stdout == "Id,Note\r\n0,日本\r\n".encode()


def test_no_rows_still_have_their_header(tenant, cli):
    give_boxes(tenant, "Code:String Note:String", [])
    assert cli(*BOXES, "--format", "csv").out == "Id,Code,Note\r\n"
    assert cli(*BOXES, "fields=Note", "--format", "csv", "--all").out == "Note\r\n"


def test_a_result_that_is_no_list_is_one_row(tenant, cli):
    ran = cli("call", "count_wms_entities", "entity_type=Stock", "--format", "csv")
    assert ran.out == "table_name,total\r\nStocks,120\r\n"


def test_a_cut_page_and_what_stands_beside_the_rows_are_told_on_stderr(tenant, cli):
    ran = cli("call", "count_wms_entities", "entity_type=Stock", "group_by=Code", "limit=2", "--format", "csv")
    assert len(csv_columns(ran.out)["count"]) == 2
    assert "INCOMPLETE: This is only one page" in ran.err
    assert "rows        120" in ran.err
