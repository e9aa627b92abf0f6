"""The conditions under which the fields of a link are set, for a query to test."""

from wmsdiag.linq.build import Condition, Filter
from wmsdiag.linq.literals import Kind
from wmsdiag.linq.tables import Field
from wmsdiag.wms.relations.model import Relation
from wmsdiag.wms.relations.values import is_empty, link_kind, placeholders


def needed_fields(relation: Relation) -> list[Field]:
    """Returns the fields without which a relation points to nothing. A line's number needs its order."""
    if link_kind(relation.field) is Kind.INTEGER:
        return [pair.field for pair in relation.columns]
    return [relation.field]


def overrules(earlier: Relation, relation: Relation) -> bool:
    """Returns True if a relation counts only where an earlier one of its role is unset, as a code beside a key does."""
    return earlier.type_field is None and needed_fields(earlier) != needed_fields(relation)


def points_somewhere(relation: Relation) -> list[Condition]:
    """Returns the conditions under which a row has all that a relation needs."""
    return [condition for field in needed_fields(relation) for condition in is_set(field)]


def is_set(field: Field) -> list[Condition]:
    return [Filter(field=field.name, op="ne", value=value) for value in is_blank(field).values]


def is_blank(field: Field) -> Filter:
    """Returns the filter for null or blank. Unlike `is_unset`, it takes 0 and -1 for keys."""
    return Filter(field=field.name, value=[value for value in placeholders(field) if is_empty(value)][:2])


def is_unset(field: Field) -> Filter:
    """Returns the filter for every value with which a field may be left unset."""
    return Filter(field=field.name, value=placeholders(field))
