"""Compares the sums of a file with those of an entity, key by key."""
