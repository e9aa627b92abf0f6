"""Decides from the ages of an entity's rows which of them have been left behind in a passing state.

The rows of a final state are spread over the table's history like all the others. Those of a passing state are recent,
so any that are stuck stand apart: after them comes a stretch of work that has left none, or next to none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import exp, lgamma
from typing import NamedTuple

from wmsdiag.analysis.checks.activity import DAY, weekdays_before
from wmsdiag.analysis.checks.state_words import Meaning
from wmsdiag.analysis.checks.states import State

# Each age is twice the one before. From a day on, weekends do not count.
AGES = tuple(DAY * 2.0**power for power in range(-5, 7))
_THREE_HOURS = AGES.index(timedelta(hours=3))
_ONE_DAY = AGES.index(DAY)
_TWO_DAYS = AGES.index(2 * DAY)
# Where rows usually stay for more than half of this, only a name can tell the state from one of rest.
_LONGEST_UNNAMED = AGES.index(16 * DAY)

# How likely it may be that a final state's rows are as recent by chance, with no, one or two other signs of passing.
_CHANCES = (0.0005, 0.005, 0.05)
_CHANCE_IF_NAMED = 0.02
# The greatest share of the old rows that can be stuck. More than that are at rest.
_STUCK_SHARE = 0.25
# Under two days, so many rows must have finished since. Fewer may be all that a night or a holiday has left time for.
_OVERTAKING = 20
_DROP = 4


def cutoffs_before(end: datetime) -> list[datetime]:
    """Returns the time at which a row has each of the `AGES`."""
    return [end - age if age < DAY else weekdays_before(end, age) for age in AGES]


class Counts(NamedTuple):
    """How many rows there are of some states, and how many are younger than each of the `AGES`."""

    rows: int
    younger: Sequence[int]

    @classmethod
    def added(cls, parts: Sequence["Counts"]) -> "Counts":
        younger = [sum(part.younger[step] for part in parts) for step in range(len(AGES))]
        return cls(sum(part.rows for part in parts), younger)

    def older(self, step: int) -> int:
        return self.rows - self.younger[step]

    def between(self, first: int, last: int) -> int:
        return self.younger[last] - self.younger[first]

    def middle_age(self, step: int) -> timedelta:
        """Returns an age that at least half of the rows from this step on have reached."""
        return max(age for each, age in enumerate(AGES) if 2 * self.older(each) >= self.older(step))


class Verdict(NamedTuple):
    """A state's rows are stuck from one of the `AGES` on."""

    step: int
    # How many younger rows show what is usual. They are all younger than the step before.
    usual_rows: int


