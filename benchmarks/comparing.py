"""`wmsdiag diff` on two dumps of one table, in the worst case: no id and no timestamp is the same on both sides.

The command also runs both dumps' queries. The cost of a row leaves out a run on 1,000.
"""

from contextlib import closing
from datetime import UTC, datetime
from hashlib import md5
from uuid import UUID

from benchmarks.measuring import WMSDIAG, Row, shown, usage
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import DumpSettings, EntityEntry, Info, Manifest
from wmsdiag.linq.tables import Field

SMALL, LARGE = 100_000, 1_000_000
PRODUCTS = 1000
# One row in so many has another quantity.
CHANGED = 1000


def guid(*parts):
    return str(UUID(bytes=md5(repr(parts).encode(), usedforsecurity=False).digest()))


def entity(name, rows, **types):
    fields = [Field(name="Id", data_type="Guid", is_key=True), Field(name="Code", data_type="String")]
    fields += [Field(name=field, data_type=data_type) for field, data_type in types.items()]
    return EntityEntry(name=name, table_name=f"{name}s", fields=fields, coverage="complete", rows=rows)


def write_dump(path, side, size):
    products = [{"Id": guid(side, "product", number), "Code": f"P-{number}"} for number in range(PRODUCTS)]
    containers = (
        {
            "Id": guid(side, number),
            "Code": f"C-{number:07}",
            "ProductId": products[number % PRODUCTS]["Id"],
            "Quantity": number % 97 + (side if number % CHANGED == 0 else 0),
            "CreatedAt": f"202{side}-03-01T08:00:{number % 60:02}",
        }
        for number in range(size)
    )
    entities = [
        entity("Product", PRODUCTS),
        entity("Container", size, ProductId="Guid", Quantity="Int32", CreatedAt="DateTime"),
    ]
    settings = DumpSettings(application="EasyWMS")
    info = Info(taken_at=datetime.now(UTC), profile="bench", origin="demo", written_by="bench", settings=settings)
    with closing(Draft(path)) as draft:
        for number, (entry, rows) in enumerate(zip(entities, (products, containers), strict=True)):
            table = draft.add_table(number, entry)
            draft.add_rows(table, rows)
            draft.index(table)
        draft.publish(Manifest(info=info, entities=entities), replace=True)


def compare(folder, size):
    """The CPU seconds and the peak megabytes of the whole command."""
    (folder / "dumps").mkdir(exist_ok=True)
    for side, name in enumerate("ab"):
        write_dump(folder / "dumps" / f"{name}.wmsdump", side, size)
    arguments = [*WMSDIAG, "diff", "dump:a", "dump:b", "--entity", "Container"]
    seconds, megabytes, printed = usage(arguments, folder)
    changed = size // CHANGED
    assert f"rows of Container: {changed:,} changed, {size - changed:,} equal" in printed, printed
    return seconds, megabytes


def measure(folder):
    start, _ = compare(folder, CHANGED)
    (small, small_peak), (large, peak) = (compare(folder, size) for size in (SMALL, LARGE))
    ratio = (large - start) / LARGE / ((small - start) / SMALL)
    work = "`diff` of a million rows a side, all with other ids, in CPU time"
    yield Row(work, shown(large), f"100,000 rows: {shown(small)}", f"{ratio:.2f}x a row", "flat", ratio <= 1.25)
    yield Row("Its peak memory", f"{peak:.0f} MB", f"{small_peak:.0f} MB", "", "300 MB", peak <= 300)
