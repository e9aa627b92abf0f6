"""Compares a period of the logs with the weeks before it: which errors surged, what fell silent and what slowed."""
