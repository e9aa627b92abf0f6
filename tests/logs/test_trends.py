import math
import random
from datetime import datetime, timedelta

import pytest

from wmsdiag.logs.questions import Summary
from wmsdiag.logs.trends import trend

DAY = datetime(2026, 8, 24)
HOUR = timedelta(hours=1)


def spread(count, first, last, text):
    """So many entries, evenly between two hours of the day. Hours of other days are below 0 or above 24."""
    return [(first + (last - first) * (index + 0.5) / count, text) for index in range(count)]


def running(first, last):
    return [(minute / 60, "INFO tick") for minute in range(round(first * 60), round(last * 60) + 1)]


def bursts(hours, size, text):
    return [entry for hour in hours for entry in spread(size, hour, hour + 0.01, text)]


@pytest.fixture
def summary(write, ask):
    """Writes logs from their entries, and summarizes them around a deployment at 10:00."""

    def summary(logs, **arguments):
        for name, entries in logs.items():
            lines = [f"{DAY + hour * HOUR:%Y-%m-%d %H:%M:%S.%f} {text}\n" for hour, text in sorted(entries)]
            write(name, "".join(lines))
        return ask(Summary, baseline_until="2026-08-24T10:00:00.000000", **arguments)

    return summary


def trends(answer):
    return {group["pattern"]: group["trend"] for group in answer.items}


@pytest.mark.parametrize(
    ("baseline_count", "count", "hours_after", "expected"),
    [
        (400, 300, 1, "rising"),
        (400, 299, 1, "stable"),
        (660, 220, 1, "falling"),
        (660, 221, 1, "stable"),
        (2, 4, 1, "unclear"),
        (2, 1, 1, "unclear"),
        (6, 6, 2, "stable"),
        (4, 0, 2, "unclear"),
        (5, 0, 2, "gone"),
        (0, 1, 2, "new"),
        (0, 3, 20, "unclear"),
        (0, 40, 20, "new"),
        (5, 5, 0, "unclear"),
        (2_000_000, 1_000_000, 1, "stable"),
    ],
)
def test_a_trend_takes_a_change_of_half_that_chance_does_not_explain(baseline_count, count, hours_after, expected):
    assert trend(baseline_count, count, 2 * HOUR, hours_after * HOUR) == expected


@pytest.mark.parametrize("total", [5, 12, 40, 150])
@pytest.mark.parametrize("share", [0.02, 0.2, 0.5])
def test_a_steady_rate_seldom_seems_to_change(total, share):
    false_alarms = 0
    for count in range(total + 1):
        if trend(total - count, count, (1 - share) * HOUR, share * HOUR) not in ("stable", "unclear"):
            false_alarms += math.comb(total, count) * share**count * (1 - share) ** (total - count)

    assert false_alarms < 0.1


@pytest.mark.parametrize("name", ["errors.log", "sql.log"])
@pytest.mark.parametrize(("first", "last"), [(9.9, 22), (9.99, 10.5), (3, 22)])
def test_a_file_of_errors_covers_the_time_of_the_full_log_beside_it(summary, name, first, last):
    deadlocks = spread(2, first, 10, "ERROR Deadlock") + spread(40, 10, last, "ERROR Deadlock")

    answer = summary({"app.log": running(0, 22), name: deadlocks})

    assert (trends(answer), answer.warnings) == ({"Deadlock": "rising"}, [])


def test_a_file_of_errors_may_also_note_a_restart(summary):
    deadlocks = spread(4, 9.99, 10, "ERROR Deadlock") + spread(40, 10, 22, "ERROR Deadlock")

    answer = summary({"app.log": running(0, 22), "errors.log": [(10.01, "INFO Started"), *deadlocks]})

    assert trends(answer) == {"Deadlock": "rising"}


def test_a_file_of_errors_alone_does_not_show_when_its_baseline_began(summary):
    deadlocks = spread(2, 9.99, 10, "ERROR Deadlock") + spread(40, 10, 22, "ERROR Deadlock")

    assert trends(summary({"errors.log": deadlocks})) == {"Deadlock": "unclear"}


