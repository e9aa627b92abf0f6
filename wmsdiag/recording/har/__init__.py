"""Reads a browser's HAR file as a cassette."""
