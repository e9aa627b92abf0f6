"""Writes the condition under which a row of one table is the row that a link from another means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from wmsdiag.linq import build, subqueries
from wmsdiag.linq.build import Condition
from wmsdiag.linq.comparisons import comparison
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.subqueries import row_at, source, value_of
from wmsdiag.linq.tables import Field, LinkedField, Table

_BLANKS = {Kind.TEXT: "", Kind.GUID: "00000000-0000-0000-0000-000000000000"}


class Agreement(NamedTuple):
    """Something that both rows have, such as a code or a warehouse. Either may have it in several fields, or linked."""

    sources: tuple[Field, ...]
    targets: tuple[Field, ...]
    # True if a pointing row that leaves it unset agrees with any row.
    source_may_be_unset: bool = False
    # True if any pointing row agrees with a row that leaves it unset.
    target_may_be_unset: bool = False


class Reading(NamedTuple):
    """One way in which a link finds rows: by the key, say, or by the code where the key is unset."""

    # The conditions on the pointing row under which this reading applies.
    when: tuple[Condition, ...]
    agreements: tuple[Agreement, ...]
    # A row that fails these seems to belong elsewhere, so it is not chosen for being the only one found.
    scopes: tuple[Agreement, ...] = ()


@dataclass(frozen=True, eq=False)
class Join:
    """A link as a query follows it. It is a `Step`."""

    source: Table
    table: Table
    readings: tuple[Reading, ...]
    # True if it is known that the readings never find several rows.
    is_unique: bool
    # Where they do, each of these in turn narrows the rows. If several are left at the end, none is chosen.
    preferences: tuple[tuple[Agreement, ...], ...] = ()
    # True if it is known that the last preference never leaves several.
    ends_unique: bool = False

    def match(self, row: str, depth: int) -> str:
        """Writes the condition on `row_at(depth)`. No two rows meet it for the same `row`."""
        if self.is_unique:
            return self._passes(0, row, depth)
        return f"{self._passes(0, row, depth)} && {self._is_chosen(0, row, depth)}"

    def is_undecided(self, depth: int) -> str:
        """Writes the test that the link of `row_at(depth)` finds some rows, and chooses none of them."""
        has_choice = subqueries.exists([self], depth=depth)
        return f"{self._count(0, row_at(depth), depth)} > 0 && !{has_choice}"

    def _is_chosen(self, level: int, row: str, depth: int) -> str:
        """Writes the test that a row which meets the first `level` preferences is the only one left in the end."""
        is_alone = f"{self._count(level, row, depth)} == 1"
        for reading in self.readings:
            if reading.scopes and not level:
                applies = build.all_of(self.source, reading.when, row)
                is_alone += f" && (!({applies}) || {_all_agree(reading.scopes, row, depth)})"
        if level == len(self.preferences):
            return is_alone
        is_preferred = _all_agree(self.preferences[level], row, depth)
        if self.ends_unique and level == len(self.preferences) - 1:
            return f"({is_preferred} || {is_alone})"
        return f"({is_alone} || {is_preferred} && {self._is_chosen(level + 1, row, depth)})"

    def _count(self, level: int, row: str, depth: int) -> str:
        return f"{source(self.table.name)}.Count({row_at(depth + 1)} => {self._passes(level, row, depth + 1)})"

    def _passes(self, level: int, row: str, depth: int) -> str:
        """Writes the test that a reading finds `row_at(depth)`, and that it meets the first `level` preferences."""
        readings = []
        for reading in self.readings:
            agrees = _all_agree(reading.agreements, row, depth)
            readings.append(f"{agrees} && {build.all_of(self.source, reading.when, row)}")
        tests = [_any_of(readings)]
        for preference in self.preferences[:level]:
            tests.append(_all_agree(preference, row, depth))
        return " && ".join(tests)


def may_pass(table: Table, conditions: Sequence[Condition]) -> str:
    """Selects the rows that meet the conditions, or would if their undecided links meant one of the rows they find."""
    loosened = []
    for field in table.linked:
        steps = [replace(step, is_unique=True) if isinstance(step, Join) else step for step in field.steps]
        loosened.append(replace(field, steps=tuple(steps)))
    loose = replace(table, linked=tuple(loosened))
    tests = []
    for condition in conditions:
        tests.append(_any_of([build.all_of(table, [condition]), build.all_of(loose, [condition])]))
    return f"{source(table.name)}.Where(x => {' && '.join(tests)})"


def undecided(selection: str, joins: Sequence[Join]) -> str:
    """Counts the selected rows from which the joins lead one after the other, until the last is undecided."""
    *leading, last = joins
    return f"{selection}.Where(x => {subqueries.exists(leading, last.is_undecided(len(leading)))}).Count()"


def _all_agree(agreements: Sequence[Agreement], row: str, depth: int) -> str:
    tests = []
    for agreement in agreements:
        alternatives = []
        for field in agreement.sources:
            alternatives += [_equality(field, target, row, depth) for target in agreement.targets]
        if agreement.source_may_be_unset:
            alternatives.append(_all_unset(agreement.sources, row, depth))
        if agreement.target_may_be_unset:
            alternatives.append(_all_unset(agreement.targets, row_at(depth), depth))
        tests.append(_any_of(alternatives))
    return " && ".join(tests)


def _equality(field: Field, target: Field, row: str, depth: int) -> str:
    held = value_of(field, row, depth)
    wanted = value_of(target, row_at(depth), depth)
    target_kind = kind_of(target.data_type)
    if kind_of(field.data_type) is Kind.TEXT and target_kind is Kind.GUID:
        return f"{held} != null && {wanted}.ToString().ToLower() == {held}.ToLower()"
    if kind_of(field.data_type) is Kind.TEXT and target_kind is not Kind.TEXT:
        return f"{wanted}.ToString() == {held}"
    if kind_of(field.data_type) is not Kind.TEXT and target_kind is Kind.TEXT:
        return f"{wanted} == {held}.ToString()"
    # Null equals null in C#.
    if isinstance(field, LinkedField):
        return f"{wanted} != null && {wanted} == {held}"
    if isinstance(target, LinkedField):
        return f"{held} != null && {wanted} == {held}"
    return f"{wanted} == {held}"


def _all_unset(fields: Sequence[Field], row: str, depth: int) -> str:
    tests = []
    for field in fields:
        alternatives = [f"{value_of(field, row, depth)} == null"]
        kind = kind_of(field.data_type)
        if kind in _BLANKS and not isinstance(field, LinkedField):
            alternatives.append(comparison(field, "eq", _BLANKS[kind], row))
        tests.append(_any_of(alternatives))
    return " && ".join(tests)


def _any_of(tests: Sequence[str]) -> str:
    tests = list(dict.fromkeys(tests))
    if len(tests) == 1:
        return tests[0]
    return f"({' || '.join(tests)})"
