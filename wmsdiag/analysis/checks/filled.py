"""Tells the values and rows that count from those that only stand for "none"."""

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.linq import build
from wmsdiag.linq.build import Filter, Not
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER, Field, Table
from wmsdiag.wms.relations import fits, link_kind, placeholders
from wmsdiag.wms.relations.words import DELETED, terms_of


def is_set(table: Table, field: Field) -> str:
    """Writes the test that a field of `x` is not null, an empty text, the GUID of all zeros, 0 or -1."""
    unset: list[object] = [None]
    if link_kind(field) is Kind.TEXT:
        unset.append("")
    elif link_kind(field) is Kind.GUID:
        unset = placeholders(field)
    elif link_kind(field) is Kind.INTEGER:
        unset += [each for each in placeholders(field) if fits(field, each)]
    return build.all_of(table, [Filter(field=field.name, op="ne", value=each) for each in unset])


def is_in_use(inspection: Inspection) -> list[str]:
    """Writes the tests that a row `x` is not marked as deleted. Such a row may well dangle, or have its code reused."""
    tests = []
    for field in inspection.table.fields:
        terms = set(terms_of(field.name)) - {"is", "es", "est", "esta", "flag"}
        is_flag = kind_of(field.data_type) is Kind.BOOLEAN and IDENTIFIER.fullmatch(field.name)
        if is_flag and terms and terms <= DELETED:
            tests.append(build.all_of(inspection.table, [Not([Filter(field=field.name, value=True)])]))
    return tests
