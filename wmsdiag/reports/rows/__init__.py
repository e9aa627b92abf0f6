"""A tool's answer for people: as a table, CSV or a workbook."""
