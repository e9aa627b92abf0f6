"""Reads scenarios, runs them, checks their results and locks them in snapshots."""
