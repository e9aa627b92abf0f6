"""What the user sets up: profiles, their credentials, and the audit log."""
