"""Following one code through the warehouse."""
