"""Reads a tenant's lists page by page, and knows whether it got all of them.

`loop` has the one loop, which decides when a list has ended. Each way of asking for the next page is a cursor for that
loop: `offsets` reads a range of rows, `seams` a query's rows to their end, `selections` a few fields of many rows,
`elements` a kind of the dictionary, and `passes` a table of any size into a store. `tables` makes such passes until one
proves the table complete.
"""
