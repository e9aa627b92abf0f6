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

# How likely it may be that a final state's rows are as recent by chance, with no, one or two other signs of passing.
_CHANCES = (0.001, 0.005, 0.03)
# The greatest share of the old rows that can be stuck. More than that are at rest.
_STUCK_SHARE = 0.25
# Stuck rows are this many times as old as nearly all the others.
_FAR_OLDER = 4
# Rows that are days old and this many times as old as a crowd of others need no further sign.
_GLARING = 8
# Within a day, so many rows must have finished since. Fewer may be all that a night has left time for.
_OVERTAKING_IN_A_DAY = 10
_SEVERAL = 3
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

    def middle(self, step: int) -> int:
        """Returns the last step that most of the rows from this one on have reached."""
        return max(each for each in range(len(AGES)) if 2 * self.older(each) > self.older(step))

    def top(self, step: int) -> int:
        """Returns the first step that nearly all the rows before this one are younger than."""
        return min(each for each in range(step + 1) if self.younger[each] >= _NEARLY_ALL * self.younger[step])

    def stand_apart(self, step: int) -> bool:
        """Returns whether the rows from a step on are more than the tail of the younger ones."""
        # A step is as long as all the earlier ones together, so the last of them must be nearly empty.
        return 6 * (self.younger[step] - self.younger[step - 1]) < self.older(step)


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
            if not self.counts[state].stand_apart(step) or not self._is_passing(state, step):
                continue
            if self._is_glaring(state, step) or (self._are_few(state, step) and self._are_late(state, step)):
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

    @property
    def usual_duration(self) -> timedelta | None:
        """How long rows take to finish. Stock that changed long after it came has only been moved again."""
        if self.is_at_rest and self.duration and self.duration > 2 * DAY:
            return None
        return self.duration

    @cached_property
    def _all(self) -> Counts:
        return Counts.added(list(self.counts.values()))

    @cached_property
    def _unfinished(self) -> Counts:
        return Counts.added([counts for state, counts in self.counts.items() if not self._is_final(state)])

    @cached_property
    def _is_stock(self) -> bool:
        resting = sum(counts.rows for state, counts in self.counts.items() if state.meaning is Meaning.RESTING)
        return resting > _STUCK_SHARE * self._all.rows

    def _finished_within(self, step: int) -> int:
        return self._all.younger[step] - self._unfinished.younger[step]

    def _is_final(self, state: State) -> bool:
        if state is self.main:
            return not state.meaning.is_never_final
        return not self._is_passing(state, _TWO_DAYS)

    def _is_passing(self, state: State, step: int) -> bool:
        """Returns whether a state's name, or the crowd of its rows before a step, shows that rows do not stay in it."""
        if not state.meaning.may_pass:
            return False
        if state.meaning.is_passing and not self.is_at_rest:
            return True
        if state.meaning is Meaning.RECEIVED and self._is_stock:
            return True
        if state.meaning.is_never_final and self.has_change_date:
            return True
        own = self.counts[state]
        return any(own.younger[each] > 1 and self._is_beyond_chance(state, each) for each in range(step))

    def _is_glaring(self, state: State, step: int) -> bool:
        """Returns whether rows have waited for days, while a crowd of others has for minutes or a few hours."""
        own = self.counts[state]
        young = own.younger[step]
        may_be_final = state is self.main or not state.meaning.is_passing
        if young < _SEVERAL or (may_be_final and young <= own.older(step)):
            return False
        usual = AGES[own.top(step)]
        is_apart = AGES[step] >= max(DAY, _FAR_OLDER * usual)
        # One or two rows may be the tail of long waits.
        times = _GLARING if own.older(step) >= _SEVERAL else 2 * _GLARING
        return is_apart and AGES[own.middle(step)] >= max(2 * DAY, times * usual)

    def _are_few(self, state: State, step: int) -> bool:
        """Returns False where so many rows grow old without finishing that it must be normal."""
        if state is self.main:
            return False
        old = max(self.counts[state].older(step), self._unfinished.older(step))
        return old <= max(2, _STUCK_SHARE * self._all.older(step)) or self.is_only_recent(state)

    def _are_late(self, state: State, step: int) -> bool:
        """Returns whether the rows from a step on are far older than is usual, and later ones have overtaken them."""
        own = self.counts[state]
        # With no others in the state, the rows in all the passing states show what is usual.
        peers = own if own.younger[step] > 1 else self._unfinished
        usual = peers.top(step)
        middle = own.middle(step)
        if AGES[middle] < max(_FAR_OLDER * AGES[usual], 2 * (self.usual_duration or timedelta())):
            return False
        if self._finished_within(step) == self._finished_within(usual):
            # Nothing was finished in the gap, which may have been a night or a holiday.
            return False
        enough = _OVERTAKING_IN_A_DAY if middle < _ONE_DAY else _SEVERAL
        # In the time that a row usually takes, about as many finish as are unfinished at any moment.
        return self._finished_within(middle) >= max(enough, self._unfinished.younger[step])

    def _is_beyond_chance(self, state: State, step: int) -> bool:
        """Returns whether more of a state's rows are younger than a step than a final state would have by chance."""
        own = self.counts[state]
        chance = _chance(own.younger[step], own.rows, self._all.younger[step], self._all.rows)
        signs = max(self.hints[state], 0) if self.is_certain else 0
        return chance < (_CHANCES[-1] if state.meaning.is_passing else _CHANCES[signs])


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
