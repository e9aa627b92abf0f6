"""Translates as much of a compiled query as it can into SQL, which SQLite runs.

Whatever has no translation runs in Python, on rows that SQLite streams. So does a statement that fails: SQL may
evaluate what C# would have skipped, and only the Python code knows whether that is an error, and which.
"""
