import json
import random
from datetime import datetime, timedelta
from itertools import count, product

import pytest

from wmsdiag.logs.durations import MAY_STATE_ONE
from wmsdiag.logs.finder import finder
from wmsdiag.logs.questions import Search, Summary
from wmsdiag.logs.summary import routine

DAY = datetime(2026, 8, 24)
DEPLOYED = "2026-08-24T10:00:00.000000"
NAMES = [
    "".join(parts)
    for parts in product(("Get", "Find", "List", "Count", "Lock"), ("Stock", "Tasks", "Waves", "Lots", "Docks"))
]


def stamp(hour):
    return f"{DAY + timedelta(hours=hour):%Y-%m-%d %H:%M:%S.%f}"[:-3]


def hours(first, last, minutes=5):
    return [first + (step + 0.5) * minutes / 60 for step in range(round((last - first) * 60 / minutes))]


def runs(template, length, first=6, last=12, minutes=5):
    """Entries whose duration scatters around what `length` gives for their hour."""
    draw = random.Random(template)
    entries = []
    for hour in hours(first, last, minutes):
        took = round(length(hour) * draw.lognormvariate(0, 0.3))
        entries.append((hour, template.format(ms=took, id=draw.randrange(10**5))))
    return entries


def slowing(hour):
    return 80 if hour < 10 else 2400


def steady(hour):
    return 80


@pytest.fixture
def summary(write, ask):
    def summary(entries, **arguments):
        write("app.log", "".join(f"{stamp(hour)} {text}\n" for hour, text in sorted(entries)))
        return ask(Summary, **{"baseline_until": DEPLOYED} | arguments)

    return summary


def speeds(answer):
    return {group["pattern"]: group["duration"]["trend"] for group in answer.items}


STATED = {
    "Query took 812 ms": 812,
    "Query done 812ms": 812,
    "Query took 1,5 s": 1500,
    "Query took 4.2 seconds": 4200,
    "Query finished in 00:00:04.2": 4200,
    "Query took 1.02:03:04": 93_784_000,
    "Query (00:00:04.2000000)": 4200,
    "Query Elapsed=00:01:04": 64_000,
    "Query ElapsedMs=812 rows=3": 812,
    "Query elapsed:812ms": 812,
    'Query {"duration_ms": 812}': 812,
    "Query duration (s): 2": 2000,
    "Query ElapsedMilliseconds: 77": 77,
    "Query took 1m 30s": 90_000,
    "Query took 2 minutes and 5 seconds": 125_000,
    "Query took 1 minute(s) 4 second(s)": 64_000,
    "La consulta tardó 1 minuto y 5 segundos": 65_000,
    "Query took 01:23.5": 83_500,
    "Query took 1'234 ms": 1234,
    "Slow query (threshold 500 ms): 812 ms": 812,
    "Query took 1h2m3.5s": 3_723_500,
    "Query took 250 µs": 0.25,
    "Query completed in 2 min": 120_000,
    "Executed DbCommand (1,234ms) [Parameters=[], CommandType='Text', CommandTimeout='30']": 1234,
    "HTTP GET /stock responded 200 in 12.3456 ms": 12.346,
    "Request finished HTTP/1.1 GET /stock - 200 812 ms": 812,
    "Query took 812 ms (threshold 500 ms)": 812,
    "Timeout is 30 s, and the query took 2 s": 2000,
    "Retry 2 of the export finished in 3 s": 3000,
    "At 10:15:02 the query took 5 ms": 5,
    "La consulta tardó 1.234 ms": 1234,
    "Consulta ejecutada en 2,5 segundos": 2500,
    "Duración: 340 ms": 340,
    "La requête a pris 1 234 ms": 1234,
    "Requête exécutée en 1,25 s": 1250,
    "Durée : 3 secondes": 3000,
    "Abfrage dauerte 2 Sekunden": 2000,
}
NOT_STATED = [
    "Retry in 5 s",
    "Export failed, will retry in 5 s",
    "Retrying in 500 ms",
    "Reintento en 5 s",
    "Nouvelle tentative dans 5 s",
    "Next run at 00:00:04.2",
    "Next run in 00:10:00",
    "Shift starts at 06:00:00",
    "Lot is valid until 2031-01-15 00:00:00",
    "Last sync: 10:15:02.123",
    "Timeout is 30000 ms",
    "CommandTimeout=30s",
    "Timed out after 30000 ms",
    "The store did not answer within 5000 ms",
    "Polling every 500 ms",
    "Sleeping for 200 ms",
    "Token expires in 300 s",
    "Max duration=5s",
    "Last seen 300 ms ago",
    "Using a 500 ms timeout",
    "The move took 3 attempts",
    "Crane moved 5 m at 2 m/s",
    "Put in 12 h-racks",
    "Container 10S is at 4 S",
]


