import gzip
import json
from collections import Counter
from hashlib import sha256

from tests.fixtures.odd_logs import older_files
from wmsdiag.demo.logs import files
from wmsdiag.demo.model import NOW
from wmsdiag.demo.seed import DEPLOYED_AT
from wmsdiag.demo.tenant import Tenant
from wmsdiag.linq.tables import Field


def test_the_story_leads_from_the_order_to_the_locked_location(rows):
    [task] = rows('Context.Tasks.Where(x => x.Status == "Error")')
    [stock] = rows(f'Context.Stocks.Where(x => x.ProductCode == "{task["ProductCode"]}")')
    [container] = rows(f'Context.Containers.Where(x => x.Id == new Guid("{stock["ContainerId"]}"))')
    [location] = rows(f'Context.Locations.Where(x => x.Id == new Guid("{container["LocationId"]}"))')
    assert (task["OutboundOrderCode"], location["Code"], location["IsLocked"]) == ("SO-1042", "A-03-02", True)


def test_every_table_has_unique_keys_and_no_null_in_a_required_field(rows, tenant):
    for entity in tenant.entities.values():
        found = rows(f"Context.{entity.table_name}")
        assert len({row["Id"] for row in found}) == len(entity.rows)
        assert all(row[field.name] is not None for row in found for field in entity.fields if field.required)


def test_rows_are_not_stored_in_key_order(rows):
    assert rows("Context.Containers") != rows("Context.Containers.OrderBy(x => x.Id)")


def test_the_parameters_overflow_a_result(execute):
    assert len(execute("Context.Parameters").text) > 70_000


def test_one_workflow_overflows_a_result(tenant):
    large = [workflow["name"] for workflow in tenant.dictionary["Workflow"] if len(json.dumps(workflow)) > 25_000]
    assert large == ["Outbound_AssignStock"]


def test_tenants_share_nothing(tenant):
    tenant.entities["Container"].rows[0]["Code"] = "changed"
    tenant.entities["Container"].fields[0] = Field("Changed")
    tenant.dictionary["Workflow"][0]["name"] = "changed"
    assert "changed" not in repr((Tenant().entities, Tenant().dictionary)).lower()


def test_the_data_is_the_same_on_every_machine(tenant):
    """Recordings hold this data: when the digest changes, record them again."""
    logs = [(file.name, file.size, file.modified, text_of(file)) for file in files()]
    tables = {name: entity.rows for name, entity in tenant.entities.items()}
    everything = json.dumps([tables, tenant.dictionary, logs], default=str)
    assert sha256(everything.encode()).hexdigest()[:16] == "def59402cfac03da"


def text_of(file):
    return (gzip.decompress(file.content.data) if file.name.endswith(".gz") else file.content.data).decode("latin-1")


def test_the_newest_log_tells_the_story_at_a_length_that_overflows_a_result():
    lines = text_of(max(files(), key=lambda file: file.modified)).splitlines()
    hits = [index for index, line in enumerate(lines) if "error" in line.lower()]
    assert lines[hits[-1]].endswith("Workflow Outbound_AssignStock failed for task T-5042 of order SO-1042")
    assert 85_000 < sum(len(line) for hit in hits[-50:] for line in lines[hit - 5 : hit + 6]) < 95_000


def test_the_rotated_log_says_who_locked_the_location():
    [rotated] = (file for file in files() if file.name.endswith("08-23.log.gz"))
    assert "A-03-02 locked by supervisor01" in text_of(rotated)


def test_the_awkward_logs_are_older_than_those_of_the_story():
    assert max(file.modified for file in older_files()) < min(file.modified for file in files())


def test_each_container_has_an_unbroken_history_that_ends_where_it_is(tenant):
    movements = sorted(tenant.entities["Movement"].rows, key=lambda row: row["MovedAt"])
    for container in tenant.entities["Container"].rows:
        own = [row for row in movements if row["ContainerId"] == container["Id"]]
        assert [row["FromLocationCode"] for row in own] == [None, *(row["ToLocationCode"] for row in own[:-1])]
        assert own[-1]["ToLocationCode"] == container["LocationCode"]
        assert container["CreatedAt"] <= own[0]["MovedAt"] < own[-1]["MovedAt"] <= NOW


def test_the_flows_have_hubs_and_a_detour_that_began_with_the_deployment(tenant):
    movements = tenant.entities["Movement"].rows
    busiest = Counter(row["ToLocationCode"] for row in movements).most_common(4)
    assert {code for code, _ in busiest} == {"A-01-01", "A-02-01", "A-06-01", "A-10-01"}
    detours = Counter(row["MovedAt"] > DEPLOYED_AT for row in movements if row["ToLocationCode"] == "A-12-01")
    assert detours[True] >= 15 > 3 * detours[False]
