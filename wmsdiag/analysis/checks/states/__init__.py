"""The checks `stuck` and `failed`, which both judge rows by their state."""
