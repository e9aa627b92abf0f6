"""Ordinary .NET values, in filters and searches."""

from datetime import datetime
from uuid import UUID

import pytest

from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field

GUID = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"
ASSEMBLY = "mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089"
TIMES = {
    "before": datetime(2026, 2, 28, 23, 59, 59, 997000),
    "midnight": datetime(2026, 3, 1),
    "morning": datetime(2026, 3, 1, 9, 15),
    "late": datetime(2026, 3, 1, 23, 59, 59, 997000),
    "after": datetime(2026, 3, 2),
    "never": None,
}


@pytest.fixture
def visits(tenant, acme):
    """Filters a table that has a row for each of TIMES."""
    columns = [Field("Id", "Int32", True, True), Field("Code", "String", True, False)]
    columns.append(Field("At", "DateTime", False, False))
    rows = [{"Id": number, "Code": code, "At": at} for number, (code, at) in enumerate(TIMES.items())]
    tenant.data.entities["Visit"] = StoredTable("Visits", columns, rows)
    return lambda op, value: acme.ok(
        "query_wms_entities", entity_type="Visit", filters=[{"field": "At", "op": op, "value": value}]
    )


@pytest.fixture
def typed(tenant, acme):
    """Counts by a field A of any type. Returns the condition that was sent, and the warnings."""

    def count(data_type, value, op="eq", total=1):
        tenant.answer("EntityProperties", 200, [{"Name": "A", "DataType": data_type}])
        tenant.answer("QueryScalar", 200, total, times=1)
        filters = [{"field": "A", "op": op, "value": value}]
        warnings = acme.ok("count_wms_entities", entity_type="Container", filters=filters)["warnings"]
        return tenant.expressions()[-1].partition("x => ")[2].removesuffix(").Count()"), warnings

    return count


def codes(result):
    return " ".join(row["Code"] for row in result["items"])


@pytest.mark.parametrize(
    ("op", "value", "found"),
    [
        ("eq", "2026-03-01", "midnight morning late"),
        ("ne", "2026-03-01", "before after never"),
        ("le", "2026-03-01", "before midnight morning late"),
        ("lt", "2026-03-01", "before"),
        ("ge", "2026-03-01", "midnight morning late after"),
        ("gt", "2026-03-01", "after"),
        ("in", ["2026-02-28", "2026-03-02", None], "before after never"),
        ("in", ["2026-02-28", "2026-03-01T09:15"], "before morning"),
        ("eq", "2026-03-01T00:00:00", "midnight"),
        ("le", "9999-12-31", "before midnight morning late after"),
        ("gt", "9999-12-31", ""),
        ("eq", "0001-01-01", ""),
    ],
)
def test_a_date_with_no_time_is_the_whole_day(visits, op, value, found):
    result = visits(op, value)
    assert (codes(result), result["warnings"]) == (found, [])


def test_every_time_that_a_row_shows_finds_that_row(visits):
    for row in visits("ne", None)["items"]:
        assert visits("eq", row["At"])["items"] == [row]


@pytest.mark.parametrize(
    ("value", "warns"),
    [
        ("2026-03-01T09:15:00+02:00", True),
        ("2026-03-01T09:15:00.0000000-0530", True),
        ("2026-03-01 09:15:00", False),
        ("2026-03-01 09:15:00Z", True),
        ("/Date(1772356500000)/", True),
        ("\\/Date(1772356500000)\\/", True),
        ("/Date(1772349300000+0200)/", True),
    ],
)
def test_a_time_is_compared_by_its_clock_and_an_unused_offset_is_reported(visits, value, warns):
    result = visits("eq", value)
    assert codes(result) == "morning"
    assert ["offset was not applied" in each for each in result["warnings"]] == [True] * warns


def test_a_list_of_times_warns_once(visits):
    assert len(visits("in", [f"2026-03-{day:02}T09:15:00+01:00" for day in range(1, 29)])["warnings"]) == 1


def test_a_day_of_a_field_with_offsets_is_in_utc_unless_it_has_one(typed):
    def day(minutes):
        start, end = (f"new DateTimeOffset({ticks}, new TimeSpan(0, {minutes}, 0))" for ticks in ticks_of_the_day)
        return f"(x.A >= {start} && x.A < {end})"

    ticks_of_the_day = (639231264000000000, 639232128000000000)
    assert typed("DateTimeOffset", "2026-08-24-05:00") == (day(-300), [])
    condition, (warning,) = typed("DateTimeOffset", "2026-08-24")
    assert (condition, "in UTC" in warning) == (day(0), True)


