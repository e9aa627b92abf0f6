import pytest

from tests.support.tracing import stored_table


@pytest.fixture
def hops(tenant):
    """Gives the tenant a table with a row for each pair, and returns the `flow` that reads it."""

    def hops(pairs):
        rows = [(number, *pair) for number, pair in enumerate(pairs)]
        tenant.data.entities["Hop"] = stored_table("Hops", "Id:Int32 Origin:String Goal:String", rows)
        return {"entity_type": "Hop", "from_field": "Origin", "to_field": "Goal"}

    return hops
