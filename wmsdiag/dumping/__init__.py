"""Takes a dump: reads a tenant gently, sanitizes what it reads, and writes one file."""
