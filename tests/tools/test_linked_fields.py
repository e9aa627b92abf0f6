"""Fields through links, on the simulator's providers and on a dump."""

import json

import pytest

from tests.fixtures.tenants import parts
from tests.fixtures.tenants.linked_fields import linked_tables
from tests.fixtures.tenants.parts import SQL_SERVER, connect, fail, guid, table, tenant
from tests.simulator.tenant.database import Database
from tests.simulator.workspace import open_workspace
from wmsdiag.linq import guard

POSTGRESQL = Database("efcore")


class Site:
    """A simulated tenant, and short ways to ask it or a dump of it."""

    def __init__(self, workspace, tables, settings=None, **habits):
        self.workspace = workspace
        self.served = tenant(*tables, **habits)
        self.profile = None
        connect(workspace, self.served, **(settings or {}))

    def dump(self, *options):
        printed = self.workspace.command("dump", "copy", *options)
        assert printed.status == 0, printed.text
        self.workspace.restart()
        self.profile = "dump:copy"

    def call(self, tool, entity, *filters, **arguments):
        filters = [dict(zip(("field", "op", "value"), each, strict=True)) for each in filters]
        return self.workspace.call(tool, entity_type=entity, profile=self.profile, filters=filters or None, **arguments)

    def query(self, entity, *filters, **arguments):
        return self.call("query_wms_entities", entity, *filters, **arguments)

    def count(self, entity, *filters, **arguments):
        return self.call("count_wms_entities", entity, *filters, **arguments)

    def column(self, entity, field, *filters, **arguments):
        answer = self.query(entity, *filters, fields=[field], **arguments)
        assert answer.error is None, answer.said
        return [item[field] for item in answer["items"]]

    def expressions(self):
        bodies = [json.loads(each.content) for each in self.served.requests if "/Query" in each.url.path]
        return [body["Expression"] for body in bodies]


@pytest.fixture
def site():
    with open_workspace() as workspace:
        yield lambda *tables, **options: Site(workspace, tables or linked_tables(), **options)


@pytest.fixture(params=["Entity Framework 6", "EF Core", "a dump"])
def anywhere(request, site):
    """Like `site`, on each provider and on a dump. Every query must pass the guard."""
    made = []

    def make(*tables, **options):
        database = POSTGRESQL if request.param == "EF Core" else SQL_SERVER
        made.append(site(*tables, database=database, sends_enum_names=True, **options))
        if request.param == "a dump":
            made[0].dump(*[f"--entity={each.name}" for each in made[0].served.tables])
            made[0].served.requests.clear()
        return made[0]

    yield make
    for expression in made[0].expressions():
        guard.checked(expression)


def groups(answer):
    return [tuple(item.values()) for item in answer["items"]]


