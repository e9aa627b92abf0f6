"""Tells the values and rows that count from those that only stand for "none"."""

from wmsdiag.analysis.checks.inspection import Inspection
from wmsdiag.linq import build, literals
from wmsdiag.linq.build import Filter, Not
from wmsdiag.linq.literals import Kind, kind_of
from wmsdiag.linq.tables import IDENTIFIER
from wmsdiag.wms.relations.words import DELETED, terms_of

# What people and programs write where they have no code.
_NO_CODE = "-1 ? . * n/a na n/d s/n none null tbd unknown ninguno aucun inconnu"


def is_no_placeholder(text: str) -> str:
    """Writes the test that a text, which is in lower case and has no spaces around it, is no word for "none"."""
    listed = ", ".join(map(literals.string, _NO_CODE.split()))
    return f"!new[] {{ {listed} }}.Contains({text})"


def is_not_zeros(text: str) -> str:
    """Writes the test that a text has more than zeros, hyphens and spaces, of which an empty GUID has no more."""
    return f'{text}.Replace("0", "").Replace("-", "").Trim() != ""'


def is_in_use(inspection: Inspection) -> list[str]:
    """Writes the tests that a row `x` is not marked as deleted. Such a row may well dangle, or have its code reused."""
    tests = []
    for field in inspection.table.fields:
        terms = set(terms_of(field.name)) - {"is", "es", "est", "esta", "flag"}
        is_flag = kind_of(field.data_type) is Kind.BOOLEAN and IDENTIFIER.fullmatch(field.name)
        if is_flag and terms and terms <= DELETED:
            tests.append(build.all_of(inspection.table, [Not([Filter(field=field.name, value=True)])]))
    return tests
