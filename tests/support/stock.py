"""Tables of stock for the tests of reconciling."""

from tests.fixtures.tenants.parts import table


def stock(columns, *rows):
    """Makes a table of stock from the columns after its Id, and a tuple for each row."""
    return table("Stock", f"Id:Guid* {columns}", *((number, *row) for number, row in enumerate(rows, start=1)))


def items(*rows):
    return stock("Item Qty:Decimal", *rows)
