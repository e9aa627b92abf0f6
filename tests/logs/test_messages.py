"""The log tools read each ERP message as an entry with its name's time."""

import gzip
import itertools
import zipfile
from datetime import datetime, timedelta

import pytest

from tests.support.messages import change, document, order
from wmsdiag.base.errors import ToolError
from wmsdiag.logs import disk
from wmsdiag.logs.messages import gathering
from wmsdiag.logs.questions import ListFiles, Review, Search, Summary, Tail

NAME = "SOC0120260824091502000.xml"
TIME = "2026-08-24T09:15:02.000000"
WORKING = document(change("SO-1", "Working", "<Dock>Łódź</Dock>"))
ENTRY = "SOC ShippingOrderStatusChange | SorCode=SO-1 | Status=Working || Site=MAD1 | Dock=Łódź"
LOG = "2026-08-24 08:00:00 ERROR Order SO-1 is late\n"


@pytest.fixture
def opened(monkeypatch):
    """The paths of the messages that have been opened."""
    paths = []
    open_shared = disk.open_shared

    def noting(path):
        paths.append(path)
        return open_shared(path)

    monkeypatch.setattr(disk, "open_shared", noting)
    return paths


def write_many(write, count):
    """Writes a message a minute from midnight on 24 August."""
    for number in range(count):
        at = datetime(2026, 8, 24) + timedelta(minutes=number)
        write(f"erp/SOC01{at:%Y%m%d%H%M%S}000.xml", document(change(f"SO-{number}", "Working")))


@pytest.mark.parametrize(
    "content",
    [
        WORKING.encode("utf-8-sig"),
        WORKING.replace("\n", "").encode(),
        WORKING.replace("\n", "\r\n    ").encode(),
        WORKING.replace("utf-8", "utf-16").encode("utf-16"),
        # .NET declares UTF-16 in a text that it then saves as UTF-8.
        WORKING.replace("utf-8", "utf-16").encode(),
        WORKING.replace("utf-8", "ISO-8859-2").encode("iso-8859-2"),
        WORKING.replace("utf-8", "windows-1250").encode("cp1250"),
        WORKING.replace(' xmlns="urn:wms-schema"', "").encode(),
        WORKING.replace("\n<", "\n<w:").replace("</", "</w:").replace("<w:/", "</w:").replace("xmlns", "xmlns:w"),
        WORKING.replace("SO-1", "<![CDATA[SO-1]]>").replace("Ł", "&#321;"),
        "\n" + WORKING + "\0\0\0\0",
        change("SO-1", "Working", "<Dock>Łódź</Dock>"),
        f"<Envelope><Body>{WORKING.partition('?>')[2]}</Body></Envelope>",
    ],
    ids=range(13),
)
def test_a_message_gives_the_same_entry_however_it_was_saved(write, ask, content):
    write(NAME, content, age=10**7)
    answer = ask(Search, query="so-1", context_lines=2)
    text = f"2026-08-24 09:15:02 INFO | {NAME} | {ENTRY}"
    assert answer.items == [
        {"file": NAME, "line": None, "time": TIME, "level": "info", "text": text, "before": [], "after": []}
    ]
    assert answer.warnings == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("processed/2026/soc0120260824091502000.XML", "SOC"),
        ("OK_SOC0120260824091502000.xml", "SOC"),
        ("20260901_SOC0120260824091502000 (2).xml.done", "SOC"),
        ("SOC0120260824091502.xml", "SOC"),
        ("ZSOC0120260824091502000.xml", "ZSOC"),
        ("ZPK0220260824091502000", "ZPK"),
    ],
)
def test_a_name_gives_its_type_and_time_whatever_stands_around_them(write, ask, name, kind):
    write(name, WORKING)
    [item] = ask(Tail).items
    assert (item["file"], item["time"]) == (name, TIME)
    assert f"| {kind} ShippingOrderStatusChange | SorCode=SO-1 | Status=Working" in item["text"]


@pytest.mark.parametrize("name", ["SOC0120260824091502000.log", "wms2026082409150212.txt", "wms20260824091502.xml"])
def test_a_file_that_only_has_a_long_number_in_its_name_is_no_message(write, ask, name):
    write(name, LOG)
    assert [item["file"] for item in ask(ListFiles).items] == [name]


def test_messages_are_read_inside_archives(write, ask, tmp_path):
    write(f"{NAME}.gz", gzip.compress(WORKING.encode()))
    with zipfile.ZipFile(tmp_path / "august.zip", "w") as archive:
        archive.writestr(NAME, WORKING)
    items = ask(Search, query="Status=Working").items
    assert {(item["file"], item["time"]) for item in items} == {(f"{NAME}.gz", TIME), (f"august.zip/{NAME}", TIME)}


