"""Saving an incident as a dump."""
