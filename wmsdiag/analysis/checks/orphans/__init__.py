"""The check for rows that point to nothing."""
