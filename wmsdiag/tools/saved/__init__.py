"""Saved queries: each file in a workspace's queries/ is a tool, and may be a check."""
