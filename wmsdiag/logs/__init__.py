"""Reads log files as they are found on a server.

Entries are ordered by their own times, and those of one time as they were written. An entry's zone is the first of
these that there is: the offset that it writes, the `timezone` of its file's layout, UTC if its format says so, and the
profile's `log_timezone`.

A call answers for the files as they were when it listed them, however they grow or roll meanwhile. No file stays open
after it.
"""
