title: Warnings and errors, grouped by pattern
steps:
  - call: summarize_logs
    args: {limit: 5}