def test_rows_filters_order_and_groups_follow_a_link_by_key_or_else_by_code(anywhere):
    site = anywhere()
    answer = site.query("Pallet", fields=["code", "location.level", "Location.Status", "Location.Zone.Code"])
    assert list(answer["items"][0]) == ["Code", "location.level", "Location.Status", "Location.Zone.Code"]
    assert groups(answer) == [
        ("BY-KEY", 1, "Open", "COLD"),
        ("BY-CODE", 2, "Blocked", "DRY"),
        ("ELSEWHERE", None, None, None),
        ("DANGLING", None, None, None),
        ("UNSET", None, None, None),
        ("DOCKED", 0, "Closed", None),
    ]
    assert (answer["total"], answer["truncated"]) == (6, False)
    assert answer["links"][1] == {"name": "Location.Zone", "link": "Location.ZoneId -> Zone.Id", "inferred": True}

    for condition, ids in [
        (("Location.Zone.Code", "eq", "DRY"), [2]),
        (("Location.Zone.Code", "eq", None), [3, 4, 5, 6]),
        (("Location.Zone.Code", "ne", None), [1, 2]),
        (("Location.Zone.Code", "ne", "DRY"), [1, 3, 4, 5, 6]),
        (("Location.Zone.Code", "in", ["COLD", None]), [1, 3, 4, 5, 6]),
        (("Location.Level", "le", 1), [1, 6]),
        (("Location.Level", "eq", 0), [6]),
        (("Location.Level", "eq", "null"), [3, 4, 5]),
        (("Location.Code", "starts_with", "A-"), [1, 2]),
        (("Location.Status", "eq", "Open"), [1]),
        (("Location.Status", "ne", "open"), [2, 3, 4, 5, 6]),
        (("Location.LockedAt", "eq", "2026-08-23"), [2]),
        (("Location.LockedAt", "ne", "2026-08-23"), [1, 3, 4, 5, 6]),
    ]:
        assert site.column("Pallet", "Id", condition) == ids, condition
        assert site.count("Pallet", condition)["total"] == len(ids), condition

    located = ("Location.Code", "ne", None)
    pages = [site.column("Pallet", "Id", located, order_by=["Location.Level desc"], limit=2, offset=n) for n in (0, 2)]
    assert pages == [[2, 1], [6]]
    assert groups(site.count("Pallet", group_by=["Location.Code"])) == [(None, 3), ("A-01", 2), ("DOCK", 1)]
    by_status = groups(site.count("Pallet", group_by=["Location.Status"]))
    assert (by_status[0], sorted(by_status[1:])) == ((None, 3), [("Blocked", 1), ("Closed", 1), ("Open", 1)])
    assert site.column("Pallet", "ParentPallet.ParentPallet.Code") == [None, None, "BY-KEY", None, None, None]


def test_a_link_that_could_mean_several_rows_chooses_none_and_says_so(anywhere):
    site = anywhere()
    assert site.column("Movement", "FromLocation.Level") == [1, 0, None]
    shown = site.query("Movement", fields=["ToLocation.Level"])
    assert (groups(shown), shown["total"], shown["truncated"]) == ([(2,), (None,), (0,)], 3, True)
    assert "In 1 of the rows, ToLocation could mean several rows of Location" in shown.said
    assert shown["links"][0]["told_apart_by"] == ["ToWarehouseId"]
    assert "link_undecided" not in site.query("Movement", fields=["ToLocation.Level"], limit=1).codes
    assert "link_undecided" in site.query("Movement", order_by=["ToLocation.Level"], limit=1).codes

    in_doubt = site.count("Movement", ("ToLocation.Level", "eq", 1))
    assert (in_doubt["total"], in_doubt["truncated"]) == (None, True)
    # Neither of the rows that it could mean is on level 0.
    assert site.count("Movement", ("ToLocation.Level", "eq", 0))["total"] == 1
    assert site.count("Movement", ("ToLocation.Level", "eq", None))["total"] is None
    grouped = site.count("Movement", group_by=["ToLocation.Code"])
    assert (grouped["rows"], grouped["truncated"]) == (3, True)


def test_a_shared_code_is_told_apart_through_further_links(anywhere):
    site = anywhere(
        table(
            "Product",
            "Id:Int32* Code OwnerCode Name",
            (1, "P", "A", "Bolt"),
            (2, "P", "B", "Nut"),
            (3, "Q", "B", "Pin"),
        ),
        table("Order", "Id:Int32* Code OwnerCode", (1, "O-1", "A"), (2, "O-2", "B"), (3, "O-3")),
        table("OrderLine", "Id:Int32* OrderId:Int32 ProductCode", (1, 1, "P"), (2, 2, "P"), (3, 3, "P"), (4, 3, "Q")),
    )
    answer = site.query("OrderLine", fields=["Product.Name"])
    assert groups(answer) == [("Bolt",), ("Nut",), (None,), ("Pin",)]
    assert answer["links"][0]["told_apart_by"] == ["Order.OwnerCode"]
    assert "In 1 of the rows" in answer.said