def test_a_file_of_errors_that_was_cut_short_does_not_show_a_rise(summary):
    errors = spread(200, 8, 12, "ERROR Steady") + spread(3, 10, 12, "ERROR Rare") + [(9, "ERROR Rare")]

    answer = summary({"app.log": running(-48, 12), "errors.log": errors})

    assert trends(answer) == {"Steady": "stable", "Rare": "unclear"}


@pytest.mark.parametrize(
    ("name", "hours", "expected"),
    [
        ("errors.log", (11, 14), "new"),
        ("errors.log", (1, 10), "gone"),
        ("Fouten.log", (1, 10), "gone"),
        ("app_errori.txt", (1, 10), "gone"),
        ("błędy.log", (1, 10), "gone"),
        ("plc.log", (1, 10), "unclear"),
        ("picking-errors.log", (1, 10), "unclear"),
        ("app-errors.log", (1, 10), "gone"),
        ("plc/errors.log", (1, 10), "unclear"),
        ("plc-errors.log", (1, 10), "unclear"),
    ],
)
def test_a_file_of_errors_may_be_silent_on_one_side(summary, name, hours, expected):
    logs = {"app.log": running(0, 20), name: spread(30, *hours, "ERROR Jam")}
    if "picking" in name:
        logs["picking.log"] = running(0, 10.01)

    assert trends(summary(logs)) == {"Jam": expected}


@pytest.mark.parametrize("last", [9.9, 10.001, 10.2])
@pytest.mark.parametrize(("dead", "alive"), [("picking.log", "app.log"), ("node1/app.log", "node2/app.log")])
def test_the_error_of_a_service_that_died_is_not_gone(summary, dead, alive, last):
    answer = summary({alive: running(0, 20), dead: running(0, last) + spread(600, 0, 9.9, "ERROR Jam")})

    assert trends(answer) == {"Jam": "unclear"}
    assert "stop well before the others" in answer.warnings[0]
    assert dead in answer.warnings[0]


@pytest.mark.parametrize(("count", "expected"), [(0, "unclear"), (10, "stable")])
def test_the_time_for_which_a_service_was_down_does_not_count(summary, count, expected):
    errors = spread(100, 0, 10, "ERROR Jam") + spread(count, 19, 20, "ERROR Jam")
    restart = 19 if count else 19.95

    assert trends(summary({"app.log": running(0, 10) + running(restart, 20) + errors})) == {"Jam": expected}


def test_a_log_with_a_damaged_file_has_no_trend(summary, write):
    write("errors.log.1.gz", b"\x1f\x8b damaged")

    answer = summary({"app.log": running(0, 20), "errors.log": spread(40, 10, 20, "ERROR Jam")})

    assert trends(answer) == {"Jam": "unclear"}


def test_a_second_server_whose_log_starts_at_the_deployment_is_no_rise(summary):
    first = running(0, 20) + spread(200, 0, 20, "ERROR Jam")
    second = running(10.1, 20) + spread(100, 10.1, 20, "ERROR Jam") + spread(50, 11, 20, "ERROR Lost")

    answer = summary({"app1.log": first, "app2.log": second})

    assert trends(answer) == {"Jam": "unclear", "Lost": "unclear"}
    assert "start after baseline_until" in answer.warnings[0]


@pytest.mark.parametrize(
    ("size", "minutes", "expected"), [(1, 2, "unclear"), (200, 20, "unclear"), (1, 200, "gone"), (200, 200, "gone")]
)
def test_an_hourly_error_is_gone_only_once_it_has_missed_its_turns(summary, size, minutes, expected):
    hourly = bursts([hour + 0.5 for hour in range(10)], size, "ERROR Export failed")

    answer = summary({"app.log": running(0, 10 + minutes / 60) + hourly})

    assert trends(answer) == {"Export failed": expected}
    assert ("why" in answer.items[0]) == (expected == "unclear")
    assert ("too few bursts" in answer.items[0].get("why", "")) == (expected == "unclear" and size > 1)


