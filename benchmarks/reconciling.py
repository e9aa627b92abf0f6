"""`reconcile_file` on a dump, as a whole command, beside a script that does the same in `sqlite3`."""

import csv
import json
import random
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

from benchmarks.comparing import entity
from benchmarks.measuring import WMSDIAG, Row, shown, usage
from benchmarks.queries import guid
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import CollationEntry, DumpSettings, Info, Manifest
from wmsdiag.engine.collation import USUAL_COLLATIONS

SMALL, LARGE = 50_000, 500_000
PRODUCTS = 5000
# One row in so many has another quantity in the file.
CHANGED = 997
STOCK = {"ProductId": "Guid", "ProductCode": "String", "Quantity": "Decimal"}
LINKED = "Stocks LEFT JOIN Products p ON ProductId = p.Id"
# For each: the file, its columns with their fields, and the SQL for the WMS's key and rows.
CASES = {
    "5,000 keys": ("plain", {"Item": "ProductCode"}, "ProductCode", "Stocks"),
    "a linked key": ("plain", {"Item": "Product.Code"}, "p.Code", LINKED),
    "a key for each row": ("plain", {"Serial": "Code"}, "Code", "Stocks"),
    "a zero-padded key for each row": ("padded", {"Serial": "Code"}, "Code", "Stocks"),
    "two key columns": ("plain", {"Item": "ProductCode", "Serial": "Code"}, "ProductCode || Code", "Stocks"),
    "two zero-padded key columns": (
        "padded",
        {"Item": "ProductCode", "Serial": "Code"},
        "ProductCode || Code",
        "Stocks",
    ),
}
# The digits to which each file pads its codes. SAP's material numbers have 18.
WIDTHS = {"plain": 0, "padded": 18}
# It sums floats and takes a clean file, so it does less.
SCRIPT = """
import csv, sqlite3, sys
database, name, in_file, in_wms, rows = sys.argv[1:]
db = sqlite3.connect(database)
db.execute("CREATE TEMP TABLE file (Serial TEXT, Item TEXT, Qty REAL)")
with open(name, newline="") as file:
    lines = csv.reader(file)
    next(lines)
    db.executemany("INSERT INTO file VALUES (?, ?, ?)", lines)
for side, sums in (("f", f"{in_file}, sum(Qty) FROM file"), ("w", f"{in_wms}, sum(Quantity) FROM {rows}")):
    db.execute(f"CREATE TEMP TABLE {side} (key TEXT PRIMARY KEY, total REAL) WITHOUT ROWID")
    db.execute(f"INSERT INTO {side} SELECT {sums} GROUP BY 1")
print(len(db.execute('''
    SELECT * FROM (
        SELECT key, f.total - coalesce(w.total, 0) AS gap FROM f LEFT JOIN w USING (key)
        UNION ALL SELECT key, -total FROM w WHERE key NOT IN (SELECT key FROM f)
    ) WHERE abs(gap) > 1e-4 ORDER BY abs(gap) DESC, key''').fetchall()))
"""


def stocks(count):
    dice = random.Random(1)
    for number in range(count):
        product = dice.randrange(PRODUCTS)
        quantity = Decimal(dice.randrange(1, 50_000)).scaleb(-2)
        yield guid(number), f"U-{number:07}", guid(product), f"P-{product:05}", quantity


def products():
    return ((guid(number), f"P-{number:05}") for number in range(PRODUCTS))


def write_dump(path, count):
    entities = [entity("Stock", count, **STOCK), entity("Product", PRODUCTS)]
    settings = DumpSettings(application="EasyWMS")
    info = Info(taken_at=datetime.now(UTC), profile="bench", origin="demo", written_by="bench", settings=settings)
    collation = CollationEntry(likeliest=USUAL_COLLATIONS[0])
    with closing(Draft(path)) as draft:
        # A dump is taken in the order of the key.
        in_order = sorted(stocks(count), key=lambda row: collation.likeliest.guid_key()(row[0]))
        for number, (entry, rows) in enumerate(zip(entities, (in_order, products()), strict=True)):
            table = draft.add_table(number, entry, collation)
            names = [field.name for field in entry.fields]
            draft.add_rows(table, (dict(zip(names, row, strict=True)) for row in rows))
            draft.index(table)
        draft.publish(Manifest(info=info, entities=entities, collation=collation), replace=False)


def write_sides(folder, count):
    write_dump(folder / "dumps" / f"s{count}.wmsdump", count)
    with closing(sqlite3.connect(folder / f"s{count}.db")) as connection, connection:
        connection.execute("CREATE TABLE Stocks (Id TEXT, Code TEXT, ProductId TEXT, ProductCode TEXT, Quantity REAL)")
        connection.execute("CREATE TABLE Products (Id TEXT PRIMARY KEY, Code TEXT)")
        rows = ((*row[:4], float(row[4])) for row in sorted(stocks(count)))
        connection.executemany("INSERT INTO Stocks VALUES (?, ?, ?, ?, ?)", rows)
        connection.executemany("INSERT INTO Products VALUES (?, ?)", products())
    for name, width in WIDTHS.items():
        write_file(folder / f"{name}{count}.csv", count, width)


def write_file(path, count, width):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["Serial", "Item", "Qty"])
        for number, (_, code, _, product, quantity) in enumerate(stocks(count)):
            writer.writerow([code.zfill(width), product.zfill(width), quantity + (number % CHANGED == 0)])


def in_sqlite(folder, file, keys, in_wms, rows):
    """Returns the CPU seconds, and how many keys differ."""
    in_file = " || ".join(f"ltrim({column}, '0')" if WIDTHS[file] else column for column in keys)
    arguments = [f"s{LARGE}.db", f"{file}{LARGE}.csv", in_file, in_wms, rows]
    used, _, [printed] = usage([sys.executable, "-c", SCRIPT, *arguments], folder)
    return used, int(printed)


def reconcile(folder, count, file, keys):
    """Returns the CPU seconds, the peak megabytes, and how many keys differ."""
    arguments = [f"file={file}{count}.csv", "entity_type=Stock", f"keys={json.dumps(keys)}", "values=Qty=Quantity"]
    used, megabytes, printed = usage(
        [*WMSDIAG, "call", "reconcile_file", *arguments, f"--profile=dump:s{count}"], folder
    )
    result = json.loads("\n".join(printed))
    assert result["rows"] == {"file": count, "wms": count}, result
    assert result["total"] == result["counts"]["differs"], result
    return used, megabytes, result["total"]


def measure(folder):
    (folder / "dumps").mkdir()
    write_sides(folder, SMALL)
    write_sides(folder, LARGE)
    for name, (file, keys, in_wms, rows) in CASES.items():
        small, _, _ = reconcile(folder, SMALL, file, keys)
        ours, megabytes, differences = reconcile(folder, LARGE, file, keys)
        theirs, expected = in_sqlite(folder, file, keys, in_wms, rows)
        assert differences == expected, (differences, expected)
        work = f"Reconciling 500,000 rows a side, with {name}"
        ratio, growth = ours / theirs, ours / small
        yield Row(f"{work} (CPU)", shown(ours), f"`sqlite3`: {shown(theirs)}", f"{ratio:.2f}x", "3x", ratio <= 3)
        yield Row("The same", shown(ours), f"50,000 rows: {shown(small)}", f"{growth:.1f}x", "10x", growth <= 10)
        yield Row("Its peak memory", f"{megabytes:.0f} MB", "", "", "300 MB", megabytes <= 300)