def test_the_only_row_with_a_shared_code_is_not_chosen_if_further_links_put_it_elsewhere(anywhere):
    site = anywhere(
        table("Zone", "Id:Int32* Code WarehouseCode", (1, "COLD", "MAD"), (2, "DRY", "LYO")),
        table("Location", "Id:Int32* Code ZoneId:Int32", (1, "A", 1), (2, "A", 2), (3, "B", 1), (4, "YARD")),
        table(
            "Pallet",
            "Id:Int32* LocationCode WarehouseCode",
            *[(1, "A", "LYO"), (2, "B", "MAD"), (3, "B", "LYO"), (4, "B"), (5, "YARD", "LYO"), (6, "C", "LYO")],
        ),
        table("Task", "Id:Int32* LocationId:Int32 LocationCode WarehouseCode", (1, 3, "B", "LYO"), (2, 0, "B", "LYO")),
    )
    assert site.column("Pallet", "Location.Id") == [2, 3, None, 3, 4, None]
    in_doubt = site.count("Pallet", ("Location.Zone.Code", "eq", "COLD"))
    assert (in_doubt["total"], "In 1 of the rows" in in_doubt.said) == (None, True)
    assert site.count("Pallet", ("Location.Zone.Code", "eq", "DRY"))["total"] == 1
    assert site.column("Task", "Location.Id") == [3, None]


def test_two_routes_to_an_owner_decide_unless_they_contradict_each_other(anywhere):
    site = anywhere(
        table("Product", "Id:Int32* Code OwnerCode", (1, "P", "A"), (2, "P", "B")),
        table("Order", "Id:Int32* OwnerCode", (1, "A"), (2, "B")),
        table("Box", "Id:Int32* OwnerCode", (1, "A"), (2, "B")),
        table(
            "Pick",
            "Id:Int32* ProductCode OrderId:Int32 BoxId:Int32",
            *[(1, "P", 1, 1), (2, "P", None, 2), (3, "P", 2), (4, "P", 1, 2), (5, "P")],
        ),
    )
    answer = site.query("Pick", fields=["Product.Id"])
    assert groups(answer) == [(1,), (2,), (2,), (None,), (None,)]
    assert "In 2 of the rows" in answer.said


def test_links_of_several_columns_by_type_and_between_unlike_types(anywhere):
    site = anywhere(
        table("Order", "Id:Guid* Code", (1, "O-1"), (2, "O-2")),
        table("OrderLine", "OrderCode* Number:Int32* Units:Int32", ("O-1", 1, 10), ("O-2", 1, 20)),
        table("Pick", "Id:Int32* OrderCode OrderLineNumber:Int32", (1, "O-2", 1), (2, None, 1), (3, "O-1", 2)),
        table("Pack", "Id:Int32* OrderId:Guid LineNumber:Int32", (1, 2, 1), (2, 1, 1), (3, None, 1)),
        table("Box", "Id:Int32* Code", (1, "BOX-1")),
        table("Note", "Id:Int32* ObjectType ObjectId:Int32", (1, "Pick", 1), (2, "Boxs", 1), (3, "Box", 1)),
        table("Message", "Id:Int32* OrderId", (1, guid(2).upper()), (2, "O-1"), (3, "nothing"), (4,)),
    )
    assert site.column("Pick", "OrderLine.Units") == [20, None, None]
    assert site.column("Pack", "OrderLine.Units") == [20, 10, None]
    assert site.column("Note", "Box.Code") == site.column("Note", "ObjectId:Box.Code") == [None, "BOX-1", "BOX-1"]
    assert site.column("Message", "Order.Code") == ["O-2", "O-1", None, None]


def test_a_type_that_names_no_entity_is_a_gap(site):
    box = table("Box", "Id:Int32* Code", (1, "BOX-1"))
    answer = site(box, table("Note", "Id:Int32* ObjectType ObjectId:Int32", (1, "B", 1))).count(
        "Note", ("Box.Code", "eq", "BOX-1")
    )
    assert (answer["total"], "type_unknown" in answer.codes) == (None, True)


def test_a_key_of_zero_counts_unless_the_code_beside_it_is_set(site):
    site = site(
        table("Dock", "Id:Int32* Code", (0, "ZERO"), (1, "ONE")),
        table("Visit", "Id:Int32* DockId:Int32 DockCode", (1, 0), (2, 0, "ONE"), (3, -1, "ONE"), (4, 1, "ZERO")),
    )
    assert site.column("Visit", "Dock.Code") == ["ZERO", "ONE", "ONE", "ONE"]