@pytest.mark.parametrize(
    ("data_type", "value", "literal"),
    [
        (
            f"System.Nullable`1[[System.DateTime, {ASSEMBLY}]]",
            "2026-08-24T09:15",
            "new DateTime(2026, 8, 24, 9, 15, 0)",
        ),
        (f"Nullable`1[[System.Decimal, {ASSEMBLY}]], {ASSEMBLY}", "1.50", "1.50m"),
        (f"System.Boolean, {ASSEMBLY}", True, "true"),
        ("NullableGuid", GUID, f'new Guid("{GUID}")'),
        ("NullableOfInt64", "7", "7"),
        ("Nullable(Of Int32)", "7", "7"),
        ("UInt64", 2**64 - 1, "18446744073709551615"),
        ("Decimal", "79228162514264337593543950335", "79228162514264337593543950335m"),
        ("Double", "1E-07", "0.0000001d"),
        ("TimeSpan", "-1.00:00:00.5", "new TimeSpan(-864005000000)"),
        ("TimeSpan", "-P1DT0.5S", "new TimeSpan(-864005000000)"),
        ("TimeSpan?", "PT1H30M", "new TimeSpan(54000000000)"),
        ("DateTime", "2026-08-24T09:15:02.1234567", "new DateTime(639231597021234567)"),
        ("DateTime", "9999-12-31T23:59:59.9999999", "new DateTime(3155378975999999999)"),
        ("DateTimeOffset", "2026-08-24T09:15+02:00", "new DateTimeOffset(639231597000000000, new TimeSpan(0, 120, 0))"),
        ("DateTimeOffset", "/Date(1787562900000)/", "new DateTimeOffset(639231597000000000, new TimeSpan(0, 0, 0))"),
    ],
)
def test_a_type_in_any_spelling_gets_a_literal_that_entity_framework_translates(typed, data_type, value, literal):
    assert typed(data_type, value) == (f"x.A == {literal}", [])


@pytest.mark.parametrize(
    "data_type", ["System.Byte[]", f"List`1[[System.String, {ASSEMBLY}]]", "Nullable`1[[Wms.Date.Kind, Wms]]"]
)
def test_a_type_that_only_mentions_a_known_one_is_not_taken_for_it(typed, data_type):
    assert typed(data_type, "a")[0] == 'x.A.ToString() == "a"'


@pytest.mark.parametrize(
    ("data_type", "value"),
    [
        ("DateTimeOffset", "2026-08-24T09:15:00"),
        ("DateTimeOffset", "2026-08-24T09:15:00+15:00"),
        ("DateTime", "2026-08-24T25:00"),
        ("DateTime", "/Date(999999999999999)/"),
        ("TimeSpan", "P"),
        ("TimeSpan", "P1M"),
        ("UInt64", -1),
    ],
)
def test_a_value_that_the_type_cannot_hold_is_refused(tenant, acme, data_type, value):
    tenant.answer("EntityProperties", 200, [{"Name": "A", "DataType": data_type}])
    error = acme.error("count_wms_entities", entity_type="Container", filters={"field": "A", "value": value})
    assert (error["code"], tenant.expressions()) == ("invalid_argument", [])


@pytest.mark.parametrize(
    ("op", "value", "total", "warns"),
    [
        ("eq", "Open", 0, True),
        ("in", [1, "Open"], 0, True),
        ("starts_with", "Op", 0, True),
        ("ne", "Open", 9, True),
        ("eq", "Open", 9, False),
        ("eq", 2, 0, False),
        ("ne", None, 0, False),
    ],
)
def test_an_enumeration_compared_by_name_may_be_stored_as_a_number(typed, op, value, total, warns):
    _, warnings = typed("Nullable`1[[Wms.TaskStatus, Wms]]", value, op, total)
    assert ["may be stored as a number" in each for each in warnings] == [True] * warns


def test_a_query_by_an_enumerations_name_that_finds_nothing_says_so_too(tenant, acme):
    tenant.answer("EntityProperties", 200, [{"Name": "Status", "DataType": "TaskStatus"}])
    tenant.answer("QueryExecute", 200, [])
    result = acme.ok("query_wms_entities", entity_type="Task", filters={"field": "status", "value": "Open"})
    assert "Status (TaskStatus) was compared by name" in result["warnings"][0]


@pytest.mark.parametrize("query", [GUID, GUID.upper(), f" {{{GUID}}} ", f"({GUID})"])
def test_a_search_for_a_guid_reads_guid_fields_and_text(tenant, acme, query):
    rows = tenant.data.entities["Container"].rows
    rows[0]["Id"], rows[1]["LocationId"], rows[2]["Comment"] = UUID(GUID), UUID(GUID), f"moved by {GUID.upper()}."
    result = acme.ok("search_wms_data", entity_type="Container", query=query)
    assert set(codes(result).split()) == {row["Code"] for row in rows[:3]}


def test_a_search_finds_a_guid_without_hyphens_in_a_table_without_text(tenant, acme):
    tenant.data.entities["Link"] = StoredTable("Links", [Field("Id", "Guid", True, True)], [{"Id": UUID(GUID)}])
    assert acme.ok("search_wms_data", entity_type="Link", query=UUID(GUID).hex)["items"] == [{"Id": GUID}]


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("search_wms_data", {"entity_type": "Container", "query": GUID[:13]}, "part of a GUID"),
        ("search_wms_data", {"entity_type": "Container", "query": "null"}, "filter query_wms_entities by the value"),
        ("get_system_parameters", {"query": "NULL"}, "Leave query out"),
        ("search_workflows", {"query": "NULL"}, "NULL"),
        ("search_ad_elements", {"query": "null"}, "null"),
    ],
)
def test_a_search_that_cannot_have_been_meant_has_a_hint(acme, tool, arguments, hint):
    result = acme.ok(tool, **arguments)
    assert result["items"] == []
    assert hint in result["hint"]


@pytest.mark.parametrize("arguments", [{}, {"query": ""}, {"query": "picking"}])
def test_no_parameters_at_all_is_said_so(tenant, acme, arguments):
    tenant.data.entities["Parameter"].rows.clear()
    assert "is empty" in acme.ok("get_system_parameters", **arguments)["hint"]
