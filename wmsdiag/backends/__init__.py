"""Builds the backends that sessions use: live, recording and replay."""
