title: The four log tools
steps:
  - call: list_log_files
  - call: read_recent_logs
    args: {count: 3, offset: 1}
    expect: {contains: Le délai a expiré}
  - call: search_logs
    args: {query: failed, since: "2026-08-24T09:16", level: error}
    expect: {result: {total: 1}, contains: SO-1043}
  - call: summarize_logs
    expect: {result: {items: [{count: 2}]}}
  - call: read_recent_logs
    args: {file: none.log}
    expect: {error: unknown_file}
