"""Tenants whose LINQ provider or database refuses a query, or reads it otherwise than C# does.

Each rule imitates a provider's known habit in front of the demo tenant. None of them is a real Easy WMS.
"""

import json
import re
from datetime import datetime

import pytest

from wmsdiag.demo.model import VisitStatus
from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field

EF_CORE = (
    "The LINQ expression 'DbSet<Pallet>().Where(" + "p => p.Code != null || " * 80 + ")' could not be translated. "
    "Additional information: Translation of member '{}' on entity type 'Pallet' failed."
)
NAMING = [
    EF_CORE,
    "The specified type member '{}' is not supported in LINQ to Entities.",
    "Le membre de type spécifié « {} » n'est pas pris en charge dans LINQ to Entities.",
    "could not resolve property: {} of: Wms.Pallet",
    "Compile Error: 'Pallet' does not contain a definition for '{}'",
]
NAMELESS = [
    "42883: function lower(jsonb) does not exist",
    "Argument data type ntext is invalid for argument 1 of lower function.",
    "El tipo de datos del argumento xml no es válido para el argumento 1 de la función lower.",
]
NO_UTC = "'timestamp with time zone' literal cannot be generated for Unspecified DateTime: a UTC DateTime is required"
NO_KIND = "Cannot write DateTime with Kind=UTC to PostgreSQL type 'timestamp without time zone'"
TEXTS = ["Code", "Label", "Note", "Payload", "Owner", "Lot"]


@pytest.fixture
def pallets(tenant):
    """Makes a table from the types of its fields and its rows. It has a key unless `key` is false."""

    def make(types, rows, key=True):
        fields = [Field(name, data_type) for name, data_type in types.items()]
        rows = [{name: row.get(name) for name in types} for row in rows]
        if key:
            fields.append(Field("Id", "Int32", is_key=True))
            rows = [row | {"Id": number} for number, row in enumerate(rows)]
        tenant.data.entities["Pallet"] = StoredTable("Pallets", fields, rows)

    return make


@pytest.fixture
def provider(tenant):
    """Sets a function that takes each expression, and gives the one to run or raises the provider's error."""

    def set_habit(habit):
        def rule(connection):
            body = connection.seen.json
            try:
                body["Expression"] = habit(body["Expression"])
            except ValueError as error:
                return connection.reply(500, {"ExceptionMessage": str(error)})
            connection.seen.body = json.dumps(body).encode()
            return connection.pass_on()

        tenant.on("/Query", rule)

    return set_habit


def refusing(message, *fields):
    def habit(expression):
        for field in fields:
            if re.search(rf"x\.{field}\b", expression):
                raise ValueError(message.format(field))
        return expression

    return habit


def found(tools, field, op, value):
    filters = [{"field": field, "op": op, "value": value}]
    result = tools.ok("query_wms_entities", entity_type="Pallet", filters=filters)
    assert tools.ok("count_wms_entities", entity_type="Pallet", filters=filters)["total"] == len(result["items"])
    return " ".join(row["Code"] for row in result["items"])


@pytest.mark.parametrize("key", [True, False])
@pytest.mark.parametrize("message", NAMING + NAMELESS, ids=lambda message: message[:30])
def test_a_search_leaves_out_the_fields_that_the_tenant_cannot_query_and_names_them(
    acme, pallets, provider, message, key
):
    pallets(dict.fromkeys(TEXTS, "String"), [{"Code": "P1", "Lot": "red"}, {"Code": "P2"}], key)
    provider(refusing(message, "Label", "Payload"))
    result = acme.ok("search_wms_data", entity_type="Pallet", query="RED")
    assert ([row["Code"] for row in result["items"]], result["truncated"]) == (["P1"], True)
    assert [each.partition(" was not searched")[0] for each in result["warnings"]] == [
        "Pallets.Label",
        "Pallets.Payload",
    ]


