"""Puts each of a file's sums beside the WMS's key that it means, and notes where that is in doubt."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from operator import itemgetter

from wmsdiag.analysis.reconciliation import context, spellings
from wmsdiag.analysis.reconciliation.file_side import FileSide
from wmsdiag.analysis.reconciliation.ledger import BATCH, Key, Ledger, Side
from wmsdiag.analysis.reconciliation.matching import Spellings, loosely
from wmsdiag.analysis.reconciliation.rounded import RoundedCodes, range_of, rounded_in_full
from wmsdiag.analysis.reconciliation.wms_side import WmsSide
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.enumerations import members_of
from wmsdiag.wms.linked_fields import SchemaReader


@dataclass
class KeyColumn:
    """One of the keys: a field of the WMS, and what it takes to read the file's column as that field."""

    field: Field
    # Writes a cell as the field's values are written. None for a text.
    spell: Callable[[str], str] | None
    # What the WMS has, for a text or an enumeration.
    known: Spellings
    # For an enumeration: what rows show, by its other name or number in upper case.
    shown_for: dict[str, str]
    rounded: RoundedCodes

    def meant_by(self, text: str) -> tuple[Collection[str], str | None]:
        """Returns the values that a cell could mean, and what has to be ignored for that."""
        if self.spell:
            return (self.spell(text),), None
        if self.shown_for and text not in self.known:
            text = self.shown_for.get(text.upper(), text)
        return self.known.meant_by(text)


@dataclass
class Pairing:
    """A ledger that has both sides, and the file's keys that are not in it."""

    ledger: Ledger
    columns: list[KeyColumn]
    # By field and what was ignored: how many of the file's keys matched only so.
    normalised: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The file's keys that could mean several of the WMS's, and all those.
    ambiguous: list[Key] = field(default_factory=list)
    candidates: set[Key] = field(default_factory=set)
    # The file's keys that a spreadsheet has rounded, and those that it has replaced with an error or a date.
    rounded: list[Key] = field(default_factory=list)
    lost: list[Key] = field(default_factory=list)
    # The fields whose times were left out, because the file has only days.
    by_day: list[str] = field(default_factory=list)

    def may_be_set_aside(self, key: Key) -> bool:
        """Returns whether one of the file's ambiguous or rounded keys could be this one of the WMS."""
        if key in self.candidates:
            return True
        return bool(self.rounded) and any(part in each.rounded for each, part in zip(self.columns, key, strict=True))


async def paired(reader: SchemaReader, entity: Entity, side: WmsSide, file: FileSide) -> Pairing:
    """Moves the file's keys to those that they mean. It asks the tenant only about values that are not spelt alike."""
    ledger = side.ledger
    pairing = Pairing(ledger, [])
    for index, key in enumerate(side.selection.keys):
        spell = spellings.file_speller(key, file.key_columns[index], _parts(ledger, ledger.file, index))
        known = Spellings(() if spell else _values_at_issue(ledger, index))
        pairing.columns.append(KeyColumn(key, spell, known, {}, RoundedCodes(())))
        if spell is None:
            unmatched = map(itemgetter(index), ledger.keys_only_in(ledger.file))
            await _learn_more(reader, entity, side, pairing.columns[index], unmatched)
            await _merge_as_the_tenant_does(reader.client, side, pairing, index)
        elif kind_of(key.data_type) in spellings.TIMES:
            _compare_by_day(pairing, index, map(spell, _parts(ledger, ledger.file, index)))
    _set_aside_damaged(pairing, file.damaged)
    _move_to_what_is_meant(pairing)
    return pairing


def _parts(ledger: Ledger, side: Side, index: int) -> Iterator[str]:
    return map(itemgetter(index), ledger.keys_of(side))


def _values_at_issue(ledger: Ledger, index: int) -> Iterator[str]:
    """Yields the WMS's values that are like one in a key on which the sides differ. No others can matter."""
    at_issue = {loosely(key[index]) for key in ledger.keys_that_differ()}
    if at_issue:
        yield from (part for part in _parts(ledger, ledger.wms, index) if loosely(part) in at_issue)


