"""Entries are ordered and windowed by when they happened, whatever their files and lines suggest."""

import gzip
from datetime import datetime, timedelta, timezone

import pytest

from wmsdiag.logs import ages, reader, tail
from wmsdiag.logs.questions import Search, Summary, Tail

MADRID = "Europe/Madrid"
DAY = datetime(2026, 8, 24)
IIS = "#Fields: date time cs-uri-stem sc-status\n"


def words(answer):
    """The last word of each line, newest first."""
    return [item["text"].split()[-1] for item in answer.items]


def codes(answer):
    return [remark.code for remark in answer.remarks]


def entries(times, stamp="%Y-%m-%d %H:%M:%S,000", text="INFO moved"):
    return [f"{time:{stamp}} {text}\n" for time in times]


def every(seconds, start, count):
    return [start + timedelta(seconds=seconds * number) for number in range(count)]


@pytest.mark.parametrize("names", [("a.log", "a.log"), ("a.log", "b.log")])
def test_written_offsets_decide_the_order_and_the_window(write, ask, names):
    lines = ["2026-10-25 02:10:00 +01:00 [ERR] later\n", "2026-10-25 02:50:00 +02:00 [ERR] earlier\n"]
    for name in set(names):
        write(name, "".join(line for line, own in zip(lines, names, strict=True) if own == name))

    found = ask(Search, query="ERR")

    assert (words(found), words(ask(Tail)), found.warnings) == (["later", "earlier"], ["later", "earlier"], [])
    assert found.items[0]["time"] == "2026-10-25T02:10:00.000000+01:00"
    assert words(ask(Search, query="ERR", since="2026-10-25T01:00Z")) == ["later"]


@pytest.mark.parametrize(
    ("zone", "offset"),
    [
        ("Z", "+00:00"),
        (" UTC", "+00:00"),
        ("-0330", "-03:30"),
        (" GMT+2", "+02:00"),
        ("+02", "+02:00"),
        (" CEST", "+02:00"),
    ],
)
def test_a_stamp_gives_its_offset_in_any_usual_spelling(write, ask, zone, offset):
    write("app.log", f"2026-08-24 09:00:00{zone} ERROR down\n")

    [item] = ask(Tail, zone="Asia/Tokyo").items

    assert (item["time"], item["level"]) == (f"2026-08-24T09:00:00.000000{offset}", "error")


def test_iis_is_in_utc_and_other_logs_are_in_their_layouts_zone_or_the_profiles(write, ask):
    write("u_ex.log", f"{IIS}2026-08-24 08:30:00 /second 500\n")
    write("app.log", "2026-08-24 10:00:00 ERROR first 500\n")
    write("lisbon.log", "2026-08-24 09:45:00 ERROR third 500\n")
    settings = {"zone": MADRID, "layouts": [{"files": "lisbon*", "timezone": "Europe/Lisbon"}]}

    found = ask(Search, query="500", **settings)
    within = ask(Search, query="500", since="2026-08-24T10:15", until="2026-08-24T10:40", **settings)

    assert [item["time"][11:] for item in found.items] == [
        "09:45:00.000000+01:00",
        "08:30:00.000000+00:00",
        "10:00:00.000000+02:00",
    ]
    assert ([item["file"] for item in within.items], found.warnings, within.warnings) == (["u_ex.log"], [], [])


def test_an_unknown_zone_is_named_only_where_the_answer_depends_on_it(write, ask):
    write("u_ex.log", f"{IIS}2026-08-24 09:59:00 /x 500\n")
    write("app.log", "2026-08-24 11:59:00 ERROR boom 500\n")
    now = datetime(2026, 8, 24, 12, tzinfo=timezone(timedelta(hours=2)))

    assert codes(ask(Search, query="500")) == ["zone_unknown"]
    assert codes(ask(Search, query="500", file="u_ex.log", since="2026-08-24T09:00")) == ["zone_unknown"]
    assert codes(ask(Search, query="500", file="app.log", since="30m", now=now)) == ["zone_unknown"]
    assert codes(ask(Search, query="boom")) == []
    assert codes(ask(Search, query="500", file="app.log", since="2026-08-24T11:00")) == []
    assert ask(Search, query="500", since="30m", now=now, zone=MADRID).total == 2


@pytest.mark.parametrize("step", [600, 1])
@pytest.mark.parametrize("is_newest_first", [False, True])
def test_line_order_tells_the_two_passes_of_the_repeated_hour(write, ask, step, is_newest_first):
    count = 3600 // step
    first = entries(every(step, datetime(2026, 10, 25, 1), 2 * count), text="ERROR summer")
    second = entries(every(step, datetime(2026, 10, 25, 2), 2 * count), text="ERROR winter")
    write("app.log", "".join((first + second)[:: -1 if is_newest_first else 1]))

    found = ask(Search, query="error", since="2026-10-25T00:30Z", until="2026-10-25T01:29Z", zone=MADRID, limit=10**4)

    assert found.total == count
    assert (found.items[0]["time"][-6:], words(found)[0], found.warnings) == ("+01:00", "winter", [])
    assert ask(Search, query="summer", since="2026-10-25T02:00+01:00", zone=MADRID).total == 0