def test_a_search_that_left_out_a_field_does_not_say_that_nothing_holds_the_text(acme, pallets, provider):
    pallets(dict.fromkeys(TEXTS, "String"), [{"Code": "P1", "Payload": "red"}])
    provider(refusing(NAMELESS[0], "Payload"))
    result = acme.ok("search_wms_data", entity_type="Pallet", query="red")
    assert (result["items"], result["truncated"], result.get("hint")) == ([], True, None)


@pytest.mark.parametrize("message", [EF_CORE, NAMELESS[0]], ids=["named", "nameless"])
def test_a_search_fails_if_no_field_can_be_queried(acme, pallets, provider, message):
    pallets(dict.fromkeys(TEXTS, "String"), [{"Code": "P1"}])
    provider(refusing(message, *TEXTS))
    assert acme.error("search_wms_data", entity_type="Pallet", query="P1")["code"] == "http_error"


def test_a_tenant_in_trouble_is_not_asked_field_by_field(tenant, acme, pallets, provider):
    pallets(dict.fromkeys(TEXTS, "String"), [{"Code": "P1"}])
    provider(refusing("Execution Timeout Expired.", *TEXTS))
    assert "Timeout" in acme.error("search_wms_data", entity_type="Pallet", query="P1")["message"]
    assert len(tenant.expressions()) == 1


@pytest.mark.parametrize("message", [EF_CORE, "42883: could not identify an ordering operator for type json"])
def test_a_table_without_a_key_is_read_although_one_field_cannot_be_sorted_by(acme, pallets, provider, message):
    pallets(dict.fromkeys(["Label", "Code", "Lot"], "String"), [{"Code": "P2"}, {"Code": "P1"}], key=False)
    provider(refusing(message, "Label"))
    assert found(acme, "Code", "ne", "P3") == "P1 P2"
    result = acme.ok("call_query_api", expression="Context.Pallets")
    assert (result["total"], result["truncated"]) == (2, False)
    assert "cannot sort by Pallets.Label" in result["warnings"][0]


@pytest.mark.parametrize("arguments", [{"order_by": ["Label"]}, {"filters": [{"field": "Label", "value": "a"}]}])
def test_a_computed_field_that_was_asked_for_is_never_left_out(acme, pallets, provider, arguments):
    pallets(dict.fromkeys(TEXTS, "String"), [{"Code": "P1"}], key=False)
    provider(refusing(EF_CORE, "Label"))
    assert "Label, which is computed" in acme.error("query_wms_entities", entity_type="Pallet", **arguments)["message"]


def postgres_times(expression):
    """MovedAt is a timestamptz, and DueAt a plain timestamp."""
    for field, time in re.findall(r"x\.(\w+) [<>=!]+ new DateTime\(([^)]*)\)", expression):
        if field == "MovedAt" and "Utc" not in time:
            raise ValueError(NO_UTC)
        if field == "DueAt" and "Utc" in time:
            raise ValueError(NO_KIND)
    return expression


@pytest.fixture
def timed_pallets(pallets, provider):
    rows = [
        {"Code": f"P{day}", "MovedAt": datetime(2026, 3, day, 9), "DueAt": datetime(2026, 4, day)} for day in (1, 2, 3)
    ]
    pallets({"Code": "String", "MovedAt": "DateTime", "DueAt": "DateTime"}, rows)
    provider(postgres_times)


def test_each_time_is_sent_in_the_kind_that_its_column_takes(acme, timed_pallets):
    assert found(acme, "MovedAt", "eq", "2026-03-02") == "P2"
    assert found(acme, "DueAt", "gt", "2026-04-02") == "P3"
    both = [
        {"field": "MovedAt", "op": "ge", "value": "2026-03-02"},
        {"field": "DueAt", "op": "lt", "value": "2026-04-03"},
    ]
    assert acme.ok("count_wms_entities", entity_type="Pallet", filters=both)["total"] == 1
    expression = "Context.Pallets.Count(x => x.MovedAt > new DateTime(2026, 3, 2))"
    assert acme.ok("call_query_api", expression=expression)["value"] == 2


