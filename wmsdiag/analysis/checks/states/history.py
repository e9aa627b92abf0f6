"""Learns what an entity's dates mean from its latest finished rows, and has the tenant count its rows by age."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.states.activity import AHEAD, DAY, SATURDAY, Activity, Role, dates_of, weekdays_before
from wmsdiag.analysis.checks.states.fields import State, StateField
from wmsdiag.analysis.checks.states.meanings import Meaning
from wmsdiag.analysis.checks.states.rules import AGES, Counts, Evidence
from wmsdiag.analysis.checks.summarizing import summarize
from wmsdiag.base.jsontext import Object, member
from wmsdiag.linq import build
from wmsdiag.linq.build import Condition, Not
from wmsdiag.linq.comparisons import member_of
from wmsdiag.linq.tables import Field
from wmsdiag.wms.event_fields import EARLIEST, real_time

_SAMPLED_ROWS = 30
_MIN_DURATIONS = 3
_HOUR = timedelta(hours=1)
# A date that is further ahead than this when a row finishes is no plan for that row.
_FAR_AHEAD = 30 * DAY


@dataclass(frozen=True)
class History:
    """What the dates of an entity say of its rows' progress."""

    state_field: StateField
    activity: Activity
    roles: Mapping[Field, Role]
    # The state in which most rows end, and when its latest rows got there, the latest first.
    main: State
    finished: Sequence[Object]
    now: datetime
    # When anything last happened to a row. Ages count from here, so they depend on no zone and on no day of rest.
    latest: datetime

    @property
    def stamps(self) -> list[Field]:
        """The dates that record what has happened. Where there is only a plan, it must serve."""
        return [field for field in self.activity.fields if self.roles[field] is not Role.PLAN] or self.activity.fields

    @property
    def plans(self) -> list[Field]:
        return [field for field in self.activity.fields if field not in self.stamps]

    @property
    def has_change_date(self) -> bool:
        return any(self.roles[field] is Role.CHANGE for field in self.activity.fields)

    @property
    def duration(self) -> timedelta | None:
        """How long nine in ten of the latest finished rows took at most, if they have both a start and an end."""
        durations = []
        skips_weekends = self.skips_weekends
        for row in self.finished:
            times = self.activity.times_in(row, self.stamps)
            if times and min(times) < max(times):
                # A row that was planned for later has only waited since then.
                starts = [each for each in self.activity.times_in(row, self.plans) if each < max(times)]
                start = max([min(times), *starts])
                durations.append(_without_weekends(start, max(times)) if skips_weekends else max(times) - start)
        if len(durations) < _MIN_DURATIONS or 2 * len(durations) < len(self.finished):
            return None
        return sorted(durations)[len(durations) * 9 // 10]

    @property
    def has_ends(self) -> bool:
        """True if a finished row shows when it finished, and not only when it came."""
        return self.has_change_date or self.duration is not None

    @property
    def last_finished(self) -> datetime | None:
        times = [each for row in self.finished for each in self.activity.times_in(row, self.stamps)]
        return max((each for each in times if each < self.now + AHEAD), default=None)

    @property
    def skips_weekends(self) -> bool:
        """True unless it is a weekend on which rows have finished. On Sunday night, a new week may just have begun."""
        if self.last_finished is None or self.last_finished.weekday() < SATURDAY:
            return True
        times = [each for row in self.finished for each in self.activity.times_in(row, self.stamps)]
        # The middle of a weekend is from noon on Saturday to noon on Sunday.
        return not any((each - 12 * _HOUR).weekday() == SATURDAY for each in times)

    @property
    def cutoffs(self) -> list[datetime]:
        """The time at which a row has each of the `AGES`."""
        cutoffs = []
        for age in AGES:
            if age >= DAY and self.skips_weekends:
                cutoffs.append(weekdays_before(self.latest, age))
            else:
                cutoffs.append(self.latest - age)
        return cutoffs

    async def of_some(self, inspection: Inspection, condition: Condition) -> "History":
        """Returns the history of the rows that meet a condition."""
        rows = await _latest_rows(inspection, self.activity, self.roles, self.main, self.now, condition)
        return replace(self, finished=rows)

    def dates_in(self, state: State) -> list[Field]:
        """Returns the dates from which the state's rows may be waiting. Work that has begun waits for no plan."""
        dates = self.stamps if state.meaning is Meaning.WORKING else self.stamps + self.plans
        return [field for field in dates if _has_times(state, field)]

    def oldest(self, state: State) -> datetime | None:
        """Returns a time before which none of the state's rows was last active, if one is known."""
        times = []
        for field in self.stamps:
            span = state.spans[field]
            if span.filled == state.rows and (first := self.activity.time_in(field, span.first)):
                times.append(first)
        return max(times, default=None)

    def idle_since(self, state: State, cutoff: datetime) -> list[Condition]:
        """Returns the conditions that a row of the state has a time, and none from the cutoff on."""
        conditions: list[Condition] = []
        dates = self.dates_in(state)
        for field in dates:
            # A row waits from its planned start, but is excused by a deadline only until that has passed.
            limit = self.latest if self._is_deadline(field) else cutoff
            if state.spans[field].filled == state.rows and not self.activity.has_never(field):
                conditions.append(self.activity.filter(field, "lt", limit))
            else:
                conditions.append(Not(self.activity.is_from(field, limit)))
        if not any(_always_has_time(state, field) for field in self.stamps):
            conditions.append(self.activity.since(fields=self.stamps))
        return conditions

    def _is_deadline(self, field: Field) -> bool:
        """Returns whether a date is a plan that most rows finish before."""
        if field not in self.plans:
            return False
        early = 0
        for row in self.finished:
            ends = self.activity.times_in(row, self.stamps)
            early += any(max(ends, default=plan) < plan for plan in self.activity.times_in(row, [field]))
        return 2 * early > len(self.finished) and self.has_ends

    def hints(self, state: State) -> int:
        """Counts the signs that a state is unfinished. It is -1 if its rows have an end, which those of others lack."""
        lacking = [each for each in self.state_field.states if self.lacks_a_date(each)]
        if lacking and state not in lacking:
            return -1
        is_earlier = state.number is not None and self.main.number is not None and state.number < self.main.number
        return (state in lacking) + is_earlier

    def lacks_a_date(self, state: State) -> bool:
        """Returns whether the state's rows all lack a date that finished rows have, such as their end."""
        return any(field not in self.dates_in(state) for field in self.dates_in(self.main) if field in self.stamps)


def main_state(state_field: StateField) -> State:
    """Returns the state in which most rows end, or the commonest in a queue that keeps no finished rows."""
    states = sorted(state_field.states, key=lambda state: (state.meaning is Meaning.FAILED, -state.rows))
    candidates = [each for each in states if not each.meaning.is_never_final and each.meaning is not Meaning.FAILED]
    if not candidates:
        return states[0]
    # A queue that has stopped may hold more rows than have finished, but those all came before it.
    largest = candidates[0]
    start = _earliest([span.first for span in largest.spans.values()])
    may_pass = largest.meaning in (Meaning.UNFAMILIAR, Meaning.STAGE, Meaning.RECEIVED)
    for state in candidates[1:]:
        end = _earliest([span.last for span in state.spans.values()])
        may_be_final = state.meaning is Meaning.FINAL or 5 * state.rows >= largest.rows
        if may_pass and may_be_final and start and end and end <= start:
            return state
    return largest


async def read_history(inspection: Inspection, state_field: StateField, main: State) -> History | None:
    """Returns None if no date says when the rows were active."""
    values = {}
    for field in state_field.dates:
        if any(_has_times(state, field) for state in state_field.states):
            values[field] = [end for state in state_field.states for end in state.spans[field][:2]]
    if not values:
        return None
    zones = inspection.client.profile.zones
    activity = Activity(values, zones)
    now = activity.now(inspection)
    roles = dates_of(inspection)
    for field in values:
        is_ahead = any(each >= now + AHEAD for each in _times(activity, field, values[field]))
        if roles[field] is Role.UNFAMILIAR and is_ahead:
            roles[field] = Role.PLAN

    finished = await _latest_rows(inspection, activity, roles, main, now)
    for field in activity.fields:
        # What is still far off for rows that have finished, as an expiry is, keeps no row waiting.
        times = _times(activity, field, [member(row, field.name) for row in finished])
        is_far_off = 2 * sum(each > now + _FAR_AHEAD for each in times) > len(finished)
        is_always_ahead = (activity.time_in(field, main.spans[field].first) or now) > now
        if roles[field] is Role.PLAN and (is_far_off or is_always_ahead):
            del values[field]
    if not values:
        return None
    activity = Activity(values, zones)
    now = activity.now(inspection)
    times = []
    for field in [each for each in values if roles[each] is not Role.PLAN] or values:
        times += _times(activity, field, [*values[field], *(member(row, field.name) for row in finished)])
    latest = min(now, max((each for each in times if each < now + AHEAD), default=now))
    return History(state_field, activity, roles, main, finished, now, latest.replace(second=0, microsecond=0))


async def read_evidence(inspection: Inspection, history: History, conditions: Sequence[Condition]) -> Evidence:
    """Counts the rows that meet the conditions by state and age, with one query."""
    activity = history.activity
    state_field = history.state_field
    conditions = list(conditions)
    stamps = history.stamps
    if not all(any(_always_has_time(state, field) for field in stamps) for state in state_field.states):
        conditions.append(activity.since(fields=stamps))
    if history.plans:
        # Rows that have waited for their planned day would pass for old ones.
        lately = weekdays_before(history.latest, 2 * DAY)
        is_planned = [activity.since(lately, history.plans), Not([activity.since(lately, stamps)])]
        working = [Not([each.filter]) for each in state_field.states if each.meaning is Meaning.WORKING]
        conditions.append(Not([*is_planned, *working]))
    elif history.roles[stamps[0]] is Role.PLAN:
        conditions.append(Not([activity.since(history.now)]))
    columns = {}
    for step, cutoff in enumerate(history.cutoffs):
        columns[f"Age{step}"] = activity.count_since(cutoff, stamps)
    groups = await summarize(inspection, columns, conditions, state_field.field, take=len(state_field.states))

    counts = dict.fromkeys(state_field.states, Counts.added([]))
    for group in groups:
        if state := state_field.state_of(group.value):
            counts[state] = Counts(group.rows, list(group.cells.values()))
    return Evidence(
        counts,
        history.main,
        {state: history.hints(state) for state in state_field.states},
        history.duration,
        history.has_change_date,
        is_coarse=not activity.has_one_clock or _has_only_days(history),
        is_certain=state_field.is_certain or any(map(history.lacks_a_date, state_field.states)),
    )


async def _latest_rows(
    inspection: Inspection,
    activity: Activity,
    roles: Mapping[Field, Role],
    main: State,
    now: datetime,
    *further: Condition,
) -> list[Object]:
    """Reads the dates of the rows that finished last. Those that began last would be the quickest ones."""
    ends = {}
    for field in activity.fields:
        if _has_times(main, field):
            last = activity.time_in(field, main.spans[field].last) or now
            ends[field] = (roles[field] is not Role.PLAN, 2 * main.spans[field].filled > main.rows, min(last, now))
    if not ends or main.meaning.is_never_final:
        return []
    end = max(ends, key=ends.__getitem__)
    is_real = [activity.filter(end, "ge", EARLIEST), activity.filter(end, "lt", now + AHEAD)]
    rows = build.filtered(inspection.table, [main.filter, *is_real, *further])
    columns = ", ".join(map(member_of, activity.fields))
    expression = f"{rows}.OrderByDescending(x => {member_of(end)}).Select(x => new {{ {columns} }})"
    return await inspection.rows(expression, take=min(main.rows, _SAMPLED_ROWS))


def _without_weekends(start: datetime, end: datetime) -> timedelta:
    """Returns the time between two others as the `AGES` count it: past the first day, only on weekdays."""
    length = end - start
    if length <= DAY:
        return length
    weeks, rest = divmod(length, 7 * DAY)
    hours = [start + hour * _HOUR for hour in range(rest // _HOUR)]
    return max(DAY, 5 * DAY * weeks + rest - _HOUR * sum(each.weekday() >= SATURDAY for each in hours))


def _times(activity: Activity, field: Field, values: Sequence[object]) -> list[datetime]:
    times = [activity.time_in(field, value) for value in values]
    return [each for each in times if each]


def _has_times(state: State, field: Field) -> bool:
    """Returns False if the date is null in all the state's rows, or one placeholder."""
    span = state.spans[field]
    return bool(span.filled) and (span.first != span.last or real_time(span.first) is not None)


def _always_has_time(state: State, field: Field) -> bool:
    span = state.spans[field]
    return span.filled == state.rows and None not in (real_time(span.first), real_time(span.last))


def _earliest(values: Sequence[object]) -> datetime | None:
    return min((each.clock for each in map(real_time, values) if each), default=None)


def _has_only_days(history: History) -> bool:
    """Returns whether the dates that every row has are all at midnight."""
    of_day = set()
    for field in history.stamps:
        if all(_has_times(state, field) for state in history.state_field.states):
            for state in history.state_field.states:
                of_day |= {each.clock.time() for each in map(real_time, state.spans[field][:2]) if each}
    return of_day == {time()}
