"""Lists the formats. Each has a function that chooses a part of the graph, and one that writes that part."""

from collections.abc import Callable

from wmsdiag.analysis.graphs.exports import data, mermaid, picture
from wmsdiag.analysis.graphs.exports.document import Export, Files
from wmsdiag.analysis.graphs.exports.selection import for_people, for_programs

FORMATS: dict[str, tuple[Callable[[Export], Export], Callable[[Export], Files]]] = {
    "html": (for_people, picture.as_html),
    "mermaid": (for_people, mermaid.as_mermaid),
    "json": (for_programs, data.as_json),
    "csv": (for_programs, data.as_csv),
    "d3": (for_programs, data.as_d3),
    "graphml": (for_programs, data.as_graphml),
    "parquet": (for_programs, data.as_parquet),
}
# The formats whose bytes differ between machines. A picture's layout rests on the platform's floating-point
# functions, and a Parquet file names the version of the library that wrote it.
VARYING = frozenset(("html", "parquet"))
