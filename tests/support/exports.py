"""Reads each format of export_graph back, with none of the code that wrote it."""

import csv
import json
import re
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

import networkx
from pyarrow import parquet


@dataclass
class Read:
    names: list[str]
    # The count of each edge, by the names of its ends.
    edges: dict[tuple[str, str], int]
    notes: str


def _from_networkx(graph, label):
    assert graph.is_directed()
    names = dict(graph.nodes(data=label))
    edges = {(names[source], names[target]): count for source, target, count in graph.edges(data="count")}
    return Read(list(names.values()), edges, str(graph.graph["notes"]))


def _node_link(key):
    return lambda path: _from_networkx(networkx.node_link_graph(json.loads(path.read_bytes()), edges=key), "name")


def _csv(*paths):
    nodes, edges = (list(csv.DictReader(path.read_bytes().decode().splitlines(keepends=True))) for path in paths)
    names = {row["Id"]: row["Label"] for row in nodes}
    assert all(row["Type"] == "Directed" for row in edges)
    return Read(list(names.values()), {(names[e["Source"]], names[e["Target"]]): int(e["Count"]) for e in edges}, "")


def _parquet(*paths):
    nodes, edges = map(parquet.read_table, paths)
    names = {row["id"]: row["name"] for row in nodes.to_pylist()}
    counts = {(names[row["source"]], names[row["target"]]): row["count"] for row in edges.to_pylist()}
    return Read(list(names.values()), counts, edges.schema.metadata[b"notes"].decode())


def _mermaid(path):
    """Takes only the few statements that are known to parse, with no character in a label that Mermaid acts on."""
    first, *lines = path.read_text(encoding="utf-8").splitlines()
    assert first == "flowchart LR"
    labels, edges = {}, {}
    for line in lines:
        if node := re.fullmatch(r' +(\w+)\["((?:[\w ,./()-]|#\d+;|<br>)+)(?:<br><small>\w+</small>)?"\]', line):
            assert not re.search(r"direction\s", line)
            labels[node[1]] = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), node[2])
        elif edge := re.fullmatch(r" +(n\d+) -\.?->(?:\|(\d+)\|)? (n\d+)", line):
            edges[labels[edge[1]], labels[edge[3]]] = int(edge[2] or 0)
        else:
            assert re.fullmatch(r" +style \w+ [\w:,-]+", line)
    notes = labels.pop("about")
    return Read(list(labels.values()), edges, notes)


class Page(HTMLParser):
    """Each element as its tag, its attributes, its parent's attributes and the pieces of its own text."""

    def __init__(self, path):
        super().__init__()
        self.elements, self._open = [], [("", {}, {}, [])]
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append(element := (tag, dict(attributes), self._open[-1][1], []))
        if tag != "meta":
            self._open.append(element)

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        self._open[-1][3].append(data)

    def texts(self, tag, inside=""):
        """Of the elements whose parent's class starts with `inside`."""
        found = (each for each in self.elements if each[0] == tag and each[2].get("class", "").startswith(inside))
        return ["".join(each[3]) for each in found]


def _html(path):
    page = Page(path)
    rows = zip(*[iter(page.texts("td"))] * len(page.texts("th")), strict=True)
    edges = {(row[0], row[1]): int(row[2]) for row in rows}
    return Read(page.texts("text", "node"), edges, "\n".join(page.texts("li", "notes")))


READERS = {
    "json": _node_link("edges"),
    "d3": _node_link("links"),
    "graphml": lambda path: _from_networkx(networkx.read_graphml(path), "label"),
    "csv": _csv,
    "parquet": _parquet,
    "mermaid": _mermaid,
    "html": _html,
}


def exported(tools, format_, **arguments):
    result = tools.ok("export_graph", format=format_, **arguments)
    read = READERS[format_](*map(Path, result["paths"]))
    assert (result["nodes"], result["edges"]) == (len(read.names), len(read.edges))
    return read
