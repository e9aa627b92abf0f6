"""Decides what may reach a file or a page: secrets are redacted, identities replaced, and customer data masked."""
