"""Turns a graph into a document, without its secrets and masked values."""

from collections import Counter
from collections.abc import Sequence

from wmsdiag.analysis.graphs.exports.document import Document, EdgeRow, NodeRow
from wmsdiag.analysis.graphs.graph import Graph, Node
from wmsdiag.base.jsontext import printable
from wmsdiag.privacy.foreign_secrets import ForeignSecrets
from wmsdiag.privacy.masking import Masker
from wmsdiag.privacy.pseudonyms import Pseudonyms
from wmsdiag.privacy.secrets import Secrets, is_secret_key

# The type of a flow's nodes, which have none of their own.
_VALUE = "Value"


class Concealer:
    """Hides what a file must not hold: the profile's secrets, other systems' passwords, and masked values."""

    def __init__(self, secrets: Secrets, mask: Sequence[str], flow_fields: Sequence[str]) -> None:
        self._secrets = secrets
        self._foreign = ForeignSecrets()
        self._pseudonyms = Pseudonyms()
        covers = Masker(mask, self._pseudonyms).covers
        # A value may stand at both ends, so one masked field masks all the nodes.
        self.masked_fields = [field for field in flow_fields if covers(field) or is_secret_key(field)]

    def name(self, node: Node) -> str:
        name = self.without_secrets(node.name)
        if self.masked_fields:
            return self._pseudonyms.of(name)
        return name

    def without_secrets(self, text: str) -> str:
        return self._foreign.in_text(self._secrets.redact(text))

    def warning(self, text: str) -> str:
        """A warning may quote a name, or the tenant's error."""
        return self._pseudonyms.in_text(self.without_secrets(text))


def document_of(graph: Graph, centre: Node | None, concealer: Concealer, title: str) -> Document:
    """The whole graph. Of its nodes without an edge, only the centre is kept."""
    nodes, notes = list(graph.nodes), []
    if centre and centre in graph.isolated:
        nodes.append(centre)
        notes.append("The node asked for has no edge in what was read.")
    elif graph.isolated and centre is None:
        notes.append(f"Left out: {len(graph.isolated):,} nodes that have no edge.")
    if concealer.masked_fields:
        fields = " and ".join(concealer.masked_fields)
        notes.append(f"Names are pseudonyms, to mask {fields}. GUIDs and dates are not masked.")
    rows = _node_rows(nodes, concealer)
    edges = [
        EdgeRow(rows[edge.source].id, rows[edge.target].id, round(edge.weight, 6), edge.count, edge.confidence)
        for edge in graph.edges
    ]
    return Document(
        title=f"{title}, around {rows[centre].id}" if centre else title,
        notes=notes,
        # Sorted again, because the order of the real names would give masked ones away.
        nodes=sorted(rows.values()),
        edges=sorted(edges),
        is_flow=graph.kind == "flow",
        centre=rows[centre].id if centre else None,
    )


def _node_rows(nodes: Sequence[Node], concealer: Concealer) -> dict[Node, NodeRow]:
    names = {node: concealer.name(node) for node in nodes}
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
