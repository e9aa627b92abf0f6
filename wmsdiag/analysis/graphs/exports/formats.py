"""Each format: how much of a graph it takes, and what writes it."""

from collections.abc import Callable

from wmsdiag.analysis.graphs.exports import data, mermaid, picture
from wmsdiag.analysis.graphs.exports.document import Document, Files
from wmsdiag.analysis.graphs.exports.selection import for_people, for_programs

FORMATS: dict[str, tuple[Callable[[Document], Document], Callable[[Document], Files]]] = {
    "html": (for_people, picture.as_html),
    "mermaid": (for_people, mermaid.as_mermaid),
    "json": (for_programs, data.as_json),
    "csv": (for_programs, data.as_csv),
    "d3": (for_programs, data.as_d3),
    "graphml": (for_programs, data.as_graphml),
    "parquet": (for_programs, data.as_parquet),
}
