"""Gives a file's keys the pseudonyms that the WMS's rows have got, so that a replay matches the same ones.

A pseudonym depends on every letter of its value. So `000123` in a file must get that of the WMS's `123`.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from wmsdiag.analysis.reconciliation import spellings
from wmsdiag.analysis.reconciliation.matching import Spellings
from wmsdiag.base.data_files import FileQuestion, StoredField
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.privacy.policy import Policy
from wmsdiag.privacy.queries import homes_in, origins_in, tables_in


class Unmatchable(Exception):
    """Raised with the reason why masked keys would not match as the real ones did."""


@dataclass(frozen=True)
class ReadRows:
    """The rows of one reply, before and after the policy."""

    expressions: Sequence[str]
    raw: list[Object]
    private: list[Object]


def private_keys(
    policy: Policy, question: FileQuestion, column: str, cells: Collection[str], replies: Sequence[ReadRows]
) -> dict[str, str]:
    """Returns what each of a key column's cells becomes, if it changes. Raises Unmatchable."""
    stored = question.keys[column]
    field = Field(stored.name, stored.data_type)
    pairs = list(_values_read(question, stored, replies))
    raw = spellings.of_rows(field, [old for old, _ in pairs])
    # By the spelling of a value of the WMS: what the policy has made of it, or None if it has left it.
    of_wms = {text: None if old == new else str(new) for text, (old, new) in zip(raw, pairs, strict=True) if text}
    known = Spellings(of_wms)
    _require_plain_matching(field, known, of_wms)
    spell = None
    # The tool has failed in the same way, and matched nothing.
    with suppress(ToolError):
        spell = spellings.file_speller(field, column, cells)

    changed = {}
    unmatched = {}
    for cell in cells:
        text = spell(cell) if spell else cell
        (meant, *_), ignored = ((text,), None) if spell else known.meant_by(text)
        if meant not in of_wms:
            unmatched[cell] = spellings.shown(field, text)
        elif (pseudonym := of_wms[meant]) is not None:
            changed[cell] = _misspelt(pseudonym, ignored)
    is_masked = bool(of_wms) and None not in of_wms.values()
    hidden = _hidden(policy, column, stored, list(unmatched.values()), is_masked=is_masked)
    alone = {cell: str(new) for (cell, old), new in zip(unmatched.items(), hidden, strict=True) if new != old}
    if alone and of_wms and all(spellings.is_hidden(field, text) for text in of_wms):
        raise Unmatchable("the WMS's side was masked before the file's was")
    return changed | alone


def _values_read(question: FileQuestion, field: StoredField, replies: Sequence[ReadRows]) -> Iterator[tuple[Any, Any]]:
    """Yields each value that the WMS gave for a key, and what the policy has made of it."""
    for reply in replies:
        is_key = _column_test(question, field, reply.expressions)
        columns = [name for name in (reply.raw[0] if reply.raw else ()) if is_key(name)]
        for raw, private in zip(reply.raw, reply.private, strict=True):
            for name in columns:
                yield raw.get(name), private.get(name)


def _column_test(question: FileQuestion, field: StoredField, expressions: Sequence[str]) -> Callable[[str], bool]:
    origins = {name.casefold(): fields for name, fields in origins_in(expressions).items()}
    homes = homes_in(expressions)
    tables = tables_in(expressions)
    compared = {question.table, *(each.table for each in question.keys.values())}

    def is_key(column: str) -> bool:
        name = column.casefold()
        # HasGroup0 only says whether a link has led to a value for Group0.
        if name not in homes or name.startswith("has"):
            return False
        is_named = field.name in origins.get(name, ())
        if field.table != question.table:
            return is_named and field.table in homes[name].tables
        # The tool also looks up a code's other values, in the table that the code points to.
        return (is_named and homes[name].tables == (field.table,)) or compared.isdisjoint(tables)

    return is_key


def _require_plain_matching(field: Field, known: Spellings, of_wms: dict[str, str | None]) -> None:
    masked = [text for text, pseudonym in of_wms.items() if pseudonym is not None]
    kind = kind_of(field.data_type)
    if any(len(known.like(text)) > 1 for text in masked):
        raise Unmatchable("the WMS has values that differ only in zeros, case or spaces")
    if kind in spellings.TIMES and any(map(spellings.has_time, masked)):
        raise Unmatchable("times are matched by their day")
    if masked and field.data_type and kind is Kind.OTHER:
        raise Unmatchable("the members of an enumeration are matched by name or number")


def _misspelt(pseudonym: str, ignored: str | None) -> str:
    """Returns a pseudonym that differs from the WMS's as the cell did, so that a replay has the same to ignore."""
    if ignored == "leading zeros":
        return f"0{pseudonym}"
    if ignored == "case":
        return pseudonym.upper()
    return pseudonym


def _hidden(policy: Policy, column: str, field: StoredField, values: list[Any], *, is_masked: bool) -> list[Any]:
    """Applies the policy to values that the WMS does not have. With `is_masked`, it has masked all that it has."""
    tables = (field.table,)
    if is_masked:
        return [policy.masker(tables).mask(field.name, value) for value in values]
    # The column may have been mapped to the wrong field, so its own name counts too.
    if policy.may_hide(column):
        values = [policy.field(column, value) for value in values]
    return [row[field.name] for row in policy.rows([{field.name: value} for value in values], tables)]