def test_the_setting_gives_a_link_that_no_name_shows(site):
    site = site(
        table("Bin", "Id:Int32* Hall Code Height:Int32", (1, "N", "B", 1), (2, "S", "B", 2)),
        table("Crate", "Id:Int32* Building Slot", (1, "S", "B")),
        settings={"relations": {"Crate(Building, Slot)": "Bin(Hall, Code)"}},
    )
    answer = site.query("Crate", fields=["Bin.Height"])
    assert (groups(answer), answer["links"][0]["inferred"]) == ([(2,)], False)


def test_a_link_to_an_entity_of_any_name_is_found_under_its_key(site):
    site = site(table("Mara", "Matnr* Text", ("M-1", "Bolt")), table("Quant", "Id:Int32* Matnr", (1, "M-1")))
    assert site.column("Quant", "Matnr.Text") == ["Bolt"]


@pytest.mark.parametrize(
    ("entity", "path", "said"),
    [
        ("Movement", "Location.Code", "several links of Movement. Name one: FromLocation, ToLocation."),
        ("Pallet", "Locaton.Code", "Did you mean Location? Its links: Location, Warehouse, ParentPallet."),
        ("Pallet", "Pallet.Code", "Pallet has no link 'Pallet'"),
        ("Zone", "Location.Code", "for the other way, query those"),
        ("Pallet", "Location.Cod", "Locations has no field 'Cod'. Did you mean Code"),
        ("Pallet", ".Code", "Pallet has no link ''"),
        ("Pallet", "ParentPallet." * 5 + "Code", "follows more than 4 links"),
    ],
)
def test_a_path_that_means_nothing_or_several_things_lists_the_choices_and_sends_no_query(site, entity, path, said):
    site = site()
    assert said in site.query(entity, fields=[path]).said
    assert site.expressions() == []


def test_a_step_can_be_named_by_any_of_its_fields(site):
    site = site()
    assert site.column("Pallet", "LocationId.Level") == site.column("Pallet", "locationcode.Level") != [None] * 6


def test_a_call_without_a_path_asks_for_no_other_entity(site):
    site = site()
    site.query("Pallet", ("Code", "eq", "UNSET"), fields=["Code"], order_by=["Code"])
    asked = [each.url.params.get("entityName") for each in site.served.requests]
    assert list(filter(None, asked)) == ["Pallet"]


def test_an_enumeration_and_a_time_at_the_end_of_a_link_are_put_in_the_tenants_terms(site):
    site = site(
        table("Order", "Id:Int32* Status:Status@text At:DateTime@timestamptz", (1, "Blocked", "2026-08-23T22:30:00")),
        table("Task", "Id:Int32* OrderId:Int32 At:DateTime", (1, 1, "2026-08-24T01:00:00"), (2, 7)),
        settings={"timezone": "Europe/Madrid"},
        database=POSTGRESQL,
    )
    assert site.column("Task", "Id", ("Order.Status", "eq", 2)) == [1]
    both = [("Order.At", "ge", "2026-08-24T00:15:00+02:00"), ("At", "eq", "2026-08-24")]
    assert site.column("Task", "Order.At", *both) == ["2026-08-23T22:30:00Z"]
    assert site.column("Task", "Id", ("Order.At", "ge", "2026-08-24T00:45:00+02:00")) == []


def test_a_computed_field_can_be_shown_beside_a_linked_one(site):
    site = site(
        table("Order", "Id:Int32* Code", (1, "O-1")),
        table("Task", "Id:Int32* OrderId:Int32 Label@computed", (1, 1, "Pick")),
        database=SQL_SERVER,
        omits_nulls=True,
    )
    assert groups(site.query("Task", fields=["Label", "Order.Code"])) == [("Pick", "O-1")]


