"""Works out from counts whether one field is meant to be unique, and within what."""

import math
from collections.abc import Sequence
from dataclasses import replace

from wmsdiag.analysis.checks.duplicates.fields import Candidate, Role
from wmsdiag.analysis.checks.duplicates.queries import Grouping
from wmsdiag.analysis.checks.orphans.queries import has_row
from wmsdiag.analysis.checks.tally import Tally, is_exception
from wmsdiag.linq.tables import Field

# Fewer values do not show that a field is unique.
MIN_VALUES = 10
_MAX_SHARE_IN_A_CODE = 0.1
_MAX_SHARE = 0.03
_NEARLY_ALL = 0.9
_SAMPLE = 1_000
_ROWS_TRIED_AS_LINKS = 20
_MAX_WAREHOUSES = 10
# So many of the repeats must be due within one scope, for their absence to show that scopes reuse values.
_TELLING_REPEATS = 2.5
TOO_MANY = "Most of its values are unique, but so many repeat that they may be meant to."
_TOO_FEW = "Some of its values repeat, but it has too few to show that they should not."


def _counts(grouping: Grouping) -> list[str]:
    return [grouping.repeat_count, grouping.single_count]


class Study:
    """The counts to ask about one field, and what they show."""

    def __init__(self, tally: Tally, candidate: Candidate, widest: Grouping, rows: int) -> None:
        self.candidate = candidate
        self.field = candidate.field
        self.widest = widest
        # The reason, once it has turned out to be neither plainly unique nor plainly shared.
        self.doubt = ""
        self._tally = tally
        self._rows = rows
        self._looks_for_default = candidate.role is not Role.UNKNOWN and not candidate.names_the_row
        # Within all the scopes that could reuse its values.
        self._narrowest = self._within(candidate.scopes)

    def sample_questions(self) -> list[str]:
        if self.candidate.role is Role.CODE:
            return []
        return _counts(replace(self._narrowest, sample=_SAMPLE))

    def is_unique_in_sample(self) -> bool:
        if self.candidate.role is Role.CODE:
            return True
        repeats, singles = (self._tally[each] for each in self.sample_questions())
        fewest = MIN_VALUES if self.candidate.role is Role.UNKNOWN else 1
        return singles >= max(fewest, 3 * repeats)

    def first_questions(self, *, with_singles: bool) -> list[str]:
        questions = [self.widest.repeat_count]
        if with_singles:
            questions.append(self.widest.single_count)
        if self._looks_for_default:
            questions.append(self.widest.default_count)
        return questions

    def has_repeats(self) -> bool:
        return any(self._tally[each] for each in self.first_questions(with_singles=False))

    def may_have_default(self) -> bool:
        """Returns True for a barcode or a reference that is unique but for a value in very many rows."""
        return self._looks_for_default and self._tally[self.widest.default_count] > 0 and self._holds(self.widest)

    def is_worth_more(self) -> bool:
        """Returns False if nothing repeats, or if so much does that no scope could explain it."""
        repeats, singles = (self._tally[each] for each in _counts(self.widest))
        if not repeats:
            return False
        if self._holds(self.widest):
            return True
        if self.candidate.role is Role.UNKNOWN:
            return bool(self.candidate.scopes) and repeats + singles >= MIN_VALUES
        return singles > 0 or 2 * repeats >= MIN_VALUES or self._rows <= MIN_VALUES

    def scope_questions(self) -> list[str]:
        questions = []
        for grouping in self._stated_groupings():
            questions += [*_counts(grouping), grouping.largest_scope]
        return questions

    async def broken_grouping(self) -> Grouping | None:
        """Returns the grouping in which the field is unique but for a few values, if there is one."""
        grouping = self._stated_rule() or await self._other_rule()
        if grouping is None and self._values(self._narrowest) < MIN_VALUES:
            return await self._among_few_values()
        if grouping is None and self.candidate.role.is_surely_unique:
            repeats, singles = (self._tally[each] for each in _counts(self._narrowest))
            if singles >= max(MIN_VALUES, 2 * repeats):
                self.doubt = TOO_MANY
        if grouping == self.widest:
            grouping = await self._scope_that_shares_a_few() or grouping
        if grouping is None or not self._tally[grouping.repeat_count]:
            return None
        await self._tally.ask([(self.field, self._value_questions(grouping)), (None, self._link_questions())])
        if not self._tally.knows(self.field):
            return None
        if any(2 * self._tally[each] > _ROWS_TRIED_AS_LINKS for each in self._link_questions()):
            return None
        if not self._may_need_digit(grouping):
            return grouping
        with_digits = replace(grouping, needs_digit=True)
        singles = self._tally[grouping.single_count]
        has_digits = self._tally[with_digits.single_count] >= _NEARLY_ALL * singles
        if self.candidate.role is Role.UNKNOWN:
            is_prose = self._tally[grouping.phrase_count] > (1 - _NEARLY_ALL) * singles
            if is_prose or not has_digits or self._is_chance(with_digits):
                return None
        if not has_digits:
            return grouping
        if self._tally[with_digits.repeat_count]:
            return with_digits
        # Each warehouse may have a DOCK, but none may have two.
        if self.candidate.role is Role.CODE and self._tally[self._narrowest.repeat_count]:
            return self._narrowest
        return None

    async def _among_few_values(self) -> Grouping | None:
        """So few values show no rule. Only a row's own code is known to be unique, where no scope could explain it."""
        repeats, singles = (self._tally[each] for each in _counts(self._narrowest))
        if self.candidate.role is Role.UNKNOWN or not repeats or singles < repeats:
            return None
        if self.candidate.names_the_row and singles >= 2 * repeats and not self.candidate.doubtful_links:
            strictest = self._within([*self.candidate.scopes, *self.candidate.possible_scopes])
            if not await self._tally.ask_about(self.field, strictest.repeat_count):
                return None
            if self._tally[strictest.repeat_count] == repeats:
                return self._narrowest
        self.doubt = _TOO_FEW
        return None

    def _within(self, scopes: Sequence[Field]) -> Grouping:
        return replace(self.widest, scope=(*self.widest.scope, *scopes))

    def _stated_groupings(self) -> list[Grouping]:
        """Returns a grouping for each scope, and one for all of them together."""
        groupings = [self._within([scope]) for scope in self.candidate.scopes]
        if len(groupings) > 1:
            groupings.append(self._narrowest)
        return groupings

    def _stated_rule(self) -> Grouping | None:
        """Returns the widest grouping in which nearly every value is unique, and whose repeats are accidents."""
        for grouping in self._stated_groupings():
            if self._holds(grouping) and self._explains_repeats(grouping):
                return grouping
        if self._holds(self.widest):
            return self.widest
        if self.candidate.role is not Role.UNKNOWN and self._holds(self._narrowest):
            return self._narrowest
        return None

    async def _other_rule(self) -> Grouping | None:
        """Tries scopes whose names say nothing, and then the exact spelling."""
        if self.candidate.role is Role.UNKNOWN:
            return None
        possible = [self._within([*self.candidate.scopes, each]) for each in self.candidate.possible_scopes]
        # Some tables list each barcode with and without its zeros, and some codes tell case apart.
        exact = replace(self._narrowest, is_exact=True)
        questions = _counts(exact)
        for grouping in possible:
            questions += [*_counts(grouping), grouping.scope_count]
        if not await self._tally.ask_about(self.field, *questions):
            return None
        if self._holds(exact):
            return exact
        for grouping in possible:
            # Repeats seldom meet in a field of many values, such as a pallet, and that makes it no scope.
            if self._holds(grouping) and self._keeps_repeats_apart(grouping, 1 / self._tally[grouping.scope_count]):
                return grouping
        return None

    async def _scope_that_shares_a_few(self) -> Grouping | None:
        """Finds a warehouse of unfamiliar name by a few codes, such as DOCK-1 and DOCK-2, that each of them has."""
        if self.candidate.role is not Role.CODE or self._narrowest.scope or self._tally[self.widest.repeat_count] < 2:
            return None
        possible = [self._within([each]) for each in self.candidate.possible_scopes]
        await self._tally.ask((None, [each.scope_count]) for each in possible)
        possible = [each for each in possible if 1 < self._tally[each.scope_count] <= _MAX_WAREHOUSES]
        await self._tally.ask((None, _counts(each)) for each in possible)
        for grouping in possible:
            shared = self._tally[self.widest.repeat_count] - self._tally[grouping.repeat_count]
            copies = self._values(grouping) - self._values(self.widest)
            if shared >= 2 and copies == shared * (self._tally[grouping.scope_count] - 1):
                return grouping
        return None

    def _values(self, grouping: Grouping) -> int:
        return sum(self._tally[each] for each in _counts(grouping))

    def _holds(self, grouping: Grouping) -> bool:
        repeats, singles = (self._tally[each] for each in _counts(grouping))
        share = _MAX_SHARE_IN_A_CODE if self.candidate.role.is_surely_unique else _MAX_SHARE
        return repeats + singles >= MIN_VALUES and is_exception(repeats, repeats + singles, share)

    def _explains_repeats(self, grouping: Grouping) -> bool:
        """Returns True if a warehouse, an owner or the like reuses values."""
        largest = self._tally[grouping.largest_scope]
        if self._keeps_repeats_apart(grouping, largest / self._rows):
            return True
        # A small warehouse may reuse few codes, which are yet most of its own.
        reused = self._tally[self.widest.repeat_count] - self._tally[grouping.repeat_count]
        return largest > _NEARLY_ALL * self._rows and not is_exception(reused, self._rows - largest, _MAX_SHARE)

    def _keeps_repeats_apart(self, grouping: Grouping, chance: float) -> bool:
        """Returns True if far fewer repeats are within one scope than would be if each had that chance."""
        by_accident = self._tally[self.widest.repeat_count] * chance
        return by_accident >= _TELLING_REPEATS and 3 * self._tally[grouping.repeat_count] < by_accident

    def _may_need_digit(self, grouping: Grouping) -> bool:
        """A word among numbers stands for "none". As a row's own code it is real, but each warehouse may reuse it."""
        if not grouping.is_text:
            return False
        return self.candidate.role is not Role.CODE or (grouping == self.widest and bool(self.candidate.scopes))

    def _value_questions(self, grouping: Grouping) -> list[str]:
        questions = []
        if self._may_need_digit(grouping):
            questions += _counts(replace(grouping, needs_digit=True))
        if self.candidate.role is Role.UNKNOWN:
            questions += [grouping.phrase_count, grouping.stem_count]
        return questions

    def _link_questions(self) -> list[str]:
        """Counts, for each entity that the field may point to, how many of its first values are found there."""
        first_rows = replace(self.widest, sample=_ROWS_TRIED_AS_LINKS).rows
        questions = []
        for link in self.candidate.doubtful_links:
            questions.append(
                f"{first_rows}.Count(x => {has_row(link.target.table_name, link.field, link.target_field)})"
            )
        return questions

    def _is_chance(self, grouping: Grouping) -> bool:
        """Returns True if about as many values repeat as would if they were drawn at random.

        Random values differ only in their last digit nine times as often as they are equal. Numbers that are handed
        out in turn do so far more often, and long labels hardly ever.
        """
        repeats = self._tally[grouping.repeat_count]
        values = self._values(self.widest)
        stems = max(self._tally[grouping.stem_count], 1)
        expected = max(values - stems, 0) * (values / stems) / 9
        spread = 3 * math.sqrt(expected)
        return max(expected - spread, expected / 5) <= repeats <= expected + spread
