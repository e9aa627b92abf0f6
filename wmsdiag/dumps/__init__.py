"""Takes a dump of a tenant, reads its file, and answers from it.

Each table is complete, partial or absent, and an absent one must never pass for an empty one. What the tenant refuses
is left out with a warning. Any other failure stops the dump, which can then be resumed.
"""
