"""A trace shows each ERP message as an event: live, from a cassette and from a dump."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from tests.support.messages import change, document, finalization, order
from tests.support.tracing import warned

PERSON = (
    "<ShipToName>Odile Marchetti</ShipToName><Email>odile@shop.example</Email><FtpPassword>tr0ub;4dor</FtpPassword>"
    "<Delivery><Contact>Ferran</Contact><Address><Line1>12 Quai Perdu\nBâtiment Zéphyr</Line1></Address>"
    "<Phone>600123456</Phone></Delivery><Contract>K-778899</Contract>"
    "<DlvName>Yolanda Prieto</DlvName><ShipTo>Ulrike</ShipTo><Customer>Gaston Roux</Customer><Buyer>C-17</Buyer>"
    '<Attr Name="ApiKey" Value="sekr1tvalue"/><Extra><Key>ContactName</Key><Value>Wojtek</Value></Extra>'
)
PRIVATE = ("Marchetti", "odile@", "tr0ub", "4dor", "Ferran", "Quai Perdu", "phyr", "600123456", "778899", "Brossard")
PRIVATE += ("Yolanda", "Ulrike", "Gaston", "sekr1t", "Wojtek")
TRACE = {"code": "SO-1042", "entity_type": "OutboundOrder", "depth": 0}


@pytest.fixture
def put(tenant, write, workspace):
    """Writes a message of 24 August, given its folder and type, and its time of day."""
    extra = "log_dirs = ['logs']\ntimezone = 'Europe/Madrid'\nlog_timezone = 'Europe/Madrid'\nmask = ['Contract']"
    write("wmsdiag.toml", tenant.profile(extra=extra))

    def put(kind, clock, content, ending="000.xml"):
        path = workspace / "logs" / f"{kind}0120260824{clock}{ending}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8-sig")

    return put


@pytest.fixture
def story(put, workspace):
    put("in/SOR", "060940", document(order("SO-1042", extra=PERSON)))
    put("out/SOC", "061200", document(change("SO-10420", "Closed"), change("SO-1042", "Released")))
    put("out/SOC", "115030", document(change("SO-1042", "Working"), change("SO-1041", "Closed")))
    put("out/SOF", "115500", document(finalization("SO-1041"), finalization("SO-104")))
    (workspace / "logs/wms.log").write_text("2026-08-24 09:00:00 ERROR No stock for SO-1042\n")


def events(result):
    return [event for event in result["timeline"] if "message" in event]


def outline(result):
    return [(each["time"][11:19], each.get("message", "")[:3], each.get("status")) for each in result["timeline"]]


def test_one_trace_shows_that_the_order_came_and_was_worked_on(story, open_tools):
    result = open_tools().ok("trace_code", **TRACE)
    assert outline(result) == [
        ("06:09:40", "SOR", None),
        ("06:10:00", "", None),
        ("06:12:00", "SOC", "Released"),
        ("09:00:00", "", None),
        ("11:50:30", "SOC", "Working"),
    ]
    assert events(result)[0] == {
        "time": "2026-08-24T06:09:40.000000+02:00",
        "message": "SOR ShippingOrder",
        "status": None,
        "text": "SorCode=SO-1042 | Operation=S | LneItemCode=P-0007 | LneQtyOrder=7",
        "file": "in/SOR0120260824060940000.xml",
    }
    assert (result["truncated"], result["warnings"]) == (False, [])


def test_messages_that_are_alike_stay_apart_and_a_copy_does_not(put, open_tools):
    working = document(change("SO-1042", "Working"))
    put("SOF", "100000", document(finalization("SO-1042")))
    put("SOC", "100000", working)
    put("SOC", "100000", working, "001.xml")
    put("sent/SOC", "100000", working, "001.xml.ok")
    put("SOR", "100000", document(order("SO-1042")), "002.xml")
    found = events(open_tools().ok("trace_code", **TRACE))
    assert [event["file"][:3] + event["file"][-7:-4] for event in found] == ["SOR002", "SOC000", "SOC001", "SOF000"]
    assert [event.get("also_in") for event in found] == [None, None, ["sent/SOC0120260824100000001.xml.ok"], None]


def test_a_message_that_only_mentions_the_code_gives_no_status(put, open_tools):
    put("SOC", "100000", document(change("SO-7", "Closed", "<Comment>Replaces SO-1042</Comment>")))
    put("SO-1042/SOC", "110000", document(change("SO-8", "Closed")))
    [event] = events(open_tools().ok("trace_code", **TRACE))
    assert (event["status"], event["text"]) == (None, "SorCode=SO-7 | Comment=Replaces SO-1042")


def test_a_lines_status_is_not_the_orders(put, open_tools):
    record = "<Receipt><Head><RorCode>PO-1</RorCode></Head><Line><Status>Short</Status></Line></Receipt>"
    put("ROF", "100000", f"<Receipts><SiteCode>MAD1</SiteCode>{record}{record.replace('PO-1', 'PO-2')}</Receipts>")
    [event] = events(open_tools().ok("trace_code", code="PO-1", depth=0))
    assert (event["message"], event["status"], event["text"]) == ("ROF Receipt", None, "RorCode=PO-1")


def test_a_code_is_found_however_xml_escapes_it(put, open_tools):
    put("SOC", "100000", document(change("B&amp;Q\\7&#233;", "Working")))
    [event] = events(open_tools().ok("trace_code", code="B&Q\\7é", depth=0))
    assert event["status"] == "Working"


def test_a_message_that_names_only_a_parent_is_left_out(put, open_tools):
    put("SOR", "100000", document(order("SO-7")))
    assert events(open_tools().ok("trace_code", code="SO-1042")) == []


def test_a_damaged_message_is_shown_as_such_or_named_as_a_doubt(put, open_tools):
    put("SOC", "100000", document(change("SO-1042", "Working")).partition("king")[0])
    put("SOF", "110000", "")
    tools = open_tools()
    result = tools.ok("trace_code", **TRACE)
    [event] = events(result)
    assert (event["status"], event["problem"]) == (None, "it is cut short")
    assert result["truncated"]
    assert warned(result).endswith("may be about the code unseen: SOF0120260824110000000.xml.")
    assert not tools.ok("trace_code", until="2026-08-24T10:30", **TRACE)["truncated"]


def test_a_message_of_fixed_width_is_an_event_and_a_doubt(put, open_tools):
    put("SOR", "060940", "ASO-1042      MAD1  \nASO-10420     MAD1", ".txt")
    result = open_tools().ok("trace_code", **TRACE)
    assert [(event["message"], event["text"]) for event in events(result)] == [("SOR", "Column=SO-1042")]
    assert "touches the next column" in warned(result)


def test_of_very_many_messages_some_are_left_out_and_a_long_one_counts_once(put, open_tools):
    lines = "".join(f"<Note><ItemCode>P-{number:06}</ItemCode></Note>" for number in range(8000))
    put("SOR", "060940", document(order("SO-1042", extra=lines)))
    put_others(put, 101)
    tools = open_tools()
    result = tools.ok("trace_code", **TRACE)
    assert ([event["message"] for event in events(result)], result["truncated"]) == (["SOR ShippingOrder"], False)
    result = tools.ok("trace_code", code="MAD1", entity_type="Warehouse", depth=0)
    assert "Some ERP messages are left out" in warned(result)


def test_repeats_crowd_out_neither_the_first_message_of_each_status_nor_an_error(story, put, open_tools):
    for number in range(150):
        put("SOC", f"12{number // 60:02}{number % 60:02}", document(change("SO-1042", "Working")))
        put("SOC", f"13{number // 60:02}{number % 60:02}", document(change("SO-7", "Working", "<Of>SO-1042</Of>")))
    found = outline(open_tools().ok("trace_code", **TRACE))
    assert found[:5] == [
        ("06:09:40", "SOR", None),
        ("06:10:00", "", None),
        ("06:12:00", "SOC", "Released"),
        ("09:00:00", "", None),
        ("11:50:30", "SOC", "Working"),
    ]
    assert ("12:02:29", "SOC", "Working") in found


def test_a_product_is_shown_with_each_order_of_a_file_that_asks_for_it(put, open_tools):
    put("SOR", "100000", document(order("A-1"), order("A-2", "P-0008"), order("A-3")))
    [event] = events(open_tools().ok("trace_code", code="P-0007", depth=0))
    assert event["text"] == "SorCode=A-1 | LneItemCode=P-0007 | SorCode=A-3 | LneItemCode=P-0007"


def test_a_refusal_beside_a_message_is_still_traced_in_a_dump(put, open_tools, cli):
    put("SOR", "100000", "No such item in SO-1042.", "000.xml.err")
    [event] = events(open_tools().ok("trace_code", **TRACE))
    assert event["text"] == "Column=No such item in SO-1042. | Column=SO-1042"
    assert cli("dump", "d", "--around", "SO-1042", "--logs", "--since", "2026-08-24").status == 0
    assert [each["file"] for each in events(open_tools("dump:d").ok("trace_code", **TRACE))] == [event["file"]]


def test_a_masked_code_is_traced_in_a_cassette_that_does_not_hold_it(
    story, put, workspace, cli, write, replayed, stored
):
    config = workspace / "wmsdiag.toml"
    config.write_text(config.read_text().replace("'Contract'", "'OutboundOrder.Code'"))
    put("SOR", "050000", "ASO-1042      MAD1", ".txt")
    write("scenarios/one.yaml", json.dumps({"steps": [{"call": "trace_code", "args": TRACE}]}))
    assert cli("record").status == 0
    assert [event["status"] for event in events(replayed("one")[0])] == [None, None, "Released", "Working"]
    assert not re.search(r"SO-1042\b", stored())


def put_others(put, count):
    for number in range(count):
        at = datetime(2026, 8, 24) + timedelta(seconds=61 * number)
        put("out/SOC", f"{at:%H%M%S}", document(change(f"OTHER-{number}", "Working")), "009.xml")


def from_logs(result):
    """Returns what a result has from the logs. A trace's rows have personal data of their own."""
    ignored = ("call_id", "warnings", "items" if "searched" in result else "")
    return {key: value for key, value in result.items() if key not in ignored}


