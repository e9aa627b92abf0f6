"""Rewrites a workspace in today's formats, through today's privacy policy."""
