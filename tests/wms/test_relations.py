import pytest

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


def relations(schema, setting=None):
    tables = {
        Entity(name, f"T{name}"): Table(f"T{name}", tuple(Field(*each.split(":")) for each in fields.split()))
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
