"""A hidden field stays hidden when a link leads to it, and the recording replays."""

import json

import pytest

from tests.support.tracing import stored_table
from wmsdiag.privacy.pseudonyms import is_pseudonym

PRIVATE = ("Quincaillerie", "CUST-77", "1971-03-09", "48213", "belair@", "s3cr3t-Pa55", "hunter")
SCENARIO = """
steps:
  - call: query_wms_entities
    args:
      entity_type: Order
      fields: [Code, Name, Credit, buyercustomer.name, Customer.Code, Customer.Born, Customer.Credit, Customer.Email]
      filters:
        - {field: BuyerCustomer.Name, value: Quincaillerie}
        - {field: Customer.Born, value: 1971-03-09}
        - {field: Customer.Credit, value: 48213}
      order_by: [Customer.Name]
    expect:
      result:
        items:
          - Code: SO-1
            Credit: 5
            buyercustomer.name: Quincaillerie
            Customer.Credit: 48213
            Customer.Born: "1971-03-09T00:00:00"
  - call: count_wms_entities
    args: {entity_type: Order, group_by: [Credit, Customer.Credit, Customer.Name]}
    expect: {items: {first: {Credit: 5, Customer.Credit: 48213, Customer.Name: Quincaillerie, count: 1}}}
  - call: query_wms_entities
    args: {entity_type: Order, fields: [BuyerCustomerCode, Customer.City]}
  - call: get_entity_schema
    args: {entity_type: Customer, statistics: true}
"""


@pytest.fixture
def record(tenant, write, cli, stored, replayed):
    customer = (1, "CUST-77", "Quincaillerie", "1971-03-09T00:00:00", 48213, "belair@shop.example", "Lyon")
    tenant.data.entities = {
        "Customer": stored_table(
            "Customers",
            "Id:Int32 Code:String Name:String Born:DateTime Credit:Int32 Email:String City:String",
            [customer],
        ),
        "Order": stored_table(
            "Orders",
            "Id:Int32 Code:String Name:String Credit:Int32 BuyerCustomerId:Int32 BuyerCustomerCode:String",
            [(1, "SO-1", "Rush", 5, 0, "CUST-77")],
        ),
        "Parameter": stored_table(
            "Parameters", "Id:Int32 Code:String DefaultValue:String", [(1, "ERP_PASSWORD", "hunter")]
        ),
        "ParamValue": stored_table("ParamValues", "Id:Int32 ParameterId:Int32 Value:String", [(1, 1, "hunter-two")]),
        "Setting": stored_table("Settings", "Id:Int32 Name:String Value:String", [(1, "FTP_PASSWORD", "s3cr3t-Pa55")]),
        "Job": stored_table("Jobs", "Id:Int32 SettingId:Int32", [(1, 1)]),
    }

    def record(scenario, mask=("Customer.Id", "Customer.Code", "Customer.Name", "Customer.Born", "Customer.Credit")):
        write("wmsdiag.toml", tenant.profile(extra=f"mask = {json.dumps(mask)}"))
        write("scenarios/one.yaml", scenario)
        cli("record")
        assert [text for text in PRIVATE if text in stored()] == []
        cli("run")
        return replayed("one")

    return record


def test_masks_follow_links_and_leave_the_entitys_own_fields_of_the_same_names(record):
    rows, groups, *_ = record(SCENARIO)
    [row] = rows["items"]
    assert [name for name, value in row.items() if not is_pseudonym(value)] == ["Code", "Name", "Credit"]
    assert groups["items"][0]["Customer.Name"] == row["buyercustomer.name"]


def test_a_reply_whose_columns_are_in_camel_case_is_masked_too(record, tenant):
    def in_camel_case(connection):
        text = connection.ask_tenant().text
        connection.reply(200, text.replace('"Linked', '"linked').replace('"Row"', '"row"'))

    tenant.on("/QueryExecute", in_camel_case)
    step = "{call: query_wms_entities, args: {entity_type: Order, fields: [Code, Customer.Credit]}}"
    assert record(f"steps: [{step}]")[0]["items"][0]["Code"] == "SO-1"


@pytest.mark.parametrize(
    ("other", "error"),
    [("{field: Customer.Nope, value: 1}", "unknown_field"), ("{field: Id, value: one}", "invalid_argument")],
)
def test_a_filter_that_was_never_sent_is_masked_and_its_path_is_not(record, stored, other, error):
    filters = f"[{other}, {{field: Customer.Name, value: Quincaillerie}}, {{field: Customer.Credit, value: 48213}}]"
    step = f"{{call: count_wms_entities, args: {{entity_type: Order, filters: {filters}}}, expect: {{error: {error}}}}}"
    record(f"steps: [{step}]")
    assert "field: Customer.Name" in stored()


def test_secrets_stay_redacted_through_links_and_in_groups(record):
    steps = [
        "{call: query_wms_entities, args: {entity_type: ParamValue, fields: [Value, Parameter.DefaultValue]}}",
        "{call: count_wms_entities, args: {entity_type: ParamValue, group_by: [Value, Parameter.Code]}}",
        "{call: query_wms_entities, args: {entity_type: Job, fields: [Setting.Value]}}",
        "{call: count_wms_entities, args: {entity_type: Setting, group_by: [Value]}}",
        "{call: get_entity_schema, args: {entity_type: Setting, statistics: true}}",
    ]
    results = record(f"steps: [{', '.join(steps)}]", mask=[])
    assert results[1]["items"] == [{"Value": "REDACTED", "Parameter.Code": "ERP_PASSWORD", "count": 1}]
