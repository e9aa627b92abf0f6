"""A table is called complete only if it is, on tenants that combine bad habits at random."""

import asyncio
import os
import random
import re
from contextlib import closing, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from wmsdiag.base.calls import Call, current_call
from wmsdiag.base.errors import RequestError
from wmsdiag.dumps.staging import Staging
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.paging.table_requests import TableRequests
from wmsdiag.wms.paging.tables import read_table

SEEDS = int(os.environ.get("PAGING_SEEDS", "100"))


@dataclass
class Habits:
    cap: int = 7
    # declared, undeclared, repeated or none
    key: str = "declared"
    # What changes before a request: nothing, append, insert, delete, both or update.
    change: str = "nothing"
    changing_requests: int = 10**6
    # How it compares keys: as sorted, otherwise, or not at all.
    comparison: str = "as sorted"
    # kept, stored or shuffled
    order: str = "kept"
    counts: bool = True
    skips: bool = True
    # The number of the request whose page is cut, and to how many rows.
    short_page: tuple = (0, 0)


class ModelTenant:
    """Stands in for the client, with a list of rows behind it."""

    def __init__(self, habits, seed):
        self.habits = habits
        self.random = random.Random(seed)
        self.requests = 0
        self.serial = 0
        self.rows = []
        for _ in range(self.random.randint(20, 60)):
            self.add(self.random.randrange(10**6))
        self.lasting = {row["Serial"] for row in self.rows}
        name = "Zone" if habits.key == "none" else "Id"
        self.name = name
        self.table = Table("Things", (Field(name, "Int32", habits.key == "declared"), Field("Serial", "Int32")))

    def add(self, key):
        self.serial += 1
        if self.habits.key in ("repeated", "none") and self.rows and self.random.random() < 0.1:
            key = self.random.choice(self.rows)["Key"]
        self.rows.append({"Key": key, "Serial": self.serial})

    def change(self):
        self.requests += 1
        assert self.requests < 3000
        change = self.habits.change if self.requests <= self.habits.changing_requests else "nothing"
        if change == "append":
            self.add(10**6 + self.serial)
        if change in ("insert", "both") and self.random.random() < 0.5:
            self.add(self.random.randrange(10**6))
            change = change.replace("both", "delete")
        if change == "delete" and len(self.rows) > 10:
            self.lasting.discard(self.rows.pop(self.random.randrange(len(self.rows)))["Serial"])
        if change == "update" and self.habits.key == "none":
            self.random.choice(self.rows)["Key"] = self.random.randrange(10**6)

    async def scalar(self, expression):
        self.change()
        if not self.habits.counts:
            raise RequestError("http_error", "No.", endpoint="scalar", http={"status": 500})
        return len(self.rows)

    async def page(self, expression, *, take, skip, **_):
        self.change()
        rows = self.ordered(self.filtered(expression), expression)
        cut_request, cut_size = self.habits.short_page
        cap = cut_size if self.requests == cut_request else self.habits.cap
        page = rows[skip if self.habits.skips else 0 :][: min(take, cap)]
        return [{self.name: row["Key"], "Serial": row["Serial"]} for row in page]

    def filtered(self, expression):
        after = re.search(r"x\.Id > (\d+)", expression)
        if not after:
            return self.rows
        if self.habits.comparison == "not at all":
            raise RequestError("http_error", "No.", endpoint="query", http={"status": 500})
        if self.habits.comparison == "otherwise":
            return [row for row in self.rows if str(row["Key"])[::-1] > after[1][::-1]]
        return [row for row in self.rows if row["Key"] > int(after[1])]

    def ordered(self, rows, expression):
        if self.habits.order == "shuffled":
            return self.random.sample(rows, len(rows))
        if self.habits.order == "stored":
            return rows
        return sorted(rows, key=lambda row: (row["Key"], row["Serial"]), reverse="Descending" in expression)