@dataclass(frozen=True)
class Evidence:
    """All that the rules know of one state field."""

    counts: Mapping[State, Counts]
    # The state in which most rows end.
    main: State
    # How many signs besides its name and its ages each state has of being unfinished, such as a missing end.
    hints: Mapping[State, int]
    # How long nearly all the finished rows took from their first date to their last, if they have two.
    duration: timedelta | None
    # True if a date is named as that of the last change, so that an age is the time spent in the state.
    has_change_date: bool
    # True if the dates cannot tell hours apart, as where they hold only days.
    is_coarse: bool
    # False if the field may be no state at all.
    is_certain: bool

    def verdict(self, state: State) -> Verdict | None:
        """Returns the least age from which the state's rows are stuck, or None if none are."""
        own = self.counts[state]
        for step in range(_TWO_DAYS if self.is_coarse else _THREE_HOURS, len(AGES) - 1):
            if own.older(step) and self._stand_apart(own, step) and self._is_overdue(state, step):
                return Verdict(step, own.younger[step - 1])
        return None

    def is_only_recent(self, state: State) -> bool:
        """Returns whether all the state's rows are so recent that it is hardly a final one."""
        own = self.counts[state]
        everything = self._all
        window = self._window(own)
        return _chance(own.rows, own.rows, window, everything.rows) < self._allowed_chance(state)

    @property
    def _all(self) -> Counts:
        return Counts.added(list(self.counts.values()))

    @property
    def is_at_rest(self) -> bool:
        """True for stock or master data, where a row's first date says nothing of when its state began."""
        return self.main.meaning in (Meaning.RESTING, Meaning.ACTIVE)

    def _has_ended(self, state: State) -> bool:
        if state is self.main:
            return True
        if state.meaning not in (Meaning.UNFAMILIAR, Meaning.ACTIVE):
            return not state.meaning.is_passing
        return self.counts[state].older(_TWO_DAYS) > _STUCK_SHARE * self._all.older(_TWO_DAYS)

    def _stand_apart(self, own: Counts, step: int) -> bool:
        """Returns whether the older rows are more than the tail of the younger ones."""
        older = own.older(step)
        if older == 1:
            return not own.between(step - 2, step)
        return 6 * own.between(step - 1, step) < older

    def _is_overdue(self, state: State, step: int) -> bool:
        finished = Counts.added([counts for each, counts in self.counts.items() if self._has_ended(each)])
        unfinished = self._all.younger[step] - finished.younger[step]
        if self._has_recent_crowd(state, step):
            if self.duration and not self.has_change_date and not self.is_at_rest and AGES[step] < self.duration:
                return False
            return step >= _TWO_DAYS or _has_work_gone_on(finished, unfinished, step)
        if not self._is_passing_anyway(state, step):
            return False
        if self.duration is None or self.is_at_rest:
            # As many rows finish in the usual time as are unfinished at any moment.
            if step >= _TWO_DAYS:
                return finished.younger[step] >= max(3, 2 * unfinished)
            return finished.younger[step] >= max(_OVERTAKING, 5 * unfinished)
        if AGES[step] < self.duration or self.counts[state].middle_age(step) < 3 * self.duration:
            return False
        return step >= _TWO_DAYS or finished.younger[step] >= max(_OVERTAKING // 4, 3 * unfinished)

    def _has_recent_crowd(self, state: State, step: int) -> bool:
        """Returns whether the state has a far greater share of the young rows than of the older ones."""
        own = self.counts[state]
        everything = self._all
        if 3 * own.younger[step - 2] < own.younger[step - 1]:
            return False
        if step > _LONGEST_UNNAMED and not state.meaning.is_passing:
            return False
        window = self._window(own)
        chance, young = min(
            (_chance(own.younger[each], own.rows, everything.younger[each], window), each) for each in range(step)
        )
        if own.younger[young] < 2 or chance >= self._allowed_chance(state):
            return False
        dropped_share = own.younger[young] / everything.younger[young] / _DROP
        if own.between(step - 1, step) > dropped_share * everything.between(step - 1, step):
            return False
        is_few = own.older(step) <= min(dropped_share, _STUCK_SHARE) * everything.older(step)
        return is_few or self.is_only_recent(state)

    def _is_passing_anyway(self, state: State, step: int) -> bool:
        """Returns whether a state that has few young rows, or none, is a passing one all the same."""
        own = self.counts[state]
        if self.is_at_rest and not (self.has_change_date and state.meaning is Meaning.WORKING):
            return False
        if state.meaning.is_passing:
            named = [each for each in self.counts if each.meaning.is_passing and each is not self.main]
            passing = Counts.added([self.counts[each] for each in named])
            is_few = passing.older(step) <= max(2, _STUCK_SHARE * self._all.older(step))
            # Rows that come at one rate and stay long are as many in each hour, so few of them are young.
            is_thinning = own.between(step - 1, step) == 0 or own.older(step) > 50 * own.younger[step]
            return is_thinning and (is_few or self.is_only_recent(state))
        if not self.is_certain or own.younger[step] or step < _ONE_DAY or self.hints[state] < 0:
            return False
        # They must have stopped together, and not be staying for days as a rule.
        first = next(each for each in range(len(AGES) + 1) if each == len(AGES) or own.younger[each])
        are_together = first + 1 >= len(AGES) or own.younger[first + 1] == own.rows
        return are_together and self.is_only_recent(state)

    def _window(self, own: Counts) -> int:
        """Returns how many rows of any state are about as young as the oldest of these, or younger."""
        everything = self._all
        for step in range(len(AGES)):
            if not own.older(step):
                return everything.younger[step]
        return everything.rows

    def _allowed_chance(self, state: State) -> float:
        if state.meaning.is_passing:
            return _CHANCE_IF_NAMED
        if not self.is_certain:
            return _CHANCES[0]
        return _CHANCES[max(self.hints[state], 0)]


def _has_work_gone_on(finished: Counts, unfinished: int, step: int) -> bool:
    """Returns whether so much has been finished within an age that it was no night, weekend or holiday."""
    if step == _ONE_DAY:
        return finished.younger[step] >= 3 and finished.between(step - 1, step) > 0
    is_busy = finished.younger[step] >= max(_OVERTAKING, 3 * unfinished)
    return is_busy and 4 * finished.between(step - 1, step) >= finished.younger[step - 1]


def _chance(found: int, drawn: int, marked: int, total: int) -> float:
    """Returns how likely it is that so many or more of the rows drawn at random are among the marked ones."""
    chance = 0.0
    for count in range(max(found, drawn + marked - total), min(drawn, marked) + 1):
        ways = _log_choices(marked, count) + _log_choices(total - marked, drawn - count)
        term = exp(ways - _log_choices(total, drawn))
        chance += term
        if count * total > drawn * marked and term <= chance * 1e-6:
            break
    return chance


def _log_choices(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