def test_groups_are_paged_and_their_total_is_not_that_of_the_rows(site):
    site = site()
    first = site.count("Pallet", group_by=["warehousecode"], limit=2)
    assert (first["rows"], first["total"], first["next_offset"]) == (6, None, 2)
    last = site.count("Pallet", group_by=["warehousecode"], limit=2, offset=2)
    assert (last["items"], last["rows"], last["total"]) == ([{"WarehouseCode": "MAD1", "count": 2}], 6, 3)
    nothing = site.count("Pallet", ("Code", "eq", "none"), group_by=["Code"])
    assert (nothing["items"], nothing["rows"], nothing["total"]) == ([], 0, 0)


def test_a_field_called_count_does_not_take_the_place_of_the_count(site):
    answer = site(table("Tally", "Id:Int32* count:Int32", (1, 7), (2, 7))).count("Tally", group_by=["count"])
    assert answer["items"] == [{"Tallys.count": 7, "count": 2}]


def test_a_dump_that_lacks_a_linked_table_refuses_and_one_with_part_of_it_is_partial(site):
    bins = [(n, f"B-{n}", "MAD") for n in range(1, 6)] + [(6, "B-2", "LYO")]
    site = site(
        table("Zone", "Id:Int32* Code"),
        table("Bin", "Id:Int32* Code Site ZoneId:Int32", *bins),
        table("Pallet", "Id:Int32* Code BinCode Site", (1, "P", "B-2", "LYO")),
    )
    site.dump("--entity=Pallet", "--entity=Bin", "--max-rows=3")
    assert site.count("Pallet", ("Bin.Zone.Code", "eq", None)).error == "not_in_dump"
    assert site.count("Pallet", ("Code", "ne", None))["coverage"] == "complete"
    for answer in (site.count("Pallet", ("Bin.Code", "eq", None)), site.query("Pallet", fields=["Bin.Code"])):
        assert (answer["coverage"], answer["truncated"]) == ("partial", True)
    # The part has each code once, and yet its B-2 is another site's.
    assert site.column("Pallet", "Bin.Code") == [None]


def test_a_link_between_masked_fields_holds_in_a_dump(site):
    site = site(settings={"mask": ["Location.Id", "Location.Code"]})
    site.dump("--entity=Pallet", "--entity=Location", "--entity=Warehouse")
    answer = site.query("Pallet", ("Location.Level", "ge", 1), fields=["Code"])
    assert (groups(answer), answer["total"], answer["coverage"]) == ([("BY-KEY",), ("BY-CODE",)], 2, "complete")


def test_a_linked_entity_whose_fields_cannot_be_read_is_not_taken_for_no_link(site):
    site = site(failing={"fields of Zone", "rows of Zone"})
    assert site.query("Location", fields=["Zone.Code"]).error == "http_error"


def test_the_schema_has_links_both_ways_under_names_that_paths_take(site):
    site = site()
    links = site.call("get_entity_schema", "Location")["links"]
    assert links["to"] == [
        {"name": "Warehouse", "link": "Location.WarehouseId -> Warehouse.Id", "inferred": True},
        {"name": "Zone", "link": "Location.ZoneId -> Zone.Id", "inferred": True},
    ]
    incoming = sorted((each["entity"], each["name"]) for each in links["from"])
    assert incoming == [("Movement", "FromLocation"), ("Movement", "ToLocation"), ("Pallet", "Location")]
    assert site.expressions() == []
    assert [site.query(entity, fields=[f"{name}.Code"]).error for entity, name in incoming] == [None] * 3


def test_the_schema_names_the_entities_that_it_could_not_ask_about(site):
    answer = site(failing={"fields of Pallet"}).call("get_entity_schema", "Location")
    assert (answer["total"], answer["truncated"]) == (7, True)
    assert "Links may be missing, because the fields of 1 entities were not read: Pallet." in answer.said


def test_links_are_unknown_and_not_empty_without_the_list_of_entities(site):
    site = site(table("Location", "Id:Int32* Code", (1, "A"), table_name="Location"))
    fail(site.served, "Metadata/Entities", "Down")
    answer = site.call("get_entity_schema", "Location")
    assert (answer["links"], answer["count"], answer["truncated"]) == (None, 2, True)


