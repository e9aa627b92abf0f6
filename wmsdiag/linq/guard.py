"""Decides whether an expression that a caller wrote may be sent. The WMS would run whatever it is given."""

import re
from collections.abc import Callable, Sequence

from wmsdiag.linq import check, cost, refusals, syntax
from wmsdiag.linq.tree import Expression, unbracketed

MAX_CHARACTERS = 10_000

# Left in, a closing ToList() would load the whole table before the row cap applies.
_DROPPED_ENDING = re.compile(r"(\.To(List|Array)\(\))?;?$")
# Each pass raises `unsafe_expression`, and relies on those before it.
_READ_ONLY_PASSES = (check.stays_in_subset, check.starts_at_a_table)
_ALL_PASSES = (*_READ_ONLY_PASSES, cost.stays_affordable)


def checked(expression: str) -> Expression:
    """Returns the tree of an expression that is read-only and affordable. Raises `unsafe_expression` for any other."""
    return _run(_ALL_PASSES, expression)


def check_read_only(expression: str) -> None:
    """Raises `unsafe_expression` unless the expression is read-only, whatever it costs."""
    _run(_READ_ONLY_PASSES, expression)


def _run(passes: Sequence[Callable[[Expression], None]], expression: str) -> Expression:
    expression = _DROPPED_ENDING.sub("", expression.strip())
    if len(expression) > MAX_CHARACTERS:
        raise refusals.unsafe(f"it has {len(expression):,} characters and the limit is {MAX_CHARACTERS:,}")
    try:
        # This bounds the depth of the tree, so the passes can be recursive.
        root = unbracketed(syntax.parse_strictly(expression))
    except syntax.CSharpSyntaxError as error:
        raise refusals.unsafe(str(error)) from None
    for check_tree in passes:
        check_tree(root)
    return root
