"""Writes the expressions that group a table's rows by the values of one field, however those are spelt."""

from dataclasses import dataclass, replace

from wmsdiag.analysis.checks.filled import is_set
from wmsdiag.linq import build, spellings
from wmsdiag.linq.comparisons import member_of
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.relations import link_kind

_VALUE = "g.Key.Value"


@dataclass(frozen=True)
class Grouping:
    """One way to ask whether a field is unique."""

    table: Table
    field: Field
    # The tests that a row `x` must pass to count.
    tests: tuple[str, ...]
    # A value that more rows have is a default, and no duplicate. None if the field has no default.
    max_rows: int | None
    # The fields within whose values it is to be unique.
    scope: tuple[Field, ...] = ()
    # True if case, spaces and leading zeros tell values apart.
    is_exact: bool = False
    # True if a value without a digit stands for "none".
    needs_digit: bool = False
    # If it is set, only so many rows are looked at.
    sample: int | None = None

    @property
    def is_text(self) -> bool:
        return link_kind(self.field) is Kind.TEXT

    @property
    def rows(self) -> str:
        tests = [*self.tests, is_set(self.table, self.field)]
        if self.is_text and not self.sample:
            # The empty texts make one group, which is left out later. An index alone can then give the rows.
            tests[-1] = f"{member_of(self.field)} != null"
        rows = f"{build.source(self.table.name)}.Where(x => {' && '.join(tests)})"
        return f"{rows}.Take({self.sample})" if self.sample else rows

    @property
    def single_count(self) -> str:
        """Counts the values that one row has."""
        tests = ["g.Count() == 1"]
        if self.needs_digit:
            tests.append(spellings.has_digit(_VALUE))
        return f"{self._groups}.Count(g => {' && '.join(tests)})"

    @property
    def repeat_count(self) -> str:
        """Counts the values that several rows have."""
        return f"{self._repeats}.Count()"

    @property
    def duplicate_count(self) -> str:
        """Counts the rows that share a value."""
        return f"{self._repeats}.Select(g => g.Count()).Sum()"

    @property
    def default_count(self) -> str:
        """Counts the values that would be duplicates if fewer rows had them."""
        repeats = replace(self, max_rows=None, needs_digit=self.is_text)._repeats
        return f"{repeats}.Count(g => g.Count() > {self.max_rows})"

    @property
    def duplicates(self) -> str:
        """Selects the rows that share a value."""
        return self._rows_in(self._repeats)

    @property
    def duplicates_and_placeholders(self) -> str:
        """Selects the rows that share a value, even one that stands for "none"."""
        return self._rows_in(f"{self._groups}.Where(g => g.Count() > 1)")

    @property
    def ordering(self) -> str:
        """Puts the rows of one value next to each other."""
        ties = [member_of(field) for field in (*self.scope, *build.key_of(self.table))]
        keys = dict.fromkeys([self._value, *ties])
        return ".OrderBy" + ".ThenBy".join(f"(x => {key})" for key in keys)

    @property
    def largest_scope(self) -> str:
        """Counts the rows of the warehouse, or the like, that has the most."""
        return f"{self._scopes}.Select(g => g.Count()).Max()"

    @property
    def scope_count(self) -> str:
        return f"{self._scopes}.Count()"

    @property
    def phrase_count(self) -> str:
        """Counts the different values that have several words."""
        value = member_of(self.field)
        return f'{self.rows}.Where(x => {value}.Trim().Contains(" ")).Select(x => {value}).Distinct().Count()'

    @property
    def stem_count(self) -> str:
        """Counts the different values that are left when each loses its last character."""
        value = f"{member_of(self.field)}.Trim()"
        stems = f'{self.rows}.Select(x => {value}).Where(v => v != "").Select(v => v.Substring(0, v.Length - 1))'
        return f"{stems}.Distinct().Count()"

    def _rows_in(self, groups: str) -> str:
        return f"{self.rows}.Join({groups}.Select(g => g.Key), x => {self._key}, k => k, (x, k) => x)"

    @property
    def _scopes(self) -> str:
        members = ", ".join(map(member_of, self.scope))
        return f"{build.source(self.table.name)}.GroupBy(x => new {{ {members} }})"

    @property
    def _value(self) -> str:
        value = member_of(self.field)
        if self.is_exact or not self.is_text:
            return value
        return spellings.loose(value)

    @property
    def _key(self) -> str:
        members = [f"Value = {self._value}"]
        members += [f"Scope{index} = {member_of(field)}" for index, field in enumerate(self.scope)]
        return f"new {{ {', '.join(members)} }}"

    @property
    def _groups(self) -> str:
        return f"{self.rows}.GroupBy(x => {self._key})"

    @property
    def _repeats(self) -> str:
        tests = ["g.Count() > 1"]
        if self.max_rows:
            tests.append(f"g.Count() <= {self.max_rows}")
        if self.is_text:
            tests += [spellings.is_code(_VALUE), spellings.is_not_nines(_VALUE)]
        if self.needs_digit:
            tests.append(spellings.has_digit(_VALUE))
        return f"{self._groups}.Where(g => {' && '.join(tests)})"