STEPS = [
    {"call": "trace_code", "args": {"code": "SO-1042"}},
    {"call": "trace_code", "args": {"code": "SO-1042", "since": "2026-08-24T06:11"}},
    {"call": "search_logs", "args": {"query": "Status=Released"}},
    {"call": "search_logs", "args": {"query": "<Status>Closed</Status>"}},
    {"call": "summarize_logs", "args": {}},
    {"call": "read_recent_logs", "args": {"count": 3}},
    {"call": "read_recent_logs", "args": {"count": 2, "since": "2026-08-24T11:00"}},
    {"call": "read_recent_logs", "args": {"file": "SOF0120260824115500000.xml"}},
    {"call": "list_log_files", "args": {}},
]


@pytest.mark.parametrize("others", [0, 300])
def test_a_cassette_replays_them_without_personal_data_or_other_orders(
    story, put, open_tools, cli, write, replayed, stored, others
):
    put_others(put, others)
    put("out/SOF", "120000", "", "001.xml")
    write("scenarios/one.yaml", json.dumps({"steps": STEPS}))
    tools = open_tools()
    live = [tools.ok(step["call"], **step["args"]) for step in STEPS]
    assert cli("record").status == 0
    offline = replayed("one")
    for replay, original in zip(offline, live, strict=True):
        assert from_logs(replay) == from_logs(original)
    assert [each["warnings"][:-1] for each in offline] == [each["warnings"] for each in live]
    assert "LneQtyOrder=7" in stored()
    assert [text for text in (*PRIVATE, "OTHER-1") if text in stored()] == []


def test_a_dump_keeps_those_of_its_window_without_personal_data(story, put, open_tools, cli, workspace):
    put_others(put, 300)
    put("ACC", "070100", "<Accounts><Account><AccCode>C-17</AccCode><Name>Brossard</Name></Account></Accounts>")
    put("ACC", "070000", "FC-17     Mme Brossard      600123456", ".txt")
    live = open_tools().ok("trace_code", since="2026-08-24T06:00", **TRACE)
    ran = cli("dump", "d", "--around", "SO-1042", "--logs", "--since", "2026-08-24T06:00")
    assert ran.status == 0, ran.text
    dumped = open_tools("dump:d")
    assert dumped.ok("trace_code", since="2026-08-24T06:00", **TRACE)["timeline"] == live["timeline"]
    assert dumped.ok("read_recent_logs", file="SOC0120260824115030000.xml")["count"] == 2
    [path] = workspace.glob("dumps/d.*")
    with closing(sqlite3.connect(path)) as database:
        text = b"".join(data for [data] in database.execute("SELECT data FROM log_parts")).decode()
    assert "Column=C-17" in text
    assert "Buyer=C-17" in text
    assert [each for each in (*PRIVATE, "OTHER-") if each in text] == []