def read(tenant, path):
    """Returns why the table is partial, and the serial numbers of the rows that were read."""

    async def progress(*_):
        pass

    async def run():
        current_call.set(Call(1))
        with closing(Staging(path, bytes(32), str(id(tenant.habits)), datetime.now(UTC))) as staging:
            staging.connection.execute("PRAGMA synchronous = OFF")
            store = staging.rows(0)
            result = await read_table(TableRequests(tenant, tenant.table, nullcontext), store, 10_000, progress)
            serials = [row["Serial"] for batch in store.batches(result.rows) for row in batch]
            staging.remove()
        return result.reason, serials

    return asyncio.run(run())


def random_habits(seed):
    pick = random.Random(seed).choice
    return Habits(
        cap=pick([1, 2, 3, 7, 16, 100]),
        key=pick(["declared", "declared", "undeclared", "repeated", "none"]),
        change=pick(["nothing", "nothing", "append", "insert", "delete", "both", "update"]),
        changing_requests=pick([3, 8, 10**6]),
        comparison=pick(["as sorted", "as sorted", "otherwise", "not at all"]),
        order=pick(["kept"] * 4 + ["stored", "shuffled"]),
        counts=pick([True, True, False]),
        skips=pick([True] * 5 + [False]),
        short_page=(pick([0, 0, 3, 4, 6]), pick([0, 1])),
    )


def test_a_table_that_is_called_complete_has_every_lasting_row_once(tmp_path):
    wrong = []
    # The last two are a repeated Id in a busy table, and an unsorted one whose first page comes empty.
    for seed in (*range(SEEDS), 594, 1013):
        tenant = ModelTenant(random_habits(seed), seed)
        reason, serials = read(tenant, tmp_path / "rows")
        if reason is None and not (tenant.lasting <= set(serials) and len(serials) == len(set(serials))):
            wrong.append((seed, tenant.habits))
    assert wrong == []


@pytest.mark.parametrize("cap", [1, 2, 7])
@pytest.mark.parametrize(
    "habits",
    [
        {},
        {"key": "none"},
        {"key": "repeated"},
        {"counts": False},
        {"counts": False, "key": "none"},
        {"counts": False, "comparison": "otherwise"},
        {"comparison": "otherwise"},
        {"comparison": "not at all"},
        {"comparison": "not at all", "change": "both", "changing_requests": 8},
        {"order": "stored"},
        {"skips": False},
        {"change": "append"},
        {"change": "insert"},
        {"change": "delete"},
        {"change": "both"},
        {"change": "append", "short_page": (4, 0)},
        {"change": "insert", "short_page": (4, 1)},
    ],
    ids=str,
)
def test_a_table_is_complete_wherever_that_can_be_proved(tmp_path, cap, habits):
    tenant = ModelTenant(Habits(cap=cap, **habits), seed=1)
    reason, serials = read(tenant, tmp_path / "rows")
    assert (reason, tenant.lasting - set(serials)) == (None, set())


@pytest.mark.parametrize("key", ["none", "repeated"])
def test_last_rows_that_are_alike_are_all_read_without_a_count(tmp_path, key):
    tenant = ModelTenant(Habits(cap=1, key=key, counts=False), seed=1)
    tenant.rows += [{"Key": 10**7, "Serial": 0}] * 3
    reason, serials = read(tenant, tmp_path / "rows")
    assert (reason, serials.count(0)) == (None, 3)


@pytest.mark.parametrize("cap", [1, 7])
def test_a_repeated_id_between_two_pages_is_read_though_a_new_row_evens_the_count(tmp_path, cap):
    class ReplacingARow(ModelTenant):
        def change(self):
            super().change()
            if self.requests == 3:
                self.rows[0] = {"Key": 99, "Serial": 99}

    tenant = ReplacingARow(Habits(cap=cap, key="undeclared"), seed=1)
    tenant.rows = [{"Key": key, "Serial": serial} for serial, key in enumerate([*range(7), *range(6, 20)])]
    reason, serials = read(tenant, tmp_path / "rows")
    assert (reason, set(range(1, 21)) - set(serials)) == (None, set())
