"""Reads a tenant's lists page by page, and knows whether it got all of them.

`loop` has the one loop, which decides when a list has ended. Each way of asking for the next page is a cursor for that
loop: those in `offsets` read into memory, and the one in `tables` reads a table of any size into a store.
"""
