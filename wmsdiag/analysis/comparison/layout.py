"""What each field of an entity is to a comparison: its own id, its code, a reference, a timestamp or data."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

from wmsdiag.analysis.comparison.hidden import HiddenValues
from wmsdiag.analysis.comparison.naming import id_stem, is_bookkeeping, is_guid
from wmsdiag.analysis.comparison.references import Reference, generated_key, references_among, relations_of
from wmsdiag.analysis.comparison.report import Findings
from wmsdiag.analysis.comparison.sides import Sides
from wmsdiag.analysis.comparison.values import Differ
from wmsdiag.base.jsontext import Object
from wmsdiag.base.tasks import gathered
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Table
from wmsdiag.privacy.pseudonyms import UNMISTAKABLE_PSEUDONYM
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.contract import REDACTED
from wmsdiag.wms.relations import Relation, codes_of, key_of


class Row(NamedTuple):
    """A row, and by field, the codes that its ids lead to."""

    values: Object
    codes: dict[str, str]

    def shown(self, field: str) -> Any:
        return self.codes.get(field, self.values.get(field))


class Layout:
    """One entity on both sides. Fields go by the first side's spelling."""

    def __init__(
        self,
        found: Sequence[tuple[Entity, Table]],
        relations: list[Relation],
        references: Sequence[dict[str, Reference]],
        hidden: HiddenValues,
    ) -> None:
        self.entity = found[0][0]
        self.tables = [table for _, table in found]
        names = [{name.lower(): name for name in table.field_names} for table in self.tables]
        # A table whose fields are unknown, because it is empty, is taken to have the other's.
        names = [names[0] or names[1], names[1] or names[0]]
        self._spellings = names[1] | names[0]
        # For each side: the fields that the other lacks.
        self.one_sided = [[name for key, name in names[at].items() if key not in names[1 - at]] for at in (0, 1)]
        self._left_out = {name.lower() for each in self.one_sided for name in each}
        self._spelt = cache(self._spelling)
        self._hidden = hidden
        self.relations = [each for each in relations if self._spelt(each.field.name)]
        self._references = {
            self._spellings[key]: (references[0][key], references[1][key])
            for key in references[0]
            if key in references[1]
        }
        self._resolvable: list[str] | None = None
        entity, table = found[0] if found[0][1].fields else found[1]
        key = key_of(entity, table)
        # A text called Id may hold codes or GUIDs, so it is both the code and the id.
        is_id = key and (generated_key(entity, table) or id_stem(key.name) is not None)
        self.own_id = key.name if key and is_id and key.name not in self._references else None
        # The fields by which rows are matched: the code, or else a key that is not generated.
        codes = [field.name for field in codes_of(entity, table) if self._spelt(field.name)][:1]
        keys = [field.name for field in table.fields if field.is_key and field.name != self.own_id]
        self.code_fields = keys if len(keys) > 1 or not codes else codes
        # A GUID in a field of text, such as a parameter's value, is what someone has set.
        self._texts = {
            field.name
            for field in table.fields
            if kind_of(field.data_type) is Kind.TEXT and id_stem(field.name) is None
        }

    @classmethod
    async def of(cls, sides: Sides, name: str, hidden: HiddenValues) -> Self:
        """Raises Unavailable."""
        found = await gathered(side.table(name) for side in sides)
        related = await gathered(relations_of(side, *each) for side, each in zip(sides, found, strict=True))
        for _, tables in related:
            for entity, table in tables.items():
                hidden.policy.add_table(entity, table)
        references = [references_among(side, *each) for side, each in zip(sides, related, strict=True)]
        return cls(found, related[0][0], references, hidden)

    @property
    def has_serial_references(self) -> bool:
        """True if rows that read the same may point to different things, as each installation has its own row 7."""
        return any(kind_of(each.relation.field.data_type) is not Kind.GUID for each, _ in self._references.values())

    def prepared(self, rows: list[Object]) -> list[Object]:
        """Rows as they came, masked, and with only the fields that both sides have."""
        return [
            {spelt: value for name, value in row.items() if (spelt := self._spelt(name)) and value is not None}
            for row in self._hidden.rows(rows, self.tables[0])
        ]

    async def resolved(self, side: int, rows: list[Object]) -> list[Row]:
        """Looks up what the ids in prepared rows lead to, where both sides can tell."""
        if self._resolvable is None:
            self._resolvable = [
                name
                for name, both in self._references.items()
                if all(await gathered(each.can_resolve() for each in both))
            ]
        resolved = [Row(row, {}) for row in rows]
        for name in self._resolvable:
            pointing = [row for row in resolved if name in row.values]
            reference = self._references[name][side]
            codes = await reference.resolve((row.values[name] for row in pointing), self._hidden)
            for row in pointing:
                if (code := codes[str(row.values[name]).lower()]) is not None:
                    row.codes[name] = code
        return resolved

    def code(self, row: Row) -> str | None:
        parts = [row.shown(name) for name in self.code_fields if name != self.own_id or not is_guid(row.shown(name))]
        if all(part in (None, "") for part in parts):
            return None
        return " / ".join(map(str, parts))

    def is_unmatchable(self, code: str) -> bool:
        return self._hidden.is_unmatchable(code)

    def shown(self, row: Row) -> Object:
        """A row without what does not count, and with codes for ids."""
        return {
            name: row.shown(name)
            for name, value in row.values.items()
            if name != self.own_id and not is_bookkeeping(name, value)
        }

    def content(self, row: Row, without: Collection[str] = ()) -> str:
        """Returns a text that two rows share if they differ only in ids, timestamps, masks or fields in `without`."""
        parts: list[tuple[str, Any]] = []
        for name, value in sorted(self.shown(row).items()):
            is_unresolved = name in self._references and name not in row.codes
            is_masked = not self._hidden.has_one_key and UNMISTAKABLE_PSEUDONYM.search(str(value))
            if name in without or is_unresolved or is_masked or (is_guid(value) and name not in self._texts):
                parts.append((name, None))
            else:
                parts.append((name, int(value) if isinstance(value, float) and value.is_integer() else value))
        return repr(parts)

    def compare(self, findings: Findings, before: Row, after: Row, path: str = "") -> None:
        own_ids = [row.values.get(self.own_id or "") for row in (before, after)]
        shares_ids = is_guid(own_ids[0]) and own_ids[0] == own_ids[1]
        for name in before.values | after.values:
            old = before.values.get(name)
            new = after.values.get(name)
            if old == new and type(old) is type(new) and name not in self._references and REDACTED not in str(old):
                continue
            if name == self.own_id or (is_bookkeeping(name, old) and is_bookkeeping(name, new)):
                findings.ignored.add(name)
            elif name in self._references and not shares_ids and self._are_unknown_ids(name, before, after):
                self._add_unknown_ids(findings, name, before, after)
            else:
                if name in before.codes and old != new and before.codes[name] == after.codes.get(name):
                    findings.ignored.add(f"{name}, which leads to the same code")
                # One GUID is one row, even if that has been given another code.
                if not (is_guid(old) and old == new):
                    differ = Differ(findings, self._hidden, shares_ids=shares_ids or self._is_text(name))
                    differ.compare(before.shown(name), after.shown(name), path + name, name)

    def _is_text(self, name: str) -> bool:
        return name in self._texts or name in self._references

    def _are_unknown_ids(self, name: str, before: Row, after: Row) -> bool:
        return all(name in row.values and name not in row.codes for row in (before, after))

    def _add_unknown_ids(self, findings: Findings, name: str, before: Row, after: Row) -> None:
        old = before.values[name]
        new = after.values[name]
        if is_guid(old) and old == new:
            return
        twin = self._references[name][0].twin
        if twin and twin.name in before.values and twin.name in after.values:
            findings.ignored.add(f"{name}, for which {twin.name} stands")
        elif old != new or name not in (self._resolvable or ()):
            findings.not_compared.add(f"{name} holds ids that could not be turned into codes")

    def _spelling(self, name: str) -> str | None:
        """Returns the one spelling that both sides use for a field, or None if only one side has the field."""
        if name.partition(".")[0].lower() in self._left_out or name.lower() in self._left_out:
            return None
        return self._spellings.setdefault(name.lower(), name)
