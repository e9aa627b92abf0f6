title: Rolled, compressed and zipped files are one story, in the order of their entries
steps:
  - call: search_logs
    args: {query: Step, context_lines: 1, profile: simulated}
    expect:
      result:
        items:
          - {file: host.log, line: 3}
          - {file: host.log.1, line: 3}
          - {file: host.log.2.gz, line: 3}
          - {file: old.zip/host.6.log, line: 3}
          - {file: old.zip/host.5.log, line: 1}
        total: 15
  - call: search_logs
    note: Both ends of a window are in it.
    args: {query: Step, since: '2026-08-24T06:59:00', until: '2026-08-24T08:00:00'}
    expect: {result: {items: [{file: host.log.1, line: 1}, {file: old.zip/host.6.log, line: 3}], total: 5}}
  - call: search_logs
    args: {query: Step, since: '2026-08-24T06:59:00.000001', until: '2026-08-24T07:59:59.999999'}
    expect: {result: {total: 3}}
  - call: search_logs
    args: {query: Step, file: OLD.zip, max_results: 2, offset: 3}
    expect: {result: {items: [{file: old.zip/host.5.log, line: 3}], total: 6, next_offset: 5}}
  - call: search_logs
    args: {query: Tie, context_lines: 0}
    expect: {result: {items: [{file: a.log, line: 2}, {file: a.log, line: 1}], total: 3}}
  - call: read_recent_logs
    args: {since: '2026-08-24T08:59', until: '2026-08-24T09:30', count: 6}
    expect: {result: {count: 6}, contains: [Tie elsewhere, Step 9.0]}
  - call: read_recent_logs
    args: {file: host.5.log, count: 3}
    expect: {result: {total: 3, truncated: false}}
  - call: read_recent_logs
    args: {file: host.5.log, count: 1, offset: 2}
    expect: {result: {total: 3}, contains: [Step 5.0]}
  - call: read_recent_logs
    args: {file: host.5.log, offset: 3}
    expect: {result: {count: 0}}
  - call: read_recent_logs
    args: {file: gate.log}
    expect: {error: unknown_file, contains: [Several log files]}
  - call: read_recent_logs
    args: {file: 'C:\Logs\host.lg'}
    expect: {error: unknown_file, contains: ['''host.lg''']}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00', query: Step}
    expect: {result: {items: [{baseline_count: 10, count: 5}]}}
  - call: summarize_logs
    expect: {result: {items: [{count: 15}, {count: 11}]}, contains: [not in the timeline]}
