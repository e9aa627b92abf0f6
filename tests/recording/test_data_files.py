"""A recording keeps the file that reconcile_file has read: privately, and so that a replay gives the same answer."""

import json
from datetime import date

import pytest
import vcr

from tests.support.processes import call, served
from tests.support.sheets import workbook
from tests.support.tracing import stored_table
from wmsdiag.privacy.pseudonyms import is_pseudonym
from wmsdiag.recording import storage
from wmsdiag.recording.data_files import private_copy, side_calls

COMPARED = {"entity_type": "Stock", "keys": {"Item": "Product.Code"}, "values": {"Qty": "Quantity"}}
UNMASKED = "mask_personal = false"
MASKED_CODES = 'mask = ["Product.Code"]'
PLAIN = "Item;Qty\r\n4711;96\r\nBOLT-M8;12,5\r\n"
TITLE = "Stock of Odile Marchand"
ROWS = [
    ["Item", "Kunde", "Contact", "Qty", "Unit"],
    ["0004711", "Odile Marchand", "odile@shop.example", "90", "PC"],
    ["0004711", "Bruno Keller", "600 123 456", "6", "PC"],
    ["bolt-m8", "Bruno Keller", "600 123 456", "12,5", "KG"],
    ["NEW-9931", "Irène Vasseur", "", "3", "PC"],
    ["Total", "", "", "111,5", ""],
    ["Printed by Hugo Lindqvist", "", "", "", ""],
]
PERSONAL = ("Odile", "Marchand", "odile@", "Keller", "123 456", "Vasseur", "Lindqvist")
CODES = ("4711", "bolt-m8", "BOLT-M8", "NEW-9931", "NUT-M8")
REPORT = "\n".join([TITLE, "", *map(";".join, ROWS), ""])


@pytest.fixture
def warehouse(tenant):
    products = [(101, "4711"), (102, "BOLT-M8"), (103, "NUT-M8")]
    stocks = [(1, 101, 84, "2027-03-04T00:00:00"), (2, 102, 12.5, "2027-03-05T00:00:00"), (3, 103, 40, None)]
    tenant.data.entities = {
        "Product": stored_table("Products", "Id:Int32 Code:String", products),
        "Stock": stored_table("Stocks", "Id:Int32 ProductId:Int32 Quantity:Decimal Expiry:DateTime", stocks),
    }
    return tenant.data.entities


@pytest.fixture
def prepare(warehouse, tenant, workspace, write):
    """Writes the profile, the file and a scenario. Each step's arguments are added to the usual ones."""

    def prepare(content, *steps, file="stock.csv", settings="", error=None):
        write("wmsdiag.toml", tenant.profile(extra=settings))
        if content is not None:
            (workspace / file).write_bytes(content.encode() if isinstance(content, str) else content)
        expect = {"expect": {"error": error}} if error else {}
        calls = [
            {"call": "reconcile_file", "args": {"file": file, **COMPARED, **each}, **expect} for each in steps or [{}]
        ]
        write("scenarios/one.yaml", json.dumps({"steps": calls}, indent=1))
        return calls[0]["args"]

    return prepare


@pytest.fixture
def round_trip(prepare, open_tools, cli, replayed, workspace):
    """Returns the live answer, and that of a replay for which the file is gone."""

    def round_trip(content, *steps, **options):
        arguments = prepare(content, *steps, **options)
        tools = open_tools()
        live = tools.run(tools.call("reconcile_file", arguments))
        cli("record")
        (workspace / arguments["file"]).unlink(missing_ok=True)
        cli("run")
        return answer(live), answer(replayed("one")[0])

    return round_trip


def answer(result):
    return {key: value for key, value in result.items() if key not in ("call_id", "warnings")}


def without_keys(result):
    return result | {"items": [item | {"key": None} for item in result["items"]]}


def metadata(workspace):
    return json.loads((workspace / "cassettes/one.json").read_bytes())["metadata"]


def stored_bytes(workspace):
    [reading] = side_calls.readings(storage.load(workspace / "cassettes/one.json").interactions)
    return side_calls.file_in(reading.answer).content