def test_the_fields_come_though_the_relations_setting_is_wrong(site):
    answer = site(settings={"relations": {"Pallet.Batch": "Lot.Code"}}).call("get_entity_schema", "Pallet")
    assert (answer["links"], answer["total"], answer["truncated"]) == (None, 6, True)
    assert "there is no entity 'Lot'" in answer.said


def test_a_slow_metadata_api_delays_the_fields_little_and_the_next_call_reads_on(acme, tenant):
    def slowly(connection):
        acme.clock.seconds += 1
        connection.pass_on()

    tenant.on("EntityProperties", slowly)
    first = acme.ok("get_entity_schema", entity_type="Container")
    assert (first["truncated"], acme.clock.seconds < 15) == (True, True)
    second = acme.ok("get_entity_schema", entity_type="Container")
    assert second["items"] == first["items"]
    asked = [seen.path for seen in tenant.requests("EntityProperties")]
    assert len(set(asked)) == len(asked) > 15


def test_very_many_links_to_an_entity_are_all_named(site):
    others = [table(f"Thing{chr(65 + n // 26)}{chr(97 + n % 26)}", "Id:Int32* OwnerId:Int32") for n in range(120)]
    answer = site(table("Owner", "Id:Int32* Code"), *others).call("get_entity_schema", "Owner")
    assert len(answer["links"]["from"]) + len(answer["links"]["also_from"]) == 120
    assert answer["truncated"] is False


def test_statistics_give_the_rows_and_the_values_of_fields_that_have_few(site):
    rows = [(n, f"C-{n}", "Open" if n % 3 else None, f"L-{n}", "x") for n in range(30)]
    site = site(table("Box", "Id:Int32* Code Status Label Size@computed", *rows), database=SQL_SERVER)
    answer = site.call("get_entity_schema", "Box", statistics=True)
    values = {item["name"]: item["values"] for item in answer["items"] if "values" in item}
    assert values == {"Status": [{"value": "Open", "count": 20}, {"value": None, "count": 10}]}
    assert (answer["rows"], answer["not_counted"], answer["truncated"]) == (30, ["Size"], True)


def test_statistics_do_not_volunteer_secrets(site):
    site = site(table("User", "Id:Int32* Code Password Role", (1, "ana", "s3cr3t-Pa55", "Picker")))
    answer = site.call("get_entity_schema", "User", statistics=True)
    assert [item["name"] for item in answer["items"] if "values" in item] == ["Role"]


@pytest.mark.parametrize(("failing", "rows", "groupings"), [("Boxs.Count()", None, 0), ("GroupBy", 1, 4)])
def test_the_fields_come_though_the_counting_fails_and_a_tenant_in_trouble_is_left_alone(
    site, failing, rows, groupings
):
    flags = [f"Flag{n}" for n in range(9)]
    site = site(table("Box", "Id:Int32* " + " ".join(f"{name}:Boolean" for name in flags), (1,)))
    parts.answer(site.served, failing, "Gateway timeout", 504)
    schema = site.call("get_entity_schema", "Box", statistics=True)
    assert (schema["total"], schema["rows"], schema["not_counted"], schema["truncated"]) == (10, rows, flags, True)
    assert len({each for each in site.expressions() if "GroupBy" in each}) == groupings


def test_statistics_of_a_wide_table_take_a_bounded_number_of_queries(site):
    columns = " ".join(f"Flag{n}:Boolean" for n in range(40))
    site = site(table("Box", f"Id:Int32* {columns} Status", (1,)))
    answer = site.call("get_entity_schema", "Box", statistics=True)
    assert ("values" in answer["items"][-1], len(answer["not_counted"])) == (True, 25)
    assert len({each.partition(".Select")[0] for each in site.expressions()}) == 17


def test_a_table_without_a_key_is_read_although_its_computed_field_cannot_break_ties(site):
    products = table("Product", "Id:Guid* Code", (1, "P-1"), (2, "P-2"))
    stock = table("Stock", "ProductId:Guid Units:Int32 Label@computed", (2, 5, "five"), (1, 7, "seven"))

    assert site(products, stock, database=POSTGRESQL).column("Stock", "Product.Code") == ["P-1", "P-2"]