def _respell_wms(ledger: Ledger, index: int, respell: Callable[[str], str]) -> None:
    moves = []
    for key in ledger.keys_of(ledger.wms):
        if (part := respell(key[index])) != key[index]:
            moves.append((key, (*key[:index], part, *key[index + 1 :])))
    ledger.move(ledger.wms, moves)


async def _learn_more(
    reader: SchemaReader, entity: Entity, side: WmsSide, column: KeyColumn, cells: Iterable[str]
) -> None:
    """Before `007` is taken for `7`, looks for a `007` that merely has no rows here."""
    unknown = (text for text in cells if text not in column.known)
    if column.field.data_type and kind_of(column.field.data_type) is Kind.OTHER:
        if any(unknown):
            for member in await members_of(reader.client, side.selection.table, column.field) or ():
                column.shown_for[member.stored.upper()] = member.shown
    elif any(map(column.known.like, unknown)):
        column.known.add(await context.values_elsewhere(reader, entity, side.selection, column.field))


async def _merge_as_the_tenant_does(client: Client, side: WmsSide, pairing: Pairing, index: int) -> None:
    column = pairing.columns[index]
    lookalikes = column.known.lookalikes()
    if not lookalikes:
        return
    compared = set(_parts(pairing.ledger, pairing.ledger.wms, index))
    chosen = await context.spellings_taken_as_one(client, side.selection.table, column.field, lookalikes, compared)
    if chosen:
        _respell_wms(pairing.ledger, index, lambda text: chosen.get(text, text))
        column.known = column.known.without(chosen)


def _compare_by_day(pairing: Pairing, index: int, cells: Iterable[str]) -> None:
    in_wms = _parts(pairing.ledger, pairing.ledger.wms, index)
    if any(map(spellings.has_time, in_wms)) and not any(map(spellings.has_time, cells)):
        _respell_wms(pairing.ledger, index, spellings.day_of)
        pairing.by_day.append(pairing.columns[index].field.name)


def _move_to_what_is_meant(pairing: Pairing) -> None:
    ledger = pairing.ledger
    unmatched = iter(ledger.keys_only_in(ledger.file))
    while batch := list(islice(unmatched, BATCH)):
        moves = []
        for key in batch:
            meant = _meant(pairing, key)
            if meant is None:
                ledger.file.remove(ledger.positions[key])
            elif meant != key:
                moves.append((key, meant))
        ledger.move(ledger.file, moves)


def _meant(pairing: Pairing, cells: Key) -> Key | None:
    """Returns a file's key as the WMS spells it, or None if it is ambiguous."""
    choices = []
    ignored = []
    for column, text in zip(pairing.columns, cells, strict=True):
        values, what = column.meant_by(text)
        choices.append(values)
        if what:
            ignored.append((column.field.name, what))
    key, *others = product(*choices)
    if others:
        pairing.ambiguous.append(cells)
        pairing.candidates.update((key, *others))
        return None
    for each in ignored:
        pairing.normalised[each] += 1
    return key


def _set_aside_damaged(pairing: Pairing, keys: Sequence[Key]) -> None:
    for key in keys:
        if any(map(range_of, key)):
            pairing.rounded.append(key)
        else:
            pairing.lost.append(key)
    ledger = pairing.ledger
    for index in range(len(pairing.columns)):
        codes = rounded_in_full(_parts(ledger, ledger.file, index))
        # Real codes can end in zeros, and the WMS then has them all.
        if codes and not codes.issubset(_parts(ledger, ledger.wms, index)):
            for key in [key for key in ledger.keys_of(ledger.file) if key[index] in codes]:
                ledger.file.remove(ledger.positions[key])
                pairing.rounded.append(key)
    for index, column in enumerate(pairing.columns):
        column.rounded = RoundedCodes(key[index] for key in pairing.rounded)
