"""Replays a scenario with each thing that its backend gives broken in turn, to show that no tool fails silently.

`replies`, `log_files` and `side_calls` say what can break. `injection` puts one fault into a replay, `replays` plays
the steps that it can reach, and `running` judges what came of it.

Only faults that a tool could notice are injected. It could not notice a wrong value, a file that is missing from a
listing, or NULs in a log, with which writers also reserve space.
"""
