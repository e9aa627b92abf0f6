"""Finds the rows around a code, and puts them on one timeline with the logs."""
