from datetime import datetime, timedelta

import pytest

from tests.support.tracing import not_searched
from wmsdiag.analysis.searching.scanning import MAX_SCANS

START = datetime(2026, 8, 24, 8)
PADDING = "<Line><Sku>P-0001</Sku></Line>" * 300
MESSAGES = "Id:Int32 Payload:String ErrorText:String ReceivedAt:DateTime"


def hits(result):
    return [(item["entity"], item["code"], item["field"]) for item in result["items"]]


def message(number, payload, error=None):
    return number, payload, error, START + timedelta(minutes=number)


def set_lengths(tenant, length_of):
    def rewrite(connection):
        connection.reply(200, [each | {"Lenght": length_of(each["Name"])} for each in connection.ask_tenant().json()])

    tenant.on("Metadata/EntityProperties", rewrite)


def test_a_code_is_found_inside_long_texts_before_the_rows_that_hold_it_whole(tables, acme):
    tables(
        Order=("Id:Int32 Code:String Notes:String", [(1, "SO-77", None), (2, "SO-78", "Ships with so-77.")]),
        HostMessage=(MESSAGES, [message(1, f"{PADDING}<No>SO-77</No>{PADDING}", "SO-77 is unknown"), message(2, "-")]),
    )
    result = acme.ok("search_wms_data", query="So-77")
    assert hits(result) == [
        ("HostMessage", 1, "Payload"),
        ("Order", "SO-78", "Notes"),
        ("Order", "SO-77", "Code"),
    ]
    payload = result["items"][0]["snippet"]
    assert result["items"][0]["also_in"] == [{"field": "ErrorText", "snippet": "SO-77 is unknown"}]
    assert (payload[0], payload[-1], "</Line><No>SO-77</No><Line>" in payload) == ("…", "…", True)
    assert len(payload) < 200
    assert (result["total"], result["truncated"], result["not_searched"], result["searched"]) == (3, False, [], 2)


def test_pages_neither_repeat_nor_miss_a_hit(tables, acme):
    tables(
        HostMessage=(MESSAGES, [message(n, "for SO-77", "SO-77 failed" if n % 3 else None) for n in range(9)]),
        **{f"Note{letter}": (f"Id:Int32 Text{letter}:String", [(1, "SO-77"), (2, "SO-77")]) for letter in "ABCDEF"},
    )
    whole = hits(acme.ok("search_wms_data", query="SO-77"))
    pages = acme.pages("search_wms_data", query="SO-77", limit=4)
    assert ([hit for page in pages for hit in hits(page)], len(set(whole))) == (whole, 21)
    assert (pages[0]["total"], pages[-1]["total"]) == (None, 21)
    assert "the page was full" in not_searched(pages[0])["NoteF"]


@pytest.mark.parametrize(
    ("field", "own_length", "usual_length"),
    [
        ("Payload", None, None),
        ("Observaciones", 0, 0),
        ("Zzz", -1, 50),
        ("Zzz", None, 50),
        ("Zzz", 4000, None),
    ],
)
def test_of_many_entities_those_with_long_texts_are_searched_and_the_rest_named(
    tenant, tables, acme, field, own_length, usual_length
):
    tables(**{f"Order{n}": (f"Id:Int32 Code:String Own{n}:String", []) for n in range(MAX_SCANS + 5)})
    tables(Zeta=(f"Id:Int32 {field}:String", [(1, "about SO-77 today")]))
    set_lengths(tenant, lambda name: own_length if name == field else usual_length)
    result = acme.ok("search_wms_data", query="SO-77")
    assert hits(result) == [("Zeta", 1, field)]
    assert len({expression.split(".")[1] for expression in tenant.expressions()}) == MAX_SCANS
    assert (result["searched"], len(not_searched(result))) == (MAX_SCANS, 6)
    assert (result["total"], result["truncated"]) == (None, True)


def test_a_payload_goes_before_the_long_notes_of_likelier_entities(tenant, tables, acme):
    tables(**{f"Order{n}": (f"Id:Int32 Code:String Own{n}:String Notes:String", []) for n in range(MAX_SCANS + 5)})
    tables(Zeta=("Id:Int32 Payload:String", [(1, "about SO-77 today")]))
    set_lengths(tenant, lambda name: -1 if name in ("Notes", "Payload") else 50)
    assert hits(acme.ok("search_wms_data", query="SO-77")) == [("Zeta", 1, "Payload")]


def test_nothing_found_is_said_only_if_everything_was_searched(tenant, tables, acme):
    tables(Order=("Id:Int32 Code:String", []), HostMessage=(MESSAGES, []))
    result = acme.ok("search_wms_data", query="SO-77")
    assert (result["total"], result["truncated"], "No text field" in result["hint"]) == (0, False, True)

    def fail_on_messages(connection):
        if "THostMessage" in connection.seen.json["Expression"]:
            return connection.reply(500, {"Message": "Deadlock"})
        return connection.pass_on()

    tenant.on("QueryExecute", fail_on_messages, times=2)
    result = acme.ok("search_wms_data", query="SO-77")
    assert (result["total"], result["truncated"], "not_searched" in result["hint"]) == (None, True, True)
    assert not_searched(result) == {"HostMessage": "A request failed"}


