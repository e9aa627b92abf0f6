"""What every layer uses: errors, the clock, the current call, files, text, JSON, YAML, validation and suggestions."""
