title: The log tools, and a trace
steps:
  - call: list_log_files
  - call: search_logs
    args: {query: failed, level: error}
    expect: {result: {total: 2}}
  - call: summarize_logs
  - call: trace_code
    args: {code: SO-1042}
