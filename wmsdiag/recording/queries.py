"""Takes a recorded query apart: its table, its conditions, its order, and what it does after those."""

from dataclasses import dataclass

from wmsdiag.linq import literals, subset, syntax, tree
from wmsdiag.linq.normal_form import normalised
from wmsdiag.recording.interactions import Request
from wmsdiag.recording.meaning import query_of
from wmsdiag.wms.contract import Contract

QUERIES = ("query", "scalar")
COUNTS = ("Count", "LongCount")


@dataclass(frozen=True)
class Term:
    """An expression about one row, such as a condition or a sort key."""

    # What the expression calls the row.
    row: str
    body: tree.Expression

    def __str__(self) -> str:
        return f"{literals.name(self.row)} => {self.body}"

    @property
    def fields(self) -> list[str]:
        """The fields of the row that it reads."""
        names = [self.field_in(node) for node in self.body.walk()]
        return list(dict.fromkeys(filter(None, names)))

    def field_in(self, node: tree.Expression) -> str | None:
        """Returns `A` if the node is the row's plain field `A`."""
        match tree.unbracketed(node):
            case tree.Member(tree.Name(owner), name) if owner == self.row:
                return name
        return None


@dataclass(frozen=True)
class TableQuery:
    """A query that starts at one table and reads no other."""

    table: str
    # The arguments of its Where calls, as they are written.
    filters: list[Term]
    # The keys by which it first sorts those rows, each with True if it is descending.
    order: list[tuple[Term, bool]]
    # The calls that follow. A count's own condition is among `filters`.
    rest: list[tree.MethodCall]

    @property
    def conditions(self) -> list[Term]:
        """What each row that it reads must meet."""
        return [Term(each.row, operand) for each in self.filters for operand in terms_of(each.body, "&&")]

    @property
    def is_count(self) -> bool:
        return len(self.rest) == 1 and self.rest[0].method in COUNTS

    @property
    def projection(self) -> Term | None:
        """What its Select makes of a row, if that comes right after the conditions and the order."""
        if self.rest and self.rest[0].method == "Select":
            return term_of(self.rest[0])
        return None

    @property
    def lists_rows(self) -> bool:
        """True if its answer is a page of the rows that meet its conditions, or of their projections."""
        paging = self.rest[1:] if self.projection else self.rest
        for call in paging:
            if call.method not in ("Skip", "Take") or not all(isinstance(each, tree.Number) for each in call.arguments):
                return False
        return True

    def reads_within(self, other: "TableQuery") -> bool:
        """True if every row that this reads meets the conditions of `other`."""
        own = {normalised(str(each)).rows for each in self.conditions}
        return self.table == other.table and all(normalised(str(each)).rows in own for each in other.conditions)


def tables_of(request: Request, contract: Contract) -> list[str]:
    """The tables that a request reads, if it is a query."""
    root = _parsed(request, contract)
    return tree.table_names(root) if root else []


def has_where(request: Request, contract: Contract) -> bool:
    """True if a request is a query that calls Where at any place."""
    root = _parsed(request, contract)
    return root is not None and any(
        isinstance(each, tree.MethodCall) and each.method == "Where" for each in root.walk()
    )


def table_query(request: Request, contract: Contract) -> TableQuery | None:
    """Returns None for any other request, and for a query that joins or has a subquery."""
    root = _parsed(request, contract)
    if root is None or sum(tree.table_name(node) is not None for node in root.walk()) != 1:
        return None
    start, calls = tree.chain(tree.unbracketed(root))
    table = tree.table_name(start)
    if table is None:
        return None
    filters: list[Term] = []
    order: list[tuple[Term, bool]] = []
    while calls and (term := term_of(calls[0])):
        method = calls[0].method
        if method in ("Where", *COUNTS):
            filters.append(term)
        elif method in subset.ORDERINGS:
            earlier = order if method.startswith("ThenBy") else []
            order = [*earlier, (term, method.endswith("Descending"))]
        if method != "Where" and method not in subset.ORDERINGS:
            break
        calls = calls[1:]
    return TableQuery(table, filters, order, calls)


def term_of(call: tree.MethodCall) -> Term | None:
    """Returns the only argument of a call, if that is a function of one row."""
    match call.arguments:
        case [tree.Lambda([row], body)]:
            return Term(row, tree.unbracketed(body))
    return None


def terms_of(node: tree.Expression, operator: str) -> list[tree.Expression]:
    """The operands of a chain of `&&` or of `||`. Any other node is its own only operand."""
    if isinstance(node, tree.Binary) and node.operator == operator:
        return node.terms
    return [node]


def _parsed(request: Request, contract: Contract) -> tree.Expression | None:
    if request.endpoint not in QUERIES:
        return None
    expression, _ = query_of(request, contract[request.endpoint])
    try:
        return syntax.parse(expression.strip())
    except (syntax.CSharpSyntaxError, RecursionError):
        return None
