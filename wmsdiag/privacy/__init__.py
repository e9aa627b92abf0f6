"""Redacts secrets, replaces identities and masks customer data. It works on text and JSON, not on cassettes."""
