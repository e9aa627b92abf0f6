import zipfile
from datetime import date, datetime

from tests.support.rows import BOXES, about, columns_of, first_sheet, give_boxes, sheets_of
from wmsdiag.reports.rows import workbook

TEXTS = [
    *("=SUM(A1)", "{=A1}", "+34600", "-x", "@x", "000123", "1E5", "1-2", "https://wms.example/a", "TRUE"),
    *("384123450000000017", "2026-08-24T09:15:00", " padded ", "a\x01b\x1b", "two\r\nlines", "_x000D_", "日本 😀"),
    *("<r><t>x</t></r>", "<r>&</r>", "<b>&amp;"),
]


def test_every_text_comes_back_as_it_was_and_none_is_a_formula(tenant, cli):
    give_boxes(tenant, "Code:String", [[text] for text in TEXTS])
    cli(*BOXES, "--output", "boxes.xlsx")
    assert first_sheet("boxes.xlsx")["Code"] == TEXTS
    sheet = zipfile.ZipFile("boxes.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert "hyperlink" not in sheet
    assert 'state="frozen"' in sheet
    assert f'<autoFilter ref="A1:B{len(TEXTS) + 1}"' in sheet


def test_dates_numbers_and_flags_are_typed(tenant, cli):
    row = ["2026-08-24T09:15:30.25", -12.5, 123456789012345, True]
    give_boxes(tenant, "At:DateTime Weight:Decimal Count:Int64 IsOpen:Boolean", [row, [None] * 4])
    cli(*BOXES, "--output", "boxes.xlsx")
    assert sheets_of("boxes.xlsx")["Rows"][1:] == [
        [0, datetime(2026, 8, 24, 9, 15, 30, 250_000), -12.5, 123456789012345, True],
        [1, "", "", "", ""],
    ]


def test_a_number_that_a_cell_would_round_is_text_and_that_is_said(tenant, cli):
    rows = '[{"Id": 1, "Sscc": 384123450000000017, "Weight": 1234567890.1234567891}, {"Id": 2, "Weight": "2.50"}]'
    give_boxes(tenant, "Sscc:Int64 Weight:Decimal", [])
    tenant.answer("/Query", 200, f'{{"Table": {{"Rows": {rows}}}}}', times=1)
    ran = cli(*BOXES, "--output", "boxes.xlsx")
    columns = first_sheet("boxes.xlsx")
    assert (columns["Sscc"], columns["Weight"]) == (["384123450000000017", ""], ["1234567890.1234567891", 2.5])
    assert "over 15 digits" in ran.err
    assert "over 15 digits" in about("boxes.xlsx")


def test_a_time_that_a_cell_cannot_hold_stays_text_beside_its_clock_time(tenant, cli):
    times = ["2026-08-24T09:15:00+02:00", "2026-08-24T09:15:00.1234567", "0001-01-01T00:00:00", "2026-08-24T00:00:00"]
    give_boxes(tenant, "At:DateTime", [])
    tenant.answer("/Query", 200, {"Table": {"Rows": [{"Id": 1, "At": each} for each in times]}}, times=1)
    cli(*BOXES, "--output", "boxes.xlsx")
    columns = first_sheet("boxes.xlsx")
    assert columns["At"] == [*times[:3], date(2026, 8, 24)]
    assert columns["At (clock time)"][:2] == [datetime(2026, 8, 24, 9, 15), datetime(2026, 8, 24, 9, 15, 0, 123_000)]


def test_a_column_has_the_type_of_the_field_that_a_query_takes_it_from(tenant, cli):
    give_boxes(tenant, "At:DateTime Lot:String", [["2026-08-24T09:15:00", "2026-08-24"]])
    expression = "expression=Context.Boxes.Select(x => new { Lot = x.At, At = x.Lot })"
    cli("call", "call_query_api", expression, "--output", "boxes.xlsx")
    assert first_sheet("boxes.xlsx") == {"Lot": [datetime(2026, 8, 24, 9, 15)], "At": ["2026-08-24"]}


def test_a_text_longer_than_a_cell_is_cut_at_a_marker_and_that_is_said(tenant, cli):
    give_boxes(tenant, "Note:String", [["x" * 32_767], ["😀" * 20_000]])
    ran = cli(*BOXES, "--output", "boxes.xlsx")
    whole, cut = first_sheet("boxes.xlsx")["Note"]
    assert whole == "x" * 32_767
    assert cut.endswith("no more]")
    assert len(cut.encode("utf-16-le")) <= 2 * 32_767
    assert "cut at a marker: 1." in ran.err
    assert "cut at a marker: 1." in about("boxes.xlsx")


def test_rows_beyond_a_sheet_go_on_in_the_next(tenant, cli, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 2)
    give_boxes(tenant, "", [[]] * 5)
    cli(*BOXES, "--output", "boxes.xlsx")
    sheets = sheets_of("boxes.xlsx")
    assert [sheets[name] for name in ("Rows", "Rows 2", "Rows 3")] == [
        [["Id"], [0], [1]],
        [["Id"], [2], [3]],
        [["Id"], [4]],
    ]
    assert "on 3 sheets" in about("boxes.xlsx")


def test_a_workbook_says_that_it_is_one_page_of_the_demo_and_which_call_made_it(cli):
    cli("call", "query_wms_entities", "entity_type=Stock", "limit=5", "--profile", "demo", "--output", "stock.xlsx")
    assert list(sheets_of("stock.xlsx")) == ["Rows (incomplete)", "About (2 warnings)"]
    for said in ("only one page", "made-up demo", "Tool | query_wms_entities", "entity_type | Stock", "Profile | demo"):
        assert said in about("stock.xlsx")


def test_the_partial_coverage_of_a_dump_travels_with_the_workbook(cli):
    cli("dump", "some", "--profile", "demo", "--entity", "Stock", "--max-rows", "10")
    stock = ("call", "query_wms_entities", "entity_type=Stock", "--profile", "dump:some")
    cli(*stock, "--all", "--output", "stock.xlsx", status=3)
    assert len(sheets_of("stock.xlsx")["Rows (incomplete)"]) == 11
    assert "coverage is partial" in about("stock.xlsx")
    assert "only some rows of Stocks" in about("stock.xlsx")


def test_a_second_list_gets_a_sheet_and_nested_rows_keep_their_types(cli):
    cli("call", "trace_code", "code=SO-1042", "depth=0", "--profile", "demo", "--output", "trace.xlsx")
    assert first_sheet("trace.xlsx")["row.CreatedAt"] == [datetime(2026, 8, 24, 6, 10)]
    timeline = columns_of(sheets_of("trace.xlsx")["timeline"])
    assert timeline["time"][timeline["row"].index("OutboundOrder SO-1042")] == datetime(2026, 8, 24, 6, 10)
