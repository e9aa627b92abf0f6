"""Writes the expressions that select the rows whose reference leads to no row."""

from collections.abc import Sequence
from dataclasses import dataclass

from wmsdiag.analysis.checks.filled import is_set
from wmsdiag.analysis.checks.orphans.references import Lookup, Reference, Scope
from wmsdiag.linq import build, literals, spellings
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.relations import link_kind


@dataclass(frozen=True)
class Pointers:
    """The rows of a table that point to something by one reference."""

    table: Table
    reference: Reference
    # Further tests that a row `x` must pass to be one of them.
    tests: tuple[str, ...]
    # True if a code must be found in the row's own warehouse, or with its own owner.
    is_scoped: bool = True
    # True if spaces and words such as N/A count as codes. The query is then quicker, and a masked dump can answer it.
    is_rough: bool = False

    @property
    def rows(self) -> str:
        return self._where(_any_of([self._points(field) for field in self.reference.fields]))

    @property
    def orphans(self) -> str:
        return self._where(self.dangles)

    @property
    def row_count(self) -> str:
        return f"{self.rows}.Count()"

    @property
    def orphan_count(self) -> str:
        return f"{self.orphans}.Count()"

    @property
    def dangles(self) -> str:
        """The test that a row `x` points to nothing. Of twin fields, the first that is set decides."""
        tests = []
        earlier_are_unset = ""
        for field in self.reference.fields:
            tests.append(f"{earlier_are_unset}{self._points(field)} && !{self._is_found(field)}")
            earlier_are_unset += f"!({self._points(field)}) && "
        return _any_of(tests)

    @property
    def value_count(self) -> str:
        """Counts the different values by which the rows point."""
        return self._different_values(self.rows)

    @property
    def missing_count(self) -> str:
        """Counts those of the values that lead to nothing."""
        return self._different_values(self.orphans)

    def _different_values(self, rows: str) -> str:
        members = ", ".join(_member("x", field) for field in self.reference.fields)
        return f"{rows}.Select(x => new {{ {members} }}).Distinct().Count()"

    def _where(self, test: str) -> str:
        tests = list(self.tests)
        if self.reference.of_type:
            tests.append(build.all_of(self.table, [self.reference.of_type]))
        return f"{build.source(self.table.name)}.Where(x => {' && '.join([*tests, test])})"

    def _points(self, field: Field) -> str:
        tests = [self._is_set(field)]
        if link_kind(field) is Kind.INTEGER:
            # A line's number means nothing without its order.
            orders = [lookup.columns for lookup in self.reference.fields[field] if lookup.columns]
            if orders:
                tests.append(_any_of([" && ".join(self._is_set(each.field) for each in order) for order in orders]))
        return " && ".join(tests)

    def _is_set(self, field: Field) -> str:
        if self.is_rough or link_kind(field) is not Kind.TEXT:
            return is_set(self.table, field)
        value = _member("x", field)
        return f"{value} != null && {spellings.is_code(value)}"

    def _is_found(self, field: Field) -> str:
        return _any_of([self._is_in(lookup) for lookup in self.reference.fields[field]])

    def _is_in(self, lookup: Lookup) -> str:
        relation = lookup.relation
        anywhere = has_row(lookup.entity.table_name, relation.field, relation.target_field)
        scopes = [*lookup.columns, *lookup.scopes] if self.is_scoped else lookup.columns
        if not scopes or link_kind(relation.field) is not link_kind(relation.target_field):
            return anywhere
        silences = []
        for scope in scopes:
            silences.append(f"!({self._is_set(scope.field)})")
            # A row whose order is missing is reported for that, and not for its line as well.
            if link := scope.own_link:
                silences.append(f"!{has_row(link.target.table_name, link.field, link.target_field)}")
        return f"({_has_row_in_scope(lookup, scopes)} || ({_any_of(silences)} && {anywhere}))"


def has_row(table_name: str, field: Field, target_field: Field) -> str:
    """Writes the test that some row of a table has, in `target_field`, what the row `x` has in `field`."""
    target = build.source(table_name)
    own = _member("x", field)
    theirs = _member("t", target_field)
    if link_kind(field) is not Kind.TEXT or link_kind(target_field) is Kind.TEXT:
        return f"{target}.Any(t => {theirs} == {own})"
    # No provider parses a text in SQL, so the keys are written as text. One list of them serves all the rows.
    if link_kind(target_field) is Kind.GUID:
        keys = spellings.guid_digits(f"{theirs}.ToString()")
        return f"{target}.Select(t => {keys}).Contains({spellings.guid_digits(own)})"
    return f"{target}.Select(t => {theirs}.ToString()).Contains({own}.Trim())"


def _has_row_in_scope(lookup: Lookup, scopes: Sequence[Scope]) -> str:
    """Writes the test that a row with the code belongs where `x` does. A product with no owner is every owner's."""
    relation = lookup.relation
    tests = [f"{_member('t', relation.target_field)} == {_member('x', relation.field)}"]
    template = "{}"
    for number, scope in enumerate(scopes):
        theirs = _member("t", scope.target_field)
        test = f"{theirs} == {_member('x', scope.field)}"
        if scope.own_link and scope.target_link:
            third = f"s{number}"
            is_own = f"{_member(third, scope.own_link.target_field)} == {_member('x', scope.field)}"
            through = f"{build.source(scope.own_link.target.table_name)}.Any({third} => {is_own} && {{}})"
            test = f"{theirs} == {_member(third, scope.target_link.target_field)}"
            if relation.is_by_number:
                # Every order has a line 1, so the order must be found first.
                template = template.format(through)
            else:
                test = through.format(test)
        if not (relation.is_by_number or scope.target_field.is_key or scope.target_field.required):
            test = f"({test} || {theirs} == null)"
        tests.append(test)
    return template.format(f"{build.source(lookup.entity.table_name)}.Any(t => {' && '.join(tests)})")


def _member(row: str, field: Field) -> str:
    return f"{row}.{literals.name(field.name)}"


def _any_of(tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"(({') || ('.join(tests)}))"
