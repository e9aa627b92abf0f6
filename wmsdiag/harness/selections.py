"""Tells which rows a request selects, whatever their order, their columns and the page that it asks for."""

from dataclasses import dataclass

from wmsdiag.linq import subset, syntax, tree
from wmsdiag.linq.normal_form import normalised
from wmsdiag.recording.interactions import Request
from wmsdiag.recording.meaning import meaning_of, query_of
from wmsdiag.wms.contract import Contract

_PAGING_AND_ORDER = (*subset.ORDERINGS, "Skip", "Take", "ToList", "ToArray")
_COUNTS = ("Count", "LongCount")


@dataclass(frozen=True)
class Selection:
    """The rows of a table or a list that meet some conditions."""

    # The table, and the calls on it that are neither conditions nor paging. For another list, its request.
    source: tuple[str, ...]
    conditions: frozenset[str] = frozenset()

    def includes(self, other: "Selection") -> bool:
        """True if this has rows whenever `other` has."""
        return self.source == other.source and self.conditions <= other.conditions


def selection_of(request: Request, contract: Contract) -> Selection:
    """A request that cannot be understood selects only what the very same request does."""
    meaning = meaning_of(request, contract)
    if meaning is None:
        return Selection((request.key,))
    if request.endpoint not in ("query", "scalar"):
        return Selection(meaning.subject)
    expression, _ = query_of(request, contract[request.endpoint])
    table, calls = tree.chain(tree.unbracketed(syntax.parse(expression.strip())))
    others = []
    conditions = set()
    for call in calls:
        if call.method in ("Where", *_COUNTS):
            for argument in call.arguments:
                conditions.update(_conditions(argument))
        elif call.method not in _PAGING_AND_ORDER:
            others.append(call)
    # A last Select only chooses the columns.
    if others and others[-1].method == "Select":
        others.pop()
    source = [str(table)]
    for call in others:
        arguments = ", ".join(map(str, call.arguments))
        source.append(normalised(f"rows.{call.method}({arguments})").rows)
    return Selection(tuple(source), frozenset(conditions))


def _conditions(predicate: tree.Expression) -> list[str]:
    """The parts of a predicate that must all hold, each in normal form."""
    if not isinstance(predicate, tree.Lambda):
        return [str(predicate)]
    body = tree.unbracketed(predicate.body)
    terms = [body]
    if isinstance(body, tree.Binary) and body.operator == "&&":
        terms = list(body.terms)
    parameters = ", ".join(f"@{name}" for name in predicate.parameters)
    return [normalised(f"({parameters}) => {term}").rows for term in terms]
