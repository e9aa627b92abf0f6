"""All checks on a dump of a million rows, beside SQL that finds the same in plain tables with the same indexes.

Five linked tables have a trouble of each kind in rows, and there are no logs. Each run has a new session. The SQL asks
once of each link, code, number and state.
"""

import asyncio
import json
import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from benchmarks.measuring import WMSDIAG, Row, medians, seconds, shown, usage
from benchmarks.queries import guid
from wmsdiag.backends.live import workspace_pool
from wmsdiag.base.clock import Clock
from wmsdiag.config.loading import load_config
from wmsdiag.dumps.draft import Draft
from wmsdiag.dumps.manifest import CollationEntry, DumpSettings, EntityEntry, Info, Manifest
from wmsdiag.engine import tables
from wmsdiag.engine.collation import USUAL_COLLATIONS
from wmsdiag.linq.tables import Field
from wmsdiag.tools.registry import Toolbox

NOW = datetime(2026, 8, 26, 12)
HISTORY = timedelta(days=60)
SIZES = {"Product": 10_000, "Location": 20_000, "Container": 170_000, "Stock": 300_000, "Task": 500_000}
FIELDS = {
    "Product": {"Id": "Guid", "Code": "String", "Description": "String", "Weight": "Decimal"},
    "Location": {"Id": "Guid", "Code": "String", "Height": "Int32"},
    "Container": {"Id": "Guid", "Code": "String", "LocationId": "Guid", "Status": "String", "CreatedAt": "DateTime"},
    "Stock": {"Id": "Guid", "ContainerId": "Guid", "ProductId": "Guid", "Quantity": "Decimal"},
    "Task": {
        "Id": "Guid",
        "Code": "String",
        "ContainerId": "Guid",
        "LocationId": "Guid",
        "Status": "String",
        "Priority": "Int32",
        "ErrorMessage": "String",
        "CreatedAt": "DateTime",
    },
}
PLAIN_TYPES = {"Decimal": "REAL", "Int32": "INT"}
# The check, the entity and the number of rows of each planted trouble.
PLANTED = {
    ("orphans", "Stock", 30),
    ("duplicates", "Container", 20),
    ("negatives", "Stock", 15),
    ("stuck", "Task", 40),
    ("failed", "Task", 25),
}


def id_of(entity, number):
    return guid(list(SIZES).index(entity) * 10**7 + number + 1)


def any_id(dice, entity):
    return id_of(entity, dice.randrange(SIZES[entity]))


def age_of(entity, number):
    return HISTORY * (1 - number / SIZES[entity])


def product(dice, number):
    return f"P-{number:06}", f"Bolt {dice.randrange(3000)} mm", Decimal(dice.randrange(1, 9000)).scaleb(-2)


def location(dice, number):
    return f"L-{number:06}", dice.choice((1200, 1800, 2200))


def container(dice, number):
    code = f"c-{number - 1:07} " if number % 17_000 == 9 else f"C-{number:07}"
    status = dice.choice(("Stored", "Shipped"))
    return code, any_id(dice, "Location"), status, (NOW - age_of("Container", number)).isoformat(timespec="seconds")


def stock(dice, number):
    product_id = id_of("Product", SIZES["Product"] + number) if number % 10_000 == 7 else any_id(dice, "Product")
    quantity = Decimal(-3 if number % 20_000 == 11 else dice.randrange(400))
    return any_id(dice, "Container"), product_id, quantity


def task(dice, number):
    age = age_of("Task", number)
    status = dice.choices(("Done", "Cancelled"), (97, 3))[0]
    error = None
    if age < timedelta(hours=dice.uniform(0, 4)):
        status = dice.choice(("Pending", "InProgress"))
    elif number % 10_000 == 5 and number < 400_000:
        status = "InProgress"
    elif number % 100 == 3 and 490_000 < number < 492_500:
        status = "Error"
        error = "The operation has timed out"
    links = (any_id(dice, "Container"), any_id(dice, "Location"))
    return f"T-{number:07}", *links, status, dice.randrange(1, 4), error, (NOW - age).isoformat(timespec="seconds")


def rows_of(entity):
    make = {"Product": product, "Location": location, "Container": container, "Stock": stock, "Task": task}[entity]
    dice = random.Random(entity)
    for number in range(SIZES[entity]):
        yield id_of(entity, number), *make(dice, number)