def test_a_name_with_no_real_date_takes_the_update_date_or_has_no_time(write, ask):
    write(
        "SOC0120261345091502000.xml",
        document(change("SO-1", "Working", "<UpdateDate>2026-08-24T07:15:00Z</UpdateDate>")),
    )
    write("SOR0100000000000000000.xml", document(order("SO-1")))
    times = {item["file"][:3]: item["time"] for item in ask(Search, query="SO-1").items}
    assert times == {"SOC": "2026-08-24T07:15:00.000000+00:00", "SOR": None}
    assert ask(Search, query="SO-1", since="2026-08-24").partial


def test_a_line_of_fixed_width_is_an_entry(write, ask):
    write("SOR0920260824091502.txt", "ASO-1      0    0000000000Épicerie Lune      \r\nASO-2   \r\n".encode("cp1252"))
    [item] = ask(Search, query="épicerie").items
    assert item["time"] == TIME
    assert item["text"].endswith("| SOR | Column=ASO-1 | Column=SO-1 | Column=Épicerie Lune")


@pytest.mark.parametrize(
    ("content", "problem", "is_found"),
    [
        ("", "it is empty", False),
        (WORKING[: WORKING.index("<Status>") + 12], "it is cut short", True),
        (WORKING[: WORKING.index("SO-1") + 4], "it is cut short", False),
        (WORKING.replace("MAD1", "Black & White"), "it is not well-formed XML", True),
        ("Refused: SO-1", "it is not XML", True),
        (WORKING.encode("utf-16-le"), "it is not text", False),
        ("<a>" * 3000 + "<SorCode>SO-1</SorCode>" + "</a>" * 3000, "nested too deeply", True),
        ('<!DOCTYPE a [<!ENTITY e "SO-1">]><a><SorCode>&e;</SorCode></a>', "it has a DTD", False),
        (WORKING.replace("utf-8", "no-such").encode("cp1250").replace(b"</Site>", b""), "not well-formed", True),
    ],
    ids=range(9),
)
def test_a_damaged_message_is_a_warning_at_its_names_time(write, ask, content, problem, is_found):
    write(NAME, content)
    [group] = ask(Summary).items
    assert (group["file"], group["last"], group["level"]) == (NAME, TIME, "warning")
    assert problem in group["pattern"]
    assert ask(Search, query="SO-1").total == is_found