def leaks(text, private):
    # A pseudonym or a digest may hold a few digits by chance.
    return [
        each for each in private if each in text and (not each.isdigit() or f'{each}"' in text or f"{each};" in text)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(("text", "settings"), [(PLAIN + '"É ""1""";1', ""), (REPORT, UNMASKED)])
def test_a_text_with_nothing_to_hide_keeps_its_bytes(round_trip, workspace, encoding, text, settings):
    live, replay = round_trip(text.encode(encoding), settings=settings)
    assert replay == live
    assert stored_bytes(workspace) == text.encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        REPORT.encode("cp1252"),
        REPORT.replace("Bruno Keller", '"Bruno\nKeller; jr"'),
        REPORT.replace("Unit\n", "Unit\n;;;pieces;\n"),
        "\n".join([TITLE, "-" * 30, *(f"|{' |'.join(row)}|" for row in ROWS)]),
    ],
    ids=["cp1252", "quoted lines", "caption", "bars"],
)
def test_by_default_only_the_compared_columns_are_kept(round_trip, stored, content):
    live, replay = round_trip(content)
    assert replay == live
    assert live["counts"]["differs"] == 1
    assert leaks(stored(), PERSONAL) == []
    assert "0004711" in stored()


@pytest.mark.parametrize("profile", ["demo", "dump:copy"])
def test_a_file_is_masked_even_if_it_is_compared_with_the_demo(prepare, cli, stored, profile):
    arguments = prepare(REPORT.replace("NEW-9931", "odile@shop.example"))
    cli("dump", "copy", "--entity", "Stock", "--entity", "Product", "--profile", "demo")
    cli("record", "--profile", profile)
    cli("call", "reconcile_file", "--json", json.dumps(arguments), "--report", "Wrong", "--profile", profile)
    assert "0004711" in stored()
    assert leaks(stored(), PERSONAL) == []


@pytest.mark.parametrize(
    "text",
    [
        "Item;Kunde;Qty\n4711;Odile;2\nidem;Keller;3\n",
        "Item;Lot;Qty\nOdile (2);;5\n4711;L1;2\n4711;L2;3\nKeller (2);;8\nA;L3;1\nB;L4;7\n",
        "Item;Name of Odile;Qty\nA;Bolt;1\n;Nut;2\nB;Pin;3\n;Cap;4\nC;Rod;5\n",
        "Item;Name;Unit;Qty\n4711;Odile;PC;1\nItem;Name;Unit;Qty\nA;Keller;PC;2\n",
    ],
    ids=["ditto", "counted groups", "descriptions", "repeated header"],
)
def test_what_the_reader_goes_by_survives_masking(round_trip, stored, text):
    live, replay = round_trip(text)
    assert replay == live
    assert leaks(stored(), PERSONAL) == []


@pytest.mark.parametrize(
    "content",
    [
        "Item;Kunde;Qty\n4711;Odile;1.2.3\n",
        "Item;Kunde;Qty;Unit\n4711;Odile;5;BOX 12\n4711;Keller;7;BOX 6\n",
        "Kunde;Item;Tel;Qty\nKeller;4711;;5\nMarchand;Odile;BOLT-M8;600 123 456;7\n",
        "Item;Kunde;Qty;Tel\n4711;Odile;1;\nA;3;600 123 456\nB;Keller;2;\n",
        "Item,Qty,Note\nA,1,5\nB,2\nC,3\n",
        workbook(Stock=[["Item", "Qty"], ["4711", date(2027, 3, 4)]]),
    ],
    ids=["odd number", "units", "spilled", "slipped", "split number", "date"],
)
def test_a_refused_row_is_refused_in_the_same_words_and_gives_nothing_away(round_trip, stored, content):
    live, replay = round_trip(content, error="invalid_argument")
    assert replay == live
    assert leaks(stored(), PERSONAL) == []


def test_nothing_else_of_a_workbook_is_kept(round_trip, stored, workspace):
    def edit(book, sheet):
        book.set_properties({"author": "Hugo Lindqvist"})
        sheet.write_comment("A3", "Ask Odile")
        sheet.merge_range("A3:A4", "0004711")

    content = workbook(edit, Stock=[[TITLE], *ROWS], Marchand=[["Odile", 600123456]])
    live, replay = round_trip(content, file="stock.xlsx")

    assert replay == live
    assert leaks(stored(), (*PERSONAL, "600123456")) == []
    assert [sheet["name"] for sheet in metadata(workspace)["data_contents"]["1"]["sheets"]] == ["Stock"]