def test_an_entry_of_the_repeated_hour_that_order_cannot_place_is_kept_and_doubted(write, ask):
    write("app.log", "2026-10-25 01:00:00 INFO a\n2026-10-25 02:30:00 INFO b\n2026-10-25 04:00:00 INFO c\n")

    answer = ask(Tail, since="2026-10-25T02:00+01:00", zone=MADRID)

    assert (words(answer), codes(answer)) == (["c", "b"], ["repeated_hour"])


@pytest.mark.parametrize("written_after", [20, 100], ids=["in the second pass", "after it"])
def test_an_entry_that_was_written_late_is_not_taken_for_the_second_pass(write, ask, written_after):
    first = entries(every(60, datetime(2026, 10, 25, 1), 120))
    second = entries(every(60, datetime(2026, 10, 25, 2), 120))
    second.insert(written_after, "2026-10-25 02:46:30 ERROR late\n")
    write("app.log", "".join(first + second))

    late = ask(Search, query="late", until="2026-10-25T02:59+02:00", zone=MADRID)
    in_time = ask(Tail, since="2026-10-25T02:05+01:00", until="2026-10-25T02:10+01:00", zone=MADRID)

    assert (words(late), codes(late)) == (["late"], ["repeated_hour"])
    assert (len(in_time.items), codes(in_time)) == (6, [])


@pytest.mark.parametrize("hour", ["2026-10-25 02", "2026-11-01 01", "2026-04-05 02", "2026-04-04 23"])
def test_with_no_zone_a_clock_that_goes_back_on_such_a_night_keeps_the_order_written(write, ask, hour):
    write("app.log", f"{hour}:40:00 INFO 1\n{hour}:55:00 INFO 2\n{hour}:10:00 INFO 3\n")

    answer = ask(Tail)

    assert (words(answer), codes(answer)) == (["3", "2", "1"], ["zone_unknown"])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_newest_file_is_the_one_with_the_newest_entry(write, ask, pack):
    write("app.log", "2026-08-24 09:00:00 INFO today\n", age=400 * 86_400)
    write("copied.log.gz" if pack is gzip.compress else "copied.log", pack(b"2025-08-24 09:00:00 INFO last-year\n"))
    write("readme.md", "Copied later still\n", age=-60)

    assert words(ask(Tail)) == ["today", "last-year", "still"]


def test_the_newest_file_may_have_its_newest_entry_anywhere(write, ask):
    write("app.log", "2026-08-24 09:00:00 INFO second\n")
    write("merged.log", "".join([*entries([DAY] * 9), "2026-08-24 10:00:00 INFO first\n", *entries([DAY] * 9)]))

    assert words(ask(Tail, limit=1)) == ["first"]


@pytest.mark.parametrize("count", [3, 30_000])
@pytest.mark.parametrize("checked_bytes", [0, tail.MAX_CHECKED_BYTES])
def test_a_newest_first_export_gives_its_newest_entries_whole(write, ask, monkeypatch, count, checked_bytes):
    monkeypatch.setattr(tail, "MAX_CHECKED_BYTES", checked_bytes)
    # Two entries share each second.
    lines = [f"{DAY + timedelta(seconds=n // 2)} ERROR {n}\n  at {n}a\n" for n in range(count)]
    write("export.log", "".join(reversed(lines)))
    last = count - 1

    assert words(ask(Tail, limit=4)) == [f"{last}a", f"{last}", f"{last - 1}a", f"{last - 1}"]
    assert words(ask(Search, query="error", limit=2)) == [f"{last}", f"{last - 1}"]


def test_the_heading_of_a_newest_first_export_is_not_its_newest_line(write, ask):
    rows = [f"{DAY + timedelta(minutes=n)};Error;fault {n}\n" for n in (2, 1, 0)]
    write("export.csv", "".join(["Time;Level;The heading\n", *rows]))

    assert words(ask(Tail, limit=1)) == ["2"]
    assert words(ask(Tail)) == ["2", "1", "0", "heading"]


def test_the_newest_lines_of_two_logs_that_were_joined_are_in_the_middle(write, ask, monkeypatch):
    monkeypatch.setattr(tail, "MAX_CHECKED_BYTES", 0)
    nodes = entries(every(2, DAY, 30_000), text="INFO a") + entries(every(1, DAY, 30_000), text="INFO b")
    write("both.log", "".join(nodes))

    assert words(ask(Tail, limit=2)) == ["a", "a"]


