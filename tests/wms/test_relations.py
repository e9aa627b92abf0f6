import pytest

from wmsdiag.base.errors import ToolError
from wmsdiag.linq.tables import Field, Table
from wmsdiag.wms.catalog import Entity
from wmsdiag.wms.relations import Relations

SCHEMA = {
    "Container": "Id:Guid Code:String",
    "ContainerType": "Id:Guid Code:String",
    "Type": "Id:Guid Code:String",
    "Location": "Id:Guid Code:String",
    "Deliveries": "DeliveryId:Int32",
    "TBL_BOXES": "BOX_CODE:String",
    "Lot": "Id:Int32 Number:String",
    "OutboundOrder": "OutboundOrderId:Int64 OutboundOrderCode:String",
    "Ubicación": "Id:Guid Codigo:String",
}


def field_of(text):
    """A star marks a part of the key."""
    name, data_type = text.split(":")
    return Field(name.removesuffix("*"), data_type, is_key=name.endswith("*"))


def relations(schema, setting=None):
    tables = {
        Entity(name, f"T{name}"): Table(f"T{name}", tuple(map(field_of, fields.split())))
        for name, fields in schema.items()
    }
    return [str(each) for each in Relations(list(tables), setting).among(tables)]


@pytest.mark.parametrize(
    ("field", "target"),
    [
        ("ContainerId:Guid", "Container.Id"),
        ("ContainerId:System.Nullable`1[System.Guid]", "Container.Id"),
        ("ParentContainerId:Guid", "Container.Id"),
        ("FromLocationCode:String", "Location.Code"),
        ("LocationToCode:String", "Location.Code"),
        ("ContainerTypeCode:String", "ContainerType.Code"),
        ("container_id:Guid", "Container.Id"),
        ("CONTAINERID:Guid", "Container.Id"),
        ("IdUbicaciónDestino:Guid", "Ubicación.Id"),
        ("UbicaciónCode:String", "Ubicación.Codigo"),
        ("LotId:Int64", "Lot.Id"),
        ("LotNumber:String", "Lot.Number"),
        ("OutboundOrderCode:String", "OutboundOrder.OutboundOrderCode"),
        ("OrderId:Int32", "OutboundOrder.OutboundOrderId"),
        ("ParentContainer:Guid", "Container.Id"),
        ("DeliveryId:Int32", "Deliveries.DeliveryId"),
        ("BoxCode:String", "TBL_BOXES.BOX_CODE"),
        ("ParentId:Guid", "OutboundOrderLine.Id"),
    ],
)
def test_a_field_points_to_the_longest_entity_name_in_it(field, target):
    found = relations(SCHEMA | {"OutboundOrderLine": f"Id:Guid {field}"})
    assert found == [f"OutboundOrderLine.{field.partition(':')[0]} -> {target}"]


@pytest.mark.parametrize(
    "field",
    ["ContainerId:Int32", "LotId:Guid", "SlotId:Int32", "AllocationCode:String", "ContainerName:String", "Lot:String"],
)
def test_a_part_of_a_word_or_another_type_is_no_relation(field):
    assert relations(SCHEMA | {"Task": f"Id:Guid {field}"}) == []


