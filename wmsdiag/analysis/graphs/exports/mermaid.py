"""Writes a graph as a Mermaid flowchart, for a ticket or a wiki."""

import re

from wmsdiag.analysis.graphs.exports.document import Export, Files, encoded
from wmsdiag.base.jsontext import clip, printable

# Mermaid reads markup, Markdown, maths, directives and even `direction TB` inside a quoted label.
_SPECIAL = re.compile(
    r"""
      [^\w ,./()-]                # Any character that is not known to be harmless.
    | (?<![^\W_])_ | _(?![^\W_])  # An underscore at the edge of a word, which is emphasis.
    | (?<=direction)[ ]           # The space in a direction statement.
    | ^[ ] | [ ]$                 # A space at either end, which is trimmed.
    | ^- | (?<=\d)[.)](?=[ ])     # The marker of a list item.
    """,
    re.VERBOSE,
)
_MAX_NAME = 80


def as_mermaid(export: Export) -> Files:
    """Writes the flowchart. Its notes are in a box, not in a comment, so that they show wherever it is drawn."""
    # The ids are numbers, so that no name is taken for a keyword.
    ids = {node.id: f"n{number}" for number, node in enumerate(export.nodes)}
    about = "<br>".join(map(_text, [export.title, *export.notes]))
    lines = ["flowchart LR", f'    about["{about}"]', "    style about text-align:left,stroke-dasharray:4"]
    for node in export.nodes:
        label = _text(clip(node.name, _MAX_NAME))
        if not export.is_flow:
            label += f"<br><small>{_text(node.type)}</small>"
        lines.append(f'    {ids[node.id]}["{label}"]')
    for edge in export.edges:
        arrow = "-->"
        if export.is_flow:
            arrow = f"-->|{edge.count}|"
        elif edge.is_doubtful:
            arrow = "-.->"
        lines.append(f"    {ids[edge.source]} {arrow} {ids[edge.target]}")
    if export.centre is not None:
        lines.append(f"    style {ids[export.centre]} stroke-width:4px")
    return {".mmd": encoded("\n".join(lines) + "\n")}


def _text(text: str) -> str:
    """Writes each character that Mermaid would act on as its number, such as `#35;`."""
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", printable(text) or " ")
