import pytest

from wmsdiag.demo.tenant import StoredTable
from wmsdiag.linq.tables import Field

SCENARIO = """
steps:
  - call: query_wms_entities
    args: {entity_type: Product, limit: 500}
    expect: {result: {total: %d}}
  - call: count_wms_entities
    args: {entity_type: Container}
  - call: call_query_api
    args: {expression: Context.Alias.Count(x => x.Nope)}
    expect: {error: compile_error}
  - call: get_ad_elements
    args: {element_type: Event}
"""


@pytest.fixture
def recorded(tenant, cli, write):
    write("scenarios/one.yaml", SCENARIO % len(tenant.data.entities["Product"].rows))
    assert "This is a baseline" in cli("record").out
    return tenant


def test_a_warehouse_at_work_is_data_drift_and_passes_the_check(recorded, cli, workspace):
    before = {path: path.read_bytes() for path in workspace.glob("[cs]*/**/*.*")}
    entities, products = recorded.data.entities, recorded.data.entities["Product"]
    del products.rows[3:], entities["Container"].rows[3:]
    products.fields = [*products.fields, Field("Colour", "String", False, False)]
    for row in products.rows:
        row.update(Colour="red", ShelfLifeDays=None)
    entities["Drone"] = StoredTable("Drones", [], [])

    out = cli("record", "--check").out

    assert "contract drift" not in out
    for change in (
        "step 1: entities: the entity Drone was added",
        "the field Colour was added",
        "step 2: scalar: other",
    ):
        assert change in out
    assert "result.total differs" in out
    assert {path: path.read_bytes() for path in before} == before


def rename_key(old, new):
    return lambda c: c.reply(200, c.ask_tenant().text.replace(old, new))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda tenant: setattr(tenant.data.entities["Container"], "table_name", "LoadUnits"),
            "step 1: entities: the TableName of Container was Containers and is now LoadUnits",
        ),
        (
            lambda tenant: tenant.data.entities.pop("Stock"),
            "step 1: entities: the entity Stock (TableName Stocks) is gone",
        ),
        (
            lambda tenant: tenant.answer("/AD/", 404, "Moved"),
            "step 4: dictionary: the status was 200 and is now 404: Moved",
        ),
        (
            lambda tenant: tenant.on("/AD/", rename_key('"version"', '"revision"')),
            "step 4: dictionary: the key entities[].version is gone (new: entities[].revision)",
        ),
        (
            lambda tenant: tenant.on("QueryExecute", rename_key('"IsActive":true', '"IsActive":"Y"')),
            "step 1: query: Table.Rows[].Values.IsActive was of type boolean and is now boolean|string",
        ),
        (
            lambda tenant: tenant.on("EntityProperties", rename_key('"Int32"', '"Int64"')),
            "step 1: fields: the type of ShelfLifeDays was Int32 and is now Int64",
        ),
        (
            lambda tenant: (
                tenant.on("QueryScalar", lambda c: c.pass_on(), 1),
                tenant.answer("QueryScalar", 500, "Denied"),
            ),
            "step 3: scalar: the error's cause was",
        ),
    ],
)
def test_a_changed_contract_fails_the_check_with_the_step_and_the_change(recorded, cli, change, cause):
    change(recorded)
    assert f"contract drift in {cause}" in cli("record", "--check", status=1).out


def test_the_first_live_recording_over_a_demo_cassette_is_a_baseline(tenant, cli, write):
    write("scenarios/one.yaml", "steps: [{call: count_wms_entities, args: {entity_type: Container}}]")
    cli("record", "--profile", "demo")
    tenant.data.entities["Container"].table_name = "LoadUnits"
    for arguments, status in ((["--check"], 1), ([], 0)):
        out = cli("record", *arguments, status=status).out
        assert ("This is a baseline" in out, "drift" in out) == (True, False)
    cli("run")


def test_a_later_recording_keeps_the_snapshot_until_told_to_update(recorded, cli):
    recorded.data.entities["Container"].table_name = "LoadUnits"
    assert "The snapshot differs" in cli("record", status=1).out
    cli("run", "--update")
