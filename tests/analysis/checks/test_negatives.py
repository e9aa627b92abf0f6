from functools import partial

import pytest

from tests.fixtures.tenants.parts import table
from tests.simulator.tenant.database import Database
from tests.support.made_up_checks import checked

negatives = partial(checked, "negatives")


def numbers(name, column, odd, count=60, usual=5):
    """Makes a table whose first rows have the odd values."""
    return table(name, f"Id:Int32* {column}", *enumerate([*odd, *[usual] * (count - len(odd))], 1))


@pytest.mark.parametrize("dump", [None, []], ids=["tenant", "dump"])
def test_stock_below_zero_is_an_error_with_the_lowest_first(dump):
    found = negatives(numbers("Stock", "Quantity:Decimal", [-1, "-7.5", 0, None]), dump=dump)
    [item] = found.result["items"]
    assert item["severity"] == "error"
    assert item["what"] == "2 rows have Quantity below zero, of 59 that have a value."
    assert item["examples"] == [{"Id": 2, "Quantity": -7.5}, {"Id": 1, "Quantity": -1}]


@pytest.mark.parametrize(
    ("entity", "column", "odd", "rows", "expected"),
    [
        ("Bardun", "Felgor:Int32", [-4], 20, 1),
        ("Bardun", "Felgor:Double", [-1.0], 20, 1),
        ("Producto", "Peso:Single", [-0.5, -2.0], 60, 2),
        ("OrderLine", "Qty:Int32", [-1] * 5, 60, 5),
        ("Existencia", "Cantidad:Decimal", [-2] * 10, 60, 10),
        ("Inventory", "OnHand:Int32", [-1] * 5, 35, 5),
        ("Pallet", "Weight:Decimal", range(-10, -2), 200, 8),
        ("Movement", "Quantity:Int32", [-3], 60, 1),
        ("Location", "MaxWeight:Int32", [-30] + [-1] * 20, 60, 1),
        ("Parcel", "Weight:Decimal", [-2] + [-1] * 6, 60, 1),
    ],
)
def test_rare_negatives_are_found(entity, column, odd, rows, expected):
    [ids] = negatives(numbers(entity, column, odd, rows)).ids.values()
    assert ids == list(range(1, expected + 1))


@pytest.mark.parametrize(
    ("entity", "column", "odd"),
    [
        ("Bardun", "Felgor:Decimal", range(-20, 0)),
        ("StockMovement", "Quantity:Decimal", range(-6, 0)),
        ("AjusteInventario", "Cantidad:Decimal", [-3]),
        ("Task", "ParentId:Int32", [-5]),
        ("Task", "IdOperario:Int64", [-5]),
        ("Bardun", "Felgor:Int32", [-1]),
        ("Bardun", "Felgor:Int32", [-(2**31)]),
        ("Bardun", "Felgor:Decimal", [-999] * 4),
        ("Location", "Capacity:Int32", [-1]),
        ("Location", "Level:Int32", [-2]),
        ("Location", "PosX:Int32", [-2]),
        ("Site", "Longitude:Double", [-3.7]),
        ("Zona", "TemperaturaMinima:Int32", [-25]),
        ("Comptage", "Écart:Int32", [-2]),
        ("Bardun", "Felgor:Int32", [-2, -3] + [0] * 55),
    ],
)
def test_what_has_a_sign_or_stands_for_none_is_not_reported(entity, column, odd):
    found = negatives(numbers(entity, column, list(odd)))
    assert (found.ids, found.not_checked) == ({}, {})


@pytest.mark.parametrize(("kind", "expected"), [("Return", {}), ("Sale", {"Line.Quantity": [1, 2]})])
def test_negatives_that_are_all_the_rows_of_their_type_are_meant(kind, expected):
    rows = [(n, kind, -n) if n < 3 else (n, "Sale", n) for n in range(1, 80)]
    assert negatives(table("Line", "Id:Int32* Type Quantity:Int32", *rows)).ids == expected


def test_one_query_clears_all_the_fields_of_a_healthy_entity():
    found = negatives(table("Box", "Id:Int32* Height:Int32 Weight:Decimal Units:Int64", (1, 2, 3, 4), (2, 0)))
    assert len([each for each in found.expressions if "GroupBy" in each]) == 1
    assert found.result["checked"] == {"negatives": 1}


@pytest.mark.parametrize("provider", ["ef6", "efcore"])
def test_a_computed_field_is_named_and_the_others_are_still_checked(provider):
    rows = [(n, n - 2, n) for n in range(1, 30)]
    stock = table("Stock", "Id:Int32* Quantity:Int32 Free:Int32@computed", *rows)
    found = negatives(stock, database=Database(provider))
    assert found.ids == {"Stock.Quantity": [1]}
    assert list(found.not_checked) == ["Stock.Free"]


def test_the_pseudonyms_in_a_dump_are_no_negatives():
    rows = [(n, n - 2, n) for n in range(1, 30)]
    found = negatives(table("Stock", "Id:Int32* Quantity:Int32 Price:Int32", *rows), dump=[], mask=["Price"])
    assert found.ids == {"Stock.Quantity": [1]}
    assert "Stock.Price is masked" in found.not_checked["Stock"]
