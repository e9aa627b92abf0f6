title: Warnings and errors, grouped by cause
steps:
  - call: summarize_logs
    args: {limit: 5}