def test_a_workbooks_numbers_dates_and_texts_keep_their_types(round_trip):
    def edit(book, sheet):
        sheet.write_string("A4", "=1+1")

    rows = [["Item", "Day", "Qty"], [4711, date(2027, 3, 4), 0.1], [376123456789012345, None, 2], ["", None, 3]]
    keys = {"keys": {"Item": "Product.Code", "Day": "Expiry"}}
    live, replay = round_trip(workbook(edit, Stock=rows), keys, file="stock.xlsx")
    assert replay == live
    assert (live["counts"]["differs"], live["counts"]["not_compared"]) == (1, 1)


def test_secrets_and_identities_go_even_where_nothing_is_masked(round_trip, stored):
    text = "Export of ACME by admin\nItem;Qty;Password;Note\n4711;96;Tr0ub4dor;pwd=Zx81-spectrum\n"
    live, replay = round_trip(text, settings=UNMASKED)
    assert replay == live
    assert leaks(stored(), ("Tr0ub4dor", "Zx81", "of ACME", "by admin")) == []


@pytest.mark.parametrize("content", [REPORT, workbook(Stock=ROWS)], ids=["text", "workbook"])
def test_masked_keys_match_as_the_real_ones_did(round_trip, stored, content):
    live, replay = round_trip(content, settings=MASKED_CODES)
    assert without_keys(replay) == without_keys(live)
    assert [item["change"] for item in replay["items"]] == ["wms_only", "differs", "file_only"]
    assert all(is_pseudonym(item["key"]["Product.Code"]) for item in replay["items"])
    assert leaks(stored(), (*CODES, *PERSONAL)) == []


def test_a_personal_column_that_is_mapped_to_the_wrong_field_is_masked(round_trip, stored):
    live, replay = round_trip("Phone;Qty\n600 123 456;5\n", {"keys": {"Phone": "Product.Code"}})
    assert replay["counts"] == live["counts"]
    assert leaks(stored(), PERSONAL) == []


def test_a_masked_code_in_a_filter_or_a_files_name_is_hidden_and_can_be_recorded_again(prepare, cli, stored):
    step = {"filters": [{"field": "Product.Code", "value": "BOLT-M8"}]}
    prepare(REPORT, step, file="count of BOLT-M8.csv", settings=MASKED_CODES)
    cli("record")
    assert leaks(stored(), CODES) == []
    cli("run")
    cli("record")
    assert leaks(stored(), CODES) == []


def test_the_label_of_a_subtotal_does_not_give_a_masked_key_away(round_trip, stored):
    text = "Item;Qty\nBOLT-M8;10\nBOLT-M8;2\nTotal BOLT-M8;12\nNUT-M8;40\nTotal NUT-M8;40\n"
    live, replay = round_trip(text, settings=MASKED_CODES)
    assert without_keys(replay) == without_keys(live)
    assert replay["totals"]["file"] == {"Quantity": 52}
    assert leaks(stored(), CODES) == []


@pytest.mark.parametrize(
    ("field", "cells"),
    [("ProductId", ("000101", "102", "999")), ("Expiry", ("04.03.2027", "05.03.2027", "06.03.2027"))],
)
def test_masked_numbers_and_days_match_too(round_trip, stored, field, cells):
    text = "Item;Qty\n{};96\n{};12,5\n{};3\n".format(*cells)
    live, replay = round_trip(text, {"keys": {"Item": field}}, settings=f'mask = ["Stock.{field}"]')
    assert (replay["counts"], replay["totals"]) == (live["counts"], live["totals"])
    assert live["counts"]["equal"] == 1
    assert [cell for cell in cells if f"\\n{cell};" in stored()] == []


@pytest.mark.parametrize(
    ("content", "settings", "reason"),
    [
        (PLAIN, 'mask = ["Quantity"]', "Quantity is masked, and pseudonyms have no sum"),
        (PLAIN + "3,76123E+17;1\r\n", MASKED_CODES, "a spreadsheet has damaged some keys"),
    ],
)
def test_a_recording_that_cannot_be_private_and_true_is_refused(prepare, cli, workspace, content, settings, reason):
    arguments = prepare(content, settings=settings)
    assert reason in " ".join(cli("record", status=1).text.split())
    reported = cli("call", "reconcile_file", "--json", json.dumps(arguments), "--report", "Wrong", status=1)
    assert reason in reported.text
    assert list(workspace.glob("cassettes/**/*.json")) == []


def test_masked_codes_that_only_the_tenant_can_tell_apart_are_refused(prepare, cli, warehouse):
    warehouse["Product"].rows.append({"Id": 104, "Code": "04711"})
    prepare(REPORT, settings=MASKED_CODES)
    assert "differ only in zeros, case or spaces" in " ".join(cli("record", status=1).text.split())


