"""Reads log files as they are found on a server."""
