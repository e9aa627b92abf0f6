"""Runs an expression over the tenant's entities. Whatever goes wrong is a DotNetError."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

from wmsdiag.demo import faults
from wmsdiag.demo.csharp.compiler import Compiler
from wmsdiag.demo.csharp.types import Code
from wmsdiag.demo.csharp.values import export
from wmsdiag.demo.model import StoredTable
from wmsdiag.linq import syntax


def rows(expression: str, entities: Mapping[str, StoredTable], page: slice) -> list[Any]:
    """One page of the result. A single value counts as one row, and null as none."""
    code = _compile(expression, entities)
    with _running():
        result = code.run({})
        if result is None:
            result = []
        elif code.type.element is None:
            result = [result]
        return [export(code.type.element or code.type, row) for row in islice(result, page.start, page.stop)]


def scalar(expression: str, entities: Mapping[str, StoredTable]) -> Any:
    code = _compile(expression, entities)
    if code.type.element:
        raise faults.no_conversion(code.type, "ValueType")
    with _running():
        return export(code.type, code.run({}))


def _compile(expression: str, entities: Mapping[str, StoredTable]) -> Code:
    try:
        return Compiler(entities, {}).compile(syntax.parse(expression))
    except RecursionError:
        raise faults.CompileError("Une expression est trop longue ou complexe à compiler") from None
    except (ValueError, ArithmeticError):
        raise faults.CompileError("Erreur de syntaxe, expression non valide") from None


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, RecursionError):
        raise faults.DotNetError("OverflowException", "L'opération a provoqué un dépassement de capacité.") from None
    except ValueError:
        raise faults.DotNetError("FormatException", "Le format de la chaîne d'entrée est incorrect.") from None
    except TypeError:  # only a null sequence gets past the type check
        raise faults.null_reference() from None
