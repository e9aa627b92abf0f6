"""The check for repeats in a field that is otherwise unique.

Values are compared without case, spaces and leading zeros. A code counts within its warehouse or owner, and a line's
number within its order. Pallets and barcodes count everywhere, unless the data shows that they are reused. Links,
names, lots, quantities, history tables and placeholders are left alone.

A field whose name says nothing must show by its values that it is meant to be unique. One with too many repeats to be
accidents, and too few to be normal, is named in `not_checked`.
"""
