"""Runs a query on stored tables, and serves the wire contract over them."""
