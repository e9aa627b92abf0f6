"""Says which values a field does have, with those nearest to a filter's first."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from wmsdiag.analysis.searching.text_sizes import TextSize, size_of, usual_length_in
from wmsdiag.base.jsontext import clip, compact, member
from wmsdiag.linq import build, near_values
from wmsdiag.linq.build import Filter
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import Field, Table, stored_in
from wmsdiag.privacy.names import names_a_secret
from wmsdiag.privacy.secret_fields import is_value_key
from wmsdiag.wms.client import Client
from wmsdiag.wms.relations.words import IDENTIFYING, STATE, TYPE, terms_of
from wmsdiag.wms.statistics import ValueCount

# So many of a field's commonest values are read. If it has no more than FEW, all are shown.
MAX_READ = 200
FEW = 30
MAX_NEAREST = 8
_MAX_LENGTH = 80
_NEAR_ENOUGH = 0.6
_NAMING_OPERATORS = ("eq", "in", "contains", "starts_with", "ends_with")
# What people leave out of a code: spaces, hyphens, and the zeros that start a number.
_PADDING = re.compile(r"[ -]|(?<!\d)0+(?=\d)")


def is_worth_listing(table: Table, filter_: Filter) -> bool:
    """Returns True if a filter names values that the caller may have spelt wrongly, as a status or a code.

    The values of a GUID, a date, an amount or a payload would take a scan, and tell nothing.
    """
    owner, field = stored_in(table, table.field(filter_.field))
    wanted = _wanted(filter_)
    if filter_.operator not in _NAMING_OPERATORS or not wanted or all(map(build.as_guid, wanted)):
        return False
    # Only the name beside a setting's value shows whether that is private.
    if names_a_secret(field.name) or is_value_key(field.name):
        return False
    kind = kind_of(field.data_type)
    if kind is Kind.INTEGER:
        terms = terms_of(field.name)
        return not field.is_key and (IDENTIFYING.isdisjoint(terms) or not (STATE | TYPE).isdisjoint(terms))
    if kind is Kind.TEXT:
        return size_of(owner.name, field, usual_length_in([owner])) > TextSize.DOCUMENT
    return kind is Kind.OTHER


def listed(values: Sequence[ValueCount], filter_: Filter, redact: Callable[[str], str], limit: int) -> str:
    """Lists values with their numbers of rows: first those that are near the filter's, and then the commonest."""

    def rank(each: ValueCount) -> float:
        nearness = _nearness(each.value, filter_)
        return -nearness if nearness >= _NEAR_ENOUGH else 0

    shown = [f"{_shown(each.value, redact)} ({each.rows:,})" for each in sorted(values, key=rank)[:limit]]
    if len(values) > MAX_READ:
        shown.append("and many more")
    elif len(values) > limit:
        shown.append(f"and {len(values) - limit} more")
    return ", ".join(shown)


async def nearest(
    client: Client, table: Table, filter_: Filter, commonest: Sequence[ValueCount], redact: Callable[[str], str]
) -> str:
    """Lists the values nearest to a filter's. Unless `commonest` has all of them, it asks the tenant for others."""
    owner, field = stored_in(table, table.field(filter_.field))
    values = [each.value for each in commonest]
    if len(values) > MAX_READ and kind_of(field.data_type) is Kind.TEXT:
        values += await _near_texts(client, owner, field, _wanted(filter_)[0])
    values.sort(key=lambda value: -_nearness(value, filter_))
    return ", ".join(list(dict.fromkeys(_shown(value, redact) for value in values))[:MAX_NEAREST])


async def _near_texts(client: Client, table: Table, field: Field, text: str) -> list[Any]:
    values = []
    for select in (near_values.alike, near_values.holding, near_values.before, near_values.after):
        rows = await client.page(select(table, field, text), take=FEW, fields=[field.name])
        values += [member(row, field.name) for row in rows]
    return values


def _wanted(filter_: Filter) -> list[str]:
    return [str(value) for value in filter_.values if value is not None]


def _nearness(value: Any, filter_: Filter) -> float:
    """Scores a value from 0 to 1 by how like one of the filter's it is, whatever its case and the spaces around it."""
    if value is None:
        return 0
    text = str(value)[: 10 * _MAX_LENGTH].strip().casefold()
    best = 0.0
    for each in _wanted(filter_):
        wanted = each[: 10 * _MAX_LENGTH].strip().casefold()
        score = (OSA.normalized_similarity(wanted, text) + fuzz.ratio(wanted, text) / 100) / 2
        if _PADDING.sub("", wanted) == _PADDING.sub("", text):
            score = 1
        elif wanted in text:
            # A part of a code is nearer to it than a code with another digit is.
            score = max(score, 0.95 + 0.05 * score)
        best = max(best, score)
    return best


def _shown(value: Any, redact: Callable[[str], str]) -> str:
    """Writes a value as JSON, in which a trailing space shows. A secret goes before the cut could leave half of it."""
    if isinstance(value, str):
        value = clip(redact(value), _MAX_LENGTH)
    return compact(value)
