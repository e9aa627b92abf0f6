"""Turns what happened in a conversation into scenarios: one anomaly, a whole conversation, or a transcript."""
