"""Runs one check on made-up tables, and makes the call of each finding."""

import json
from dataclasses import dataclass

from tests.fixtures.tenants.parts import SQL_SERVER, connect, tenant
from tests.simulator.workspace import open_workspace
from wmsdiag.linq import guard


@dataclass
class Checked:
    result: dict
    # By `Entity.Field`: the rows that the finding's call lists.
    rows: dict
    expressions: list

    @property
    def ids(self):
        return {name: sorted(row["Id"] for row in rows) for name, rows in self.rows.items()}

    @property
    def not_checked(self):
        return {name: each["reason"] for each in self.result["not_checked"] for name in each["entities"]}


def checked(check, *tables, database=SQL_SERVER, dump=None, prepare=None, **settings):
    """`dump` has the options of a dump, which is then checked in the tenant's place."""
    served = tenant(*tables, database=database)
    expressions = []
    served.interceptors.append(lambda request: _note(expressions, request))
    if prepare:
        prepare(served)
    with open_workspace() as workspace:
        connect(workspace, served, **settings)
        profile = None
        if dump is not None:
            entities = [] if "--entity" in dump else [f"--entity={each.name}" for each in tables]
            printed = workspace.command("dump", "copy", *entities, *dump)
            assert printed.status == 0, printed.text
            profile = "dump:copy"
        expressions.clear()
        result = workspace.call("run_checks", checks=[check], profile=profile)
        assert not result.error, result.said
        sent = list(expressions)
        for expression in sent:
            guard.checked(expression)
        rows = {}
        for item in result["items"]:
            listed = workspace.call(item["call"]["tool"], **item["call"]["arguments"], limit=200, profile=profile)
            assert not listed.error, listed.said
            assert len(listed["items"]) == item["count"]
            assert len(item["examples"]) == min(item["count"], 3)
            rows.setdefault(f"{item['entity']}.{item['field']}", []).extend(listed["items"])
    return Checked(result.value, rows, sent)


def _note(expressions, request):
    if "Execute" in request.url.path:
        expressions.append(json.loads(request.content)["Expression"])
