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
# For each: the file's column, the field, and the SQL that sums the WMS's side.
CASES = {
    "5,000 keys": ("Item", "ProductCode", "SELECT ProductCode, sum(Quantity) FROM Stocks GROUP BY 1"),
    "a linked key": (
        "Item",
        "Product.Code",
        "SELECT p.Code, sum(Quantity) FROM Stocks LEFT JOIN Products p ON ProductId = p.Id GROUP BY 1",
    ),
    "a key for each row": ("Serial", "Code", "SELECT Code, sum(Quantity) FROM Stocks GROUP BY 1"),
}
# It sums floats and takes a clean file, so it does less.
SCRIPT = """
import csv, sqlite3, sys
name, column, sums = sys.argv[1:]
db = sqlite3.connect(f"{name}.db")
db.execute("CREATE TEMP TABLE file (Serial TEXT, Item TEXT, Qty REAL)")
with open(f"{name}.csv", newline="") as file:
    lines = csv.reader(file)
    next(lines)
    db.executemany("INSERT INTO file VALUES (?, ?, ?)", lines)
for side, query in (("f", f"SELECT {column}, sum(Qty) FROM file GROUP BY 1"), ("w", sums)):
    db.execute(f"CREATE TEMP TABLE {side} (key TEXT PRIMARY KEY, total REAL) WITHOUT ROWID")
    db.execute(f"INSERT INTO {side} {query}")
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
    with (folder / f"s{count}.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["Serial", "Item", "Qty"])
        for number, (_, code, _, product, quantity) in enumerate(stocks(count)):
            writer.writerow([code, product, quantity + (number % CHANGED == 0)])


def reconcile(folder, count, column, field):
    """Returns the CPU seconds, the peak megabytes, and how many keys differ."""
    arguments = [f"file=s{count}.csv", "entity_type=Stock", f"keys={column}={field}", "values=Qty=Quantity"]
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
    for name, (column, field, sums) in CASES.items():
        small, _, _ = reconcile(folder, SMALL, column, field)
        ours, megabytes, differences = reconcile(folder, LARGE, column, field)
        theirs, _, printed = usage([sys.executable, "-c", SCRIPT, f"s{LARGE}", column, sums], folder)
        assert printed == [str(differences)], (printed, differences)
        work = f"Reconciling 500,000 rows a side, with {name}"
        ratio, growth = ours / theirs, ours / small
        yield Row(f"{work} (CPU)", shown(ours), f"`sqlite3`: {shown(theirs)}", f"{ratio:.2f}x", "3x", ratio <= 3)
        yield Row("The same", shown(ours), f"50,000 rows: {shown(small)}", f"{growth:.1f}x", "10x", growth <= 10)
        yield Row("Its peak memory", f"{megabytes:.0f} MB", "", "", "300 MB", megabytes <= 300)
