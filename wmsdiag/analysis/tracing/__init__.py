"""Finds the rows around a code, and puts them on one timeline with the logs.

`finding` looks for the code in the fields that identify rows, then in the entities that the search index names, and
last in every text field of a few entities, which finds a lot number or the movements of a deleted container.

A parent is a row that another points to, and a child is a row that points to it. From the code's row and its children,
`following` goes both ways. From a parent it only goes on up, so that an order's product does not lead to every other
order. `near_parents` then adds what bears on each parent, such as a lock, since that is often why work cannot go on.
`events` puts the rows' dates and the log entries that name them on one timeline.
"""
