"""Compares two profiles: their parameters, dictionaries, schemas and rows."""