def test_an_hourly_burst_just_after_the_deployment_is_no_rise(summary):
    hourly = bursts([hour + 0.01 for hour in range(11)], 50, "ERROR Export failed")

    assert trends(summary({"app.log": running(0, 10.05) + hourly})) == {"Export failed": "unclear"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (bursts([5], 40, "ERROR Retry"), [], "unclear"),
        (bursts([5], 12, "ERROR Retry"), bursts([11, 12], 12, "ERROR Retry"), "unclear"),
        (bursts([2, 5, 8], 12, "ERROR Retry"), bursts([10 + n / 4 for n in range(12)], 12, "ERROR Retry"), "rising"),
        (spread(2, 0, 10, "ERROR Retry"), bursts([11], 40, "ERROR Retry"), "rising"),
    ],
)
def test_the_retries_of_one_fault_are_one_piece_of_evidence(summary, before, after, expected):
    assert trends(summary({"app.log": running(0, 13) + before + after})) == {"Retry": expected}


@pytest.mark.parametrize(
    ("storm_ends", "before", "after", "expected"),
    [
        (2.1, 5, 40, "rising"),
        (2.1, 0, 100, "rising"),
        (2.1, 100, 20, "stable"),
        (2.1, 100, 0, "gone"),
        (2.1, 0, 0, "unclear"),
        (2.1, 0, 1, "unclear"),
        (10, 0, 0, "gone"),
        (10, 5, 10, "falling"),
    ],
)
def test_a_storm_that_was_long_over_is_not_the_baselines_rate(summary, storm_ends, before, after, expected):
    storm = spread(500, storm_ends - 0.1, storm_ends, "ERROR Jam")
    others = spread(before, 0, 10, "ERROR Jam") + spread(after, 10, 12, "ERROR Jam")

    assert trends(summary({"app.log": running(0, 12) + storm + others})) == {"Jam": expected}


def test_an_error_is_not_new_after_a_baseline_of_minutes(summary):
    hourly = spread(12, 10, 22, "ERROR Export failed")

    assert trends(summary({"app.log": running(9.9, 22) + hourly})) == {"Export failed": "unclear"}


def test_the_rhythm_of_the_day_is_no_trend(summary):
    entries = running(-48, 12) + spread(90, 10, 12, "ERROR Worse")
    for day in (-48, -24, 0):
        entries += bursts([day + 2], 80, "ERROR Nightly")
        entries += spread(60, day + 10, day + 12, "ERROR Peak")
    for day in (-48, -24):
        entries += spread(80, day + 8, day + 16, "ERROR Mended") + spread(80, day + 8, day + 16, "ERROR Worse")

    answer = summary({"app.log": entries})

    assert trends(answer) == {"Worse": "rising", "Peak": "stable", "Nightly": "unclear", "Mended": "gone"}


def test_a_code_that_gives_way_to_another_is_two_groups(summary):
    faults = spread(50, 0, 10, "ERROR PLC fault E101") + spread(50, 10, 20, "ERROR PLC fault E999")

    answer = summary({"plc.log": running(0, 20) + faults})

    assert trends(answer) == {"PLC fault E999": "new", "PLC fault E101": "gone"}


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Printer {} is offline", ["PRN01"], ["PRN07"]),
        ("The scale said {}.", ["17", "18", "19"], ["42"]),
        ("Socket failed: {}", ["10054"], ["10061"]),
        ("Conveyor {} has stopped", ["3"], ["7"]),
        ("Errore PLC {}", ["0x1A"], ["0x2F"]),
        ("Fallo variador {}", ["F30001"], ["F07900"]),
        ("Falha {} no transportador", ["3A"], ["7C"]),
        ("Siemens {} in block", ["16#8085"], ["16#80C4"]),
        ("Printer {} is unreachable", ["10.1.2.3:9100"], ["10.1.2.77:9100"]),
        ("Call failed\nSystem.Exception: No answer from {}\n   at Wms.Plc.Call()", ["X12"], ["X99"]),
        ("Login failed for user {}", ["ana", "luis"], ["eva", "eva", "eva", "ana"]),
        ("No stock of '{}'", ["tape"] * 9 + ["glue"], ["glue"] * 9 + ["tape"]),
    ],
)
def test_a_group_whose_values_gave_way_to_others_has_changed(summary, text, before, after):
    entries = running(0, 20)
    for index, (hour, _) in enumerate(spread(200, 0, 20, "")):
        values = before if hour < 10 else after
        entries.append((hour, "ERROR " + text.format(values[index % len(values)])))

    (group,) = summary({"app.log": entries}).items

    assert (group["trend"], group["new_values"]) == ("changed", after[:1])


