"""Comparing two profiles."""
