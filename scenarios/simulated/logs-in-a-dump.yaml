title: A dump's logs answer within their window, and say what a secret may hide
steps:
  - call: search_logs
    args: {query: PAL-1, since: "2026-08-24", until: "2026-08-24T10:00", profile: "dump:part"}
    expect: {result: {items: [{line: 3}], total: 1}, contains: neither named *.log nor in a known layout}
  - call: search_logs
    note: It has the form of a secret.
    args: {query: made-up-value-2, since: "2026-08-24", until: "2026-08-24T10:00"}
    expect: {result: {total: null}, contains: the query may have been in it}
  - call: search_logs
    args: {query: forklift, since: "2026-08-24", until: "2026-08-24T10:00"}
    expect: {result: {total: 0}, contains: Some text of these logs is redacted}
  - call: search_logs
    note: Without a window, it cannot know what it lacks.
    args: {query: window}
    expect: {result: {count: 0, coverage: partial}}
