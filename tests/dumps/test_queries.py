"""What the query tools say on a dump of types that the demo lacks."""

import pytest


@pytest.fixture
def dump(small, cli, open_tools):
    rows = [(1, "Open", None, {"Code": "P1"}), (2, "Closed", None, None)]
    small.add("Job", "*Id:Int32 State:JobState Owner:User Product:Product", rows)
    cli("dump", "d", "--entity", "Job")
    return open_tools("dump:d")


def test_names_of_an_enumeration_are_sorted_with_a_warning(dump):
    result = dump.ok("query_wms_entities", entity_type="Job", order_by=["State"])
    assert [row["State"] for row in result["items"]] == ["Closed", "Open"]
    assert result["warnings"][0].startswith("JobState was sorted by name")


def test_a_related_entity_that_no_row_has_is_null_with_a_warning(dump):
    result = dump.ok("call_query_api", expression="Context.Jobs.Count(x => x.Owner != null)")
    assert result["value"] == 0
    assert "the tenant may have one and not send it" in result["warnings"][0]
    assert len(dump.ok("call_query_api", expression="Context.Jobs.Count(x => x.State != null)")["warnings"]) == 1


def test_a_picked_field_that_holds_an_object_is_not_null(dump):
    result = dump.ok("query_wms_entities", entity_type="Job", fields=["Product"])
    assert result["items"] == [{"Product.Code": "P1"}, {"Product": None}]


def test_a_query_that_fails_does_not_point_to_the_logs(dump):
    error = dump.error("call_query_api", expression="Context.Jobs.Sum(x => 1 / (x.Id - 1))")
    assert error["message"] == "The query failed on the dump: Attempted to divide by zero."
