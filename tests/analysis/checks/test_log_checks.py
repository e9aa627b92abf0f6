"""Hour 0 is the midnight before Monday 24 August, and the checks run at noon unless a test says otherwise."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.fixtures.tenants.parts import connect, switch_to_a_dump, table, tenant
from tests.simulator.workspace import PASSWORD, open_workspace
from wmsdiag.logs.summary import routine

MONDAY = datetime(2026, 8, 24)
CHECKS = ["new_errors", "stopped", "slower"]
START = -9 * 24


def every(minutes, text, first=START, last=12, when=lambda hour: True):
    moments = [first + step * minutes / 60 for step in range(int((last - first) * 60 / minutes) + 1)]
    return [(hour, text) for hour in moments if when(hour)]


def at_random(per_day, text, first=START, last=12, when=lambda hour: True):
    draw = random.Random(f"{text} {first}")
    entries = []
    hour = first
    while (hour := hour + draw.expovariate(per_day / 24)) < last:
        if when(hour):
            entries.append((hour, text))
    return entries


def on_weekdays(hour):
    return hour % 168 < 120


def in_office_hours(hour):
    return on_weekdays(hour) and 8 <= hour % 24 < 17


def text_of(entries):
    return "".join(f"{MONDAY + timedelta(hours=hour):%Y-%m-%d %H:%M:%S} {text}\n" for hour, text in sorted(entries))


@pytest.fixture
def workspace():
    with open_workspace() as workspace:
        yield workspace


@pytest.fixture
def install(workspace):
    """Writes app.log, which has a heartbeat up to `now` beside the entries, and any other logs."""

    def install(entries, now=12, first=START, others=None, **settings):
        workspace.now = (MONDAY + timedelta(hours=now)).replace(tzinfo=UTC)
        logs = {"app.log": [*entries, *every(10, "INFO Alive", first, now)]} | (others or {})
        texts = {name: text_of(each) for name, each in logs.items()}
        connect(workspace, tenant(table("Dock", "Id:Guid*", (1,))), logs=texts, **{"log_timezone": "UTC"} | settings)

    return install


@pytest.fixture
def check(workspace, install):
    def check(entries, since=None, **arguments):
        install(entries, **arguments)
        answer = workspace.call("run_checks", checks=CHECKS, since=since)
        for item in answer["items"]:
            assert workspace.call(item["call"]["tool"], **item["call"]["arguments"])["total"] == item["count"]
        return answer

    return check


def found(answer):
    return [(item["check"], item["what"]) for item in answer["items"]]


def left_out(answer):
    return {(name, each["reason"]) for each in answer["not_checked"] for name in each["entities"]}


def test_a_healthy_log_has_no_finding_and_nothing_left_out(check):
    entries = every(24 * 60, "INFO Backup finished", START + 2) + at_random(300, "INFO Picked", when=in_office_hours)
    for number in range(60):
        entries += at_random(0.1 * 1.1**number, f"ERROR Fault {number} on the line")
    for hour, _ in at_random(0.7, "bursts"):
        entries += every(0.05, "ERROR Deadlock, retrying", hour, hour + 0.01)
    entries += every(1, "ERROR Table is locked", when=lambda hour: 2 <= hour % 24 < 2.5)
    entries += every(2, "WARN Queue is long", when=lambda hour: 8 <= hour % 168 < 10)

    answer = check(entries)

    assert (found(answer), answer["not_checked"], answer["truncated"]) == ([], [], False)
    assert answer["checked"] == dict.fromkeys(CHECKS, 1)


def test_a_new_error_is_found_with_its_count(check):
    answer = check(every(30, "ERROR Crane 3 is blocked", first=10))

    assert found(answer) == [
        ("new_errors", 'The error "Crane <*> is blocked" is new. It has come 5 times since 2026-08-24 10:00.')
    ]
    assert answer["items"][0]["examples"] == ["2026-08-24 12:00:00 ERROR Crane 3 is blocked"]


def test_one_new_error_is_noise_unless_it_is_fatal(check):
    answer = check([(9, "ERROR Scale is off"), (10, "FATAL Out of memory")])

    assert [what for _, what in found(answer)] == [
        'The fatal "Out of memory" is new. It has come once since 2026-08-24 10:00.'
    ]


@pytest.mark.parametrize("earlier_storm", [[], every(0.2, "WARN No label", -100, -98)])
def test_a_rise_of_two_hours_is_not_diluted_by_the_day(check, earlier_storm):
    entries = at_random(48, "WARN No label") + at_random(400, "WARN No label", first=10) + earlier_storm

    [item] = check(entries)["items"]

    assert (item["check"], item["severity"]) == ("new_errors", "warning")
    assert f"has come {item['count']} times since 2026-08-23 12:00, " in item["what"]
    assert "of them since 2026-08-24 10:00" in item["what"]


def test_a_busy_morning_is_compared_with_other_mornings(check):
    entries = every(50, "WARN No label", -36, -12, lambda hour: 6 <= hour % 24 <= 12) + every(28, "WARN No label", 6)

    assert found(check(entries, first=-36)) == []


def test_a_first_file_of_errors_is_compared_by_the_log_beside_it(check):
    answer = check([], others={"errors.log": every(10, "ERROR Crane is blocked", first=10)})

    assert [item["count"] for item in answer["items"]] == [13]


STOPPED = {
    "a heartbeat": (every(1, "DEBUG Heartbeat", -60, 11.5), 12),
    "a heartbeat that is logged as a warning": (every(5, "WARN Heartbeat", last=10), 12),
    "an export in office hours": (every(10, "INFO Exported, 0 errors", last=10, when=in_office_hours), 12),
    "an hourly job": (every(60, "INFO Counted", last=9.5), 12),
    "a job of several lines": (every(1 / 6, "INFO Sent a line", last=9.5, when=lambda hour: hour % 1 < 0.01), 12),
    "a nightly job": (every(24 * 60, "INFO Backup finished", START + 2, -1), 12),
    "a job that runs on weekday nights": (every(24 * 60, "INFO Billed", START + 2, -1, on_weekdays), 12),
    "a job that runs twice a day": (every(60, "INFO Billed", last=5, when=lambda hour: hour % 24 in (6, 14)), 12),
    "a heartbeat on a Sunday": (every(5, "INFO Heartbeat", last=-15), -12),
    "a heartbeat since Friday": (every(5, "INFO Heartbeat", last=-55), 12),
    "work": (at_random(400, "INFO Picked", last=9, when=in_office_hours), 12),
}
NOT_STOPPED = {
    "a nightly job at noon": (every(24 * 60, "INFO Backup finished", START + 2), 12),
    "a nightly job that is a little late": (every(24 * 60, "INFO Backup finished", START + 2, -1), 3),
    "a nightly job on a weekend": (every(24 * 60, "INFO Billed", START + 2, -12, on_weekdays), -12),
    "a weekly job": (every(168 * 60, "INFO Archived", -23 * 24), 12),
    "an export on a Sunday": (every(10, "INFO Exported", last=-12, when=in_office_hours), -12),
    "an export before Monday's shift": (every(10, "INFO Exported", last=7.9, when=in_office_hours), 7.9),
    "an export after the shift": (every(10, "INFO Exported", last=21, when=in_office_hours), 21),
    "a poll that runs all through the week only": (every(5, "INFO Polled", last=-30, when=on_weekdays), -30),
    "work that ended a little early": (at_random(400, "INFO Picked", last=16.4, when=in_office_hours), 21),
    "an error that was mended": (every(5, "ERROR Cannot poll", last=2), 12),
    "a warning that was mended": (every(5, "WARN Disk is 95% full", last=2), 12),
    "retries that have ended": (every(5, "INFO Retrying task T-1", last=2), 12),
    "an afternoon of debugging": (every(1, "DEBUG Entering Pick", -14, -10), 12),
    "a job that was retired last week": (every(5, "INFO Polled", last=-120), 12),
}


@pytest.mark.parametrize("case", STOPPED)
def test_a_regular_line_that_no_longer_comes_is_found(check, case):
    entries, now = STOPPED[case]

    assert [item["check"] for item in check(entries, now=now)["items"]] == ["stopped"]


@pytest.mark.parametrize("case", NOT_STOPPED)
def test_a_usual_or_welcome_silence_is_no_finding(check, case):
    entries, now = NOT_STOPPED[case]
    answer = check(entries, now=now)

    assert (found(answer), answer["not_checked"]) == ([], [])


def test_lines_that_come_a_few_times_a_day_at_random_are_not_daily_jobs(check):
    entries = []
    for number in range(60):
        entries += at_random(3 + number / 6, f"INFO Report Stock{number} was printed", last=17, when=in_office_hours)

    assert found(check(entries, now=17)) == []


def test_a_nightly_job_is_known_across_a_change_of_the_clocks(check):
    """Madrid's clocks go back on 25 October, in hour 1491."""
    backups = every(24 * 60, "INFO Backup finished", 1397, 1541)

    answer = check(backups, now=1570, first=1390, log_timezone="Europe/Madrid")

    assert any(what.startswith('"Backup finished" came daily') for _, what in found(answer))


