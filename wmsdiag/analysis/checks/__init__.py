"""Finds what is wrong with a warehouse whose schema is not known, by learning what is normal from its own data."""
