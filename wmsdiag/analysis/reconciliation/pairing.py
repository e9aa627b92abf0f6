"""Puts each of a file's sums beside the WMS's key that it means, and notes where that is in doubt."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress, product

from wmsdiag.analysis.reconciliation import context, spellings
from wmsdiag.analysis.reconciliation.file_side import FileSide
from wmsdiag.analysis.reconciliation.ledger import Key, Ledger, Side, key_of, parts_at, parts_of
from wmsdiag.analysis.reconciliation.matching import Spellings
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
    """Both sides' sums under the same keys, and the file's keys that have no place among those."""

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
        if not self.rounded:
            return False
        return any(part in each.rounded for each, part in zip(self.columns, parts_of(key), strict=True))


async def paired(reader: SchemaReader, entity: Entity, side: WmsSide, file: FileSide) -> Pairing:
    """Moves the file's keys to those that they mean. It asks the tenant only about values that are not spelt alike."""
    ledger = file.ledger
    pairing = Pairing(ledger, [])
    for index, key in enumerate(side.selection.keys):
        spell = spellings.file_speller(key, file.key_columns[index], pairing.ledger.parts(Side.FILE, index))
        known = Spellings(() if spell else pairing.ledger.parts(Side.WMS, index))
        pairing.columns.append(KeyColumn(key, spell, known, {}, RoundedCodes(())))
        if spell is None:
            await _learn_more(reader, entity, side, pairing.columns[index], pairing.ledger.parts(Side.FILE, index))
            await _merge_as_the_tenant_does(reader.client, side, pairing, index)
        elif kind_of(key.data_type) in spellings.TIMES:
            _compare_by_day(pairing, index, map(spell, pairing.ledger.parts(Side.FILE, index)))
    _set_aside_damaged(pairing, file.damaged)
    ledger.respell(Side.FILE, partial(_meant, pairing))
    for column in pairing.columns:
        # A server keeps the pairing for later pages, which need no other values.
        column.known = Spellings(chain.from_iterable(column.known.lookalikes()))
    return pairing


def _respell_wms(ledger: Ledger, index: int, respell: Callable[[str], str]) -> None:
    def respelt(key: Key) -> Key:
        parts = parts_of(key)
        parts[index] = respell(parts[index])
        return key_of(parts)

    ledger.respell(Side.WMS, partial(map, respelt))


async def _learn_more(
    reader: SchemaReader, entity: Entity, side: WmsSide, column: KeyColumn, cells: Iterable[str]
) -> None:
    """Before `007` is taken for `7`, looks for a `007` that merely has no rows here."""
    unknown = column.known.unknown(cells)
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
    compared = set(chain.from_iterable(lookalikes)).intersection(pairing.ledger.parts(Side.WMS, index))
    chosen = await context.spellings_taken_as_one(client, side.selection.table, column.field, lookalikes, compared)
    if chosen:
        _respell_wms(pairing.ledger, index, lambda text: chosen.get(text, text))
        column.known = column.known.without(chosen)


def _compare_by_day(pairing: Pairing, index: int, cells: Iterable[str]) -> None:
    in_wms = pairing.ledger.parts(Side.WMS, index)
    if any(map(spellings.has_time, in_wms)) and not any(map(spellings.has_time, cells)):
        _respell_wms(pairing.ledger, index, spellings.day_of)
        pairing.by_day.append(pairing.columns[index].field.name)


def _meant(pairing: Pairing, keys: Sequence[Key]) -> list[Key | None]:
    """Returns some of the file's keys as the WMS spells them, with None for each that is ambiguous."""
    columns = []
    ambiguous: set[Key] = set()
    for index, column in enumerate(pairing.columns):
        cells = list(parts_at(keys, index))
        spelt = {}
        unclear = set()
        for text, count in Counter(column.known.unknown(cells)).items():
            (value, *others), ignored = column.meant_by(text)
            spelt[text] = value
            if others:
                unclear.add(text)
            elif ignored:
                pairing.normalised[column.field.name, ignored] += count
        columns.append(map(spelt.get, cells, cells))
        ambiguous.update(compress(keys, map(unclear.__contains__, cells)))
    for key in ambiguous:
        choices = [column.meant_by(text)[0] for column, text in zip(pairing.columns, parts_of(key), strict=True)]
        pairing.ambiguous.append(key)
        pairing.candidates.update(map(key_of, product(*choices)))
    respelt = map(key_of, zip(*columns, strict=True))
    return [None if old in ambiguous else new for old, new in zip(keys, respelt, strict=True)]


def _set_aside_damaged(pairing: Pairing, keys: Sequence[Key]) -> None:
    for key in keys:
        if any(map(range_of, parts_of(key))):
            pairing.rounded.append(key)
        else:
            pairing.lost.append(key)
    for index in range(len(pairing.columns)):
        if codes := rounded_in_full(pairing.ledger.parts(Side.FILE, index), pairing.ledger.parts(Side.WMS, index)):
            pairing.ledger.respell(Side.FILE, partial(_without_rounded, pairing, index, codes))
    for index, column in enumerate(pairing.columns):
        column.rounded = RoundedCodes(parts_at(pairing.rounded, index))


def _without_rounded(pairing: Pairing, index: int, codes: set[str], keys: Iterable[Key]) -> Iterator[Key | None]:
    for key in keys:
        if parts_of(key)[index] in codes:
            pairing.rounded.append(key)
            yield None
        else:
            yield key