@pytest.mark.parametrize(
    "line",
    [
        "{:%Y-%m-%d %H:%M:%S},000 [1] {} - x\n",
        "{1:5} {0:%d/%m/%Y %I:%M:%S %p} x\n",
        '{{"@t":"{:%Y-%m-%dT%H:%M:%S}.5Z","@l":"{}","@m":"x"}}\n',
        '{{"@l":"{1}","@m":"x","@t":"{0:%Y-%m-%dT%H:%M:%S}Z"}}\n',
    ],
)
@pytest.mark.parametrize("out_by", [timedelta(days=-400), timedelta(hours=-20), timedelta(days=30)])
def test_a_window_finds_an_entry_however_far_from_its_place(write, ask, monkeypatch, line, out_by):
    monkeypatch.setattr(reader, "MIN_BLOCK_BYTES", 32 * 1024)
    lines = [line.format(time, "INFO") for time in every(10, DAY, 4000)]
    stray = DAY + out_by
    lines.insert(2345, line.format(stray, "ERROR"))
    write("app.log", "".join(lines))
    window = {"since": f"{stray:%Y-%m-%dT%H:%M}", "until": f"{stray:%Y-%m-%dT%H:%M}", "zone": "UTC"}

    # The second round answers from what the first remembered.
    for _ in range(2):
        assert [item["line"] for item in ask(Search, query="x", **window).items] == [2346]
        assert [(group["count"], group["line"]) for group in ask(Summary, **window).items] == [(1, 2346)]
        assert [item["level"] for item in ask(Tail, **window).items] == ["error"]


def test_a_late_entry_in_another_layout_than_its_neighbours_is_found(write, ask):
    lines = entries(every(1, DAY, 20_000))
    lines.insert(12_345, "23/08/2026 9:15:00 PM ERROR late\n")
    write("app.log", "".join(lines))

    assert words(ask(Tail, until="2026-08-23")) == ["late"]


@pytest.mark.parametrize("doubted_bytes", [0, ages.MAX_DOUBTED_BYTES])
def test_a_file_whose_own_time_is_before_the_window_is_still_read(write, ask, monkeypatch, doubted_bytes):
    monkeypatch.setattr(ages, "MAX_DOUBTED_BYTES", doubted_bytes)
    write("app.log", "2026-08-24 09:00:00 ERROR plain\n", age=30 * 86_400)
    write("app.log.1.gz", gzip.compress(b"2026-08-24 08:00:00 ERROR packed\n"), age=30 * 86_400)

    assert words(ask(Search, query="error", since="2026-08-24")) == ["plain", "packed"][: 2 if doubted_bytes else 1]


@pytest.mark.parametrize(
    ("name", "dates", "layouts", "day", "warning"),
    [
        ("a.log", ["24/08/26"], [], "2026-08-24", []),
        ("a.log", ["8/13/25"], [], "2025-08-13", []),
        ("a.log", ["03.04.25"], [], "2025-04-03", []),
        ("a.log", ["24-AUG-26"], [], "2026-08-24", []),
        ("a.log", ["31/12/99"], [], "1999-12-31", []),
        ("a.log", ["26-08-24"], [], "2026-08-24", []),
        ("a.log", ["25-03-14", "25-03-15", "25-03-16"], [], "2025-03-14", []),
        ("a-20250304.log", ["03/04/25"], [], "2025-03-04", []),
        ("a.log", ["03/04/25"], [], "2025-04-03", ["log_dates_ambiguous"]),
        ("a.log", ["25-03-14"], [], "2025-03-14", ["log_years_ambiguous"]),
        ("a.log", ["25-03-14"], [{"day_first": True}], "2014-03-25", []),
        ("a.log", ["14-03-25"], [{"year_first": True}], "2014-03-25", []),
    ],
)
def test_a_year_of_two_digits_is_read_and_its_place_is_settled_or_doubted(
    write, ask, name, dates, layouts, day, warning
):
    write(name, "".join(f"{date} 09:00:00 INFO line {number}\n" for number, date in enumerate(dates)))

    answer = ask(Search, query="line 0", layouts=layouts)

    assert (answer.items[0]["time"], codes(answer)) == (f"{day}T09:00:00.000000", warning)


@pytest.mark.parametrize("is_newest_first", [False, True])
@pytest.mark.parametrize(("step", "count"), [(300, 2), (300, 5), (300, 7), (10, 100)])
def test_a_log_within_the_repeated_hour_is_read_in_either_direction(write, ask, step, count, is_newest_first):
    summer = every(step, datetime(2026, 10, 25, 3) - timedelta(seconds=step * count), count)
    winter = every(step, datetime(2026, 10, 25, 2), count)
    lines = entries(summer, text="INFO summer") + entries(winter, text="INFO winter")
    write("app.log", "".join(lines[:: -1 if is_newest_first else 1]))

    answer = ask(Tail, zone=MADRID, limit=1000)

    assert (words(answer), codes(answer)) == (["winter"] * count + ["summer"] * count, [])
    assert [item["time"][-6:] for item in answer.items] == ["+01:00"] * count + ["+02:00"] * count


@pytest.mark.parametrize("minutes", [(50, 10), (10, 5, 55), (40, 55, 10)])
def test_a_log_of_the_repeated_hour_that_could_run_either_way_is_kept_and_doubted(write, ask, minutes):
    write("app.log", "".join(entries(datetime(2026, 10, 25, 2, minute) for minute in minutes)))

    answer = ask(Tail, since="2026-10-25T02:00+01:00", zone=MADRID)

    assert (len(answer.items), codes(answer)) == (len(minutes), ["repeated_hour"])
