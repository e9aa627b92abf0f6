"""Writes the formats that other programs read: JSON, D3, CSV, GraphML and Parquet."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree import ElementTree

from wmsdiag.analysis.graphs.exports.document import EdgeRow, Export, Files, NodeRow, encoded
from wmsdiag.base.errors import ToolError
from wmsdiag.base.jsontext import pretty, printable

PARQUET_REQUIREMENT = "arro3-io>=0.9"
# A spreadsheet that expects semicolons starts a cell after each, and after a line break, whatever the quotes say.
_FORMULA = re.compile(r"""(^|[;\n])(?=[\s"]*[-=+@'\uff1d\uff0b\uff0d\uff20])""")
_GRAPHML_KEYS = {
    "graph": {"title": "string", "notes": "string"},
    "node": {"label": "string", "type": "string"},
    "edge": {"weight": "double", "count": "long", "confidence": "double"},
}


def as_json(export: Export) -> Files:
    return {".json": _node_link(export, "edges")}


def as_d3(export: Export) -> Files:
    return {".d3.json": _node_link(export, "links")}


def _node_link(export: Export, edges_key: str) -> bytes:
    content = {
        "directed": True,
        "multigraph": False,
        "graph": {"title": export.title, "notes": export.notes},
        "nodes": [node._asdict() for node in export.nodes],
        edges_key: [edge._asdict() for edge in export.edges],
    }
    return encoded(pretty(content))


def as_csv(export: Export) -> Files:
    """Writes the two tables that Gephi imports. To Gephi, `Type` is an edge's direction, so a node's type is `Kind`."""
    edges = [(edge.source, edge.target, "Directed", edge.weight, edge.count, edge.confidence) for edge in export.edges]
    return {
        ".nodes.csv": _csv(("Id", "Label", "Kind"), export.nodes),
        ".edges.csv": _csv(("Source", "Target", "Type", "Weight", "Count", "Confidence"), edges),
    }


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(header)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([_cell(value) for value in row])
    return encoded(text.getvalue())


def _cell(value: object) -> object:
    """Puts an apostrophe before what a spreadsheet would run, and before an apostrophe, so that ids stay distinct."""
    if not isinstance(value, str):
        return value
    return _FORMULA.sub(r"\1'", printable(value))


def as_graphml(export: Export) -> Files:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, keys in _GRAPHML_KEYS.items():
        for name, kind in keys.items():
            ElementTree.SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})

    def add(parent: ElementTree.Element, tag: str, values: Iterable[object], **attributes: str) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag, attributes)
        for key, value in zip(_GRAPHML_KEYS[tag], values, strict=True):
            # XML has no way to write most control characters.
            ElementTree.SubElement(element, "data", key=key).text = printable(str(value))
        return element

    graph = add(root, "graph", (export.title, "\n".join(export.notes)), edgedefault="directed")
    for node in export.nodes:
        add(graph, "node", (node.name, node.type), id=node.id)
    for edge in export.edges:
        add(graph, "edge", (edge.weight, edge.count, edge.confidence), source=edge.source, target=edge.target)
    ElementTree.indent(root)
    return {".graphml": ElementTree.tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"}


def as_parquet(export: Export) -> Files:
    try:
        from arro3.core import Array, DataType, Table
        from arro3.io import write_parquet
    except ImportError:
        raise ToolError(
            "invalid_configuration",
            'Parquet needs wmsdiag\'s `parquet` extra. In a checkout, run `pip install ".[parquet]"`. Otherwise '
            f'install its one package: `"{sys.executable}" -m pip install "{PARQUET_REQUIREMENT}"`. '
            "The format csv needs nothing.",
        ) from None

    types = {str: DataType.string(), int: DataType.int64(), float: DataType.float64()}
    metadata = {"title": printable(export.title), "notes": printable("\n".join(export.notes))}

    def parquet(rows: Sequence[NodeRow | EdgeRow], fields: dict[str, type]) -> bytes:
        columns: dict[str, Any] = {}
        for name, kind in fields.items():
            values = [getattr(row, name) for row in rows]
            if kind is str:
                values = [encoded(value).decode() for value in values]
            columns[name] = Array(values, types[kind])
        file = io.BytesIO()
        write_parquet(Table.from_pydict(columns, metadata=metadata), file, key_value_metadata=metadata)
        return file.getvalue()

    return {
        ".nodes.parquet": parquet(export.nodes, NodeRow.__annotations__),
        ".edges.parquet": parquet(export.edges, EdgeRow.__annotations__),
    }
