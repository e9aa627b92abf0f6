"""Scenarios: reading, running, recording and reporting them."""
