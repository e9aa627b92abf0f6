"""Whole reconciliations beside sums that the test makes itself."""

import csv
import random
from collections import Counter
from decimal import Decimal

import pytest
import xlsxwriter

from tests.fixtures.tenants.parts import fail, table
from tests.simulator.tenant.database import Database
from tests.support.stock import stock


def expected(in_file, in_wms):
    found = {}
    for key in in_file.keys() | in_wms.keys():
        if in_file[key] != in_wms[key]:
            change = "wms_only" if key not in in_file else "file_only" if key not in in_wms else "differs"
            found[key] = (change, in_file[key] - in_wms[key])
    return found


def listed(items):
    sizes = [abs(*item["difference"].values()) for item in items]
    assert sizes == sorted(sizes, reverse=True)
    return {tuple(each["key"].values()): (each["change"], Decimal(str(*each["difference"].values()))) for each in items}


@pytest.mark.parametrize("seed", range(12))
def test_a_random_warehouse_gives_the_differences_of_plain_sums(site, seed):
    dice = random.Random(seed)
    codes = {number: dice.choice(["{}", "{:06}", "AB-{}"]).format(number) for number in range(1, 15)}
    rows = []
    for _ in range(60):
        rows.append((dice.randrange(1, 17), dice.choice([None, "L1", "L2"]), Decimal(dice.randrange(-200, 9000)) / 100))
    in_wms, in_file, lines = Counter(), Counter(), []
    for product, lot, quantity in rows:
        in_wms[codes.get(product), lot] += quantity
    for product, lot, quantity in [*dice.sample(rows, 50), (1, "L9", Decimal(3))]:
        if code := codes.get(product):
            written = quantity + (dice.random() < 0.1)
            in_file[code, lot] += written
            spelt = dice.choice([code, code.lower(), f" {code} ", code.zfill(18), code.lstrip("0")])
            lines.append((spelt, lot, f"{written:.2f}".replace(".", ",")))

    wms = site(
        stock(
            f"ProductId:Guid Lot Qty:{dice.choice(['Decimal', 'Double'])}", *[(*row[:2], float(row[2])) for row in rows]
        ),
        table("Product", "Id:Guid* Code", *codes.items()),
        database=Database(dice.choice(["plain", "ef6", "efcore", "nhibernate"])),
        page_cap=dice.choice([None, 7]),
        shuffles_ties=True,
        omits_nulls=dice.random() < 0.5,
    )
    if seed % 3 == 1:
        wms.dump()
    if seed % 3 == 2:
        fail(wms.served, "g.Count() }).OrderBy(", "The LINQ expression could not be translated.")
    answer = wms.reconcile(lines, "Product.Code,Lot", limit=100)
    assert listed(answer["items"]) == expected(in_file, in_wms)
    assert not answer["truncated"]


def save_text(path, rows, encoding, separator):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def european(quantity, thousands):
    return f"{abs(quantity):,.3f}".replace(",", "_").replace(".", ",").replace("_", thousands)


def test_the_demos_stock_saved_in_five_ways_gives_the_same_differences(demo, workspace):
    fields = ["Product.Code", "Lot", "Quantity"]
    rows = [
        tuple(item.values())
        for page in demo.pages("query_wms_entities", entity_type="Stock", fields=fields)
        for item in page["items"]
    ]
    lines = [(*rows[0][:2], rows[0][2] * 12), (*rows[1][:2], Decimal("1234.5")), (*rows[2][:2], -12), *rows[4:]]
    lines = [line for line in lines if line[0]]
    lines += [("P-9999", "L1", 7), lines[-1]]
    in_file, in_wms = Counter(), Counter()
    for sums, source in ((in_file, lines), (in_wms, rows)):
        for code, lot, quantity in source:
            sums[code, lot] += Decimal(str(quantity))
    header = ("Material", "Lot", "Quantity")
    total = sum(in_file.values())

    save_text(workspace / "plain.csv", [header, *lines], "utf-8", ",")
    spanish = [(code, lot, "-" * (each < 0) + european(each, ".")) for code, lot, each in lines]
    spanish = [("Existencias del almacén",), (), header, *spanish, (), ("Total", "", european(total, "."))]
    save_text(workspace / "spanish.csv", spanish, "cp1252", ";")
    french = [(f" {code} ", lot, "-" * (each < 0) + european(each, "\xa0")) for code, lot, each in lines]
    save_text(workspace / "french.csv", [(" MATERIAL", "lot ", "quantity"), *french], "utf-8-sig", ";")
    sap = [
        (code if code == "P-9999" else code.zfill(18), lot, european(each, ".") + "-" * (each < 0))
        for code, lot, each in lines
    ]
    save_text(workspace / "sap.txt", [header, *sap], "utf-16", "\t")
    with xlsxwriter.Workbook(workspace / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("Stock",), (), header, *lines, ("Total", None, total)]):
            sheet.write_row(number, 0, row)

    results = []
    for file in ("plain.csv", "spanish.csv", "french.csv", "sap.txt", "book.xlsx"):
        keys = {"Material": "Product.Code", "Lot": "Lot"}
        result = demo.ok("reconcile_file", file=file, entity_type="Stock", keys=keys, values={"Quantity": "Quantity"})
        results.append((result["counts"], result["totals"], result["items"]))
    assert results == [results[0]] * 5
    assert listed(result["items"]) == expected(in_file, in_wms)
    assert [item["ratio"] for item in result["items"] if "ratio" in item] == [12]