@pytest.fixture
def statuses(pallets):
    members = [VisitStatus.Expected, VisitStatus.Docked, VisitStatus.Left, None]
    rows = [{"Code": f"P{number}", "Status": member} for number, member in enumerate(members)]
    pallets({"Code": "String", "Status": "VisitStatus"}, rows)


@pytest.mark.parametrize(
    ("op", "value", "codes"),
    [
        ("eq", 1, "P1"),
        ("ne", 1, "P0 P2 P3"),
        ("gt", 0, "P1 P2"),
        ("in", [0, "Left", None], "P0 P2 P3"),
        ("eq", 7, ""),
        ("ne", 7, "P0 P1 P2 P3"),
        ("eq", "docked", "P1"),
    ],
)
def test_an_enumeration_that_is_stored_as_text_is_found_by_the_number_that_rows_show(
    acme, statuses, provider, op, value, codes
):
    def stored_as_text(expression):
        if "(long?)" in expression:
            raise ValueError('22P02: invalid input syntax for type bigint: "Docked"')
        return expression

    provider(stored_as_text)
    assert found(acme, "Status", op, value) == codes


def nhibernate_enumerations(expression):
    return expression.replace("x.Status.ToString()", "((int?)x.Status).ToString()")


@pytest.mark.parametrize(
    ("op", "value", "codes"), [("eq", "Docked", "P1"), ("ne", "Docked", "P0 P2 P3"), ("starts_with", "L", "P2")]
)
def test_an_enumeration_whose_text_is_its_number_is_found_by_the_name_that_rows_show(
    acme, statuses, provider, op, value, codes
):
    provider(
        lambda each: nhibernate_enumerations(each).replace(
            "{ x.Status,", "{ Status = x.Status == null ? null : x.Status.ToString(),"
        )
    )
    assert found(acme, "Status", op, value) == codes


@pytest.mark.parametrize("op", ["eq", "ne"])
def test_a_name_is_refused_where_the_tenant_knows_only_numbers(acme, statuses, provider, op):
    provider(nhibernate_enumerations)
    filters = [{"field": "Status", "op": op, "value": "Docked"}]
    error = acme.error("count_wms_entities", entity_type="Pallet", filters=filters)
    assert error["message"].endswith("Filter by one of the values that its rows show: 0, 1, 2.")


def test_a_name_that_no_row_has_gives_a_true_zero_and_the_names_that_rows_do_have(acme, statuses):
    result = acme.ok("count_wms_entities", entity_type="Pallet", filters=[{"field": "Status", "value": "Parked"}])
    assert result["total"] == 0
    assert result["warnings"][0].endswith("Rows have Docked, Expected, Left.")


@pytest.mark.parametrize(
    ("op", "codes"), [("eq", "B"), ("ne", "A C D"), ("gt", "C"), ("ge", "B C"), ("lt", "A"), ("le", "A B")]
)
@pytest.mark.parametrize("shown", [0.1, 0.7, -3.3])
def test_a_single_is_found_although_the_database_compares_it_as_a_double(acme, pallets, provider, shown, op, codes):
    weights = {"A": shown - 1e-6, "B": shown, "C": shown + 1e-6, "D": None}
    pallets({"Code": "String", "Weight": "Single"}, [{"Code": code, "Weight": each} for code, each in weights.items()])
    provider(lambda expression: re.sub(r"(\d)f\b", r"\1d", expression))
    assert found(acme, "Weight", op, shown) == codes


@pytest.mark.parametrize(
    ("op", "codes"), [("eq", "B"), ("ne", "A C D"), ("gt", "C"), ("ge", "B C"), ("lt", "A"), ("le", "A B")]
)
@pytest.mark.parametrize(("shown", "stored"), [("003", "0033333"), ("007", "0066667"), ("003", "003"), ("010", "01")])
def test_a_time_is_found_although_sql_server_holds_it_in_thirds_of_ten_milliseconds(
    acme, pallets, shown, stored, op, codes
):
    times = {"A": "2026-03-01T09:00:00", "B": f"2026-03-01T09:00:00.{stored}", "C": "2026-03-01T09:00:00.02", "D": None}
    pallets({"Code": "String", "At": "DateTime"}, [{"Code": code, "At": each} for code, each in times.items()])
    assert found(acme, "At", op, f"2026-03-01T09:00:00.{shown}") == codes


