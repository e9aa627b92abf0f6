import pytest

from wmsdiag.logs import summary
from wmsdiag.logs.questions import Search, Summary, Tail

LAYOUTS = {
    "log4net": [
        "2026-08-24 09:00:01,123 [Error worker] INFO  Picking - no ERROR here",
        "2026-08-24 09:00:02,123 [14] WARN  Picking - slow",
        "2026-08-24 09:00:03,123 [14] ERROR Picking - failed",
    ],
    "nlog": [
        "2026-08-24 09:00:01.1234|INFO|Picking|no ERROR here",
        "2026-08-24 09:00:02.1234|Warn|Picking|slow",
        "2026-08-24 09:00:03.1234|ERROR|Picking|failed",
    ],
    "serilog": [
        "2026-08-24 09:00:01.123 +02:00 [INF] Error count is 0",
        "2026-08-24 09:00:02.123 +02:00 [WRN] slow",
        "2026-08-24 09:00:03.123 +02:00 [ERR] failed",
    ],
    "iis": [
        "#Software: Microsoft Internet Information Services 10.0",
        "#Fields: date time cs-method cs-uri-stem sc-status time-taken",
        "2026-08-24 09:00:01 GET /api 200 500",
        "2026-08-24 09:00:02 GET /api 404 15",
        "2026-08-24 09:00:03 GET /api 503 15",
    ],
}


def texts(answer):
    return [item["text"] for item in answer.items]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"level": "error"}, [-1]),
        ({"level": "warning"}, [-1, -2]),
        ({"level": "fatal"}, []),
        ({"since": "2026-08-24T09:00:03"}, [-1]),
        ({"since": "2026-08-24T09:00:01.5", "until": "2026-08-24T09:00:02"}, [-2]),
    ],
)
def test_filters_work_on_every_layout_and_every_question(write, ask, layout, filters, kept):
    write("app.log", "\r\n".join(LAYOUTS[layout]))
    expected = [LAYOUTS[layout][index] for index in kept]

    tail, found, groups = ask(Tail, **filters), ask(Search, query="2026", **filters), ask(Summary, **filters)

    assert texts(tail) == texts(found) == [group["example"] for group in groups.items] == expected
    assert tail.warnings == found.warnings == groups.warnings == []


def test_iis_rows_follow_the_latest_fields_header(write, ask):
    rows = "2026-08-24 09:00:00 200 500\n" * 20_000
    restart = "#Date: 2026-08-25 00:00:00\n#Fields: time time-taken sc-status\n"
    write("u_ex.log", f"#Fields: date time sc-status time-taken\n{rows}{restart}09:00:01 200 500\n09:00:02 500 200\n")

    filters = {"level": "error", "since": "2026-08-25T00:00:00"}

    assert texts(ask(Tail, **filters)) == texts(ask(Search, query="09:00:01", **filters)) == ["09:00:01 200 500"]


@pytest.mark.parametrize("content", ["24/08/2026 09:00 failed\n", "2026-08-24 09:00:00 failed\n"])
def test_a_filter_warns_of_a_file_that_it_cannot_judge(write, ask, content):
    write("odd.log", content)

    for answer in (ask(Tail, level="error"), ask(Search, query="absent", level="error"), ask(Summary)):
        (warning,) = answer.warnings
        assert "no known layout" in warning
        assert "odd.log" in warning
    assert ask(Tail).warnings == []


def test_a_summary_counts_each_pattern_and_shows_its_latest_entry_with_the_stack_trace(write, ask):
    latest = "2026-08-24 10:00:00,500 [7] ERROR Ship - Order SO-1042 failed\nSystem.Exception: no stock\n   at Ship()"
    write("app.log", f"2026-08-24 09:30:00,000 [1] WARN Ship - slow\n{latest}\n2026-08-24 10:01:00 INFO fine\n  too\n")
    write("app.log.1", "2026-08-23 08:00:00,000 [9] ERROR Ship - Order SO-7 failed\n   at Old()\n", age=60)

    answer = ask(Summary)

    assert answer.items[0] == {
        "level": "error",
        "pattern": "Ship - Order <*> failed",
        "count": 2,
        "first": "2026-08-23T08:00:00.000000",
        "last": "2026-08-24T10:00:00.500000",
        "file": "app.log",
        "line": 2,
        "example": latest,
    }
    assert (answer.total, ask(Summary, level="info").total) == (2, 3)


@pytest.mark.parametrize(
    ("message", "pattern"),
    [
        ("took 12.5 ms, -3 left at A-01-02", "took <*> ms, <*> left at <*>"),
        ("id 3f2504e0-4f89-11d3-9a0c-0305e82c3301.", "id <*>."),
        ("""item 'Blue box' of "ACME" refused""", "item <*> of <*> refused"),
        ("l'article n'existe pas", "l'article n'existe pas"),
    ],
)
def test_values_in_a_message_are_generalised(write, ask, message, pattern):
    write("app.log", f"2026-08-24 09:00:00.000 +02:00 [ERR] {message}\n")

    assert ask(Summary).items[0]["pattern"] == pattern


def test_an_endless_stack_trace_is_cut(write, ask):
    write("app.log", "2026-08-24 09:00:00 ERROR overflow\n" + "   at Recurse()\n" * 1000)

    answer = ask(Summary)

    assert answer.items[0]["example"].endswith("   at Recurse()[… 14032 characters cut]")
    assert answer.partial


def test_iis_requests_are_grouped_by_method_path_and_status(write, ask):
    rows = ["/orders/1 500", "/orders/2 500", "/orders/3 503"]
    header = "#Fields: date time cs-method cs-uri-stem sc-status\n"
    write("u_ex.log", header + "".join(f"2026-08-24 09:00:00 GET {row}\n" for row in rows))

    groups = [(group["pattern"], group["count"]) for group in ask(Summary).items]

    assert groups == [("GET /orders/<*> 500", 2), ("GET /orders/<*> 503", 1)]


def test_a_summary_says_when_it_stops_taking_new_patterns(write, ask, monkeypatch):
    monkeypatch.setattr(summary, "MAX_GROUPS", 2)
    write("app.log", "".join(f"2026-08-24 09:00:00 ERROR {word}\n" for word in ("a", "b", "c", "b")))

    answer = ask(Summary)

    assert [(group["pattern"], group["count"]) for group in answer.items] == [("b", 2), ("a", 1)]
    assert (answer.total, answer.partial) == (None, True)
    assert "first 2 patterns" in answer.warnings[0]
