"""Recognises a queue that has stopped: its rows wait, and none has finished for far longer than usual."""

from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.states.activity import DAY, weekdays_before
from wmsdiag.analysis.checks.states.fields import State
from wmsdiag.analysis.checks.states.history import History
from wmsdiag.analysis.checks.states.rules import AGES
from wmsdiag.analysis.checks.summarizing import refused_fields
from wmsdiag.analysis.tracing.likelihood import by_name_and_fields
from wmsdiag.base.calls import aside, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import member
from wmsdiag.base.times import Time
from wmsdiag.linq import build, summaries
from wmsdiag.linq.build import Not
from wmsdiag.linq.summaries import Extreme
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.coverage import DumpGap
from wmsdiag.wms.date_names import DateMeaning, meaning_of
from wmsdiag.wms.event_fields import date_fields, real_time

_SHORTEST = timedelta(hours=3)
_WEEK = 7 * DAY
_MIN_WAITING = 5
_MIN_FINISHED = 3
# The share of the waiting rows that may be in another state, or from before the standstill.
_STRAYS = 0.1
_OTHER_ENTITIES = 3
_EVENTS = (DateMeaning.OCCURRENCE, DateMeaning.UNFAMILIAR)


class Standstill(NamedTuple):
    """Nothing has finished since one time, and rows from before another are stuck."""

    last_finished: datetime
    cutoff: datetime


async def standstill(inspection: Inspection, history: History, state: State) -> Standstill | None:
    """Judges a state that is known to be passing."""
    last_finished = history.last_finished
    oldest = history.oldest(state)
    # The rows that a dump lacks may be just those that have finished since.
    is_partial = DumpGap(table=inspection.table.name) in current_call.get().gaps
    if last_finished is None or oldest is None or is_partial:
        return None
    start = max(last_finished, oldest)
    end = history.latest
    duration = history.duration or timedelta()
    if not await _is_too_long(inspection, history, state, start, end):
        # If nothing arrives either, only other entities can tell a standstill from a warehouse that is closed.
        if end > weekdays_before(history.now, DAY):
            return None
        elsewhere = await inspection.shared(_latest_elsewhere)
        end = max([end, *(history.activity.on_own_clock(each) for each in elsewhere)]).replace(second=0, microsecond=0)
        if end < history.latest + DAY or not await _is_too_long(inspection, history, state, start, end):
            return None
    return Standstill(last_finished, end - max(AGES[0], 2 * duration))


async def _is_too_long(inspection: Inspection, history: History, state: State, start: datetime, end: datetime) -> bool:
    """Returns whether rows should have finished between two times."""
    if end - start < max(_SHORTEST, 3 * (history.duration or timedelta())):
        return False
    if start <= weekdays_before(end, _longest_wait(inspection, history)):
        return history.has_ends or await _is_one_queue(inspection, history, state, start - (end - start) / 20)
    if history.has_ends and history.activity.has_one_clock:
        return await _usually_finish(inspection, history, start, end)
    return False


def _longest_wait(inspection: Inspection, history: History) -> timedelta:
    """Returns how much of the working week may pass with nothing finished, whatever the shifts are."""
    if names.has(names.QUEUES, inspection.entity.name) and not history.has_ends:
        return _SHORTEST
    if history.duration or names.has(names.TASKS, inspection.entity.name):
        return DAY
    return 2 * DAY


async def _is_one_queue(inspection: Inspection, history: History, state: State, start: datetime) -> bool:
    """Returns whether nearly all of a state's rows came after a time at which rows last finished.

    Where a row shows only when it came, a long wait may be the usual one. But then rows would not finish in order.
    """
    name = inspection.entity.name
    if not names.has(names.QUEUES, name):
        unfinished = sum(each.rows for each in history.state_field.states if each.meaning.is_passing)
        # An order may simply be on a long way of many stages.
        has_stages = unfinished > (1 + _STRAYS) * state.rows and not names.has(names.TASKS, name)
        if state.rows < _MIN_WAITING or has_stages:
            return False
    if (history.oldest(state) or start) >= start:
        return True
    earlier = [state.filter, *history.idle_since(state, start.replace(second=0, microsecond=0))]
    count: int = await inspection.scalar(build.count(inspection.table, earlier))
    return count <= _STRAYS * state.rows


async def _usually_finish(inspection: Inspection, history: History, start: datetime, end: datetime) -> bool:
    """Returns whether rows finished in the same hours of the week before, or else of the day before."""
    earlier = _WEEK
    if (history.oldest(history.main) or start) > start - _WEEK:
        earlier = DAY
        if weekdays_before(end, end - start + DAY) != start - DAY:
            return False
    # Shifts do not begin and end on the minute.
    margin = (end - start) / 4
    first, last = (each.replace(second=0, microsecond=0) - earlier for each in (start + margin, end - margin))
    since = partial(history.activity.since, fields=history.stamps)
    conditions = [history.main.filter, since(first), Not([since(last)])]
    count: int = await inspection.scalar(build.count(inspection.table, conditions))
    return count >= _MIN_FINISHED


async def _latest_elsewhere(inspection: Inspection) -> list[Time]:
    """Reads when the likeliest other entities last got a row."""
    times = []
    asked = 0
    now = Time.of(inspection.now())
    for entity in by_name_and_fields(inspection.link_map):
        table = inspection.link_map.tables[entity]
        has_dates = any(meaning_of(each.name, table.name) in _EVENTS for each in date_fields(table))
        if entity == inspection.entity or not has_dates or names.is_master_data(entity.name):
            continue
        latest = await _latest_in(inspection, entity)
        if latest and latest.minus(now) < DAY:
            times.append(min(latest, now, key=lambda each: each.minus(now)))
        asked += 1
        if asked == _OTHER_ENTITIES:
            break
    return times


async def _latest_in(inspection: Inspection, entity: Entity) -> Time | None:
    table = inspection.link_map.tables[entity]
    dates: list[Field] = []
    for meaning in _EVENTS:
        dates = dates or [field for field in date_fields(table) if meaning_of(field.name, table.name) is meaning]
    columns = {f"Last{index}": Extreme("Max", field) for index, field in enumerate(dates)}
    try:
        with aside():
            rows = await inspection.rows(summaries.summary(table, (), None, columns), take=1)
    except RequestError as error:
        if error.code != "not_in_dump":
            refused_fields(error, dates)
        return None
    times = [real_time(member(row, name)) for row in rows for name in columns]
    # Any later date may be a plan.
    return min((each for each in times if each), key=lambda each: each.clock, default=None)
