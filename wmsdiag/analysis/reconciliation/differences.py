"""Sorts both sides' keys into equal, different and one-sided, and sets aside those of which that is not known."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import localcontext
from enum import StrEnum
from functools import partial

from wmsdiag.analysis.reconciliation import spellings
from wmsdiag.analysis.reconciliation.ledger import EXACT, Entry, Key, Number, Side, parts_of, size_of
from wmsdiag.analysis.reconciliation.pairing import Pairing
from wmsdiag.analysis.reconciliation.units import unit_ratio
from wmsdiag.base.jsontext import Object
from wmsdiag.linq.tables import Field

CHANGES = ("differs", "file_only", "wms_only")
NO_CHANGES = ("equal", "within_tolerance", "zero_on_one_side")


class Reason(StrEnum):
    """Why a key was not compared."""

    ROUNDED = "A spreadsheet has rounded these codes of the file. Export it again, with the column as text."
    LOST = "A spreadsheet has put an error or a date in the place of these keys of the file."
    AMBIGUOUS = "Each of these keys of the file could mean several that the WMS keeps apart."
    CANDIDATE = "These keys of the WMS may be in the file, among those that are rounded or ambiguous."
    HIDDEN_KEY = "These keys of the WMS are masked."
    HIDDEN_VALUE = "A value is masked. Leave it out of `values`, or ask the tenant."
    NOT_READ = "These keys of the file are not among the rows read, but those may not be all."


class Differences:
    """The keys that differ, largest first by the first value, then by the next, and then in the order of the keys."""

    def __init__(
        self, pairing: Pairing, values: Sequence[Field], tolerance: Number, *, is_partial: bool, is_hidden: bool
    ) -> None:
        self.counts: Counter[str] = Counter()
        self.not_compared: defaultdict[Reason, list[Key]] = defaultdict(list)
        self._pairing = pairing
        self._ledger = pairing.ledger
        self._values = values
        self._tolerance = tolerance
        self.not_compared[Reason.ROUNDED] = pairing.rounded
        self.not_compared[Reason.LOST] = pairing.lost
        self.not_compared[Reason.AMBIGUOUS] = pairing.ambiguous
        unlike = []
        for entry in self._ledger.entries():
            if not is_hidden and self._is_equal(entry):
                self.counts["equal"] += 1
            else:
                unlike.append(entry)
        self._hidden_keys = self._with_hidden_key([entry.key for entry in unlike if entry.file is None])
        # True if any sum of the WMS may be short, and any key missing.
        self.is_partial = is_partial or bool(self._hidden_keys)
        self._entries: list[Entry] = []
        if is_hidden:
            self.not_compared[Reason.HIDDEN_VALUE] = [entry.key for entry in unlike]
        else:
            for entry in unlike:
                self._add(entry)
            # Each sort keeps the order of the one before among its ties.
            for index in reversed(range(len(values))):
                self._entries.sort(key=partial(self._distance, index), reverse=True)

    def __len__(self) -> int:
        return len(self._entries)

    def items(self, offset: int, limit: int) -> list[Object]:
        with localcontext(EXACT):
            return [self._item(entry) for entry in self._entries[offset : offset + limit]]

    def shown_key(self, key: Key) -> Object:
        fields = [column.field for column in self._pairing.columns]
        return {field.name: spellings.shown(field, part) for field, part in zip(fields, parts_of(key), strict=True)}

    def shown_sums(self, sums: Sequence[Number]) -> Object:
        return {field.name: spellings.shown_number(each) for field, each in zip(self._values, sums, strict=True)}

    def _with_hidden_key(self, wms_only: Sequence[Key]) -> set[Key]:
        """Finds the WMS's masked keys. They compare like any other if the file's are masked too, as in a cassette."""
        hidden = set()
        for index, column in enumerate(self._pairing.columns):
            is_hidden = partial(spellings.is_hidden, column.field)
            found = [key for key in wms_only if is_hidden(parts_of(key)[index])]
            if found and not any(map(is_hidden, self._ledger.parts(Side.FILE, index))):
                hidden.update(found)
        return hidden

    def _is_equal(self, entry: Entry) -> bool:
        if entry.file is None or entry.wms is None:
            return False
        return entry.file == entry.wms or self._ledger.sums(entry.file) == self._ledger.sums(entry.wms)

    def _add(self, entry: Entry) -> None:
        in_file = self._ledger.sums(entry.file)
        in_wms = self._ledger.sums(entry.wms)
        outcome = self._outcome(entry, in_file, in_wms)
        if isinstance(outcome, Reason):
            self.not_compared[outcome].append(entry.key)
            return
        self.counts[outcome] += 1
        if outcome in CHANGES:
            self._entries.append(entry)
        if outcome == "differs" and any(map(unit_ratio, in_file, in_wms)):
            self.counts["like_unit_mistakes"] += 1

    def _outcome(self, entry: Entry, in_file: Sequence[Number], in_wms: Sequence[Number]) -> str:
        change = _change(entry)
        key = entry.key
        if change == "differs":
            if all(size_of(one - other) <= self._tolerance for one, other in zip(in_file, in_wms, strict=True)):
                return "within_tolerance"
        elif key in self._hidden_keys:
            return Reason.HIDDEN_KEY
        elif change == "file_only" and self.is_partial:
            return Reason.NOT_READ
        elif change == "wms_only" and self._pairing.may_be_set_aside(key):
            return Reason.CANDIDATE
        elif in_file == in_wms:
            return "zero_on_one_side"
        return change

    def _distance(self, index: int, entry: Entry) -> Number:
        return size_of(self._ledger.sums(entry.file)[index] - self._ledger.sums(entry.wms)[index])

    def _item(self, entry: Entry) -> Object:
        change = _change(entry)
        key = entry.key
        in_file = self._ledger.sums(entry.file)
        in_wms = self._ledger.sums(entry.wms)
        item: Object = {
            "change": change,
            "key": self.shown_key(key),
            "file": None if change == "wms_only" else self.shown_sums(in_file),
            "wms": None if change == "file_only" else self.shown_sums(in_wms),
            "difference": self.shown_sums([one - other for one, other in zip(in_file, in_wms, strict=True)]),
        }
        notes = self._doubts(change, key)
        for field, one, other in zip(self._values, in_file, in_wms, strict=True):
            if ratio := unit_ratio(one, other):
                item.setdefault("ratio", ratio)
                larger = "the file" if size_of(one) > size_of(other) else "the WMS"
                notes.append(f"{field.name} is exactly {ratio} times as much in {larger}: are the units the same?")
        if notes:
            item["note"] = " ".join(notes)
        return item

    def _doubts(self, change: str, key: Key) -> list[str]:
        doubts = []
        if change == "wms_only" and not any(parts_of(key)):
            doubts.append("These rows have no key: it is empty, or its link leads nowhere. They may be of any item.")
        if self.is_partial:
            doubts.append("Not sure: the WMS side is partial, so its sum may be short.")
        if change == "differs" and self._pairing.may_be_set_aside(key):
            doubts.append("Not sure: a rounded or ambiguous key of the file may be this one too.")
        if change != "file_only" and self._pairing.lost:
            doubts.append("Not sure: a line of the file whose key is lost may be of this key.")
        for column, part in zip(self._pairing.columns, parts_of(key), strict=True):
            if len(column.known.like(part)) > 1:
                doubts.append(f"The WMS has another {column.field.name} that is spelt almost alike.")
        return doubts


def _change(entry: Entry) -> str:
    if entry.wms is None:
        return "file_only"
    if entry.file is None:
        return "wms_only"
    return "differs"
