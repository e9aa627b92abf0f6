"""A Mermaid flowchart, for a ticket or a wiki."""

import re

from wmsdiag.analysis.graphs.exports.document import Document, Files, encoded
from wmsdiag.base.jsontext import clip, printable

# Mermaid reads markup, Markdown, maths, directives and even `direction TB` inside a quoted label.
_SPECIAL = re.compile(r"[^\w ,./()-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |^ | $|^-|(?<=\d)[.)](?= )")
_MAX_NAME = 80


def as_mermaid(document: Document) -> Files:
    """Ids are numbers, so that no name is taken for a keyword. The notes are a box, which shows where it is drawn."""
    ids = {node.id: f"n{number}" for number, node in enumerate(document.nodes)}
    about = "<br>".join(map(_text, [document.title, *document.notes]))
    lines = ["flowchart LR", f'    about["{about}"]', "    style about text-align:left,stroke-dasharray:4"]
    for node in document.nodes:
        label = _text(clip(node.name, _MAX_NAME))
        if not document.is_flow:
            label += f"<br><small>{_text(node.type)}</small>"
        lines.append(f'    {ids[node.id]}["{label}"]')
    for edge in document.edges:
        arrow = "-->"
        if document.is_flow:
            arrow = f"-->|{edge.count}|"
        elif edge.is_doubtful:
            arrow = "-.->"
        lines.append(f"    {ids[edge.source]} {arrow} {ids[edge.target]}")
    if document.centre is not None:
        lines.append(f"    style {ids[document.centre]} stroke-width:4px")
    return {".mmd": encoded("\n".join(lines) + "\n")}


def _text(text: str) -> str:
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", printable(text) or " ")
