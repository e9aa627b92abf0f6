"""Lists the small changes that can be made to a file. The mutations are cosmic-ray's."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

# Slips that a person could make. Swaps such as `+` to `<<` nearly always crash, which would flatter the score.
OPERATORS = (
    *(f"ReplaceComparisonOperator_{swap}" for swap in ("Eq_NotEq", "NotEq_Eq", "Is_IsNot", "IsNot_Is")),
    *(f"ReplaceComparisonOperator_{swap}" for swap in ("Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt")),
    *(f"ReplaceComparisonOperator_{swap}" for swap in ("Lt_GtE", "LtE_Gt", "Gt_LtE", "GtE_Lt")),
    *(f"ReplaceBinaryOperator_{swap}" for swap in ("Add_Sub", "Sub_Add", "Mul_FloorDiv", "FloorDiv_Mul")),
    *("ReplaceAndWithOr", "ReplaceOrWithAnd", "ReplaceTrueWithFalse", "ReplaceFalseWithTrue"),
    *("AddNot", "ReplaceUnaryOperator_Delete_Not", "ReplaceUnaryOperator_Delete_USub"),
    "NumberReplacer",
)


@dataclass(frozen=True)
class Mutant:
    """One change to one file."""

    path: Path
    source: str
    line: int
    operator: str
    occurrence: int
    # The lines of the statement that it changes. Python reports no line that holds only a constant as run.
    statement: range

    def changed_source(self) -> str:
        return mutate_code(self.source, OperatorProvider()[self.operator](), self.occurrence)

    def describe(self, root: Path) -> str:
        before = self.source.splitlines()[self.line - 1].strip()
        after = self.changed_source().splitlines()[self.line - 1].strip()
        return f"{self.path.relative_to(root).as_posix()}:{self.line}\n    - {before}\n    + {after}"


def mutants_of(path: Path) -> Iterator[Mutant]:
    source = path.read_text(encoding="utf-8")
    nodes = list(ast_nodes(get_ast(source)))
    statements = _statements(source)
    for name in OPERATORS:
        operator = OperatorProvider()[name]()
        starts = (start for node in nodes for start, _ in operator.mutation_positions(node))
        for occurrence, (line, _) in enumerate(starts):
            yield Mutant(path, source, line, name, occurrence, statements[line])


def _statements(source: str) -> dict[int, range]:
    """Maps each line to the lines of its innermost statement. A block's statement ends where its body starts."""
    statements = {}
    # Outer statements come first, so the inner ones replace them.
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.stmt):
            continue
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        whole = range(first, (node.end_lineno or first) + 1)
        own = whole
        if body := getattr(node, "body", None):
            own = range(first, max(body[0].lineno, node.lineno + 1))
        statements.update(dict.fromkeys(whole, whole))
        statements.update(dict.fromkeys(own, own))
    return statements
