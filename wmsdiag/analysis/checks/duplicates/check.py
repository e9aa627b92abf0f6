"""Finds repeats in a field that is otherwise unique, in the whole table or within each warehouse or owner."""

import math
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from wmsdiag.analysis.checks.duplicates.fields import Candidate, Role, candidates_of
from wmsdiag.analysis.checks.duplicates.queries import Grouping
from wmsdiag.analysis.checks.filled import is_in_use
from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.analysis.checks.model import Finding
from wmsdiag.analysis.checks.orphans.queries import has_row
from wmsdiag.analysis.checks.tally import Tally, is_exception
from wmsdiag.linq.tables import Field

# Fewer values do not show that a field is unique.
_MIN_VALUES = 10
_MAX_SHARE_IN_A_CODE = 0.1
_MAX_SHARE = 0.03
# A value in more rows than both of these is a default.
_MAX_COPIES = 10
_MAX_SHARE_OF_COPIES = 0.05
_NEARLY_ALL = 0.9
# In a larger table, a sample first shows which fields are worth a pass over all the rows.
_LARGE_TABLE = 5_000
_SAMPLE = 1_000
_ROWS_TRIED_AS_LINKS = 20
_MAX_WAREHOUSES = 10
# So many of the repeats must be due within one scope, for their absence to show that scopes reuse values.
_TELLING_REPEATS = 2.5
_TOO_MANY = "Most of its values are unique, but so many repeat that they may be meant to."


async def duplicates(inspection: Inspection) -> AsyncIterator[Finding]:
    """One query shows whether any field has repeats, and only those that may be unique are asked about further."""
    rows = await inspection.row_count()
    if rows <= _MIN_VALUES:
        return
    tally = Tally(inspection)
    max_rows = max(_MAX_COPIES, math.floor(_MAX_SHARE_OF_COPIES * rows))
    in_use = tuple(is_in_use(inspection))
    studies = []
    for each in candidates_of(inspection):
        studies.append(_Study(tally, each, Grouping(inspection.table, each.field, in_use, max_rows, each.within), rows))
    if rows > _LARGE_TABLE:
        await tally.ask((each.field, each.sample_questions()) for each in studies)
        studies = [each for each in studies if tally.knows(each.field) and each.is_unique_in_sample()]
        await tally.ask((each.field, [each.widest.repeat_count]) for each in studies)
        studies = [each for each in studies if tally.knows(each.field) and tally[each.widest.repeat_count]]
    await tally.ask((each.field, _counts(each.widest)) for each in studies)
    studies = [each for each in studies if tally.knows(each.field) and each.is_worth_more()]
    await tally.ask((each.field, each.scope_questions()) for each in studies)
    for study in studies:
        if not tally.knows(study.field):
            continue
        grouping = await study.broken_grouping()
        if study.is_in_doubt:
            inspection.skip(study.field, _TOO_MANY)
        if grouping and (finding := await _finding(inspection, tally, study.candidate, grouping)):
            yield finding


def _counts(grouping: Grouping) -> list[str]:
    return [grouping.repeat_count, grouping.single_count]


def _counts_in_scopes(groupings: Sequence[Grouping]) -> list[str]:
    counts = []
    for grouping in groupings:
        counts += [*_counts(grouping), grouping.largest_scope]
    return counts


class _Study:
    """Works out whether one field is meant to be unique, and within what."""

    def __init__(self, tally: Tally, candidate: Candidate, widest: Grouping, rows: int) -> None:
        self.candidate = candidate
        self.field = candidate.field
        self.widest = widest
        # True once it has turned out to be neither plainly unique nor plainly shared.
        self.is_in_doubt = False
        self._tally = tally
        self._rows = rows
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
        return singles >= _MIN_VALUES and singles >= 3 * repeats

    def is_worth_more(self) -> bool:
        """Returns False if nothing repeats, or if so much does that no scope could explain it."""
        repeats, singles = (self._tally[each] for each in _counts(self.widest))
        if not repeats:
            return False
        if self._holds(self.widest):
            return True
        if self.candidate.role is Role.UNKNOWN:
            return bool(self.candidate.scopes) and repeats + singles >= _MIN_VALUES
        return 2 * (repeats + singles) >= _MIN_VALUES

    def scope_questions(self) -> list[str]:
        return _counts_in_scopes(self._stated_groupings())

    async def broken_grouping(self) -> Grouping | None:
        """Returns the grouping in which the field is unique but for a few values, if there is one."""
        grouping = self._stated_rule() or await self._other_rule()
        if grouping is None and self.candidate.role.is_surely_unique:
            repeats, singles = (self._tally[each] for each in _counts(self._narrowest))
            self.is_in_doubt = singles >= max(_MIN_VALUES, 2 * repeats)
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
        if not await self._tally.ask_about(self.field, *_counts_in_scopes(possible), *_counts(exact)):
            return None
        if self._holds(exact):
            return exact
        return next((each for each in possible if self._holds(each) and self._explains_repeats(each)), None)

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
        return repeats + singles >= _MIN_VALUES and is_exception(repeats, repeats + singles, share)

    def _explains_repeats(self, grouping: Grouping) -> bool:
        """Returns True if the repeats keep to different scopes far more than accidents would."""
        everywhere = self._tally[self.widest.repeat_count]
        within = self._tally[grouping.repeat_count]
        largest = self._tally[grouping.largest_scope]
        by_accident = everywhere * largest / self._rows
        if by_accident >= _TELLING_REPEATS and 3 * within < by_accident:
            return True
        # A small warehouse may reuse few codes, which are yet most of its own.
        is_stated = set(grouping.scope) <= set(self._narrowest.scope)
        is_small = largest > _NEARLY_ALL * self._rows
        return is_stated and is_small and not is_exception(everywhere - within, self._rows - largest, _MAX_SHARE)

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


async def _finding(inspection: Inspection, tally: Tally, candidate: Candidate, grouping: Grouping) -> Finding | None:
    field = candidate.field
    if not await tally.ask_about(field, grouping.duplicate_count):
        return None
    count = tally[grouping.duplicate_count]
    repeats, singles = (tally[each] for each in _counts(grouping))
    what = f"{count:,} {inspection.entity.name} rows share their {field.name} with another"
    if grouping.scope:
        what += f" of the same {' and '.join(each.name for each in grouping.scope)}"
    if grouping.is_text and not grouping.is_exact:
        what += ", ignoring case, spaces and leading zeros"
    what += f". {repeats:,} {'value repeats' if repeats == 1 else 'values repeat'}, and {singles:,} are unique."
    return Finding(
        check="duplicates",
        severity="error" if candidate.role.is_surely_unique else "warning",
        entity=inspection.entity.name,
        field=field.name,
        what=what,
        count=count,
        examples=await inspection.examples(grouping.duplicates, count, field, *grouping.scope),
        tool="call_query_api",
        arguments={"expression": grouping.duplicates},
    )
