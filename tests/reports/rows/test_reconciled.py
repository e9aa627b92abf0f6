import pytest

from tests.support.rows import about, at_terminal, first_sheet, give_boxes, sheets_of

RECONCILE = ("call", "reconcile_file", "file=erp.csv", "entity_type=Box", 'keys={"Item": "Code"}')
WEIGHTS = (*RECONCILE, 'values={"Kg": "Weight"}')


@pytest.fixture
def boxes(tenant, write):
    give_boxes(tenant, "Code:String Weight:Decimal", [["384123450000000017", 84], ["B-2", 5], ["B-3", 1.5]])
    write("erp.csv", "Extract\nItem;Kg\n384123450000000017;1008\nB-2;5\n000123;2,25\n")


def test_the_workbook_has_the_differences_with_their_counts_totals_and_notes(boxes, cli):
    cli(*WEIGHTS, "--output", "differences.xlsx")
    assert [row[:5] for row in sheets_of("differences.xlsx")["Rows"]] == [
        ["change", "key.Code", "file.Weight", "wms.Weight", "difference.Weight"],
        ["differs", "384123450000000017", 1008, 84, 924],
        ["file_only", "000123", 2.25, "", 2.25],
        ["wms_only", "B-3", "", 1.5, -1.5],
    ]
    for said in ("counts.equal | 1.0", "totals | Weight\nfile | 1015.25\nwms | 90.5", "above the header were skipped"):
        assert said in about("differences.xlsx")


def test_the_table_keeps_a_difference_on_one_line_with_its_note_below(boxes):
    lines = at_terminal(*WEIGHTS, columns=80).splitlines()
    assert lines[3].split() == ["differs", "384123450000000017", "1008", "84", "924", "12"]
    assert lines[4].split()[:4] == ["note", "Weight", "is", "exactly"]


def test_masked_keys_and_sums_are_masked_in_rows_and_totals(boxes, tenant, write, cli):
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Box.Code", "Box.Weight"]'))
    cli(*WEIGHTS, "--output", "differences.xlsx")
    assert all(code.startswith("masked-") for code in first_sheet("differences.xlsx")["key.Code"])
    assert not {1008, 2.25} & set(first_sheet("differences.xlsx")["file.Weight"])
    assert "1015.25" not in about("differences.xlsx")


def test_all_reads_both_sides_once(tenant, write, cli):
    give_boxes(tenant, "Code:String Weight:Decimal", [[f"B-{number}", 1] for number in range(2500)])
    write("erp.csv", "Item;Kg\nB-1;1\n")
    cli(*WEIGHTS)
    requests = len(tenant.requests("/Query"))
    result = cli(*WEIGHTS, "--all").json
    assert len({item["key"]["Code"] for item in result["items"]}) == result["total"] == 2499
    assert len(tenant.requests("/Query")) == 2 * requests


def test_a_count_that_is_not_known_is_not_shown_as_empty(boxes, cli):
    cli("dump", "some", "--entity", "Box", "--max-rows", "1")
    lines = cli(*WEIGHTS, "--profile", "dump:some", "--format", "table").out.splitlines()
    assert ["counts.file_only", "not", "known"] in map(str.split, lines)
