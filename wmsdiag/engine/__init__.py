"""Runs a query on stored tables, and serves the wire contract over them.

The answer is the one that C# would give on lists in memory, but under the tenant's collation. Decimals keep 28 digits,
and times are compared to 100 ns by the clock that the row shows. Without an OrderBy, rows come in their stored order.
An enumeration that came as names sorts by name. A field that the tenant left out of a row is null, unless it is
required. Of values that are equal but spelt differently, such as 1.5 and 1.50, a group's key, a Min or a Max may show
either.
"""
