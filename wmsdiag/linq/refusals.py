"""Why an expression costs too much, and the form to use instead."""

from tree_sitter import Node

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.linq import check
from wmsdiag.linq.syntax import part, text

WHOLE_GROUPS = (
    "a group holds all its rows, past the row cap; follow GroupBy with .Select(g => new { g.Key, N = g.Count() })"
)
ROWS_IN_A_ROW = (
    "a group or sequence inside the result holds all its rows, past the row cap; aggregate it, as in "
    ".Select(g => new { g.Key, N = g.Count() }), or list its rows, as in .SelectMany(g => g.Take(3))"
)
ROWS_AS_TEXT = "puts a whole sequence into one text; list its rows instead, as in .SelectMany(g => g.Take(3))"
CROSS_JOIN = (
    "pairs every row with every other; match them by a key, as in "
    ".Join(Context.B, a => a.BId, b => b.Id, (a, b) => new { a.Code, b.Name }), or cut one side with .Take(10)"
)
NESTED_SCANS = (
    "is read again for every combination of the rows around it; match it by a key, as in "
    "Context.B.Any(b => b.Id == a.BId), or run it as a query of its own"
)
LONG_TEXT = "can build a huge value; select the plain fields, as in x => new { x.A, x.B }, and rework them afterwards"
FORMAT = 'needs a literal format with a precision under 100, as in ToString("D8")'


def of(node: Node, reason: str) -> ToolError:
    """The error that quotes the part of the expression at fault."""
    written = text(node)
    if len(check.chain(node)) > 1:
        written = check.method_name(node) + text(part(node, "arguments"))
    return check.unsafe(f"`{clip(written, 80)}` {reason}")