def test_ids_and_counts_that_move_on_leave_a_group_stable(summary):
    draw = random.Random(1)
    entries = running(0, 11)
    for index, (hour, _) in enumerate(spread(330, 0, 11, "")):
        lines = 30 if hour < 10 else 900
        text = f"Order SO-{index} of wave W{hour // 1:.0f} has {lines} lines at dock D{draw.randrange(4)}"
        entries.append((hour, f"ERROR {text}"))

    assert [group["trend"] for group in summary({"app.log": entries}).items] == ["stable"]


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("WmsHost[{}] timed out", "4120", "9312"),
        ("pid={} timed out", "4120", "9312"),
        ("Transaction (Process ID {}) was deadlocked", "57", "83"),
        ("Cannot load Wms.Core, Version={}", "4.1.0.0", "4.2.0.0"),
        ("Wms {} timed out", "4.1.0", "4.2.0"),
        ("Host {} timed out", "a1b2c3d4-0a0b-4c0d-8e0f-a1b2c3d4e5f6", "f1b2c3d4-0a0b-4c0d-8e0f-f1b2c3d4e5a6"),
        ("Cannot write stock_{}.csv", "2026-08-23", "2026-08-24"),
        ("Running since {}", "06:00", "10:00"),
        ("Timed out after {}", "30000ms", "60000ms"),
    ],
)
def test_what_any_deployment_changes_leaves_a_group_stable(summary, text, before, after):
    errors = spread(100, 0, 10, "ERROR " + text.format(before)) + spread(100, 10, 20, "ERROR " + text.format(after))

    assert list(trends(summary({"app.log": running(0, 20) + errors})).values()) == ["stable"]


@pytest.mark.parametrize(
    ("older", "newer"), [("Sun", "Mon"), ("domingo", "lunes"), ("31Jul2026", "01Aug2026"), ("3fa9c1d2", "b7e01f44")]
)
def test_files_that_are_named_for_a_day_or_a_run_are_one_log(summary, older, newer):
    answer = summary(
        {
            f"wms_{older}.log": running(0, 10) + spread(30, 0, 10, "ERROR Mended"),
            f"wms_{newer}.log": running(10.01, 20) + spread(30, 10, 20, "ERROR Broken"),
        }
    )

    assert (trends(answer), answer.warnings) == ({"Broken": "new", "Mended": "gone"}, [])


@pytest.mark.parametrize("name", ["app.log", "errors.log"])
@pytest.mark.parametrize(("count", "expected"), [(30, "unclear"), (600, "gone")])
def test_an_error_that_ended_with_the_days_work_is_not_gone(summary, name, count, expected):
    logs = {"app.log": spread(200, 0, 20, "INFO Alive") + spread(3000, 0, 10, "INFO Picked")}
    logs[name] = logs.get(name, []) + spread(count, 0, 10, "ERROR Short pick")

    (group,) = summary(logs).items

    assert group["trend"] == expected
    assert ("quieter" in group.get("why", "")) == (expected == "unclear")


@pytest.mark.parametrize(("start", "expected"), [(10, "new"), (6, "rising")])
def test_an_error_that_came_with_the_days_work_says_so(summary, start, expected):
    work = spread(3000, start, 20, "INFO Picked") + spread(60, start, 20, "ERROR Short pick")

    (group,) = summary({"app.log": spread(200, 0, 20, "INFO Alive") + work}).items

    assert group["trend"] == expected
    assert "busier" in group["why"]
