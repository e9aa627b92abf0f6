"""Reads the anomalies of a report that was written for a person, in French, Spanish or English."""