def test_the_setting_adds_replaces_and_removes():
    schema = SCHEMA | {"Task": "Id:Guid Pallet:String LotId:Int32 TypeCode:String"}
    setting = {"task.pallet": "container.code", "Task.LotId": False, "Task.TypeCode": "ContainerType.Code"}
    assert relations(schema, setting) == ["Task.Pallet -> Container.Code", "Task.TypeCode -> ContainerType.Code"]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        pytest.param(
            {"DeliveryHead": "Id*:Guid DeliveryNo:String", "DeliveryItem": "Id*:Guid DeliveryNo:String ItemNo:Int32"},
            "DeliveryItem.DeliveryNo -> DeliveryHead.DeliveryNo",
            id="a header",
        ),
        pytest.param(
            {"Likp": "Vbeln*:String", "Lips": "Vbeln*:String Posnr*:Int32"},
            "Lips.Vbeln -> Likp.Vbeln",
            id="a key in unknown words",
        ),
        pytest.param(
            {
                "Kopf": "Mandt*:String Beleg*:String",
                "Teil": "Posnr*:Int32 Beleg*:String Mandt*:String",
                "X": "Mandt:String",
            },
            "Teil(Mandt, Beleg) -> Kopf(Mandt, Beleg)",
            id="a composite key in unknown words",
        ),
        pytest.param(
            {"Bin": "Plaats*:String", "Move": "Id*:Int32 ToBinPlaats:String"},
            "Move.ToBinPlaats -> Bin.Plaats",
            id="an entity's name with its key's",
        ),
        pytest.param(
            {
                "Unit": "UNT_ID*:Int32 UNT_CODE:String UNT_KG:Decimal",
                "Scan": "SCN_ID*:Int32 SCN_UNT_ID:Int32 SCN_AT:Date",
            },
            "Scan.SCN_UNT_ID -> Unit.UNT_ID",
            id="prefixed columns",
        ),
        pytest.param(
            {"AcmeCaja": "Id*:Int32", "AcmePesada": "Id*:Int32 IdCaja:Int32", "AcmeZona": "Id*:Int32"},
            "AcmePesada.IdCaja -> AcmeCaja.Id",
            id="a prefix that the entities share",
        ),
        pytest.param(
            {"UnitésDeStockage": "Id*:Int32 Code:String", "Pesée": "Id*:Int32 CodeUniteStockageActuelle:String"},
            "Pesée.CodeUniteStockageActuelle -> UnitésDeStockage.Code",
            id="accents, plurals and a noun that comes first",
        ),
        pytest.param(
            {"OrderLine": "LineId:String", "Pick": "PickId:String LineId:String"},
            "Pick.LineId -> OrderLine.LineId",
            id="the only entity with that noun",
        ),
        pytest.param(
            {"Auftrag": "Id*:Int32 Auftragsnummer:String", "Packen": "Id*:Int32 Auftragsnummer:String"},
            "Packen.Auftragsnummer -> Auftrag.Auftragsnummer",
            id="a compound word",
        ),
        pytest.param(
            {"UBICACIONES": "COD_ALM*:String COD_UBI*:String", "STOCK": "COD_UBI:String KILOS:Decimal"},
            "STOCK.COD_UBI -> UBICACIONES.COD_UBI",
            id="an abbreviation",
        ),
        pytest.param(
            {"SalesHeader": "Id*:Int32", "SalesLine": "Id*:Int32 HeaderId:Int32"},
            "SalesLine.HeaderId -> SalesHeader.Id",
            id="a line's header",
        ),
        pytest.param(
            {"Product": "Id*:Int32 Sku:String", "Stock": "Id*:Int32 Sku:String"},
            "Stock.Sku -> Product.Sku",
            id="a code that only products have",
        ),
    ],
)
def test_a_link_is_found_under_other_names(schema, expected):
    assert relations(schema) == [expected]


@pytest.mark.parametrize(
    ("line", "pick", "expected"),
    [
        ("OrderCode*:String Number*:Int32", "OrderLineNumber", "Number"),
        ("Id*:Guid OrderCode:String LineNumber:Int32", "LineNumber", "LineNumber"),
        ("OrderCode:String Position:Int32", "Line", "Position"),
        ("OrderCode*:String Rang*:Int32", "Rang", "Rang"),
    ],
)
def test_a_line_is_meant_only_together_with_its_order(line, pick, expected):
    schema = {"Order": "Code*:String", "OrderLine": line, "Pick": f"Id*:Guid OrderCode:String {pick}:Int32"}
    assert f"Pick(OrderCode, {pick}) -> OrderLine(OrderCode, {expected})" in relations(schema)


