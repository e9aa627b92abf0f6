"""Runs C# queries as LINQ to objects would.

An expression is type-checked into `Code` before any row is read, so a mistake fails even on an empty table. Code can
run itself, and also says what it does, so that `engine.sql` can have SQLite do it instead.
"""
