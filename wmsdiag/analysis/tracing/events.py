"""One timeline of related rows: their dates, and the log entries that name them."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from enum import IntEnum
from typing import NamedTuple

from wmsdiag.analysis.tracing.related_row import RelatedRow
from wmsdiag.analysis.tracing.sequence import WrittenTime, doubts_about_order, places
from wmsdiag.base.calls import Gap, current_call
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.base.times import Time
from wmsdiag.base.zones import Zones, repeated_hour, unknown_zone
from wmsdiag.linq import dates
from wmsdiag.linq.tables import Table
from wmsdiag.logs.levels import TROUBLE_LEVELS
from wmsdiag.wms.date_names import DateMeaning
from wmsdiag.wms.event_fields import DateField, real_time, zone_of
from wmsdiag.wms.newest import RowTimes, whole_days

_MAX_LINE_LENGTH = 300


class Rank(IntEnum):
    """How useful an event is. Where there is no room for all, the first of these are kept."""

    # A traced row's first or last ERP message of a type and status. Without it, none would seem to have been sent.
    MESSAGE = 0
    TROUBLE = 1
    DATE = 2
    ENTRY = 3
    # Such as an expiry, which says little about what happened.
    OTHER_DATE = 4
    TROUBLE_OF_PARENT = 5
    DATE_OF_PARENT = 6
    ENTRY_OF_PARENT = 7


class TimelineEvent(NamedTuple):
    """One entry of the timeline."""

    # None for a log entry without a time.
    time: WrittenTime | None
    rank: Rank
    shown: Object
    # For an event of which only the day is known: its entity and field.
    day_field: str | None = None


def row_events(rows: Sequence[RelatedRow], times: RowTimes) -> list[TimelineEvent]:
    """Returns an event for each date of each row that lies within the window."""
    dates_by_table = _dates_by_table(rows, times)
    other_dates = _other_dates(dates_by_table)
    events = []
    for row in rows:
        name = str(row)
        for field, value in row.values.items():
            time = real_time(value)
            if time is None:
                continue
            zone = zone_of(field, times.zones)
            window = times.window
            day_field = None
            if row.kind != "parent" and _is_day_of_event(field, dates_by_table[row.table]):
                window = whole_days(window, time.moment.tzinfo or zone)
                day_field = f"{row.entity.name}.{field}"
            is_held = window.holds(time, zone)
            if window.is_in_doubt(time, zone):
                _warn_of_window(time, zone, is_left_out=not is_held)
            if not is_held:
                continue
            rank = Rank.DATE
            if row.kind == "parent":
                rank = Rank.DATE_OF_PARENT
            elif (row.table.name, field.casefold()) in other_dates:
                rank = Rank.OTHER_DATE
            shown = {"time": _with_offset(value, zone), "row": name, "field": field}
            events.append(TimelineEvent(WrittenTime(time, zone, "timezone"), rank, shown, day_field))
    return events


def _dates_by_table(rows: Sequence[RelatedRow], times: RowTimes) -> dict[Table, list[DateField]]:
    """Returns the dates of the rows' tables, first the one that best says when a row happened."""
    by_table: dict[Table, list[Object]] = {}
    for row in rows:
        by_table.setdefault(row.table, []).append(row.values)
    return {table: times.dates_of(table, values) for table, values in by_table.items()}


def _is_day_of_event(name: str, ranked: Sequence[DateField]) -> bool:
    """Returns True if a field says when its rows happened, and gives only the day."""
    if not ranked or ranked[0].field.name.casefold() != name.casefold():
        return False
    return ranked[0].meaning not in (DateMeaning.LIMIT, DateMeaning.SIDE_DATE) and ranked[0].is_always_midnight


def _other_dates(dates_by_table: Mapping[Table, Sequence[DateField]]) -> set[tuple[str, str]]:
    """Returns the table and name of each date that no clock stamped, unless its table has no better one."""
    others = set()
    for table, ranked in dates_by_table.items():
        for date in ranked[1:]:
            if not date.is_stamped:
                others.add((table.name, date.field.name.casefold()))
    return others


