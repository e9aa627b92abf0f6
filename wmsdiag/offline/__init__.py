"""A tenant without a server: dumps, and the queries and endpoints over stored tables."""