def test_real_keys_are_not_masked_into_a_match_with_a_masked_dump(prepare, cli):
    prepare(REPORT, settings=MASKED_CODES)
    cli("dump", "copy", "--entity", "Stock", "--entity", "Product")
    assert "was masked before" in " ".join(cli("record", "--profile", "dump:copy", status=1).text.split())


def test_a_file_past_a_recordings_limits_is_refused(prepare, cli, monkeypatch):
    prepare(PLAIN + ("x" * 50_000 + ";1\n") * 43)
    assert "over the limit of 2 MB" in " ".join(cli("record", status=1).text.split())
    monkeypatch.setattr(private_copy, "MAX_CELLS", 10)
    prepare(workbook(Stock=ROWS))
    assert "over the limit of 10 cells" in " ".join(cli("record", status=1).text.split())


@pytest.mark.parametrize(
    ("content", "step"),
    [
        (None, {}),
        (b"", {}),
        (workbook(Stock=ROWS)[:900], {}),
        (workbook(Stock=ROWS), {"sheet": "Stok"}),
        (workbook(Keller=ROWS, Vasseur=ROWS), {}),
        (REPORT, {"values": {"Qtys": "Quantity"}}),
        ("\n".join(map(";".join, ROWS[1:])), {}),
        (REPORT.replace(";90;", ";ask Odile Marchand;"), {}),
        (REPORT.replace("Odile Marchand;", '"Odile Marchand;'), {}),
        ("Item;Kunde;Qty\n4711;Odile;1,250\n", {}),
    ],
    ids=["missing", "empty", "cut", "sheet", "sheets", "column", "headless", "text", "quote", "decimal"],
)
def test_a_failure_replays_and_quotes_no_private_cell(round_trip, stored, workspace, content, step):
    error = "unknown_file" if content is None else "invalid_argument"
    live, replay = round_trip(content, step, error=error)
    assert replay["error"]["message"][:25] == live["error"]["message"][:25]
    assert replay["error"]["suggestions"] == live["error"]["suggestions"]
    assert leaks(stored(), (*PERSONAL, workspace.parent.name)) == []


def test_each_file_is_stored_once_and_a_later_page_replays(prepare, cli, workspace, replayed):
    prepare(REPORT, {"limit": 1}, {"limit": 1, "offset": 1}, {"tolerance": 20})
    cli("record")
    assert (len(metadata(workspace)["data_files"]), len(metadata(workspace)["data_contents"])) == (2, 1)
    assert replayed("one")[1]["items"][0]["change"] == "differs"
    with vcr.VCR(serializer="json", record_mode="none").use_cassette("cassettes/one.json") as loaded:
        assert len(loaded) > 3


@pytest.mark.anyio
async def test_a_full_path_is_stored_as_the_path_in_the_workspace(prepare, cli, workspace, stored):
    full = {"file": str(workspace / "stock.csv"), "limit": 1}
    arguments = prepare(REPORT, full, full | {"offset": 1})
    async with served("--record") as client:
        await call(client, "reconcile_file", **arguments)
        page = await call(client, "reconcile_file", **arguments, offset=1)
        await call(client, "report_anomaly", call_id=page["call_id"], summary="Too few")
    cli("record", "one")
    cli("run")
    assert leaks(stored(), [workspace.parent.name]) == []


@pytest.mark.parametrize("step", [{"file": "other.csv"}, {"values": {"Contact": "Quantity"}}])
def test_a_replay_never_reads_the_disk_nor_a_column_that_was_not_kept(prepare, cli, write, replayed, step):
    prepare(REPORT)
    cli("record")
    write("other.csv", PLAIN)
    prepare(REPORT, step)
    assert replayed("one")[0]["error"]["code"] == "cassette_miss"


def test_masked_keys_serve_only_the_step_whose_rows_they_fit(prepare, cli, replayed):
    prepare(REPORT, settings=MASKED_CODES)
    cli("record")
    prepare(REPORT, {}, {"tolerance": 1}, settings=MASKED_CODES)
    assert replayed("one")[1]["error"]["code"] == "cassette_miss"
    assert "Record it without --missing" in " ".join(cli("record", "--missing", status=1).text.split())


