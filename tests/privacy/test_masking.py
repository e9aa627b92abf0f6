import re

import pytest

NAME, ADDRESS = 'Quincaillerie "Bélair"', "12 Secret Street"
SCENARIO = """
# A comment that must survive: é.
steps:
  - call: query_wms_entities
    args:
      entity_type: Customer
      filters:
        - {field: name, value: 'Quincaillerie "Bélair"'}  # and this one
        - {field: Code, op: ne, value: 'Quincaillerie "Bélair"x'}
    expect:
      result: {count: 1, items: [{Address: 12 Secret Street}]}
  - call: get_entity_metadata
    args: {entity_type: Customer}
    expect: {result: {table_name: Customers}}
  - call: get_ad_elements
    args: {element_type: Entity, limit: 1}
    expect: {contains: EasyWMS}
"""


@pytest.fixture
def masked(tenant, write):
    tenant.data.entities["Customer"].rows[0] |= {"Name": NAME, "Address": ADDRESS}
    write("wmsdiag.toml", tenant.profile(extra='mask = ["*Name", "address*"]'))
    return tenant


def test_masked_values_become_the_same_pseudonyms_everywhere(masked, cli, write, stored, replayed, workspace):
    path = write("scenarios/one.yaml", SCENARIO.replace("""'Quincaillerie "Bélair"x'""", "other"))
    assert "Masked: Customer.Address, Customer.Name." in cli("record").err

    assert [text for text in ("Quincaillerie", "Secret Street") if text in stored()] == []
    row, text = replayed("one")[0]["items"][0], path.read_text(encoding="utf-8")
    assert f'- {{field: name, value: "{row["Name"]}"}}  # and this one' in text
    assert f'items: [{{Address: "{row["Address"]}"}}]' in text
    assert text.startswith("# A comment that must survive: é.")
    assert not list(workspace.rglob("*.key"))
    cli("run")


def test_recording_again_skips_a_step_that_another_machine_masked_and_keeps_its_traffic(masked, cli, write, isolated):
    write("scenarios/one.yaml", SCENARIO)
    cli("record")
    masked.seen.clear()
    for path in isolated.rglob("mask*.*"):
        path.unlink()
    assert "Skipped step 1 and kept its recording: its arguments hold a pseudonym" in cli("record").out
    assert masked.expressions() == []
    cli("run")


@pytest.mark.parametrize(
    "filters",
    [
        """'[{"field": "Address", "op": "in", "value": ["12 Secret Street", null]}]'""",
        "{field: Address, op: starts_with, value: 12 Secret}",
        "[{field: Address, op: ge, value: 12 Secret}]",
    ],
)
def test_a_filter_is_masked_in_any_form(masked, cli, write, stored, filters):
    write(
        "scenarios/one.yaml",
        f"steps: [{{call: count_wms_entities, args: {{entity_type: Customer, filters: {filters}}}}}]",
    )
    cli("record")
    assert "Secret" not in stored().replace("Secrets", "")


def test_pseudonyms_are_stable_and_leave_other_values_exact(masked, cli, write, replayed):
    document = '{"Name": "A Ltd", "Address": {"Lines": ["A Ltd"], "Since": "2026-08-24"}, "Kg": 0.10000000000000000001}'
    masked.answer("GenericSearch", 200, f"[{document}]")
    for name in ("one", "two"):
        write(f"scenarios/{name}.yaml", "steps: [{call: generic_search, args: {query: a}}]")
        cli("record", name)
    (first,), (second,) = (replayed(name)[0]["items"] for name in ("one", "two"))
    pseudonym = first["Name"]
    assert re.fullmatch("masked-[0-9a-f]{12}", pseudonym)
    assert first["Address.Since"] < "1500"
    expected = {"Name": pseudonym, "Address.Lines": [pseudonym], "Address.Since": first["Address.Since"]}
    assert first == second == expected | {"Kg": "0.10000000000000000001"}


@pytest.mark.parametrize(
    "step",
    [
        "call: call_query_api, args: {expression: 'Context.Customers.Select(x => new { Who = x.Address })'}",
        "call: call_query_api, args: {expression: 'Context.Customers.Min(x => x.Address)'}",
        "call: count_wms_entities, args: {filter: {field: Name, value: A Secret}}, expect: {error: any}",
        "call: generic_search, args: {query: a}, known_failure: true, expect: {result: {items: [{Name: A Secret}]}}",
        "call: execute_command, args: {command_name: A, properties: {Owner.Name: A Secret}}, known_failure: true",
    ],
)
def test_a_masked_value_is_not_stored_by_another_way(masked, cli, write, stored, step):
    write("wmsdiag.toml", masked.profile(extra='mask = ["*Name", "Address"]\nwrites = "confirm"'))
    write("scenarios/one.yaml", f"steps: [{{{step}}}]")
    cli("record", "--yes")
    assert "masked-" in stored()
    assert [text for text in ("A Secret", "Secret Street") if text in stored()] == []
