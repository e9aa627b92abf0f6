import csv
import io

import pytest

from tests.fixtures.tenants.parts import SQL_SERVER, connect, tenant
from tests.simulator.tenant.database import Database
from tests.simulator.workspace import open_workspace

DATABASES = {"Entity Framework 6": SQL_SERVER, "EF Core": Database("efcore"), "a dump": Database("efcore")}


class Site:
    """A simulated tenant, or a dump of it, and a short way to compare its Stock with some lines."""

    def __init__(self, workspace, tables, settings=None, **habits):
        self.workspace = workspace
        self.served = tenant(*tables, **habits)
        self.profile = None
        connect(workspace, self.served, **(settings or {}))

    def dump(self, *options):
        options = options or [f"--entity={each.name}" for each in self.served.tables]
        printed = self.workspace.command("dump", "copy", *options)
        assert printed.status == 0, printed.text
        self.workspace.restart()
        self.profile = "dump:copy"
        return self

    def reconcile(self, lines, keys="Item", values="Qty", **arguments):
        """The file's columns are named like the fields."""
        text = io.StringIO()
        csv.writer(text, delimiter=";", lineterminator="\n").writerows([f"{keys},{values}".split(","), *lines])
        self.workspace.write("erp.csv", text.getvalue())
        arguments = {"file": "erp.csv", "entity_type": "Stock", "profile": self.profile, **arguments}
        return self.workspace.call("reconcile_file", keys=keys, values=values, **arguments)

    def changes(self, lines, keys="Item", values="Qty", **arguments):
        """Returns each item as its change, its key's values, and its first value on both sides."""
        answer = self.reconcile(lines, keys, values, **arguments)
        assert answer.error is None, answer.said
        first = values.split(",")[0]
        return [
            (item["change"], *item["key"].values(), *((item[side] or {}).get(first) for side in ("file", "wms")))
            for item in answer["items"]
        ]


@pytest.fixture
def site():
    with open_workspace() as workspace:
        yield lambda *tables, **options: Site(workspace, tables, **options)


@pytest.fixture(params=DATABASES)
def anywhere(request, site):
    """Like `site`, on each provider and on a dump."""

    def make(*tables, **options):
        made = site(*tables, database=DATABASES[request.param], **options)
        return made.dump() if request.param == "a dump" else made

    return make