def test_a_line_is_found_under_another_word_and_by_columns_named_after_it():
    schema = {"Order": "Code*:String", "OrderItem": "OrderCode*:String Number*:Int32"}
    picks = {"Pick": "OrderCode:String LineNo:Int32", "Pack": "OrderItemOrderCode:String OrderItemNumber:Int32"}
    assert [each for each in relations(schema | picks) if "(" in each] == [
        "Pick(OrderCode, LineNo) -> OrderItem(OrderCode, Number)",
        "Pack(OrderItemOrderCode, OrderItemNumber) -> OrderItem(OrderCode, Number)",
    ]


def test_each_end_of_a_transfer_goes_with_its_own_warehouse():
    ends = "WarehouseCode:String FromBinCode:String ToWarehouseCode:String ToBinCode:String"
    assert relations({"Bin": "WarehouseCode*:String Code*:String", "Transfer": ends}) == [
        "Transfer(WarehouseCode, FromBinCode) -> Bin(WarehouseCode, Code)",
        "Transfer(ToWarehouseCode, ToBinCode) -> Bin(WarehouseCode, Code)",
    ]


@pytest.mark.parametrize(
    "schema",
    [
        {"Bin": "Oid*:Int32", "Pallet": "Oid*:Int32"},
        {"Bin": "Site*:String Code*:String", "Pallet": "Id*:Guid Site:String Code:String"},
        {"Bin": "Site*:String Naam*:String", "Pallet": "Site*:String Naam*:String"},
        {"Palet": "Id*:Int32", "Pesada": "Id*:Int32 IdTipoPalet:Int32"},
    ],
)
def test_fields_that_only_look_alike_are_no_relation(schema):
    assert relations(schema) == []


def test_the_setting_states_several_columns_in_any_order_and_a_type():
    schema = {"Bin": "Id*:Int32 Hall:String Code:String", "Job": "Id*:Int32 At:String In:String On:String Ref:Int32"}
    setting = {"Job(At, In)": "Bin(Code, Hall)", "Job(On=B, Ref)": "Bin.Id"}
    assert relations(schema, setting) == ["Job(In, At) -> Bin(Hall, Code)", "Job(On, Ref) -> Bin.Id"]


@pytest.mark.parametrize(
    ("setting", "problem"),
    [
        ({"Lot(Id, Number)": "Location.Code"}, "it pairs 2 fields with 1"),
        ({"Lot.Id": "*"}, "Entity(TypeField, IdField)"),
        ({"Lot(Id, Number)": False}, "name its last field alone"),
        ({"Lot(Id,)": "Location.Code"}, "should be"),
        ({"Lot(Kind=A, Number)": "Location.Code"}, "has no field 'Kind'"),
    ],
)
def test_a_malformed_entry_of_the_setting_is_explained(setting, problem):
    with pytest.raises(ToolError) as raised:
        relations(SCHEMA, setting)
    assert (raised.value.code, problem in raised.value.message) == ("invalid_configuration", True)


def test_a_key_of_one_word_is_its_tables_although_an_extension_shares_it():
    schema = {"Material": "Matnr*:String", "MaterialExtra": "Matnr*:String", "Stock": "Id*:Int32 Matnr:String"}
    assert relations(schema) == ["MaterialExtra.Matnr -> Material.Matnr", "Stock.Matnr -> Material.Matnr"]


@pytest.mark.parametrize(
    "schema",
    [
        {"Bin": "Sysnr*:Int32", "BinAudit": "Sysnr*:Int32"},
        {"Bin": "Sysnr*:Int32", "BinAudit": "Sysnr*:Int32", "Pallet": "Company*:String Sysnr*:Int32"},
        {"Bin": "Code*:String", "BinGroup": "Code*:String", "Pallet": "Id*:Int32 Code:String"},
        {"Bin": "Naam*:String", "BinType": "Naam*:String", "Pallet": "Id*:Int32 Naam:String"},
    ],
)
def test_a_word_that_each_table_has_for_its_own_key_is_no_link(schema):
    assert relations(schema) == []


def test_an_extension_points_to_its_table_though_it_lacks_the_company():
    schema = {"Material": "Company*:String Matnr*:String", "MaterialExtra": "Matnr*:String"}
    assert relations(schema) == ["MaterialExtra.Matnr -> Material.Matnr"]
