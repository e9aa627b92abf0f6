"""Finds rows that are not in the order of their own query, whatever the database's collation."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, get_args

from wmsdiag.base.jsontext import Object
from wmsdiag.engine.cells import CODECS
from wmsdiag.engine.collation import Collation, GuidOrder
from wmsdiag.linq import dates
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field

# Each key is a field, and True if it is descending.
SortKeys = Sequence[tuple[Field, bool]]

# Some alphabets take each of these pairs for a letter of its own.
_DIGRAPH = re.compile(r"ch|ll|aa|cs|dz|gy|l[jy]|n[jy]|sz|ty|zs", re.IGNORECASE)


def is_out_of_order(rows: Sequence[Object], keys: SortKeys) -> bool:
    """True if no database would have sorted the rows so."""
    for guid_order in get_args(GuidOrder):
        collation = Collation(guid_order=guid_order)
        if not any(_belongs_after(first, second, keys, collation) for first, second in pairwise(rows)):
            return False
    return True


def _belongs_after(first: Object, second: Object, keys: SortKeys, collation: Collation) -> bool:
    for field, is_descending in keys:
        if field.name not in first or field.name not in second:
            return False
        if first[field.name] != second[field.name]:
            ranks = _ranks(first[field.name], second[field.name], kind_of(field.data_type), collation)
            if ranks is None:
                return False
            return bool(ranks[0] < ranks[1] if is_descending else ranks[0] > ranks[1])
        # What is shown as one time may be two in the database, and then the later keys do not count.
        if kind_of(field.data_type) in (Kind.DATE, Kind.MOMENT) and first[field.name] is not None:
            return False
    return False


def _ranks(first: Any, second: Any, kind: Kind, collation: Collation) -> tuple[Any, Any] | None:
    """Returns what two different values sort by, or None if databases differ on their order."""
    # Null goes first or last, and an enumeration sorts by its name or by its number.
    if first is None or second is None or kind is Kind.OTHER:
        return None
    if kind is Kind.TEXT:
        return _deciding_characters(str(first), str(second))
    try:
        # Clocks go back once a year.
        if kind is Kind.DATE and dates.parse(first).offset != dates.parse(second).offset:
            return None
        ranks = (CODECS[kind].store(first)[0], CODECS[kind].store(second)[0])
    except (ValueError, ArithmeticError, TypeError):
        return None
    if kind is Kind.GUID:
        return collation.guid_key()(ranks[0]), collation.guid_key()(ranks[1])
    return ranks


def _deciding_characters(first: str, second: str) -> tuple[str, str] | None:
    """Texts surely sort by their first difference if that is in two plain letters of one case, or in two digits."""
    start = 0
    while first[start : start + 1] == second[start : start + 1] != "":
        start += 1
    rests = (first[start:], second[start:])
    pair = rests[0][:1] + rests[1][:1]
    if re.fullmatch(r"[0-9]{2}", pair):
        # A numeric collation has 9 before 10.
        lengths = {len(rest) - len(rest.lstrip("0123456789")) for rest in rests}
        return (pair[0], pair[1]) if len(lengths) == 1 else None
    has_digraph = any(_DIGRAPH.search(text[max(start - 1, 0) : start + 2]) for text in (first, second))
    # Finnish has long taken v and w for one letter.
    if re.fullmatch(r"[a-z]{2}|[A-Z]{2}", pair) and not has_digraph and pair.lower() not in ("vw", "wv"):
        return pair[0], pair[1]
    return None
