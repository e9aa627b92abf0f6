"""Tool calls on a dump of a million rows, beside the same SQL on plainly typed tables with the same indexes.

Each is a whole tool call in a running process, on a table with a GUID key.
"""

import asyncio
import multiprocessing
import random
import resource
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from uuid import UUID

from benchmarks.comparing import entity
from benchmarks.measuring import Row, medians, seconds, shown
from wmsdiag.backends.live import workspace_pool
from wmsdiag.base.clock import Clock
from wmsdiag.config.loading import load_config
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import CollationEntry, DumpSettings, Info, Manifest
from wmsdiag.engine import tables
from wmsdiag.engine.collation import USUAL_COLLATIONS
from wmsdiag.tools.registry import Toolbox

ROWS, FEW_ROWS, PRODUCTS = 1_000_000, 10_000, 5000
MOVE = {"ProductId": "Guid", "Status": "String", "Units": "Int32", "Weight": "Decimal", "At": "DateTime"}
PLAIN_SCHEMA = """
CREATE TABLE Moves (Id TEXT, Code TEXT, ProductId TEXT, Status TEXT, Units INT, Weight REAL, At TEXT);
CREATE TABLE Products (Id TEXT, Code TEXT, Family TEXT);
"""
PLAIN_INDEXES = ("Moves (Id)", "Moves (Code)", "Moves (ProductId)", "Products (Id)", "Products (Code)")


def guid(number):
    return str(UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128))


def filtered(tool, *filters, **arguments):
    filters = [dict(zip(("field", "op", "value"), each, strict=True)) for each in filters]
    return tool, {"entity_type": "Move", "filters": filters, **arguments}


def linq(expression):
    return "call_query_api", {"expression": expression}


SCANS = {
    "a filter": (
        filtered("query_wms_entities", ("Weight", "gt", "999.95"), ("Status", "eq", "Error")),
        "SELECT * FROM Moves WHERE Weight > 999.95 AND Status = 'Error'",
    ),
    "a count": (
        filtered("count_wms_entities", ("Units", "gt", 25), ("At", "ge", "2026-06-01")),
        "SELECT count(*) FROM Moves WHERE Units > 25 AND At >= '2026-06-01'",
    ),
    "a sorted page": (
        filtered("query_wms_entities", order_by=["Weight desc"], offset=100, limit=50),
        "SELECT * FROM Moves ORDER BY Weight DESC, Id LIMIT 50 OFFSET 100",
    ),
    "a grouped sum of decimals": (
        linq("Context.Moves.GroupBy(x => x.Status).Select(g => new { g.Key, Total = g.Sum(x => x.Weight) })"),
        "SELECT Status, sum(Weight) FROM Moves GROUP BY Status",
    ),
    "a join": (
        linq(
            "Context.Moves.Join(Context.Products, m => m.ProductId, p => p.Id, (m, p) => new { m.Units, p.Family })"
            '.Where(x => x.Family == "F7").Sum(x => x.Units)'
        ),
        "SELECT sum(Units) FROM Moves JOIN Products ON ProductId = Products.Id WHERE Family = 'F7'",
    ),
    "groups of a linked field": (
        filtered("count_wms_entities", group_by=["Product.Family"]),
        "SELECT Family, count(*) FROM Moves LEFT JOIN Products ON ProductId = Products.Id GROUP BY Family",
    ),
    "a page sorted by a linked field": (
        filtered("query_wms_entities", order_by=["Product.Code desc"], fields=["Code", "Product.Family"]),
        "SELECT Moves.Code, Family FROM Moves LEFT JOIN Products ON ProductId = Products.Id "
        "ORDER BY Products.Code DESC, Moves.Id LIMIT 50",
    ),
    "a subquery": (
        linq("Context.Products.Count(p => !Context.Moves.Any(m => m.ProductId == p.Id && m.Units == 49))"),
        "SELECT count(*) FROM Products p WHERE NOT EXISTS (SELECT 1 FROM Moves WHERE ProductId = p.Id AND Units = 49)",
    ),
}
LOOK_UPS = {
    "key": filtered("query_wms_entities", ("Id", "eq", guid(5000))),
    "code": filtered("query_wms_entities", ("Code", "eq", "M-0005000")),
    "a linked code": filtered("count_wms_entities", ("Product.Code", "eq", "P-00042")),
}
# SQL cannot pick a whole row from each group, so Python reads every row.
IN_PYTHON = linq("Context.Moves.GroupBy(x => x.Status).Select(g => g.OrderByDescending(x => x.At).First())")


