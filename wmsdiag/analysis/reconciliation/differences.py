"""Sorts the keys of a ledger into equal, different and one-sided, and sets aside those of which that is not known."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import localcontext
from enum import StrEnum
from functools import partial
from itertools import compress

from wmsdiag.analysis.reconciliation import spellings
from wmsdiag.analysis.reconciliation.ledger import EXACT, Key, Number, size_of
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
        self._keys = list(self._ledger.positions)
        self.not_compared[Reason.ROUNDED] = pairing.rounded
        self.not_compared[Reason.LOST] = pairing.lost
        self.not_compared[Reason.AMBIGUOUS] = pairing.ambiguous
        self._hidden_keys = self._with_hidden_key()
        # True if any sum of the WMS may be short, and any key missing.
        self.is_partial = is_partial or bool(self._hidden_keys)
        self._positions: list[int] = []
        if is_hidden:
            self.not_compared[Reason.HIDDEN_VALUE] = list(
                compress(self._keys, map(max, self._ledger.file.has, self._ledger.wms.has))
            )
        else:
            self._classify()
            self._sort()

    def __len__(self) -> int:
        return len(self._positions)

    def items(self, offset: int, limit: int) -> list[Object]:
        with localcontext(EXACT):
            return [self._item(position) for position in self._positions[offset : offset + limit]]

    def shown_key(self, key: Key) -> Object:
        fields = [column.field for column in self._pairing.columns]
        return {field.name: spellings.shown(field, part) for field, part in zip(fields, key, strict=True)}

    def shown_sums(self, sums: Sequence[Number]) -> Object:
        return {field.name: spellings.shown_number(each) for field, each in zip(self._values, sums, strict=True)}

    def _with_hidden_key(self) -> set[Key]:
        """Finds the WMS's masked keys. They compare like any other if the file's are masked too, as in a cassette."""
        ledger = self._ledger
        unmatched = ledger.keys_only_in(ledger.wms)
        hidden = set()
        for index, column in enumerate(self._pairing.columns):
            found = [key for key in unmatched if spellings.is_hidden(column.field, key[index])]
            if found and not any(spellings.is_hidden(column.field, key[index]) for key in ledger.keys_of(ledger.file)):
                hidden.update(found)
        return hidden

    def _classify(self) -> None:
        file = self._ledger.file
        wms = self._ledger.wms
        rows = zip(file.has, wms.has, zip(*file.sums, strict=True), zip(*wms.sums, strict=True), strict=True)
        for position, (is_in_file, is_in_wms, in_file, in_wms) in enumerate(rows):
            if is_in_file and is_in_wms and in_file == in_wms:
                self.counts["equal"] += 1
            elif is_in_file or is_in_wms:
                self._add(position, in_file, in_wms)

    def _add(self, position: int, in_file: Sequence[Number], in_wms: Sequence[Number]) -> None:
        outcome = self._outcome(position, in_file, in_wms)
        if isinstance(outcome, Reason):
            self.not_compared[outcome].append(self._keys[position])
            return
        self.counts[outcome] += 1
        if outcome in CHANGES:
            self._positions.append(position)
        if outcome == "differs" and any(map(unit_ratio, in_file, in_wms)):
            self.counts["like_unit_mistakes"] += 1

    def _outcome(self, position: int, in_file: Sequence[Number], in_wms: Sequence[Number]) -> str:
        change = self._change(position)
        key = self._keys[position]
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

    def _change(self, position: int) -> str:
        if not self._ledger.wms.has[position]:
            return "file_only"
        if not self._ledger.file.has[position]:
            return "wms_only"
        return "differs"

    def _sort(self) -> None:
        # Each sort keeps the order of the one before among its ties.
        self._positions.sort(key=self._keys.__getitem__)
        for in_file, in_wms in reversed(list(zip(self._ledger.file.sums, self._ledger.wms.sums, strict=True))):
            self._positions.sort(key=partial(_distance, in_file, in_wms), reverse=True)

    def _item(self, position: int) -> Object:
        change = self._change(position)
        in_file = self._ledger.file.at(position)
        in_wms = self._ledger.wms.at(position)
        item: Object = {
            "change": change,
            "key": self.shown_key(self._keys[position]),
            "file": None if change == "wms_only" else self.shown_sums(in_file),
            "wms": None if change == "file_only" else self.shown_sums(in_wms),
            "difference": self.shown_sums([one - other for one, other in zip(in_file, in_wms, strict=True)]),
        }
        notes = self._doubts(change, self._keys[position])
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
        if self.is_partial:
            doubts.append("Not sure: the WMS side is partial, so its sum may be short.")
        if change == "differs" and self._pairing.may_be_set_aside(key):
            doubts.append("Not sure: a rounded or ambiguous key of the file may be this one too.")
        if change != "file_only" and self._pairing.lost:
            doubts.append("Not sure: a line of the file whose key is lost may be of this key.")
        for column, part in zip(self._pairing.columns, key, strict=True):
            if len(column.known.like(part)) > 1:
                doubts.append(f"The WMS has another {column.field.name} that is spelt almost alike.")
        return doubts


def _distance(in_file: Sequence[Number], in_wms: Sequence[Number], position: int) -> Number:
    return size_of(in_file[position] - in_wms[position])
