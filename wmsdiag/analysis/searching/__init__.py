"""Finds a text in any entity, such as a code inside the payload of a message."""
