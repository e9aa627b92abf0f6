title: Entries of the hour that the clock shows twice get their own offsets
steps:
  - call: search_logs
    args: {query: Step, file: oldest-first.log, context_lines: 0, profile: simulated}
    expect:
      result:
        items: [{time: "2026-10-25T02:05:00.000000+01:00"}, {time: "2026-10-25T02:50:00.000000+02:00"}]
        total: 8
  - call: read_recent_logs
    args: {file: newest-first.log, count: 6, since: "2026-10-25T00:30:00Z"}
    expect:
      result:
        items: [{time: "2026-10-25T02:50:00.000000+02:00"}, {time: "2026-10-25T02:05:00.000000+01:00"}]
        count: 6
  - call: read_recent_logs
    args: {file: starts-within.log}
    expect: {result: {items: [{time: "2026-10-25T02:05:00.000000+01:00"}], total: 5}, contains: may be an hour off}
