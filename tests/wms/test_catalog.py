import pytest

from wmsdiag.demo.tenant import StoredTable


@pytest.mark.parametrize(
    ("name", "meant"),
    [("Aliases", "Alias"), ("Itme", "ItemGroup"), ("outbound_order", "OutboundOrder"), ("Contianers", "Container")],
)
def test_an_unknown_entity_gets_suggestions(demo, name, meant):
    error = demo.error("get_entity_schema", entity_type=name)
    assert meant in error["suggestions"][:2]
    assert "232 entities" in error["message"]


def test_every_listed_entity_can_be_queried_by_its_name(demo):
    listed = demo.ok("get_entity_metadata")["items"]
    found = [demo.ok("query_wms_entities", entity_type=each["name"].upper(), limit=1)["table_name"] for each in listed]
    assert found == [each["table_name"] for each in listed]
    assert len(found) == 232


def test_a_name_that_is_another_entitys_table_name_warns(tenant, acme):
    tenant.data.entities["Containers"] = StoredTable("ContainerSets", [], [])
    result = acme.ok("count_wms_entities", entity_type="Containers")
    assert result["table_name"] == "Containers"
    assert "ContainerSets" in result["warnings"][0]


def test_all_caches_expire_after_the_one_ttl(tenant, acme):
    def catalogue_requests():
        tenant.seen.clear()
        acme.ok("get_entity_schema", entity_type="Alias")
        acme.ok("get_ad_elements", element_type="Event")
        return [bool(tenant.requests(path)) for path in ("Metadata/Entities", "EntityProperties", "/AD/")]

    assert catalogue_requests() == [True] * 3
    acme.clock.seconds = 599
    assert catalogue_requests() == [False] * 3
    acme.clock.seconds = 600
    assert catalogue_requests() == [True] * 3


def test_when_metadata_fails_the_last_good_list_is_used(tenant, acme):
    acme.ok("query_wms_entities", entity_type="Container", limit=1)
    acme.clock.seconds += 601
    tenant.answer("Metadata", 500, {"Message": "Metadata is down"})
    result = acme.ok("query_wms_entities", entity_type="Container", limit=1)
    assert result["table_name"] == "Containers"
    assert "last good answer is used. Metadata is down" in result["warnings"][0]


def test_without_any_metadata_the_name_goes_as_given_and_fields_come_from_a_row(tenant, acme):
    tenant.answer("Metadata", 404)
    filters = [
        {"field": "trackingnumber", "op": "gt", "value": 0},
        {"field": "createdat", "op": "gt", "value": "2001-01-01"},
    ]
    result = acme.ok("query_wms_entities", entity_type="Containers", filters=filters, limit=1)
    assert result["count"] == 1
    assert tenant.expressions()[-1].endswith(
        "x.CreatedAt >= new DateTime(2001, 1, 2, 0, 0, 0)).OrderBy(x => x.Id).Take(2)"
    )
    assert ["unchecked" in result["warnings"][0], "inferred from one row" in result["warnings"][1]] == [True, True]


@pytest.mark.parametrize(
    "arguments",
    [{"entity_type": "Alias.Take(0)"}, {"entity_type": "Alias", "filters": {"field": "A || true", "value": 1}}],
)
def test_without_metadata_only_plain_names_are_sent(tenant, acme, arguments):
    tenant.answer("Metadata", 404)
    tenant.data.entities["Alias"].rows.clear()
    assert "not a plain name" in acme.error("count_wms_entities", **arguments)["message"]
    assert tenant.requests("QueryScalar") == []


@pytest.mark.parametrize("caps", [[500], [70], [100, 100, 30, 100, 7]])
def test_the_dictionary_is_read_whole_however_the_server_caps_its_pages(tenant, acme, caps):
    def page(connection):
        skip = connection.seen.json[3]
        end = min(skip + caps[skip // 100 % len(caps)], 1000)
        connection.reply(200, {"entities": [{"name": f"W{number:04}"} for number in range(skip, end)]})

    tenant.on("/AD/", page)
    names = [item["name"] for page in acme.pages("search_workflows", limit=1000) for item in page["items"]]
    assert names == [f"W{number:04}" for number in range(1000)]