def test_of_a_huge_message_the_start_is_read_and_the_answer_says_so(write, ask, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_MESSAGE_BYTES", 1000)
    write(NAME, document(*(change(f"SO-{number}", "Working") for number in range(50))))
    assert ask(Search, query="SO-0").items[0]["time"] == TIME
    answer = ask(Search, query="SO-49")
    assert answer.partial
    assert answer.warnings == [f"Could not be read (it is larger than 8 MB, and only its start was read): {NAME}."]


def test_a_long_order_goes_on_in_entries_that_each_have_its_code(write, ask):
    lines = "".join(f"<Extra><ItemCode>P-{number:04}</ItemCode></Extra>" for number in range(300))
    write("SOR0120260824091502000.xml", document(order("SO-1", extra=lines)))
    answer = ask(Search, query="P-0299")
    assert "SOR ShippingOrder (continued) | SorCode=SO-1 ||" in answer.items[0]["text"]
    assert not answer.partial


@pytest.mark.parametrize(
    ("query", "total"),
    [
        ("<Status>Working</Status>", 1),
        ("  <status>work", 1),
        ("Status>Working", 1),
        ("king</Status>", 1),
        ("<SorCode>SO-1<", 1),
        ("<Carrier>B&amp;Q</Carrier>", 1),
        ("B&amp;Q", 1),
        ('unit="kg"', 1),
        ("<Status>Work</Status>", 0),
        ("<Code>SO-1</Code>", 0),
        ("<Site>Working</Site>", 0),
        ("<Status>Closed</Status>", 1),
    ],
)
def test_an_element_is_found_as_the_file_has_it(write, ask, query, total):
    write(NAME, document(change("SO-1", "Working", '<Carrier>B&amp;Q</Carrier><Weight unit="kg">3</Weight>')))
    write("wms.log", "2026-08-24 08:00:00 INFO Sent <Status>Closed</Status> after Status=Working\n")
    answer = ask(Search, query=query)
    assert (answer.total, answer.warnings) == (total, [])


@pytest.mark.parametrize(
    "query", ["<Status>", "</Status>", "<Site>MAD1</Site><SorCode>", '<Weight unit="kg"', 'xmlns="urn:wms-schema"']
)
def test_a_search_for_other_markup_says_that_it_cannot_be_found(write, ask, query):
    write(NAME, WORKING)
    answer = ask(Search, query=query)
    assert answer.total is None
    assert "Name=value" in answer.warnings[0]


def test_a_named_group_of_a_pattern_is_not_taken_for_a_tag(write, ask):
    write(NAME, WORKING)
    answer = ask(Search, query=r"Status=(?P<status>\w+)", regex=True)
    assert (answer.total, answer.warnings) == (1, [])


def test_a_summary_groups_messages_by_type_and_status(write, ask):
    write_many(write, 30)
    write(NAME, document(change("SO-1", "Closed"), change("SO-2", "Working")))
    groups = ask(Summary, level="info").items
    assert [(group["pattern"], group["count"]) for group in groups] == [
        ("SOC ShippingOrderStatusChange Status=Working", 31),
        ("SOC ShippingOrderStatusChange Status=Closed", 1),
    ]
    assert [hit["file"] for hit in ask(Search, **groups[1]["search"]).items] == [NAME]


def test_a_window_opens_only_the_messages_whose_names_are_in_it(write, ask, opened):
    write_many(write, 200)
    answer = ask(Tail, since="2026-08-23T23:00Z", until="2026-08-23T23:01:00Z", zone="Europe/Madrid")
    assert [item["time"][11:] for item in answer.items] == ["01:01:00.000000+02:00", "01:00:00.000000+02:00"]
    assert len(opened) == 2


def test_a_message_is_opened_again_only_when_it_has_changed(write, ask, opened):
    write_many(write, 5)
    ask(Search, query="SO-1")
    write("erp/SOC0120260824000100000.xml", document(change("SO-1", "Closed")))
    assert ask(Search, query="Closed").total == 1
    assert len(opened) == 6


def test_messages_do_not_crowd_out_the_logs_beside_them(write, ask, opened):
    write_many(write, 200)
    write("wms.log", LOG.replace("24", "20"), age=1000)
    assert [item["file"] for item in ask(ListFiles).items] == ["ERP messages", "wms.log"]
    checked = ask(Review, since="2026-08-24T03:00", until="now", checks="stopped new_errors")
    assert (checked.items, checked.warnings, opened) == ([], [], [])
    assert {each["name"] for each in checked.about["not_checked"]} <= {"wms.log"}
    assert [item["file"] for item in ask(Tail, limit=2).items] == ["wms.log", "erp/SOC0120260824031900000.xml"]
    assert len(opened) == 3


def test_slow_messages_take_no_time_from_the_logs_and_are_said_to_be_unread(write, ask, opened):
    write_many(write, 1500)
    write("wms.log", LOG)
    answer = ask(Search, query="is late", timeout=10, clock=lambda: min(len(opened), 1000) / 100)
    assert [item["file"] for item in answer.items] == ["wms.log"]
    assert answer.total is None
    assert "not all messages were read in time" in answer.warnings[0]


def test_a_message_that_is_moved_during_the_call_is_found_where_it_went(write, ask, tmp_path, monkeypatch):
    path = write(f"in/{NAME}", WORKING)
    (tmp_path / "done").mkdir()
    open_shared = disk.open_shared
    turns = itertools.count()

    def moving(wanted):
        if not next(turns):
            path.rename(tmp_path / "done" / NAME)
        return open_shared(wanted)

    monkeypatch.setattr(disk, "open_shared", moving)
    answer = ask(Search, query="SO-1")
    assert ([item["file"] for item in answer.items], answer.warnings) == ([f"done/{NAME}"], [])


def test_a_folder_inside_another_gives_its_messages_once(write, ask):
    write(f"erp/in/{NAME}", WORKING)
    assert ask(Search, query="SO-1", folders=("erp", "erp/in")).total == 1


def test_one_message_is_read_by_its_name(write, ask, opened):
    write_many(write, 5)
    write(f"erp/{NAME}", WORKING)
    for name in (NAME.lower(), f"erp\\{NAME}"):
        assert [item["file"] for item in ask(Tail, file=name).items] == [f"erp/{NAME}"]
    assert len(opened) == 1
    with pytest.raises(ToolError, match="Unknown ERP message 'SOF01"):
        ask(Tail, file=NAME.replace("SOC", "SOF"))
