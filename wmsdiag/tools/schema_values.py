"""The commonest values of an entity's fields, as get_entity_schema shows them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from wmsdiag.base.calls import Gap, current_call, side_by_side
from wmsdiag.base.errors import RequestError
from wmsdiag.base.jsontext import Object, clip
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.privacy.names import names_a_secret
from wmsdiag.privacy.secret_fields import is_value_key
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.client import Client
from wmsdiag.wms.network import MAX_AT_ONCE, is_refusal
from wmsdiag.wms.relations import codes_of, words
from wmsdiag.wms.statistics import Commonest, commonest_values

# A field with more values than this has not "few".
FEW = 20
# Each takes one query, which groups the whole table.
MAX_COUNTED = 16
_LONG_TEXT = 255
_COUNTED_KINDS = (Kind.OTHER, Kind.BOOLEAN, Kind.TEXT, Kind.INTEGER)
_LISTS_OF_VALUES = words.TYPE | words.SCOPE | {"status", "state", "estado", "statut", "etat", "zustand", "stato"}


class Statistics(NamedTuple):
    """What the tenant has counted."""

    # None if the count failed.
    rows: int | None
    # For each field that has few values: all of them, the commonest first.
    values: dict[Field, list[Object]]
    # The fields that may have few, and were not counted.
    not_counted: list[str]


async def statistics_of(client: Client, entity: Entity, table: Table, fields: Sequence[Field]) -> Statistics:
    """Counts the rows, and the values of those of the fields that are likeliest to have few. A failure is a gap."""
    own = [*build.key_of(table)[-1:], *codes_of(entity, table)[:1]]
    candidates = sorted((each for each in fields if each not in own and _may_have_few(each)), key=_unlikeliness)
    try:
        rows = await client.scalar(build.count(table, []))
    except RequestError as error:
        _report("The rows", error)
        return Statistics(None, {}, [field.name for field in candidates])
    if not rows:
        return Statistics(rows, {}, [])
    counted = await _count_values(client, table, candidates[:MAX_COUNTED])
    if len(candidates) > MAX_COUNTED:
        _add_gap(
            f"The values of only {MAX_COUNTED} fields were counted. For others, use count_wms_entities and group_by."
        )
    values = {}
    for field, commonest in counted.items():
        if len(commonest.values) <= FEW:
            values[field] = [{"value": value, "count": count} for value, count in commonest.values]
    return Statistics(rows, values, [field.name for field in candidates if field not in counted])


async def _count_values(client: Client, table: Table, fields: Sequence[Field]) -> dict[Field, Commonest]:
    """Leaves out a field that the tenant cannot group by, such as a computed one. A timeout ends the counting."""
    counted = {}
    for start in range(0, len(fields), MAX_AT_ONCE):
        batch = fields[start : start + MAX_AT_ONCE]
        answers = await side_by_side(partial(_commonest, client, table, field) for field in batch)
        for field, answer in zip(batch, answers, strict=True):
            if isinstance(answer, Commonest):
                counted[field] = answer
        if any(isinstance(answer, RequestError) and not is_refusal(answer) for answer in answers):
            break
    return counted


async def _commonest(client: Client, table: Table, field: Field) -> Commonest | RequestError:
    try:
        return await commonest_values(client, table, field, take=FEW + 1)
    except RequestError as error:
        _report(f"The values of {field.name}", error)
        return error


def _report(what: str, error: RequestError) -> None:
    if error.endpoint == "token":
        raise error
    _add_gap(f"{what} could not be counted: {clip(error.message, 160)}")


def _add_gap(text: str) -> None:
    current_call.get().add_gap(Gap("values_not_counted", text, keeps_total=True))


def _may_have_few(field: Field) -> bool:
    is_long = (field.length or 0) > _LONG_TEXT and _LISTS_OF_VALUES.isdisjoint(words.terms_of(field.name))
    # Only its name tells whether a setting's value is a secret, so a list of values alone could not be redacted.
    is_private = names_a_secret(field.name) or is_value_key(field.name)
    if is_long or is_private or not IDENTIFIER.fullmatch(field.name):
        return False
    return kind_of(field.data_type) in _COUNTED_KINDS


def _unlikeliness(field: Field) -> tuple[bool, int]:
    kind = kind_of(field.data_type)
    is_list = kind is Kind.OTHER or not _LISTS_OF_VALUES.isdisjoint(words.terms_of(field.name))
    return not is_list, _COUNTED_KINDS.index(kind)
