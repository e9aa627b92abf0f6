title: A dump has the entries at both ends of its window, with the line numbers of their files
steps:
  - call: search_logs
    args:
      query: .
      regex: true
      since: '2026-08-24T08:00:00'
      until: '2026-08-24T09:00:00'
      context_lines: 0
      profile: dump:part
    expect:
      result:
        items:
          - {file: host.log, line: 8}
          - {file: iis.log, line: 3}
          - {file: doubt.log, line: 2}
          - {file: late.log, line: 4}
          - {file: host.log, line: 3}
  - call: search_logs
    args: {query: After}
    expect: {result: {count: 0, truncated: true}}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:30'}
    expect: {result: {items: [{pattern: Last, count: 1}]}}
  - call: read_recent_logs
    args: {file: host.log}
    expect: {contains: [First, Last], not_contains: [Belt.Before]}