def test_one_job_among_many_of_one_wording_is_missed(check):
    entries = every(30, "INFO Job 'SendStock' finished", last=8)
    for name in ("Purge", "Count", "Plan", "Bill", "Print", "Close"):
        entries += every(30, f"INFO Job '{name}' finished")

    assert found(check(entries)) == [
        (
            "stopped",
            "\"Job 'SendStock' finished\" came every 30 min in app.log, "
            "and has not come for 4 h, since 2026-08-24 08:00.",
        )
    ]


def test_one_device_among_several_is_missed(check):
    entries = every(5, "INFO Heartbeat 7 from PLC-02", -60, 9)
    for name in ("PLC-01", "PLC-03", "PLC-020"):
        entries += every(5, f"INFO Heartbeat 7 from {name}", -60)

    [(_, what)] = found(check(entries))

    assert what.startswith('"Heartbeat <*> from PLC-02" came every 5 min')


def test_a_stop_counts_and_lists_only_the_last_entry(check):
    [item] = check(every(5, "INFO Polled", last=9))["items"]

    assert (item["count"], item["examples"]) == (1, ["2026-08-24 09:00:00 INFO Polled"])


def test_a_stop_on_one_server_quotes_no_entry_of_another(check):
    [item] = check(every(5, "INFO Polled", last=9), others={"second.log": every(5, "INFO Polled")})["items"]

    assert (item["call"]["arguments"]["file"], item["examples"]) == ("app.log", [])