@pytest.mark.parametrize(
    ("op", "value", "codes"),
    [
        ("contains", "A_1", "A_1 XA_1 A_12"),
        ("starts_with", "A_1", "A_1 A_12"),
        ("ends_with", "A_1", "A_1 XA_1"),
        ("contains", "5%", "5%"),
        ("starts_with", "[a]", "[a]"),
    ],
)
def test_wildcards_stay_text_where_the_provider_does_not_escape_them(acme, pallets, provider, op, value, codes):
    def unescaped(expression):
        like = r'x\.Code(\.ToLower\(\))?\.(Contains|StartsWith|EndsWith)\("[^"]*{}[^"]*"\)'
        return re.sub(like.format(r"\["), "false", re.sub(like.format("[%_]"), "true", expression))

    pallets({"Code": "String"}, [{"Code": code} for code in ("A_1", "AB1", "XA_1", "A_12", "5%", "55", "[a]", "a")])
    provider(unescaped)
    assert found(acme, "Code", op, value) == codes
    if op == "contains":
        rows = acme.ok("search_wms_data", entity_type="Pallet", query=value)["items"]
        assert [row["Code"] for row in rows] == codes.split()


def test_steps_that_needed_another_form_replay_with_their_values_masked(tenant, cli, write, stored, pallets, provider):
    rows = [{"Code": "P1", "Owner": "ACME_SPAIN", "MovedAt": datetime(2026, 3, 2, 9)}]
    pallets({"Code": "String", "Owner": "String", "Payload": "String", "MovedAt": "DateTime"}, rows)
    provider(lambda expression: refusing(NAMELESS[0], "Payload")(postgres_times(expression)))
    write("wmsdiag.toml", tenant.profile(extra='mask = ["Owner", "MovedAt"]'))
    steps = [{"call": "search_wms_data", "args": {"entity_type": "Pallet", "query": "ACME_SPAIN"}}]
    filters = [{"field": "Owner", "op": op, "value": "ACME_SPAIN"} for op in ("contains", "starts_with", "ends_with")]
    for each in [*filters, {"field": "MovedAt", "value": "2026-03-02T09:00:00"}]:
        steps.append({"call": "query_wms_entities", "args": {"entity_type": "Pallet", "filters": [each]}})
    expect = {"result": {"items": [{"Code": "P1"}]}}
    write("scenarios/one.yaml", json.dumps({"steps": [step | {"expect": expect} for step in steps]}))
    cli("record", "--profile", "acme")
    tenant.stop()
    assert "1 passed" in cli("run", "--strict").out
    assert not re.search("acme_spain|2026-03-02", str(stored()), re.IGNORECASE)


def test_a_trace_that_reads_all_the_rows_does_not_mind_a_date_that_cannot_be_sorted(acme, pallets, provider):
    pallets({"Code": "String", "SeenAt": "DateTime"}, [{"Code": "PAL-77"}])
    provider(refusing(NAMING[1], "SeenAt"))
    result = acme.ok("trace_code", code="PAL-77", entity_type="Pallet", depth=0)
    assert (result["total"], [each for each in result["warnings"] if "SeenAt" in each]) == (1, [])


def test_each_field_that_is_left_out_has_its_own_error(acme, pallets, provider):
    pallets(dict.fromkeys(TEXTS, "String"), [{"Code": "P1"}])
    refuses_payload = refusing(NAMELESS[0], "Payload")
    refuses_label = refusing(NAMING[1], "Label")
    provider(lambda expression: refuses_label(refuses_payload(expression)))
    label, payload = acme.ok("search_wms_data", entity_type="Pallet", query="P1")["warnings"]
    assert "member 'Label' is not supported" in label
    assert NAMELESS[0] in payload
