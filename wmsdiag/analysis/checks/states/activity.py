"""Tells from an entity's dates when something last happened to a row."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta
from enum import IntEnum

from wmsdiag.analysis.checks import names
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.summarizing import plain_fields
from wmsdiag.base.jsontext import Object, member
from wmsdiag.base.times import EASTMOST, WESTMOST, Time
from wmsdiag.base.zones import Zones
from wmsdiag.linq.build import AnyOf, Condition, Filter, Operator
from wmsdiag.linq.summaries import CountIf
from wmsdiag.linq.tables import Field
from wmsdiag.wms.date_names import DateMeaning, meaning_of
from wmsdiag.wms.event_fields import EARLIEST, LATEST, date_fields, real_time, written_time
from wmsdiag.wms.field_clock import FieldClock

DAY = timedelta(days=1)
# Where zones are not known, the clock of the rows can be this far ahead of ours.
AHEAD = EASTMOST - WESTMOST
SATURDAY = 5
# With more, the query of a table's ages would be longer than the guard allows.
_MAX_DATES = 5

_CHANGE = names.pattern("modif updat chang cambio actualiz mise.a.jour", "maj since desde depuis")
_PLAN = names.pattern(
    "planned schedul expected estimat promised deadline duedate target requested previs planifi program limite prevu "
    "echeance souhait not.?before appointment",
    "due plan eta etd required cita",
)
# A program writes these without getting any further with the row.
_NO_PROGRESS = names.pattern("retry attempt intento tentativ essai sync sincron heartbeat poll", "next seen")


class Role(IntEnum):
    """What a date says of its row, by its name. The most telling is first."""

    CHANGE = 0
    OCCURRENCE = 1
    PLAN = 2
    UNFAMILIAR = 3


def dates_of(inspection: Inspection) -> dict[Field, Role]:
    """Returns the dates that may show a row's progress, the most telling first."""
    roles = {}
    plain = plain_fields(inspection)
    for field in date_fields(inspection.table):
        meaning = meaning_of(field.name, inspection.table.name)
        if field not in plain or meaning is DateMeaning.LIMIT or names.has(_NO_PROGRESS, field.name):
            continue
        if names.has(_PLAN, field.name):
            roles[field] = Role.PLAN
        elif names.has(_CHANGE, field.name) or names.has(names.STATE, field.name):
            roles[field] = Role.CHANGE
        elif meaning is DateMeaning.OCCURRENCE:
            roles[field] = Role.OCCURRENCE
        elif meaning is DateMeaning.UNFAMILIAR:
            roles[field] = Role.UNFAMILIAR
    ranked = sorted(roles, key=roles.__getitem__)
    return {field: roles[field] for field in ranked[:_MAX_DATES]}


class Activity:
    """Some dates of an entity. A row was last active at the latest of them.

    All the times that it takes and gives are on one clock, that of the first date.
    """

    def __init__(self, values: Mapping[Field, Sequence[object]], zones: Zones) -> None:
        """`values` has some values of each date, which show its clock and its placeholders."""
        self.fields = list(values)
        self._clocks = {field: FieldClock.of(field, values[field], zones) for field in values}
        self._zone = self._clocks[self.fields[0]].zone
        self._with_never = {field for field in values if any(map(is_never, values[field]))}

    @property
    def has_one_clock(self) -> bool:
        """False if some of the dates are in a known zone and others are not."""
        return len({clock.zone is None for clock in self._clocks.values()}) == 1

    def now(self, inspection: Inspection) -> datetime:
        return Time.of(inspection.now()).in_zone(self._zone).clock.replace(second=0, microsecond=0)

    def time_in(self, field: Field, value: object) -> datetime | None:
        """Returns a value of a date as a time, or None if it is null or a placeholder."""
        written = real_time(value)
        if written is None:
            return None
        return self.on_own_clock(written.readings(self._clocks[field].zone)[0])

    def on_own_clock(self, moment: Time) -> datetime:
        return moment.in_zone(self._zone).clock

    def times_in(self, row: Object, fields: Iterable[Field]) -> list[datetime]:
        times = [self.time_in(field, member(row, field.name)) for field in fields]
        return [each for each in times if each]

    def filter(self, field: Field, operator: Operator, at: datetime) -> Filter:
        clock = self._clocks[field]
        shown = Time(at).readings(self._zone)[0].in_zone(clock.zone)
        if not clock.holds_instants or shown.offset is None:
            shown = clock.at(shown.clock)
        return clock.filter(operator, shown)

    def is_from(self, field: Field, at: datetime) -> list[Filter]:
        """Returns the filters for a date that is at this time or later. They can be negated."""
        if field.required:
            return self._bounds(field, at)
        # In SQL, a comparison with null fails, and so does its negation.
        return [Filter(field=field.name, op="ne", value=None), *self._bounds(field, at)]

    def count_since(self, at: datetime, fields: Sequence[Field] = ()) -> CountIf:
        """Returns the column that counts the rows of `since`, in a shorter form."""
        return CountIf([AnyOf([self._bounds(field, at) for field in fields or self.fields])])

    def _bounds(self, field: Field, at: datetime) -> list[Filter]:
        filters = [self.filter(field, "ge", at)]
        if self.has_never(field):
            filters.append(self.filter(field, "lt", LATEST))
        return filters

    def has_never(self, field: Field) -> bool:
        return field in self._with_never

    def since(self, at: datetime = EARLIEST, fields: Sequence[Field] = ()) -> Condition:
        """Returns the condition that one of the dates, or of these, is at this time or later. By default, at any."""
        return AnyOf([self.is_from(field, at) for field in fields or self.fields])


def weekdays_before(end: datetime, length: timedelta) -> datetime:
    """Goes back by a length of time, in which Saturdays and Sundays do not count."""
    while True:
        midnight = datetime.combine((end - timedelta.resolution).date(), time())
        if midnight.weekday() < SATURDAY:
            if end - midnight >= length:
                return end - length
            length -= end - midnight
        end = midnight


def is_never(value: object) -> bool:
    """Returns whether a value is a placeholder such as the year 9999."""
    written = written_time(value)
    return written is not None and written.clock >= LATEST
