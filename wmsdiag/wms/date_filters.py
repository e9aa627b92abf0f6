"""Restates a caller's filters on dates for the clock that each field keeps."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from wmsdiag.base.calls import aside, current_call
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip, member
from wmsdiag.base.times import Time
from wmsdiag.base.zones import repeated_hour, unknown_zone
from wmsdiag.linq import build, dates
from wmsdiag.linq.build import AnyOf, Condition, Filter, Operator
from wmsdiag.linq.dates import Moment
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table, stored_in
from wmsdiag.wms.client import Client
from wmsdiag.wms.event_fields import EARLIEST, LATEST
from wmsdiag.wms.field_clock import FieldClock

_DAY = timedelta(days=1)


async def in_rows_time(client: Client, table: Table, conditions: Sequence[Condition]) -> list[Condition]:
    """Returns the conditions with each time as its field is compared with it, as far as the zones are known.

    A DateTime is compared by its clock, so an instant is turned into that clock. A DateTimeOffset is compared as an
    instant, so a time or a day without an offset is taken as local.
    """
    clocks: dict[Field, FieldClock] = {}
    restated = []
    for condition in conditions:
        if isinstance(condition, Filter) and _needs_restating(table.field(condition.field), condition):
            field = table.field(condition.field)
            if field not in clocks:
                clocks[field] = await clock_of(client, table, field)
            restated.append(_restated(condition, clocks[field]))
        else:
            restated.append(condition)
    return restated


def _needs_restating(field: Field, filter_: Filter) -> bool:
    moments = [moment for moment in map(_moment, filter_.values) if moment]
    if kind_of(field.data_type) is Kind.MOMENT:
        return any(moment.offset is None for moment in moments)
    return kind_of(field.data_type) is Kind.DATE and any(moment.offset is not None for moment in moments)


def _moment(value: object) -> Moment | None:
    """Returns the time in a filter's value, unless it stands for "none" or "never", which no zone applies to."""
    with suppress(ValueError):
        moment = dates.parse(str(value))
        if EARLIEST <= moment.time.clock < LATEST:
            return moment
    return None


async def clock_of(client: Client, table: Table, field: Field) -> FieldClock:
    if kind_of(field.data_type) is Kind.MOMENT:
        return FieldClock(field, client.profile.zones.local)
    return await read_clock(client, table, field)


async def read_clock(client: Client, table: Table, field: Field) -> FieldClock:
    """Reads one value of a DateTime field, to see whether it shows an offset. If that fails, the settings decide."""
    zones = client.profile.zones
    if zones.is_one_clock:
        return FieldClock(field, None)
    table, stored = stored_in(table, field)
    has_time = Filter(field=stored.name, op="ge", value=EARLIEST.isoformat())
    try:
        with aside():
            rows = await client.rows(build.rows(table, [has_time], []), take=1, fields=table.field_names)
    except ToolError as error:
        if error.code == "auth_failed":
            raise
        text = f"No row could be read to see which zone {field.name} is in. {clip(error.message, 100)}"
        current_call.get().warn("zone_unchecked", text)
        return FieldClock.of(field, [], zones)
    return FieldClock.of(field, [member(row, stored.name) for row in rows], zones)


def _restated(filter_: Filter, clock: FieldClock) -> Condition:
    if clock.zone is None:
        return filter_
    if filter_.operator != "in":
        return _comparison(filter_.op or "eq", filter_.value, clock)
    return AnyOf([[_comparison("eq", value, clock)] for value in filter_.values])


def _comparison(operator: Operator, value: object, clock: FieldClock) -> Condition:
    name = clock.field.name
    moment = _moment(value)
    if moment is None or (moment.offset is not None) == clock.holds_instants:
        return Filter(field=name, op=operator, value=value)
    start = _converted(moment.time, clock)
    if not moment.is_day:
        # A Time stops at microseconds, and a row may show a tick more.
        ticks = dates.ticks_of(start.clock) + moment.ticks % 10
        offset = start.isoformat().removeprefix(start.clock.isoformat())
        return Filter(field=name, op=operator, value=dates.time_text(ticks) + offset)
    end = _converted(Time(moment.time.clock + _DAY, moment.time.offset), clock)
    before = clock.filter("lt", start)
    from_start = clock.filter("ge", start)
    until_end = clock.filter("lt", end)
    after = clock.filter("ge", end)
    on_day: dict[str, Condition] = {
        "eq": AnyOf([[from_start, until_end]]),
        "ne": AnyOf([[Filter(field=name, op="eq", value=None)], [before], [after]]),
        "gt": after,
        "ge": from_start,
        "lt": before,
        "le": until_end,
    }
    return on_day.get(operator) or Filter(field=name, op=operator, value=value)


def _converted(time: Time, clock: FieldClock) -> Time:
    name = clock.field.name
    converted = time.in_zone(clock.zone)
    doubt = None
    if clock.is_assumed and converted != time:
        doubt = unknown_zone(f"the filter on {name} was taken to {clock.zone}, as one row shows", "timezone")
        if time.offset and abs(converted.clock - time.clock) <= timedelta(hours=1):
            # That is what the rows show in the other half of the year.
            converted = time
            doubt = unknown_zone(f"the filter on {name} was compared by its clock as written", "timezone")
    elif len(Time(converted.clock).readings(clock.zone)) > 1:
        doubt = repeated_hour(f"the filter on {name} cannot tell the two apart")
    if doubt:
        current_call.get().warn(doubt.code, doubt.text)
    return clock.at(converted.clock)