def test_a_tenant_that_answers_no_query_gives_an_error_after_a_few(tenant, tables, acme):
    tables(**{f"Order{n}": ("Id:Int32 Code:String", []) for n in range(20)})
    tenant.answer("QueryExecute", 500, {"Message": "Deadlock"})
    assert "Deadlock" in acme.error("search_wms_data", query="SO-77")["message"]
    assert len(tenant.expressions()) == 8


def test_no_query_is_sent_once_the_time_is_up(tenant, tables, acme):
    tables(**{f"Order{n}": ("Id:Int32 Code:String", [(1, "SO-77")]) for n in range(20)})

    def take_an_hour(connection):
        acme.clock.seconds += 3600
        connection.pass_on()

    tenant.on("QueryExecute", lambda connection: connection.pass_on(), times=8)
    tenant.on("QueryExecute", take_an_hour)
    result = acme.ok("search_wms_data", query="SO-77")
    assert (result["count"] + len(not_searched(result)), result["truncated"]) == (20, True)
    assert len(tenant.expressions()) <= 12


def test_a_guid_is_found_in_a_payload_and_in_a_link(tables, acme):
    guid = "794ef00a-2604-48e1-83ab-858f3c3b2b39"
    tables(
        Task=("Id:Int32 ThingId:Guid", [(7, guid)]),
        HostMessage=(MESSAGES, [message(1, f'{{"id": "{guid.upper()}"}}')]),
    )
    result = acme.ok("search_wms_data", query=f"{{{guid}}}")
    assert hits(result) == [("HostMessage", 1, "Payload"), ("Task", 7, "ThingId")]


def test_a_cut_leaves_no_part_of_a_secret_or_of_an_address(tenant, tables, acme):
    private = [tenant.data.password, "Password=Zq8hunter2Zq8hunter2", "zq8.hunter@customer.example"]
    payloads = [f"{text};{' ' * gap}SO-77{' ' * gap};{text}" for text in private for gap in range(54, 80, 5)]
    tables(HostMessage=(MESSAGES, [message(n, payload) for n, payload in enumerate(payloads)]))
    for item in acme.ok("search_wms_data", query="SO-77")["items"]:
        words = set(item["snippet"].replace(";", " ").replace("…", " ").replace("=", " ").split())
        assert words <= {"SO-77", "REDACTED", "Password", private[2]}


@pytest.mark.parametrize("mask", ["[]", '["Payload"]', '["Customer.Name"]'])
@pytest.mark.parametrize("query", ["SO-77", "Quill Brothers", "ana@customer.example"])
def test_a_recording_replays_and_holds_nothing_private(tenant, tables, write, cli, stored, replayed, mask, query):
    payload = f"{PADDING} SO-77 for Quill Brothers, ana@customer.example, <Password>hunter2hunter2</Password>"
    tables(
        HostMessage=(MESSAGES, [message(1, payload)]),
        Customer=("Id:Int32 Code:String Name:String Notes:String", [(1, "CU-1", "Quill Brothers", "Wants SO-77")]),
    )
    write("wmsdiag.toml", tenant.profile(extra=f"mask = {mask}"))
    write("scenarios/one.yaml", f"steps:\n  - call: query_wms_entities\n    args: {{entity_type: Customer}}\n"
          f"  - call: search_wms_data\n    args: {{query: {query}}}\n")  # fmt: skip
    cli("record", "--strict")
    cli("run", "--strict")
    assert hits(replayed("one")[1])[0] == ("HostMessage", 1, "Payload")
    private = ["hunter2", "ana@", *(["Quill"] if "Name" in mask else []), *(["P-0001"] if "Payload" in mask else [])]
    assert [text for text in private if text.lower() in stored().lower()] == []


def test_a_row_with_the_code_in_a_masked_field_and_in_another_replays(tenant, tables, write, cli, replayed):
    tables(HostMessage=(MESSAGES, [message(1, "<No>SO-77</No>", "SO-77 failed")]))
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Payload"]'))
    write("scenarios/one.yaml", "steps:\n  - {call: search_wms_data, args: {query: SO-77}}")
    cli("record", "--strict")
    assert hits(replayed("one")[0]) == [("HostMessage", 1, "ErrorText")]


def test_a_dump_is_searched_past_the_limit_on_queries_and_says_what_it_lacks(tables, cli):
    tables(**{f"Order{n}": ("Id:Int32 Code:String", [(1, f"SO-{n}")]) for n in range(MAX_SCANS + 5)})
    cli("dump", "one", "--entity", "Order9")
    result = cli("call", "search_wms_data", "query=SO-", "--profile", "dump:one").json
    assert (hits(result), result["total"], result["coverage"]) == ([("Order9", "SO-9", "Code")], None, "partial")
    assert set(not_searched(result).values()) == {"Not in the dump"}