def test_a_silent_log_is_one_finding(check):
    link = every(5, "INFO Polled", last=9) + every(10, "INFO Sent", last=9)

    assert found(check([], others={"link.log": link})) == [
        (
            "stopped",
            'link.log has had no entry for 3 h, since 2026-08-24 09:00. At these hours it had "Polled" every 5 min.',
        )
    ]


def test_a_line_that_went_on_in_another_log_has_not_stopped(check):
    others = {"old.log": every(5, "INFO Polled", last=2), "new.log": every(5, "INFO Polled", first=2)}

    assert found(check([], others=others)) == []


def test_a_copy_of_a_log_has_not_stopped(check):
    assert found(check([], others={"app - Copy.log": every(10, "INFO Alive", last=2)})) == []


def test_a_log_that_ended_long_ago_is_not_checked(check):
    answer = check([], others={"link.log": every(10, "INFO Polled", last=-120)})

    assert (found(answer), [name for name, _ in left_out(answer)]) == ([], ["link.log"])


def test_a_check_of_the_logs_takes_no_entity(workspace, install):
    install([])

    assert "Leave out entity_type" in workspace.call("run_checks", checks=["slower"], entity_type="Dock").said


def test_a_secret_is_not_cut_in_half_in_an_example(check):
    padding = "x " * 122
    answer = check(every(10, f"ERROR Login as {padding} with {PASSWORD} failed", first=10))

    assert len(answer["items"]) == 1
    assert PASSWORD[:8] not in str(answer.value)