def _with_offset(value: str, zone: tzinfo | None) -> str:
    """Returns a row's date in ISO form, and adds the offset that it has in the zone, if that is certain."""
    moment = dates.parse(value)
    readings = moment.time.readings(zone)
    if moment.offset is not None or moment.is_day or zone is None or len(readings) > 1:
        return dates.as_iso(value)
    return value + readings[0].isoformat().removeprefix(moment.time.isoformat())


def _warn_of_window(time: Time, zone: tzinfo | None, *, is_left_out: bool) -> None:
    consequence = "rows' dates near since or until may be on the wrong side of it"
    readings = time.readings(zone)
    if len(readings) > 1:
        doubt = repeated_hour(consequence)
    elif readings[0].offset is None:
        doubt = unknown_zone(consequence, "timezone")
    else:
        doubt = unknown_zone(consequence, "log_timezone")
    current_call.get().warn(doubt.code, doubt.text)
    if is_left_out:
        current_call.get().add_gap(Gap(doubt.code, doubt.text, keeps_total=True))


def log_event(group: Object, names: Sequence[str], *, is_of_parent: bool) -> TimelineEvent:
    """Makes one event of a group of a log summary, at the time of its latest entry."""
    shown = {"time": group["last"], "level": group["level"], "text": _telling_lines(group["example"], names)}
    shown |= {"file": group["file"], "line": group["line"], "count": group["count"]}
    if group["count"] > 1:
        shown["first"] = group["first"]
    is_trouble = group["level"] in TROUBLE_LEVELS
    if is_of_parent:
        shown["names_only_a_parent"] = True
        rank = Rank.TROUBLE_OF_PARENT if is_trouble else Rank.ENTRY_OF_PARENT
    else:
        rank = Rank.TROUBLE if is_trouble else Rank.ENTRY
    if not group["last"]:
        return TimelineEvent(None, rank, shown)
    # The log reader has added the offset wherever it is known.
    return TimelineEvent(WrittenTime(Time.parse(group["last"]), None, "log_timezone"), rank, shown)


def _telling_lines(entry: str, names: Sequence[str]) -> str:
    """Shortens a log entry to its first line, its exception, and the first line that has one of the names."""
    lines = entry.split("\n")
    kept = lines[:2]
    wanted = [name.casefold() for name in names]
    for line in lines:
        if any(name in line.casefold() for name in wanted):
            kept.append(line)
            break
    return "\n".join(clip(line, _MAX_LINE_LENGTH) for line in dict.fromkeys(kept))


def warn_of_order(events: Sequence[TimelineEvent], zones: Zones) -> None:
    """Warns if the order of the events depends on a zone that is not known, a repeated hour or a bare day."""
    _warn_of_days(events)
    if zones.is_one_clock:
        return
    for doubt in doubts_about_order([event.time for event in events if event.time]):
        current_call.get().warn(doubt.code, doubt.text)


def _warn_of_days(events: Sequence[TimelineEvent]) -> None:
    timed_days = {event.time.time.clock.date() for event in events if event.time and not event.day_field}
    fields = []
    for event in events:
        if event.time and event.day_field and event.time.time.clock.date() in timed_days:
            fields.append(event.day_field)
    if fields:
        current_call.get().warn(
            "day_without_time",
            f"Only the day is known of {clip(', '.join(dict.fromkeys(fields)), 200)}. The timeline puts it at "
            "midnight, though it may have come after other events of that day.",
        )


def most_useful_first(events: Sequence[TimelineEvent]) -> list[TimelineEvent]:
    newest_first = sorted(_placed(events), key=lambda pair: pair[0], reverse=True)
    untimed = [event for event in events if event.time is None]
    return sorted([event for _, event in newest_first] + untimed, key=lambda event: event.rank)


def in_order(events: Sequence[TimelineEvent]) -> list[TimelineEvent]:
    """Sorts by time. A row's date goes before a log entry of the same moment, and an entry without a time goes last."""
    oldest_first = sorted(_placed(events), key=lambda pair: (pair[0], "row" not in pair[1].shown))
    untimed = [event for event in events if event.time is None]
    return [event for _, event in oldest_first] + untimed


def _placed(events: Sequence[TimelineEvent]) -> list[tuple[datetime, TimelineEvent]]:
    """Pairs each event that has a time with the instant at which it is placed."""
    timed = [event for event in events if event.time]
    return list(zip(places([event.time for event in events if event.time]), timed, strict=True))
