"""Builds desks: live, demo, replayed, and any of them with a tap on the seam."""