def test_a_duration_is_read_in_each_form_and_a_setting_or_a_clock_is_none(write, ask):
    texts = [*STATED, *NOT_STATED]
    write("app.log", "".join(f"{stamp(1)} WARN Fault {number}; {text}\n" for number, text in enumerate(texts)))

    read = {}
    for group in ask(Summary).items:
        read[group["example"].partition("; ")[2]] = group.get("duration", {}).get("p50")

    assert read == STATED | dict.fromkeys(NOT_STATED)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_quick_search_for_timed_lines_misses_no_form(encoding):
    assert [text for text in STATED if not finder(MAY_STATE_ONE).lines(f"{text}\n".encode(encoding))] == []


def test_a_query_that_a_deployment_slowed_comes_first_though_its_lines_are_routine(summary, ask):
    entries = runs("INFO Query GetStock took {ms} ms", slowing) + runs("INFO Query GetTasks took {ms} ms", steady)
    entries += [(hour, "ERROR Printer is jammed") for hour in hours(10, 12)]

    slowed, new = summary(entries).items

    assert (slowed["pattern"], slowed["trend"], new["trend"]) == ("Query GetStock took <*> ms", "slower", "new")
    duration = slowed["duration"]
    assert (duration["unit"], duration["trend"]) == ("ms", "slower")
    assert 70 < duration["baseline_p50"] < 90 < duration["baseline_p95"] < 2000 < duration["p50"] < duration["p95"]
    assert ask(Search, **slowed["search"]).total == slowed["count"] == 24


@pytest.mark.parametrize(
    "template",
    [
        "Query NAME took {ms} ms",
        "Query 'NAME' for order SO-{id} took {ms} ms",
        'Workflow "NAME by zone" ended in {ms}ms',
        "NAME: {ms} ms",
        "query=NAME user=u{id} elapsedMs={ms}",
        "Ran NAMEV2 in {ms} ms",
        "GET /api/NAME/{id} responded 200 in {ms} ms",
        "Executed DbCommand ({ms}ms) [Parameters=[@p0='{id}'], CommandTimeout='30']\n  SELECT a FROM [NAME] AS t",
    ],
)
def test_operations_stay_apart_however_many_and_ids_do_not_part_them(summary, template):
    entries = []
    for name in NAMES:
        entries += runs("INFO " + template.replace("NAME", name), slowing if name == "ListLots" else steady, minutes=10)

    trends = speeds(summary(entries, level="info"))

    assert list(trends.values()) == ["slower"] + ["stable"] * 24
    assert "ListLots" in next(iter(trends))


def test_names_that_differ_only_in_a_number_stay_apart(summary):
    entries = runs("INFO Report Stock01 took {ms} ms", slowing) + runs("INFO Report Stock02 took {ms} ms", steady)

    assert speeds(summary(entries)) == {"Report Stock01 took <*> ms": "slower"}


def test_users_and_units_do_not_part_an_operation(summary):
    entries = []
    for hour, user in zip(hours(6, 12), ("ana", "luis", "operator07") * 24, strict=True):
        entries.append((hour, f"INFO Pick by {user} took {'80ms' if hour < 10 else '2.4 s'}"))

    [group] = summary(entries).items

    assert (group["baseline_count"], group["count"], group["duration"]["p50"]) == (48, 24, 2400)


def test_a_number_with_no_unit_is_compared_and_not_called_milliseconds(summary):
    [group] = summary(runs("INFO Query GetStock Elapsed={ms}", slowing)).items

    assert (group["duration"]["unit"], group["duration"]["trend"]) == (None, "slower")


@pytest.mark.parametrize(
    "members",
    [
        lambda name, took: {"@mt": "Query {Name} took {Spent:0.0} ms", "Name": name, "Spent": took},
        lambda name, took: {"level": "info", "message": "Query done", "query": name, "elapsedMs": took},
        lambda name, took: {"@m": "Done", "Properties": {"Workflow": name, "Elapsed": f"00:00:{took / 1000:06.3f}"}},
    ],
)
def test_a_duration_and_a_name_are_read_from_json_members(write, ask, members):
    lines = []
    for hour in hours(6, 12):
        for name, length in (("GetStock", slowing), ("GetTasks", steady)):
            lines.append(json.dumps({"@t": stamp(hour)} | members(name, length(hour))) + "\n")
    write("app.json", "".join(lines))

    [group] = ask(Summary, baseline_until=DEPLOYED).items

    assert "GetStock" in group["pattern"]
    assert (group["duration"]["baseline_p50"], group["duration"]["p50"]) == (80, 2400)
    assert ask(Search, **group["search"]).total == 24


def iis(write, entries):
    rows = "".join(f"{stamp(hour)[:-4]} {text}\n" for hour, text in sorted(entries))
    write("u_ex.log", "#Fields: date time cs-method cs-uri-stem sc-status time-taken\n" + rows)


