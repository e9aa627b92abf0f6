"""Which fields a code can be in, and when two codes or two rows are the same."""

from typing import Any

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import Object, compact, member
from wmsdiag.linq import build
from wmsdiag.linq.literals import Kind, kind_of, literal
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import codes_of, key_of

_EMPTY_GUID = "00000000-0000-0000-0000-000000000000"


def identifying_fields(entity: Entity, table: Table, code: str, *, is_named: bool) -> list[Field]:
    """Returns the fields in which the code would identify a row of this entity, rather than point to another."""
    fields = codes_of(entity, table)
    key = key_of(entity, table)
    # A small number is a key in every table, so it is taken for one only in the entity that was named.
    if key and key not in fields and (is_named or kind_of(key.data_type) is Kind.GUID):
        fields.append(key)
    return [field for field in fields if fits(field, code)]


def holding_fields(table: Table, code: str) -> list[Field]:
    """Returns every text or GUID field that could hold the code."""
    fields = [field for field in table.fields if kind_of(field.data_type) in (Kind.TEXT, Kind.GUID)]
    return [field for field in fields if IDENTIFIER.fullmatch(field.name) and fits(field, code)]


def fits(field: Field, value: Any) -> bool:
    """Returns True if a value is not empty and has a type that the field can hold."""
    if value in (None, "", _EMPTY_GUID):
        return False
    try:
        literal(field, kind_of(field.data_type), value)
    except ToolError:
        return False
    return True


def same(one: Any, other: Any) -> bool:
    """Compares two values as a database may, ignoring case, trailing spaces and how a GUID is spelt."""
    return one is not None and _comparable(one) == _comparable(other)


def identity(table: Table, row: Object) -> str:
    """Returns a text that tells a row from the others of its table: its key, or else the whole row."""
    key = [member(row, field.name) for field in build.key_of(table)]
    if key and None not in key:
        return compact(key)
    return compact(row)


def _comparable(value: Any) -> str:
    text = str(value).rstrip().casefold()
    if guid := build.as_guid(text):
        return guid.replace("-", "")
    return text
