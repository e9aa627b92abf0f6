"""Takes a dump of a tenant, reads its file, and answers from it."""
