from functools import partial

import pytest

from tests.fixtures.tenants.parts import table
from tests.simulator.tenant.database import Database
from tests.support.lives import DAY, ago, first, spread, work
from tests.support.made_up_checks import checked

stuck = partial(checked, "stuck")
DONE = spread("Done", 60, 1, 40 * DAY)
FRESH = spread("Pending", 6, 0, 1)
LEFT_BEHIND = spread("Pending", 3, 5 * DAY, 9 * DAY)
WITH_ENDS = "CreatedAt:DateTime EndedAt:DateTime"


def ending(hours=0.1, none=None):
    """Gives a finished row an end, so long after its start."""
    return lambda state, age: [ago(age + hours), ago(age)] if state in ("Done", 30) else [ago(age), none]


def queue(name, *groups, **options):
    return work(name, *groups, dates=WITH_ENDS, cells=ending(), **options)


def nothing_in(*tables, **options):
    found = stuck(*tables, **options)
    return (found.ids, found.not_checked) == ({}, {})


@pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])
def test_rows_far_older_than_the_others_in_their_state_are_stuck(dump):
    found = stuck(work("Task", LEFT_BEHIND, FRESH, DONE, spread("Cancelled", 3, 6 * DAY, 30 * DAY)), dump=dump)
    [item] = found.result["items"]
    assert found.ids == {"Task.Status": first(3)}
    assert item["what"] == (
        "3 rows have had Status Pending since 2026-08-19 12:00 or earlier. 6 others have had it for under 90 minutes."
    )
    assert item["examples"][0] == {"Code": "R-3", "Status": "Pending", "CreatedAt": ago(9 * DAY)}
    assert item["call"]["tool"] == "query_wms_entities"


@pytest.mark.parametrize(
    ("column", "passing", "final", "rare"),
    [
        ("Status:Int32", 7, 2, 5),
        ("Felgor", "Vek", "Zul", "Hix"),
        ("MessageStatus", "A", "B", "C"),
        ("ESTADO", "EN_CURSO", "FINALIZADA", "FUSIONADA"),
    ],
)
def test_the_ages_alone_tell_a_passing_state_from_a_rare_final_one(column, passing, final, rare):
    groups = [[(passing, 6 * DAY)], spread(passing, 6, 0, 1), spread(final, 60, 1, 900), spread(rare, 3, 100, 800)]
    assert list(stuck(work("Bardun", *groups, state=column)).ids.values()) == [[1]]


def test_one_row_is_found_in_a_state_that_is_otherwise_empty():
    [item] = stuck(queue("Message", [("Sending", 5 * DAY)], spread("Done", 19, 1, 20 * DAY))).result["items"]
    assert (item["severity"], item["count"]) == ("error", 1)
    assert item["what"].endswith("Nine in ten reach Done within 6 minutes.")


def test_a_bare_code_with_only_old_rows_passes_for_a_final_one():
    groups = [spread(20, 6, 100, 130), spread(10, 6, 0, 1), spread(30, 60, 1, 900)]
    assert nothing_in(work("Task", *groups, state="Status:Int32"))


@pytest.mark.parametrize("state", ["Open", "Pending"])
@pytest.mark.parametrize("done", [[], spread("Done", 9, 0, 2), spread("Done", 40, 0, 2)], ids=["none", "few", "many"])
def test_days_against_minutes_is_stuck_where_finished_rows_are_not_kept(state, done):
    tasks = work("Task", spread(state, 3, 5 * DAY, 6 * DAY), spread(state, 20, 0, 0.5), done)
    assert stuck(tasks).ids == {"Task.Status": first(3)}


def test_a_pallet_that_was_never_put_away_is_stuck():
    pallets = work("Pallet", spread("Recibido", 3, 5 * DAY, 9 * DAY), spread("Ubicado", 60, 1, 900))
    assert stuck(pallets).ids == {"Pallet.Status": first(3)}


@pytest.mark.parametrize(("entity", "hours", "count"), [("PrintJob", 5, 1), ("Task", 78, 1), ("Order", 78, 0)])
def test_without_end_dates_a_standstill_shows_sooner_in_quick_work(entity, hours, count):
    rows = work(entity, spread("Pending", 20, 0, hours), spread("Done", 60, hours + 0.1, 400))
    assert len(stuck(rows).ids) == count


def test_a_busy_entity_shows_what_has_been_stuck_for_hours():
    tasks = queue("Task", [("Running", 4.5)], spread("Done", 40, 0, 6), spread("Done", 30, 7, 200))
    assert stuck(tasks).ids == {"Task.Status": [1]}


