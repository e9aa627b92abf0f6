"""The checks `stuck` and `failed`, which both judge rows by their state.

A row has failed if a state, a flag, an error text or an error code says so. An error text that is kept after a later
success does not count.

A row's age runs from its latest date to the entity's newest activity. Expiries and retries are no activity, and
weekends count only if they are worked. A state is passing if its name says so, or if its rows are younger than chance
allows. Its rows are stuck if they are far older than their like (`rules`), or if nothing finishes any more (`queues`).
That is an error if work on them had begun or the queue has stopped, and otherwise a warning.
"""