def test_a_first_weekend_is_not_checked(check):
    answer = check(every(10, "INFO Exported", -140, -36, in_office_hours), first=-140, now=-36)

    assert found(answer) == []
    assert "another weekend" in answer["not_checked"][0]["reason"]


def test_a_clock_that_may_be_another_zones_is_not_called_silent(workspace, install):
    install([], now=10, log_timezone=None)
    workspace.now += timedelta(hours=2)
    os.utime(workspace.root / "logs/app.log", (workspace.now.timestamp(),) * 2)

    answer = workspace.call("run_checks", checks=["stopped"])

    assert found(answer) == []
    assert "Set log_timezone" in answer["not_checked"][0]["reason"]


def timed(length):
    draw = random.Random(1)
    return [
        (hour, f"INFO Query GetStock took {length(hour) * draw.uniform(0.8, 1.2):.0f} ms") for hour, _ in every(10, "")
    ]


def test_a_slowdown_of_two_hours_is_found(check):
    [item] = check(timed(lambda hour: 900 if hour >= 10 else 100))["items"]

    assert (item["check"], item["count"]) == ("slower", 13)
    assert item["what"].startswith(
        '"Query GetStock took <*> ms" is 9 times slower since 2026-08-24 10:00. The median rose from'
    )


@pytest.mark.parametrize(
    "length", [lambda hour: 900 if 10 <= hour % 24 <= 12 else 100, lambda hour: 9 if hour > 0 else 2]
)
def test_a_daily_or_slight_slowdown_is_no_finding(check, length):
    assert found(check(timed(length))) == []


def test_a_finding_keeps_its_id_on_the_next_day(check):
    def ids(now):
        entries = every(5, "INFO Polled", last=9) + every(5, "ERROR Crane is blocked", first=now - 2, last=now)
        return [item["id"] for item in check(entries, now=now)["items"]]

    assert len(ids(12)) == 2
    assert ids(12) == ids(36)


def test_a_large_log_gives_the_same_findings(check, monkeypatch):
    entries = every(2, "INFO Polled 12", last=9) + timed(lambda hour: 900 if hour >= 4 else 100)
    whole = check(entries)
    monkeypatch.setattr(routine, "MAX_PARSED_BYTES", 0)

    thinned = check(entries)

    assert len(whole["items"]) == 2
    assert [(each["id"], each["count"]) for each in thinned["items"]] == [
        (each["id"], each["count"]) for each in whole["items"]
    ]


def test_since_takes_in_the_whole_of_a_named_day(check):
    assert [item["count"] for item in check(every(30, "ERROR Blocked", first=0), since="today")["items"]] == [25]


def test_a_log_with_no_baseline_is_not_checked(check):
    answer = check([], others={"fresh.log": every(5, "INFO Up", first=6) + every(5, "ERROR Blocked", first=6)})

    [(name, reason)] = left_out(answer)
    assert (found(answer), name, answer["truncated"]) == ([], "fresh.log", True)
    assert "Give a later since" in reason


def test_a_damaged_file_does_not_pass_for_a_silence(workspace, install):
    install(every(5, "INFO Polled", last=2), others={"link.log": every(60, "INFO Up")})
    (workspace.root / "logs/app.log.1.gz").write_bytes(b"\x1f\x8b damaged")

    answer = workspace.call("run_checks", checks=CHECKS)

    assert (found(answer), answer["checked"]["stopped"]) == ([], 1)
    assert [name for name, _ in left_out(answer)] == ["app.log.1.gz"]


