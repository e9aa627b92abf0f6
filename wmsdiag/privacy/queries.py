"""What the policy needs to know of a C# expression: which tables it reads, and where its columns come from."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from wmsdiag.linq.origins import Home, homes, origins
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.privacy.names import names_a_secret
from wmsdiag.privacy.patterns import Tables
from wmsdiag.privacy.secret_fields import is_value_key

_TABLE = re.compile(r"\bContext\s*\.\s*@?(\w+)")
_MEMBER = re.compile(r"\.\s*@?(\w+)")
_ASKED_FOR = re.compile(r'\b(\w*)(?:\.\w+\(\))*\)*(?:\s*==\s*|\.\w+\()"([^"]*)"')


def code_of(expression: str) -> str:
    """Returns the expression without a closing semicolon, which the tools take and the parser does not."""
    return expression.rstrip("; \r\n\t")


def tables_in(expressions: Iterable[str]) -> Tables:
    return tuple(dict.fromkeys(table for expression in expressions for table in _TABLE.findall(expression)))


def origins_in(expressions: Iterable[str]) -> dict[str, set[str]]:
    """Returns the fields behind each name that the expressions give to a value, and under "" those with no name."""
    behind: dict[str, set[str]] = {}
    for expression in expressions:
        try:
            found = origins(code_of(expression))
        except (CSharpSyntaxError, RecursionError):
            found = {"": set(_MEMBER.findall(expression))}
        for name, fields in found.items():
            if fields - {name}:
                behind.setdefault(name, set()).update(fields - {name})
        if setting := _secret_asked_for(expression):
            for name, fields in found.items():
                if any(map(is_value_key, [name, *fields])):
                    behind.setdefault(name, set()).add(setting)
    return behind


def homes_in(expressions: Sequence[str]) -> dict[str, Home]:
    """Returns the tables behind each column of one expression's reply, by the column's name in lower case."""
    found: dict[str, Home] = {}
    if len(expressions) == 1:
        with suppress(CSharpSyntaxError):
            for name, home in homes(code_of(expressions[0])).items():
                # A serializer may change the case of a name, and two that then meet may each be the other.
                other = found.get(name.casefold(), home)
                tables = tuple(sorted({*home.tables, *other.tables}))
                found[name.casefold()] = Home(tables, home.is_row and other.is_row)
    return found


def _secret_asked_for(expression: str) -> str | None:
    """Returns the secret's name in a query such as `Where(s => s.Code == "ERP_PASSWORD").Select(s => s.Value)`."""
    texts_by_field: dict[str, list[str]] = {}
    for field, text in _ASKED_FOR.findall(expression):
        texts_by_field.setdefault(field, []).append(text)
    for texts in texts_by_field.values():
        # Among other settings, each value is told by the name beside it or by its looks.
        if all(map(names_a_secret, texts)):
            return texts[0]
    return None
