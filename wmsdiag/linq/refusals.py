"""The errors of the guard. Each says what is wrong with an expression, and what to write instead."""

from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import clip
from wmsdiag.base.suggest import did_you_mean
from wmsdiag.linq import syntax
from wmsdiag.linq.tree import Expression, MethodCall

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

_ADVICE = (
    "Only a read-only LINQ method chain is sent, such as "
    'Context.Containers.Where(x => x.Code.StartsWith("C")).OrderBy(x => x.Code).'
)


def unsafe(reason: str, suggestions: list[str] | None = None) -> ToolError:
    message = f"The expression was not sent: {reason}.{did_you_mean(suggestions or [])} {_ADVICE}"
    return ToolError("unsafe_expression", message, suggestions or [])


def not_allowed(node: Expression, reason: str = "") -> ToolError:
    """The error for a node outside the read-only subset. With no reason, it names the construct."""
    return unsafe(syntax.not_allowed(str(node), reason or node.spelling.construct))


def too_costly(node: Expression, reason: str) -> ToolError:
    """The error for a node that costs too much. Of a chain, it quotes only the last call."""
    written = str(node)
    if isinstance(node, MethodCall):
        written = node.method + node.argument_list
    return unsafe(f"`{clip(written, 80)}` {reason}")
