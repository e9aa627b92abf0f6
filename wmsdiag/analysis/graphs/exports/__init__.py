"""Writes a graph as files: for other programs, and as a picture."""
