"""Measures what share of small code changes the shipped scenarios alone catch. See docs/testing.md."""