def write_dump(path):
    settings = DumpSettings(application="EasyWMS", timezone="UTC")
    info = Info(taken_at=NOW.replace(tzinfo=UTC), profile="bench", origin="demo", written_by="bench", settings=settings)
    # SQL Server's, which is the hardest to follow.
    collation = CollationEntry(likeliest=USUAL_COLLATIONS[0])
    entities = []
    with closing(Draft(path)) as draft:
        for number, (name, types) in enumerate(FIELDS.items()):
            fields = [Field(name=field, data_type=each, is_key=field == "Id") for field, each in types.items()]
            entry = EntityEntry(name=name, table_name=f"{name}s", fields=fields, coverage="complete", rows=SIZES[name])
            table = draft.add_table(number, entry, collation)
            draft.add_rows(table, (dict(zip(types, row, strict=True)) for row in rows_of(name)))
            draft.index(table)
            entities.append(entry)
        draft.publish(Manifest(info=info, entities=entities, collation=collation), replace=False)


def write_plain(path):
    sqlite3.register_adapter(Decimal, float)
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, types in FIELDS.items():
            columns = ", ".join(f"{field} {PLAIN_TYPES.get(each, 'TEXT')}" for field, each in types.items())
            connection.execute(f"CREATE TABLE {name} ({columns})")
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(types))})", rows_of(name))
            for field in types:
                if field.endswith(("Id", "Code")):
                    connection.execute(f"CREATE INDEX {name}_{field} ON {name} ({field})")
        connection.execute("ANALYZE")


def statements():
    """Yields what someone who knows the schema would ask of each link, code, number and state. Each gives a count."""
    for entity, types in FIELDS.items():
        count = f"SELECT count(*) FROM {entity} x WHERE"
        for field, data_type in types.items():
            if data_type == "Guid" and field != "Id":
                parent = field.removesuffix("Id")
                yield "orphans", entity, f"{count} NOT EXISTS (SELECT 1 FROM {parent} WHERE Id = x.{field})"
            if data_type in PLAIN_TYPES:
                yield "negatives", entity, f"{count} {field} < 0"
        if "Code" in types:
            groups = f"SELECT count(*) n FROM {entity} GROUP BY ltrim(upper(trim(Code)), '0') HAVING n > 1"
            yield "duplicates", entity, f"SELECT sum(n) FROM ({groups})"
        if "Status" in types:
            late = (NOW - timedelta(days=1)).isoformat()
            yield "stuck", entity, f"{count} Status IN ('Pending', 'InProgress') AND CreatedAt < '{late}'"
            has_text = " OR ErrorMessage <> ''" if "ErrorMessage" in types else ""
            yield "failed", entity, f"{count} Status = 'Error'{has_text}"


def run_plain(path):
    with closing(tables.connect(path, read_only=True)) as connection:
        counts = [(check, entity, connection.execute(sql).fetchone()[0]) for check, entity, sql in statements()]
    assert {each for each in counts if each[2]} == PLANTED, counts


def assert_planted(result):
    found = {(item["check"], item["entity"], item["count"]) for item in result["items"]}
    assert found == PLANTED, result
    # The dump has no logs, and those name no entity.
    assert not any(entity in FIELDS for entry in result["not_checked"] for entity in entry["entities"]), result


def run_ours(folder):
    """Each run has a new session, so that nothing is cached."""
    toolbox = Toolbox(workspace_pool(load_config(folder), "dump:large", Clock()))
    assert_planted(asyncio.run(toolbox.call("run_checks", {}, toolbox.new_call())).value)


def measure(folder):
    (folder / "dumps").mkdir()
    write_dump(folder / "dumps" / "large.wmsdump")
    write_plain(folder / "plain.db")
    ours, theirs = medians(
        lambda: seconds(lambda: run_ours(folder)), lambda: seconds(lambda: run_plain(folder / "plain.db")), rounds=3
    )
    work = "`run_checks` on a dump of a million rows"
    yield Row(work, shown(ours), f"`sqlite3`: {shown(theirs)}", f"{ours / theirs:.2f}x", "5x", ours <= 5 * theirs)
    _, megabytes, printed = usage([*WMSDIAG, "call", "run_checks", "--profile", "dump:large"], folder)
    assert_planted(json.loads("\n".join(printed)))
    yield Row("Its peak memory, as a whole command", f"{megabytes:.0f} MB", "", "", "300 MB", megabytes <= 300)
