"""Decides from the ages of an entity's rows which of them have been left behind in a passing state.

The rows of a final state are spread over the table's history like all the others. Those of a passing state are recent,
so any that are stuck stand apart: after them comes a stretch of work that has left none, or next to none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from math import exp, lgamma
from typing import NamedTuple

from wmsdiag.analysis.checks.states.activity import DAY
from wmsdiag.analysis.checks.states.fields import State
from wmsdiag.analysis.checks.states.meanings import Meaning

# From 45 minutes to 64 days, each twice the one before. A step is an index into these.
AGES = tuple(DAY * 2.0**power for power in range(-5, 7))
_THREE_HOURS = AGES.index(timedelta(hours=3))
_ONE_DAY = AGES.index(DAY)
_TWO_DAYS = AGES.index(2 * DAY)
# Where rows usually stay for more than half of this, only a name can tell the state from one of rest.
_LONGEST_UNNAMED = AGES.index(16 * DAY)

# How likely it may be that a final state's rows are as recent by chance, with no, one or two other signs of passing.
_CHANCES = (0.001, 0.005, 0.03)
_CHANCE_IF_NAMED = 0.05
# The greatest share of the old rows that can be stuck. More than that are at rest.
_STUCK_SHARE = 0.25
# A passing state has at least this many times the share of the young rows that it has of the older ones.
_DROP = 4
# Within a day, so many rows must have finished since. Fewer may be all that a night has left time for.
_OVERTAKING = 20
_SEVERAL = 3
_MANY = 5
_NEARLY_ALL = 0.97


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
        return self.younger[min(last, len(AGES) - 1)] - self.younger[first]

    def middle(self, step: int) -> int:
        """Returns the last step that most of the rows from this one on have reached."""
        return max(each for each in range(len(AGES)) if 2 * self.older(each) > self.older(step))

    def top(self, step: int) -> int:
        """Returns the first step that nearly all the rows before this one are younger than."""
        return min(each for each in range(step + 1) if self.younger[each] >= _NEARLY_ALL * self.younger[step])

    def stand_apart(self, step: int) -> bool:
        """Returns whether the rows from a step on are more than the tail of the younger ones."""
        older = self.older(step)
        if 6 * self.between(step - 1, step) >= older:
            return False
        return older >= _MANY or self.middle(step) - self.top(step) >= 2


@dataclass(frozen=True)
class Evidence:
    """All that the rules know of one state field."""

    counts: Mapping[State, Counts]
    # The state in which most rows end.
    main: State
    # How many signs besides its name and its ages each state has of being unfinished. See `History.hints`.
    hints: Mapping[State, int]
    # How long nearly all the finished rows took from their first date to their last, if they have two.
    duration: timedelta | None
    # True if a date is named as that of the last change, so that an age is the time spent in the state.
    has_change_date: bool
    # True if the dates cannot tell hours apart, as where they hold only days.
    is_coarse: bool
    # False if the field may be no state at all.
    is_certain: bool

    def stuck_from(self, state: State) -> int | None:
        """Returns the first step from which the state's rows are stuck, or None if none are."""
        for step in range(_TWO_DAYS if self.is_coarse else _THREE_HOURS, len(AGES) - 1):
            if self.counts[state].stand_apart(step) and self._is_overdue(state, step):
                return step
        return None

    def is_only_recent(self, state: State) -> bool:
        """Returns whether all the state's rows are so recent that it is hardly a final one."""
        own = self.counts[state]
        steps = [step for step in range(len(AGES)) if not own.older(step)]
        return bool(steps) and self._is_beyond_chance(state, steps[0])

    @property
    def is_at_rest(self) -> bool:
        """True for stock or master data, where a row's first date says nothing of when its state began."""
        return self.main.meaning in (Meaning.RESTING, Meaning.ACTIVE)

    @cached_property
    def _all(self) -> Counts:
        return Counts.added(list(self.counts.values()))

    @cached_property
    def _finished(self) -> Counts:
        return Counts.added([counts for state, counts in self.counts.items() if self._has_ended(state)])

    @cached_property
    def _unfinished(self) -> Counts:
        return Counts.added([counts for state, counts in self.counts.items() if not self._has_ended(state)])

    def _has_ended(self, state: State) -> bool:
        if state is self.main:
            return True
        if state.meaning not in (Meaning.UNFAMILIAR, Meaning.ACTIVE):
            return not state.meaning.is_passing
        is_common = self.counts[state].older(_TWO_DAYS) > _STUCK_SHARE * self._all.older(_TWO_DAYS)
        return is_common or not any(self._is_beyond_chance(state, step) for step in range(len(AGES)))

    def _is_overdue(self, state: State, step: int) -> bool:
        if self._has_recent_crowd(state, step):
            return self._outlast_their_like(state, step) and self._has_work_gone_on(step, _OVERTAKING)
        if self._is_passing_anyway(state, step):
            enough = _MANY if self.usual_duration else _OVERTAKING
            return self._outlast_all_others(state, step) and self._has_work_gone_on(step, enough)
        return False

    @property
    def usual_duration(self) -> timedelta | None:
        """How long rows take to finish. Stock that changed long after it came has only been moved again."""
        if self.is_at_rest and self.duration and self.duration > 2 * DAY:
            return None
        return self.duration

    def _outlast_their_like(self, state: State, step: int) -> bool:
        """Returns whether a state's old rows are too old, and not just from before a night in which none came."""
        own = self.counts[state]
        middle = own.middle(step)
        times_as_old = AGES[middle] / AGES[own.top(step)]
        if self.usual_duration is None:
            return times_as_old >= 8 or self._finished.younger[middle] >= max(_SEVERAL, own.younger[step])
        if self.has_change_date:
            # A duration is that of a row's whole life, of which this state may be a very small part.
            return times_as_old >= 16 or AGES[middle] >= 1.5 * self.usual_duration
        return AGES[step] >= self.usual_duration

    def _outlast_all_others(self, state: State, step: int) -> bool:
        """Returns whether a state's old rows are too old, where it has no young ones to compare them with."""
        middle = self.counts[state].middle(step)
        if self.usual_duration:
            return AGES[step] >= self.usual_duration and AGES[middle] >= 2 * self.usual_duration
        # It may be a late stage of a long way. As many rows finish in the usual time as are unfinished at any moment.
        unfinished = self._unfinished.younger[step]
        if step < _ONE_DAY:
            return self._finished.younger[step] >= 5 * unfinished
        overtaking = self._finished.younger[middle]
        are_others_far_younger = unfinished >= _SEVERAL and middle - self._unfinished.top(step) >= 3
        return overtaking >= max(_MANY, 2 * unfinished) or (overtaking > 0 and are_others_far_younger)

    def _has_recent_crowd(self, state: State, step: int) -> bool:
        """Returns whether the state has a far greater share of the young rows than of the older ones."""
        own = self.counts[state]
        young = own.younger[step - 1]
        if young < 2 or 3 * own.younger[step - 2] < young:
            return False
        if state.meaning.is_passing and young >= _SEVERAL and not own.between(step - 2, step):
            return self._are_few_old(state, step)
        if step > _LONGEST_UNNAMED and not state.meaning.is_passing:
            return False
        steps = [each for each in range(step) if own.younger[each] > 1]
        dropped_share = max(own.younger[each] / self._all.younger[each] for each in steps) / _DROP
        if own.between(step - 1, step) > dropped_share * self._all.between(step - 1, step):
            return False
        is_few = own.older(step) <= min(dropped_share, _STUCK_SHARE) * self._all.older(step)
        return (is_few and any(self._is_beyond_chance(state, each) for each in steps)) or self.is_only_recent(state)

    def _is_passing_anyway(self, state: State, step: int) -> bool:
        """Returns whether a state that has few young rows, or none, is a passing one all the same."""
        own = self.counts[state]
        if self.is_at_rest and not (self.has_change_date and state.meaning in (Meaning.WAITING, Meaning.WORKING)):
            return False
        if state.meaning.is_passing:
            # Rows that come at one rate and all stay long leave no stretch without any.
            has_gap = not own.between(step - 1, step) or own.older(step) > 50 * own.younger[step]
            return has_gap and self._are_few_old(state, step)
        if not self.is_certain or own.younger[step] or step < _ONE_DAY or self.hints[state] < 0:
            return False
        # They must have stopped together and lately, and not be staying for days as a rule.
        first = max(each for each in range(len(AGES)) if not own.younger[each])
        if first > _LONGEST_UNNAMED or own.between(first, first + 2) < own.rows:
            return False
        chance = _chance(own.rows, own.rows, self._all.between(first, first + 2), self._all.rows)
        return chance < self._allowed_chance(state) or self._lies_on_the_way(state)

    def _lies_on_the_way(self, state: State) -> bool:
        """Returns whether a state's code is between that of a passing state and that in which most rows end."""
        if state.number is None or self.main.number is None or state.number > self.main.number:
            return False
        if self.counts[state].rows >= _SEVERAL:
            # That many would show it by their ages.
            return False
        earlier = [each for each in self.counts if each.number is not None and each.number < state.number]
        return any(not self._has_ended(each) for each in earlier)

    def _are_few_old(self, state: State, step: int) -> bool:
        """Returns False where so many rows grow old in states that are named as passing that it must be normal."""
        named = [counts for each, counts in self.counts.items() if each.meaning.is_passing and each is not self.main]
        is_few = Counts.added(named).older(step) <= max(2, _STUCK_SHARE * self._all.older(step))
        return is_few or self.is_only_recent(state)

    def _has_work_gone_on(self, step: int, enough: int) -> bool:
        """Returns whether so much has been finished within an age that it was no night or holiday."""
        finished = self._finished
        if step < _ONE_DAY:
            is_busy = finished.younger[step] >= max(enough, 3 * self._unfinished.younger[step])
            return is_busy and 4 * finished.between(step - 1, step) >= finished.younger[step - 1]
        # The next two steps are three times as long. In a small table, any day may be without work.
        usual = finished.between(step, step + 2) / 3
        return usual < 2 * _SEVERAL or finished.younger[step] >= usual / 3

    def _is_beyond_chance(self, state: State, step: int) -> bool:
        """Returns whether more of a state's rows are younger than a step than a final state would have by chance."""
        own = self.counts[state]
        chance = _chance(own.younger[step], own.rows, self._all.younger[step], self._all.rows)
        return chance < self._allowed_chance(state)

    def _allowed_chance(self, state: State) -> float:
        if state.meaning.is_passing:
            return _CHANCE_IF_NAMED
        if not self.is_certain:
            return _CHANCES[0]
        return _CHANCES[max(self.hints[state], 0)]


def _chance(found: int, drawn: int, marked: int, total: int) -> float:
    """Returns how likely it is that so many or more of the rows drawn at random are among the marked ones."""
    if found * total <= drawn * marked:
        # That is no more than the mean, and how much above a half the chance is does not matter.
        return 1.0
    chance = 0.0
    for count in range(found, min(drawn, marked) + 1):
        ways = _log_choices(marked, count) + _log_choices(total - marked, drawn - count)
        term = exp(ways - _log_choices(total, drawn))
        chance += term
        if term <= chance * 1e-6:
            break
    return chance


def _log_choices(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
