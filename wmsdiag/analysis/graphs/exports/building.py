"""Turns a graph into a document, without its secrets and masked values."""

from collections import Counter
from collections.abc import Sequence

from wmsdiag.analysis.graphs.exports.document import EdgeRow, Export, NodeRow
from wmsdiag.analysis.graphs.graph import Graph, Node
from wmsdiag.base.jsontext import printable
from wmsdiag.privacy.policy import Policy

# The type of a flow's nodes, which have none of their own.
_VALUE = "Value"


def document_of(graph: Graph, centre: Node | None, policy: Policy, flow_fields: Sequence[str], title: str) -> Export:
    """Returns the whole graph as it may be written. Of its nodes without an edge, only the centre is kept."""
    nodes = list(graph.nodes)
    notes = []
    if centre and centre in graph.isolated:
        nodes.append(centre)
        notes.append("The node asked for has no edge in what was read.")
    elif graph.isolated and centre is None:
        notes.append(f"Left out: {len(graph.isolated):,} nodes that have no edge.")
    names = _private_names(graph, nodes, policy, flow_fields)
    if hidden := sorted(policy.account.masked | policy.account.redacted):
        notes.append(f"Some names are pseudonyms or REDACTED, to hide {', '.join(hidden)}.")
    rows = _node_rows(names)
    edges = [
        EdgeRow(rows[edge.source].id, rows[edge.target].id, round(edge.weight, 6), edge.count, edge.confidence)
        for edge in graph.edges
    ]
    return Export(
        title=f"{title}, around {rows[centre].id}" if centre else title,
        notes=notes,
        # Sorted again, because the order of the real names would give masked ones away.
        nodes=sorted(rows.values()),
        edges=sorted(edges),
        is_flow=graph.kind == "flow",
        centre=rows[centre].id if centre else None,
    )


def _private_names(graph: Graph, nodes: list[Node], policy: Policy, flow_fields: Sequence[str]) -> dict[Node, str]:
    if not flow_fields:
        return {node: policy.without_secrets(node.name) for node in nodes}
    tables = (graph.about["table_name"],)
    # A value may stand at both ends, so one masked field masks all the nodes.
    rows = policy.rows([{"name": node.name} for node in nodes], tables, origins={"name": flow_fields})
    return {node: str(row["name"]) for node, row in zip(nodes, rows, strict=True)}


def _node_rows(names: dict[Node, str]) -> dict[Node, NodeRow]:
    namesakes = Counter(names.values())
    rows: dict[Node, NodeRow] = {}
    taken: set[str] = set()
    for node, name in names.items():
        label = Node(name, node.type).label if namesakes[name] > 1 else name
        label = id_ = printable(label).replace("\n", "\\n")
        # Redaction, or spelling a character out, may make two names alike.
        if id_ in taken:
            number = len(taken)
            while (id_ := f"{label} ({number})") in taken:
                number += 1
        taken.add(id_)
        rows[node] = NodeRow(id_, name, node.type or _VALUE)
    return rows