def test_requests_that_succeed_are_timed_by_their_path(write, ask):
    iis(write, runs("GET /v2/stock/{id} 200 {ms}", slowing) + runs("GET /v1/stock/{id} 200 {ms}", steady))

    assert speeds(ask(Summary, baseline_until=DEPLOYED + "+00:00")) == {"GET /v2/stock/<*> 200": "slower"}


def test_one_slow_query_among_the_many_behind_one_path_shows_in_the_tail(write, ask):
    entries = runs("POST /api/QueryExecute 200 {ms}", steady, minutes=0.5)
    iis(write, entries + runs("POST /api/QueryExecute  200 {ms}", slowing, minutes=4))

    [group] = ask(Summary, baseline_until=DEPLOYED + "+00:00").items

    assert group["duration"]["trend"] == "slower"
    assert group["duration"]["p50"] < 100 < 2000 < group["duration"]["p95"]


@pytest.mark.parametrize(
    ("length", "first", "expected"),
    [
        pytest.param(lambda hour: 2400 if hour < 10 else 80, 6, "faster", id="mended"),
        pytest.param(lambda hour: 90_000 if 11 < hour < 11.05 else 80, 6, "stable", id="one outlier"),
        pytest.param(lambda hour: 900 if 10 < hour % 24 < 12 else 80, -72, "stable", id="slow at this hour every day"),
        pytest.param(lambda hour: 900 if 10 < hour < 12 else 80, -72, "slower", id="slow at this hour today"),
        pytest.param(lambda hour: 900 if 10 < hour % 168 < 12 else 80, -200, "stable", id="slow every Monday"),
        pytest.param(lambda hour: 900 if hour > 11.3 else 80, 6, "slower", id="slow only of late"),
        pytest.param(steady, 9.8, None, id="two entries in the baseline"),
    ],
)
def test_the_trend_of_a_duration(summary, length, first, expected):
    [group] = summary(runs("WARN Query took {ms} ms", length, first)).items

    assert group["duration"]["trend"] == expected


def test_more_of_the_slow_kind_of_work_is_not_slower(summary):
    turn = count()

    def mixed(hour):
        return 3000 if next(turn) % 10 < (3 if hour < 10 else 7) else 50

    assert speeds(summary(runs("WARN Export took {ms} ms", mixed, minutes=1))) == {"Export took <*> ms": None}


def test_one_hiccup_that_holds_up_many_requests_is_not_slower(summary):
    held_up = [(11 + second / 3600, "WARN Query took 9000 ms") for second in range(30)]

    assert summary(runs("WARN Query took {ms} ms", steady) + held_up).items[0]["duration"]["trend"] != "slower"


def test_chance_makes_none_of_many_operations_slower(summary):
    draw = random.Random(1)
    entries = []
    for name, hour in product(NAMES, hours(6, 12, 15)):
        for kind in ("Query", "Job", "Report", "Step"):
            entries.append((hour, f"INFO {kind} {name} took {draw.lognormvariate(5, 1.2):.0f} ms"))

    assert summary(entries).items == []


def test_a_large_log_is_counted_exactly_and_timed_from_a_sample(summary, monkeypatch, ask):
    entries = runs("INFO Query Stock1 took {ms} ms", slowing, minutes=0.04)
    entries += runs("INFO Query Stock2 took {ms} ms", steady, minutes=0.1)
    monkeypatch.setattr(routine, "MAX_PARSED_BYTES", 0)

    [group] = summary(entries).items

    assert (group["pattern"], group["baseline_count"], group["count"]) == ("Query Stock1 took <*> ms", 6000, 3000)
    assert group["duration"]["p50"] == pytest.approx(2400, rel=0.1)
    assert group["duration"]["baseline_p50"] == pytest.approx(80, rel=0.1)


def test_the_quantiles_of_very_many_entries_are_close(summary):
    entries = [(number / 2000, f"WARN Query took {number} ms") for number in range(20_000)]

    [group] = summary(entries, baseline_until=None).items

    assert group["duration"] == {
        "unit": "ms",
        "p50": pytest.approx(10_000, rel=0.01),
        "p95": pytest.approx(19_000, rel=0.01),
    }


def test_durations_that_time_did_not_reach_are_admitted_and_cost_no_trend(summary, monkeypatch):
    entries = runs("INFO Query took {ms} ms", slowing) + [(hour, "ERROR Jam") for hour in hours(10, 12)]
    seconds = [0]
    # The second pass starts by asking for the size of the logs.
    monkeypatch.setattr(routine, "expanded_size", lambda _: seconds.append(100) or 0)

    answer = summary(entries, clock=lambda: seconds[-1])

    assert [group["trend"] for group in answer.items] == ["new"]
    assert answer.partial
    assert "durations in routine entries" in answer.warnings[0]
