"""Reads a CSV file or a workbook as an ERP or a person saved it.

`grid.read_grid` gives the cells, and `extract.read_extract` sums them by key. Each row below the header is summed, or
is counted in a note, or stops the reading with an error that names its line.
"""