def test_a_log_that_time_did_not_reach_never_passes_for_healthy(workspace, install):
    install(every(5, "INFO Polled", last=2), timeout=1)
    workspace.clock_watchers.append(lambda: setattr(workspace, "_slept", workspace._slept + 0.1))

    answer = workspace.call("run_checks", checks=CHECKS)

    assert answer.error == "logs_unavailable"
    assert "Time ran out" in answer.said


def test_with_no_log_folder_the_checks_are_left_out_and_have_not_failed(workspace):
    workspace.add_profile("bare", tenant())

    [omission] = workspace.call("run_checks", checks=CHECKS)["not_checked"]

    assert (omission["checks"], omission["failed"]) == (CHECKS, False)
    assert "Set log_dirs" in omission["reason"]


def test_an_empty_log_folder_is_not_checked(workspace, install):
    install([])
    (workspace.root / "logs/app.log").unlink()

    assert "Check log_dirs" in workspace.call("run_checks", checks=CHECKS)["not_checked"][0]["reason"]


def test_a_dump_is_judged_as_of_when_it_was_taken(workspace, check):
    live = check(every(5, "INFO Polled", last=9) + every(5, "ERROR Blocked", first=10))
    switch_to_a_dump(workspace, "--logs")
    workspace.now += timedelta(days=9)

    dumped = workspace.call("run_checks", checks=CHECKS, profile="dump:part")

    assert (dumped["items"], dumped["not_checked"]) == (live["items"], [])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ([], "This dump has no logs"),
        (["--logs", "--until", "today 06:00"], "This dump has the logs only from"),
        (["--logs", "--since", "1d"], "a dump with an earlier --since"),
    ],
)
def test_what_a_dump_lacks_of_the_logs_is_not_checked_and_no_silence(workspace, install, options, reason):
    install(every(5, "INFO Polled") + at_random(50, "ERROR Blocked"))
    switch_to_a_dump(workspace, *options)

    answer = workspace.call("run_checks", checks=CHECKS, profile="dump:part")

    assert found(answer) == []
    assert reason in answer["not_checked"][0]["reason"]


def test_a_since_in_the_future_is_refused(workspace, install):
    install([])

    answer = workspace.call("run_checks", since="today 13:00")

    assert answer.error == "invalid_argument"
    assert "it is 2026-08-24 12:00" in answer.said


@pytest.fixture
def record_a_large_log(workspace, install):
    def record(entries, check, expect="{}"):
        install(every(5, "INFO Polled " + "x" * 900) + entries)
        step = f"{{call: run_checks, args: {{checks: [{check}], profile: simulated}}, expect: {expect}}}"
        scenario = workspace.write("scenarios/checks.yaml", f"title: Checks\nsteps:\n  - {step}\n")
        return workspace.command("record", scenario, "--yes")

    return record


@pytest.mark.parametrize("check", CHECKS)
def test_the_excerpt_in_a_cassette_of_a_large_log_is_not_checked(workspace, record_a_large_log, check):
    record_a_large_log(every(24 * 60, "INFO Backup finished", START + 2, -1), check)

    [answer] = workspace.replay("checks")

    assert (found(answer), answer["checked"], answer["truncated"]) == ([], {check: 0}, True)
    assert "excerpt" in answer["not_checked"][0]["reason"]


@pytest.mark.parametrize("expect", ["{result: {count: 0}}", "{not_contains: [Backup]}"])
def test_a_finding_that_an_excerpt_loses_does_not_turn_a_step_green(workspace, record_a_large_log, expect):
    printed = record_a_large_log(every(24 * 60, "INFO Backup finished", START + 2, -1), "stopped", expect)

    assert printed.status == 1
    assert "only an excerpt" in " ".join(printed.text.split())
    assert not (workspace.root / "cassettes/checks.json").exists()
