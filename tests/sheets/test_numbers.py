import random
from decimal import Decimal

import pytest

from tests.support.sheets import read, refusal, sums
from wmsdiag.sheets.numbers import readings, usual_reading


def column(*cells):
    return "Item;Qty\n" + "".join(f"P{index};{cell}\n" for index, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1.234,50", "1234.5"),
        ("1,234.50", "1234.5"),
        ("1 234,5", "1234.5"),
        ("1\u202f234\u00a0567", "1234567"),
        ("1'234.5", "1234.5"),
        ("1\u2019234.5", "1234.5"),
        ("1.234.567", "1234567"),
        ("12,34,567.5", "1234567.5"),
        ("0,250", "0.25"),
        ("1234,500", "1234.5"),
        (",5", "0.5"),
        ("12,5-", "-12.5"),
        ("12,5- KG", "-12.5"),
        ("(12)", "-12"),
        ("\u221212", "-12"),
        ("\uff11\uff12\uff0e\uff15", "12.5"),
        ("+0012", "12"),
        ("'-12", "-12"),
        ('="12"', "12"),
        ("1.5E+3", "1500"),
        ("12 pcs.", "12"),
        ("-€ 3.50", "-3.5"),
        ("12345678901234567890123456789.01", "12345678901234567890123456789.01"),
    ],
)
def test_a_number_is_read_however_it_is_written(cell, number):
    extract = read(column(cell))

    assert sums(extract) == {"P0": Decimal(number)}
    assert extract.totals == (Decimal(number),)


@pytest.mark.parametrize(
    "cell",
    [
        "abc",
        "N/A",
        "NaN",
        "1,2,3",
        "12 34",
        "31.12.2026",
        "1-Mar",
        "12 Jan",
        "1/2",
        "-5-",
        "(5",
        "5%",
        "12 CR",
        "1_000",
    ],
)
def test_what_is_no_number_is_refused_with_its_line(cell):
    assert f"Line 3 of stock has {cell!r} in 'Qty', which is not a number" in refusal(column("1", cell))


@pytest.mark.parametrize("cell", ["#N/A", "#¡VALOR!", "#DIV/0!", "#NV", "#####"])
def test_a_spreadsheets_error_is_refused(cell):
    assert "a spreadsheet's error" in refusal(column("1", cell))


@pytest.mark.parametrize("others", [[], ["96"], ["12,000-"], ["1.250"], ["1 250"]])
def test_a_number_that_could_be_either_asks_for_the_decimal_mark(others):
    message = refusal(column("1,250", *others))

    assert "Line 2 of stock has '1,250' in 'Qty', which is 1250 with a decimal point and 1.250 with" in message
    assert "Give `decimal`" in message


@pytest.mark.parametrize(
    ("other", "number"),
    [("0,250", "1.25"), ("1234,500", "1.25"), ("2,5", "1.25"), ("1.000.000", "1.25"), ("2.5", "1250")],
)
def test_another_quantity_settles_the_mark_however_far_below(other, number):
    assert sums(read(column("1,250", *["7"] * 2000, other)))["P0"] == Decimal(number)


def test_the_quick_reading_of_usual_spellings_agrees_with_the_full_one():
    rng = random.Random(1)
    pieces = ["0", "1", "25", "000", "250", ".", ",", "-", ".250", ",250"]
    compared = 0
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 5)))
        for mark in ".,":
            if quick := usual_reading(text, mark):
                assert quick == readings(text)[mark]
                compared += 1

    assert compared > 1000


def test_a_column_that_is_not_compared_settles_nothing():
    assert "Give `decimal`" in refusal("Item;Aisle;Qty\nA;1.5;1,250\n")


@pytest.mark.parametrize(("decimal", "number"), [(",", -12), (".", -12000)])
def test_the_given_mark_decides(decimal, number):
    assert sums(read(column("12,000-"), decimal=decimal)) == {"P0": number}


def test_marks_that_conflict_are_refused():
    assert "'2.5' in 'Qty', which cannot have a decimal comma, but line 2 has '1,5'" in refusal(column("1,5", "2.5"))
    assert "cannot have a decimal point, but `decimal` is '.'" in refusal(column("1,5"), decimal=".")
