"""Queries on a million rows, through the offline tenant's HTTP app, beside the same SQL on plainly typed tables."""

import asyncio
import multiprocessing
import random
import resource
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from uuid import UUID

import httpx

from benchmarks.measuring import Row, medians, seconds, shown
from wmsdiag.offline import tables
from wmsdiag.offline.app import API, create_app
from wmsdiag.offline.tables import SqlTable, StoredColumn

ROWS, FEW_ROWS = 1_000_000, 10_000


def table(name, sql_name, columns):
    pairs = (column.split(":") for column in columns.split())
    return SqlTable(name, sql_name, tuple(StoredColumn(field, kind, field == "Id", True) for field, kind in pairs))


TABLES = {
    "Move": table(
        "Moves",
        "t0",
        "Id:Guid Code:String ProductId:Guid Status:String Units:Int32 Weight:Decimal At:DateTime Note:String",
    ),
    "Product": table("Products", "t1", "Id:Guid Code:String Family:String"),
}
PLAIN_SCHEMA = """
CREATE TABLE Moves (Id TEXT, Code TEXT, ProductId TEXT, Status TEXT, Units INT, Weight REAL, At TEXT, Note TEXT);
CREATE TABLE Products (Id TEXT, Code TEXT, Family TEXT);
"""
PLAIN_INDEXES = ("Moves (Id)", "Moves (Code)", "Moves (ProductId)", "Products (Id)", "Products (Code)")
SCANS = {
    "a filter": (
        'Context.Moves.Where(x => x.Weight > 999m && x.Status == "Error" && x.Note.Contains("7")).Take(1000)',
        "SELECT * FROM Moves WHERE Weight > 999 AND Status = 'Error' AND instr(Note, '7') LIMIT 1000",
    ),
    "a count": (
        "Context.Moves.Count(x => x.Units > 25 && x.At >= new DateTime(2026, 6, 1))",
        "SELECT count(*) FROM Moves WHERE Units > 25 AND At >= '2026-06-01'",
    ),
    "a sorted page": (
        "Context.Moves.OrderByDescending(x => x.Weight).ThenBy(x => x.Id).Skip(100).Take(50)",
        "SELECT * FROM Moves ORDER BY Weight DESC, Id LIMIT 50 OFFSET 100",
    ),
    "a grouped sum of decimals": (
        "Context.Moves.GroupBy(x => x.Status).Select(g => new { g.Key, Total = g.Sum(x => x.Weight) })",
        "SELECT Status, sum(Weight) FROM Moves GROUP BY Status",
    ),
    "a join": (
        "Context.Moves.Join(Context.Products, m => m.ProductId, p => p.Id, (m, p) => new { m.Units, p.Family })"
        '.Where(x => x.Family == "F7").Sum(x => x.Units)',
        "SELECT sum(Units) FROM Moves JOIN Products ON ProductId = Products.Id WHERE Family = 'F7'",
    ),
    "a subquery": (
        "Context.Products.Count(p => !Context.Moves.Any(m => m.ProductId == p.Id && m.Units == 49))",
        "SELECT count(*) FROM Products p WHERE NOT EXISTS (SELECT 1 FROM Moves WHERE ProductId = p.Id AND Units = 49)",
    ),
}
# SQL cannot pick a whole row from each group, so Python reads every row.
IN_PYTHON = "Context.Moves.GroupBy(x => x.Status).Select(g => g.OrderByDescending(x => x.At).First())"


def guid(number):
    return str(UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128))


LOOK_UPS = {
    "key": f'Context.Moves.Where(x => x.Id == new Guid("{guid(5000)}")).OrderBy(x => x.Id).Take(21)',
    "code": 'Context.Moves.Where(x => x.Code == "M-0005000").OrderBy(x => x.Id).Take(21)',
}


def moves(count):
    dice, start = random.Random(1), datetime(2026, 1, 1)
    for number in range(count):
        status = dice.choice(("Done", "Open", "Error", "Held"))
        at = (start + timedelta(seconds=dice.randrange(20_000_000))).isoformat()
        weight, product = Decimal(dice.randrange(10**6)).scaleb(-3), guid(dice.randrange(5000))
        yield guid(number), f"M-{number:07}", product, status, dice.randrange(50), weight, at, f"Bay {number % 89}"


def products():
    return ((guid(number), f"P-{number:05}", f"F{number % 20}") for number in range(5000))


def write(path, count):
    with closing(tables.connect(path, read_only=False)) as connection, connection:
        for each, rows in zip(TABLES.values(), (moves(count), products()), strict=True):
            names = [column.name for column in each.columns]
            tables.create(connection, each)
            tables.insert(connection, each, (dict(zip(names, row, strict=True)) for row in rows))
            tables.index(connection, each)


def write_plain(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(PLAIN_SCHEMA)
        rows = ((*row[:5], float(row[5]), *row[6:]) for row in moves(ROWS))
        connection.executemany("INSERT INTO Moves VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        connection.executemany("INSERT INTO Products VALUES (?, ?, ?)", products())
        for number, columns in enumerate(PLAIN_INDEXES):
            connection.execute(f"CREATE INDEX i{number} ON {columns}")
        connection.execute("ANALYZE")


@dataclass
class Warehouse:
    """Opens its file for each query, as a dump does."""

    path: Path
    now = datetime(2026, 8, 24)

    def tables(self, application):
        return TABLES

    def reading(self, application, tables_read):
        return closing(tables.connect(self.path, read_only=True))


def asking(runner, path):
    """A function from an expression to a timer of it."""
    client = httpx.AsyncClient(
        transport=httpx.ASGITransport(create_app(Warehouse(path))), base_url="http://wms.example"
    )

    def ask(expression):
        reply = runner.run(client.post(f"{API}/QueryExecute", json={"Application": "", "Expression": expression}))
        assert reply.json()["Table"]["Rows"], reply.text

    return lambda expression: partial(seconds, partial(ask, expression))


def plain_timer(path, sql):
    def run():
        with closing(tables.connect(path, read_only=True)) as connection:
            assert connection.execute(sql).fetchall()

    return partial(seconds, run)


def compare(folder):
    rows = []
    with asyncio.Runner() as runner:
        large, small = asking(runner, folder / "large.db"), asking(runner, folder / "small.db")
        for name, (expression, sql) in SCANS.items():
            ours, theirs = medians(large(expression), plain_timer(folder / "plain.db", sql), rounds=3)
            work, ratio = f"Offline, {ROWS:,} rows: {name}", ours / theirs
            rows.append(Row(work, shown(ours), f"`sqlite3`: {shown(theirs)}", f"{ratio:.2f}x", "5x", ratio <= 5))
        for by, expression in LOOK_UPS.items():
            ours, theirs = medians(large(expression), small(expression), rounds=51)
            work, ratio = f"Offline, {ROWS:,} rows: a look-up by {by}", ours / theirs
            rows.append(
                Row(work, shown(ours), f"{FEW_ROWS:,} rows: {shown(theirs)}", f"{ratio:.2f}x", "2x", ratio <= 2)
            )
        slowest = large(IN_PYTHON)()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    work = f"Offline: memory for these, and for a query that Python runs in {shown(slowest)}"
    return [*rows, Row(work, f"{megabytes:.0f} MB", "", "", "300 MB", megabytes <= 300)]


def measure(folder):
    write(folder / "large.db", ROWS)
    write(folder / "small.db", FEW_ROWS)
    write_plain(folder / "plain.db")
    # In a process of its own, so that the memory is the queries'.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        yield from process.submit(compare, folder).result()
