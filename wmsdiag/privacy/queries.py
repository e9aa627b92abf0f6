"""What the policy needs to know of a C# expression: which tables it reads, and where its columns come from."""

import re
from collections.abc import Iterable

from wmsdiag.linq.origins import origins
from wmsdiag.linq.syntax import CSharpSyntaxError
from wmsdiag.privacy.patterns import Tables

_TABLE = re.compile(r"\bContext\s*\.\s*@?(\w+)")
_MEMBER = re.compile(r"\.\s*@?(\w+)")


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
    return behind