def test_a_flag_is_a_state():
    groups = [[(False, 6 * DAY)], spread(False, 3, 0, 0.5), spread(True, 40, 1, 900)]
    assert stuck(work("Export", *groups, state="IsSent:Boolean")).ids == {"Export.IsSent": [1]}


@pytest.mark.parametrize("make", [queue, work], ids=["with ends", "without"])
def test_a_queue_that_has_stopped_is_an_error(make):
    found = stuck(make("Message", spread("Pending", 20, 1, 5 * DAY), [("Pending", 0)], spread("Done", 40, 121, 900)))
    [item] = found.result["items"]
    assert (item["severity"], found.ids) == ("error", {"Message.Status": first(20)})
    assert item["what"].endswith("None has reached Done since 2026-08-19 11:00.")


@pytest.mark.parametrize("make", [queue, work], ids=["with ends", "without"])
def test_a_backlog_that_outnumbers_the_finished_rows_is_no_final_state(make):
    found = stuck(make("Message", spread("New", 60, 1, 5 * DAY), [("New", 0)], spread("Done", 8, 121, 200)))
    assert found.ids == {"Message.Status": first(60)}


def test_an_old_leftover_does_not_hide_a_standstill():
    waiting = [("Pending", 9 * DAY), *spread("Pending", 20, 1, 8), ("Pending", 0)]
    found = stuck(work("Outbox", waiting, spread("Done", 90, 8.1, 400)))
    assert found.ids == {"Outbox.Status": first(21)}


def test_a_partial_dump_shows_no_standstill():
    messages = queue("Message", spread("Pending", 20, 1, 5 * DAY), spread("Done", 20, 121, 900), DONE)
    found = stuck(messages, dump=["--max-rows", "40"])
    assert "None has reached" not in str(found.result["items"])
    assert list(found.not_checked) == ["Message"]


@pytest.mark.parametrize(("last_week", "count"), [(spread("Done", 20, 168, 174), 1), ([], 0)], ids=["busy", "idle"])
def test_a_few_idle_hours_are_a_standstill_only_if_last_week_had_work_in_them(last_week, count):
    earlier = spread("Done", 20, 67, 160) + spread("Done", 20, 240, 330)
    assert len(stuck(queue("Task", spread("Pending", 12, 0, 6), earlier, last_week)).ids) == count


@pytest.mark.parametrize(("last_move", "count"), [(1, 1), (10 * DAY, 0)], ids=["working", "closed"])
def test_a_silent_queue_has_stopped_only_if_the_warehouse_went_on(last_move, count):
    messages = queue("Message", spread("Pending", 4, 240, 240.1), spread("Done", 40, 240.2, 900))
    moves = table("Movement", "Id:Int32* MovedAt:DateTime", (1, ago(last_move)))
    assert len(stuck(messages, moves).ids) == count


def test_what_came_over_the_weekend_and_what_friday_left_is_not_stuck():
    friday = spread("Done", 40, 67, 170) + spread("Done", 40, 235, 340)
    assert nothing_in(
        queue("Order", spread("Pending", 30, 0, 66), friday),
        queue("Task", spread("Pending", 4, 0, 0.5), spread("Pending", 3, 67, 68), friday),
    )


@pytest.mark.parametrize(("saturday", "count"), [(spread("Done", 9, 26, 44), 1), ([], 0)], ids=["worked", "closed"])
def test_on_sunday_night_friday_is_long_ago_only_if_the_weekend_was_worked(saturday, count):
    # The last activity was at 23:00 on Sunday.
    tonight = spread("Pending", 6, 13, 14) + spread("Done", 8, 13, 14)
    tasks = queue("Task", spread("Pending", 5, 68, 69), tonight, saturday, spread("Done", 12, 68, 170))
    assert len(stuck(tasks).ids) == count


def test_what_rests_or_has_ended_is_not_stuck():
    assert nothing_in(
        work("Task", FRESH, DONE, [("Cancelled", 5 * DAY), ("Merged", 6 * DAY)]),
        work("Product", LEFT_BEHIND, FRESH, DONE),
        work("Stock", spread("Available", 50, 0, 900), spread("Blocked", 4, 100, 800), [("Quarantine", 200)]),
        work("Container", spread("Stored", 50, 0, 900), [("InTransit", 300)]),
        work("Hold", spread("Open", 30, 0, 900), DONE),
        work("Bardun", spread("Released", 60, 0, 900), spread("Obsolete", 5, 300, 800)),
        work("Receipt", spread("Open", 20, 0, 9 * DAY), spread("Done", 60, 4 * DAY, 900)),
    )


