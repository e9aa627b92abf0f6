title: The log tools
steps:
  - call: search_logs
    args: {query: failed, level: error}
  - call: summarize_logs
