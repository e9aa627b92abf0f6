"""Runs C# queries as LINQ to objects would.

An expression is type-checked into closures before any row is read, so a mistake fails even on an empty table.
"""
