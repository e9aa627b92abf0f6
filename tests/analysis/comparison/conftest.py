from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid5

import pytest

from tests.support.tenant import LiveTenant
from wmsdiag.demo.seed import PARAMETER
from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field


@dataclass
class Pair:
    """Two tenants on loopback, `acme` and `beta`, which start with the same data."""

    acme: LiveTenant
    beta: LiveTenant
    write: object
    open_tools: object

    def configure(self, acme="", beta=""):
        profiles = self.acme.profile("acme", acme) + self.beta.profile("beta", beta)
        self.write("wmsdiag.toml", f'default_profile = "acme"\n{profiles}')

    def compare(self, **arguments):
        return self.open_tools().ok("compare_profiles", other="beta", **arguments)

    def keep_only(self, *names):
        """Leaves both tenants these entities and one parameter, which makes a test quicker."""
        for data in (self.acme.data, self.beta.data):
            data.entities = {name: data.entities[name] for name in ("Parameter", "ParamValue", *names)}
            parameters, overrides = data.entities["Parameter"].rows, data.entities["ParamValue"].rows
            parameters[:] = [each for each in parameters if each["Code"] == PARAMETER]
            overrides[:] = [each for each in overrides if each["ParameterId"] == parameters[0]["Id"]]

    def reinstall_beta(self):
        """Gives beta other ids, other times of creation and another order, as a second installation has."""

        def other(name, value):
            if isinstance(value, UUID):
                return uuid5(value, "beta")
            return value - timedelta(days=400) if name == "CreatedAt" and value else value

        for table in self.beta.data.entities.values():
            table.rows[:] = [{name: other(name, value) for name, value in row.items()} for row in table.rows[::-1]]
        for elements in self.beta.data.dictionary.values():
            elements[:] = [each | {"id": str(uuid5(UUID(each["id"]), "beta"))} for each in elements[::-1]]

    def set_tables(self, name, columns, before, after):
        """`columns` is like "Id:Int32! Code", where ! marks a key."""
        fields = []
        for column in columns.split():
            field, _, data_type = column.removesuffix("!").partition(":")
            fields.append(Field(field, data_type or "String", is_key=column.endswith("!")))
        for tenant, rows in ((self.acme, before), (self.beta, after)):
            stored = [dict(zip([each.name for each in fields], row, strict=True)) for row in rows]
            tenant.data.entities[name] = StoredTable(f"{name}Table", list(fields), stored)


@pytest.fixture
def pair(start_tenant, write, open_tools):
    pair = Pair(start_tenant("ACME"), start_tenant("BETA"), write, open_tools)
    for tenant in (pair.acme, pair.beta):
        tenant.data.dictionary = {"Workflow": []}
    pair.configure()
    return pair