def moves(count):
    dice, start = random.Random(1), datetime(2026, 1, 1)
    for number in range(count):
        status = dice.choice(("Done", "Open", "Error", "Held"))
        at = (start + timedelta(seconds=dice.randrange(20_000_000))).isoformat()
        weight, product = Decimal(dice.randrange(10**6)).scaleb(-3), guid(dice.randrange(PRODUCTS))
        yield guid(number), f"M-{number:07}", product, status, dice.randrange(50), weight, at


def products():
    return ((guid(number), f"P-{number:05}", f"F{number % 20}") for number in range(PRODUCTS))


def write_dump(path, count):
    entities = [entity("Move", count, **MOVE), entity("Product", PRODUCTS, Family="String")]
    settings = DumpSettings(application="EasyWMS")
    info = Info(taken_at=datetime.now(UTC), profile="bench", origin="demo", written_by="bench", settings=settings)
    # SQL Server's, which is the hardest to follow.
    collation = CollationEntry(likeliest=USUAL_COLLATIONS[0])
    with closing(Draft(path)) as draft:
        for number, (entry, rows) in enumerate(zip(entities, (moves(count), products()), strict=True)):
            table = draft.add_table(number, entry, collation)
            names = [field.name for field in entry.fields]
            draft.add_rows(table, (dict(zip(names, row, strict=True)) for row in rows))
            draft.index(table)
        draft.publish(Manifest(info=info, entities=entities, collation=collation), replace=False)


def write_plain(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(PLAIN_SCHEMA)
        rows = ((*row[:5], float(row[5]), *row[6:]) for row in moves(ROWS))
        connection.executemany("INSERT INTO Moves VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        connection.executemany("INSERT INTO Products VALUES (?, ?, ?)", products())
        for number, columns in enumerate(PLAIN_INDEXES):
            connection.execute(f"CREATE INDEX i{number} ON {columns}")
        connection.execute("ANALYZE")


def calling(runner, folder, profile):
    """A function from a tool's call to a timer of it."""
    toolbox = Toolbox(workspace_pool(load_config(folder), profile, Clock()))

    def call(tool, arguments):
        result = runner.run(toolbox.call(tool, arguments, toolbox.new_call())).value
        assert result.get("items") or result.get("total") or result.get("value"), result

    return lambda asked: partial(seconds, partial(call, *asked))


def plain_timer(path, sql):
    def run():
        with closing(tables.connect(path, read_only=True)) as connection:
            assert connection.execute(sql).fetchall()

    return partial(seconds, run)


def compare(folder):
    rows = []
    with asyncio.Runner() as runner:
        large, small = calling(runner, folder, "dump:large"), calling(runner, folder, "dump:small")
        for name, (call, sql) in SCANS.items():
            ours, theirs = medians(large(call), plain_timer(folder / "plain.db", sql), rounds=5)
            work, ratio = f"A dump of a million rows: {name}", ours / theirs
            rows.append(Row(work, shown(ours), f"`sqlite3`: {shown(theirs)}", f"{ratio:.2f}x", "5x", ratio <= 5))
        for name, call in LOOK_UPS.items():
            ours, theirs = medians(large(call), small(call), rounds=51)
            work, ratio = f"A dump of a million rows: a look-up by {name}", ours / theirs
            rows.append(Row(work, shown(ours), f"10,000 rows: {shown(theirs)}", f"{ratio:.2f}x", "2x", ratio <= 2))
        slowest = large(IN_PYTHON)()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    work = f"Peak memory of these, and of a query that Python runs on every row in {shown(slowest)}"
    return [*rows, Row(work, f"{megabytes:.0f} MB", "", "", "300 MB", megabytes <= 300)]


def measure(folder):
    (folder / "dumps").mkdir()
    write_dump(folder / "dumps" / "large.wmsdump", ROWS)
    write_dump(folder / "dumps" / "small.wmsdump", FEW_ROWS)
    write_plain(folder / "plain.db")
    # In a process of its own, so that the memory is the queries'.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        yield from process.submit(compare, folder).result()
