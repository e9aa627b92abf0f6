"""Runs scenarios as pytest items."""