def test_a_row_that_has_just_changed_is_not_stuck_however_old():
    def cells(state, age):
        return [ago(age), ago(0.2 if age == 5 * DAY else age), ago(0), ago(-9000)]

    dates = "CreatedAt:DateTime UpdatedAt:DateTime LastSyncAt:DateTime Hixjom:DateTime"
    assert stuck(work("Task", LEFT_BEHIND, FRESH, DONE, dates=dates, cells=cells)).ids == {"Task.Status": [2, 3]}


@pytest.mark.parametrize("name", ["ScheduledFor", "Hixjom"])
def test_a_row_that_is_planned_for_later_waits_from_then(name):
    def cells(state, age):
        return [ago(age), {5 * DAY: ago(-3 * DAY), 7 * DAY: ago(2)}.get(age)]

    tasks = work("Task", LEFT_BEHIND, FRESH, DONE, dates=f"CreatedAt:DateTime {name}:DateTime", cells=cells)
    assert stuck(tasks).ids == {"Task.Status": [3]}


def test_a_deadline_excuses_a_row_only_until_it_has_passed():
    def cells(state, age):
        return [*ending()(state, age), {5 * DAY: ago(-DAY), 7 * DAY: ago(2)}.get(age, ago(age - DAY))]

    orders = work("Order", LEFT_BEHIND, FRESH, DONE, dates=f"{WITH_ENDS} DueDate:DateTime", cells=cells)
    assert stuck(orders).ids == {"Order.Status": [2, 3]}


def test_a_type_that_always_takes_long_gets_more_time():
    def cells(state, age, kind="Picking"):
        return [*ending(8 * DAY if kind == "Count" else 0.1)(state, age), kind]

    counts = [("Pending", 40 * DAY, "Count"), ("Pending", 6 * DAY, "Count")]
    counted = [("Done", age * DAY, "Count") for age in (25, 28, 31)]
    tasks = work("Task", [("Pending", 7 * DAY)], counts, FRESH, DONE, counted, dates=f"{WITH_ENDS} Type", cells=cells)
    assert stuck(tasks).ids == {"Task.Status": [1, 2]}


@pytest.mark.parametrize("none", ["0001-01-01T00:00:00", "9999-12-31T00:00:00"])
def test_a_placeholder_is_no_time(none):
    tasks = work("Task", LEFT_BEHIND, FRESH, DONE, dates=WITH_ENDS, cells=ending(none=none))
    tasks.rows[2]["CreatedAt"] = tasks.rows[2]["EndedAt"]
    assert stuck(tasks).ids == {"Task.Status": [1, 2]}


@pytest.mark.parametrize(
    ("column", "offset", "shift"),
    [("DateTimeOffset", "+09:00", -9), ("DateTime@timestamptz", "", 0), ("DateTime", "", 8), ("DateTime", "", -8)],
)
def test_the_zone_of_the_rows_does_not_matter(column, offset, shift):
    tasks = work(
        "Task", LEFT_BEHIND, FRESH, DONE, dates=f"CreatedAt:{column}", cells=lambda _, age: [ago(age + shift) + offset]
    )
    assert stuck(tasks, database=Database("efcore")).ids == {"Task.Status": first(3)}


def test_a_row_that_has_failed_is_not_also_stuck():
    def cells(state, age):
        return [ago(age), "Timeout" if age == 5 * DAY else None]

    groups = [LEFT_BEHIND, FRESH, DONE, [("Error", 6 * DAY)]]
    tasks = work("Task", *groups, dates="CreatedAt:DateTime ErrorMessage", cells=cells)
    assert stuck(tasks).ids == {"Task.Status": [2, 3]}


def test_a_row_with_two_passing_states_is_reported_once():
    dates = "CreatedAt:DateTime ExportStatus"
    tasks = work("Task", LEFT_BEHIND, FRESH, DONE, dates=dates, cells=lambda state, age: [ago(age), state])
    assert stuck(tasks).ids == {"Task.Status": first(3)}


def test_a_computed_date_is_done_without():
    dates = "CreatedAt:DateTime UpdatedAt:DateTime@computed"
    tasks = work("Task", LEFT_BEHIND, FRESH, DONE, dates=dates, cells=lambda _, age: [ago(age)] * 2)
    assert stuck(tasks).ids == {"Task.Status": first(3)}


def test_states_that_cannot_be_judged_are_not_checked():
    lines = table("Line", "Id:Int32* Status", (1, "Pending"), (2, "Done"))
    assert stuck(lines, work("Outbox", LEFT_BEHIND)).not_checked == {
        "Line.Status": "No date says since when a row has had its state.",
        "Outbox.Status": "No row has finished, so nothing shows how long that usually takes.",
    }