def test_check_says_that_the_file_has_changed(prepare, cli):
    prepare(PLAIN)
    cli("record")
    assert "stock.csv" not in cli("record", "--check").text
    prepare(PLAIN.replace("96", "84"))
    assert "the file stock.csv has changed" in cli("record", "--check").text


@pytest.mark.parametrize("source", ["acme", "dump:copy"])
def test_missing_adds_a_new_file_and_keeps_the_recorded_one(prepare, cli, write, replayed, stored, source):
    prepare(PLAIN)
    cli("record")
    cli("dump", "copy", "--entity", "Stock", "--entity", "Product")
    write("other.csv", REPORT)
    prepare(PLAIN.replace("96", "1"), {}, {"file": "other.csv"})

    cli("record", "--missing", "--profile", source)

    assert [each["totals"]["file"]["Quantity"] for each in replayed("one")] == [108.5, 111.5]
    assert leaks(stored(), PERSONAL) == []


@pytest.mark.parametrize("content", [REPORT, workbook(Stock=ROWS)], ids=["text", "workbook"])
def test_upgrade_applies_todays_masks_to_a_stored_file(round_trip, prepare, cli, stored, replayed, workspace, content):
    live, _ = round_trip(content, settings=UNMASKED)
    assert "Keller" in stored()
    prepare(None, settings=MASKED_CODES)

    cli("upgrade")
    cli("run")

    assert leaks(stored(), (*CODES, *PERSONAL)) == []
    assert without_keys(answer(replayed("one")[0])) == without_keys(live)
    upgraded = metadata(workspace)
    cli("upgrade")
    assert metadata(workspace) == upgraded


@pytest.mark.parametrize(("content", "line"), [(PLAIN, "2| 4711;96"), (workbook(Stock=ROWS), "2| 0004711 | «masked")])
def test_show_prints_the_file_once(prepare, cli, content, line):
    prepare(content, {}, {"tolerance": 1})
    cli("record")
    shown = cli("show", "cassettes/one.json").out
    assert shown.count(line) == 1
    assert "The same text as in step 1." in shown


@pytest.mark.parametrize("content", [PLAIN, REPORT, workbook(Stock=ROWS)], ids=["plain", "report", "workbook"])
def test_no_broken_file_gives_a_silent_answer(prepare, cli, workspace, content):
    prepare(content)
    cli("record")
    cli("run", "--faults")
    assert "a file that ends in zeros" in (workspace / "reports/latest/results.json").read_text(encoding="utf-8")


def test_a_damaged_copy_is_named(prepare, cli, workspace):
    prepare(workbook(Stock=ROWS))
    cli("record")
    path = workspace / "cassettes/one.json"
    path.write_text(path.read_text(encoding="utf-8").replace('"PC"', '{"date": 1}'), encoding="utf-8")
    assert "damaged cassette (metadata.data_contents.1.sheets" in " ".join(cli("run", status=2).text.split())


def test_an_imported_report_keeps_the_file(prepare, cli, write, stored):
    arguments = prepare(REPORT)
    text = f"## 1. Reconciling fails\n\n`reconcile_file({json.dumps(arguments)})` fails with HTTP 500.\n"
    assert "not reproduced" in cli("import", write("found.md", text), "--profile", "acme").out
    assert "0004711" in stored()
    assert leaks(stored(), PERSONAL) == []


@pytest.mark.anyio
async def test_a_conversation_and_a_report_keep_the_file(prepare, cli, workspace, stored):
    arguments = prepare(REPORT, settings='mask = ["Product.Code", "Stock.Id"]') | {"limit": 1}
    (workspace / "scenarios/one.yaml").unlink()
    async with served("--record") as client:
        await call(client, "reconcile_file", **arguments)
        page = await call(client, "reconcile_file", **arguments, offset=1)
        refused = await call(client, "reconcile_file", **arguments | {"values": {"Qty": "Id"}})
        journal = next(workspace.glob(".wmsdiag/journals/*.jsonl")).read_text(encoding="utf-8")
        (workspace / "stock.csv").unlink()
        expect = {"result": {"items": [{"key": {"Product.Code": "4711"}, "wms": {"Quantity": 96}}]}}
        report = await call(client, "report_anomaly", call_id=page["call_id"], summary="Too few", expect=expect)

    assert "This call is not recorded" in refused["warnings"][-1]
    assert "does not reproduce" not in str(report)
    assert "1 passed, 0 failed, 1 known to fail" in cli("run").text
    assert leaks(stored() + journal, (*CODES, *PERSONAL)) == []
