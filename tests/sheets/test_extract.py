from decimal import Decimal

from wmsdiag.sheets.extract import read_extract
from wmsdiag.sheets.grid import read_grid


def test_rows_that_share_a_key_are_summed_exactly():
    content = b"Stock\n\n ITEM ;Qty\nA;1.234,5\nB;2\nA;0,1-\nTotal;1.236,4\n"

    extract = read_extract(read_grid("stock.csv", content, None), ["item"], ["qty"], None)

    assert list(extract.items) == [(("A",), (Decimal("1234.4"),), 2, 4), (("B",), (2,), 1, 5)]
