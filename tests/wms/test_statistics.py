"""The commonest values of a field, as the tenant counts them."""

import pytest

from tests.support.tracing import stored_table
from wmsdiag.base.calls import current_call
from wmsdiag.linq.build import Filter
from wmsdiag.wms.statistics import commonest_values


@pytest.fixture
def commonest(tenant, acme):
    states = ["Open", None, "Done", "Done", "Open", "Done"]
    tenant.data.entities["Job"] = stored_table("Jobs", "Id:Int32 State:String", list(enumerate(states)))

    async def read(**options):
        current_call.set(acme.toolbox.new_call())
        session = acme.toolbox.pool.session(None)
        table = await session.catalog.table(await session.catalog.resolve("Job"))
        return await commonest_values(session.client, table, table.field("State"), **options)

    return lambda **options: acme.run(read(**options))


def test_the_commonest_value_comes_first_and_null_is_one(commonest):
    assert commonest(take=3) == ([("Done", 3), ("Open", 2), (None, 1)], True)


def test_it_says_that_there_are_more(commonest):
    assert commonest(take=2) == ([("Done", 3), ("Open", 2)], False)


def test_conditions_choose_the_rows(commonest):
    assert commonest(take=3, conditions=[Filter(field="Id", op="ge", value=4)]) == ([("Done", 1), ("Open", 1)], True)
