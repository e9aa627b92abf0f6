"""Refuses a table that stands twice in a file, as after a second paste or an export that was appended."""

from itertools import groupby

from wmsdiag.sheets.header import Header
from wmsdiag.sheets.layout import Layout
from wmsdiag.sheets.tables import Row, UnreadableFile


def require_distinct_pages(name: str, header: Header, layout: Layout) -> None:
    """Compares the runs of rows between repeats of the header. A report's pages differ, and a copy does not."""

    def has_quantity(row: Row) -> bool:
        cells = layout.padded(row[1])
        return any(cells[each] != "" for each in layout.values)

    first_lines: dict[int, int] = {}
    rows = filter(has_quantity, header.rows_below())
    for is_header, run in groupby(rows, lambda row: layout.is_header(layout.padded(row[1]))):
        if is_header:
            continue
        page = [(line, hash(tuple(cells))) for line, cells in run]
        contents = tuple(content for _, content in page)
        # Pallets of one item may fill several pages with the same row.
        if len(set(contents)) == 1:
            continue
        line = page[0][0]
        earlier = first_lines.setdefault(hash(contents), line)
        if earlier != line:
            raise UnreadableFile(
                f"The rows of {name} from line {line} repeat those from line {earlier}, so their stock would count "
                "twice. Keep only one copy or, if both are meant, delete the header between them."
            )
