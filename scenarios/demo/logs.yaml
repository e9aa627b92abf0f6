title: Logs are listed, read, searched and summarised, in every layout and encoding
steps:
  - call: list_log_files
    args: {limit: 2, profile: demo}
    expect:
      result:
        items: [{file: ApplicationService/application.log}, {file: ERP messages}]
        total: 13
        next_offset: 2
  - call: list_log_files
    args: {limit: 11, offset: 2}
    expect:
      result:
        items: [{file: Integration/erp.log}, {file: Printing/labels.log}, {file: RF/gateway.log}]
        next_offset: null
  - call: read_recent_logs
    args: {file: sts-20260824.log, profile: demo}
    expect:
      result: {count: 18, total: 18, next_offset: null}
  - call: read_recent_logs
    args: {count: 1000}
    expect:
      contains: [The size budget ended this page early]
  - call: search_logs
    args: {query: so-1042, max_results: 2, profile: demo}
    expect:
      result: {items: [{line: 963}, {line: 962}], total: 170, next_offset: 2}
  - call: search_logs
    args: {query: so-1042, max_results: 2, offset: 2, context_lines: 0}
    expect:
      result: {items: [{line: 957, before: [], after: []}, {file: Interface/Export/SOC0120260824115028000.xml}], next_offset: 4}
  - call: search_logs
    args: {query: operator07, context_lines: 0}
    expect:
      result: {count: 50, total: 91}
  - call: search_logs
    args: {query: locked by, context_lines: 1}
    expect:
      result: {items: [{file: ApplicationService/archive/application.2026-08-23.log.gz, line: 3}], total: 1}
      contains: [an impact in aisle 3, Archived 212]
  # With the widest context, one hit fills the budget.
  - call: search_logs
    args: {query: is locked), context_lines: 50, max_results: 1000}
    expect:
      result: {truncated: true, total: 83}
  - call: search_logs
    args: {query: 'attempt \d$', regex: "True", max_results: 1}
    expect:
      result: {total: 9}
  - call: search_logs
    args: {query: 'attempt \d$'}
    expect:
      result: {total: 0}
  - call: search_logs
    args: {query: '\A   à system.*\)\z', regex: true, context_lines: 0}
    expect:
      result: {total: 3}
  - call: search_logs
    args: {file: "demo:json", query: "(?<=a)b", regex: true}
    expect:
      error: invalid_argument
      contains: [RE2]
  # A line of a stack trace has the time and level of its entry.
  - call: search_logs
    args: {query: exception, level: error, since: "2026-08-24T08:00", until: "2026-08-24T08:59", context_lines: 0}
    expect:
      result: {items: [{file: EasySts/sts-20260824.log}, {file: Integration/erp.log}], total: 19}
  # Hits of two files are merged by their times.
  - call: search_logs
    args: {query: 2026-08-21 08, context_lines: 0}
    expect:
      result:
        items: [{file: Scales/scale.log, line: 2}, {line: 7}, {line: 6}, {file: Scales/scale.log, line: 1}, {line: 5}]
        total: 6
  - call: summarize_logs
    args: {profile: demo}
    expect:
      result: {items: [{level: error, count: 83, line: 962}, {file: Integration/erp.log, count: 3}, {level: fatal}]}
  - call: summarize_logs
    args: {level: error, since: 2026-08-24, until: 2026-08-24, limit: 2, offset: 1}
    expect:
      result:
        items: [{exception: System.NullReferenceException}, {file: Integration/erp.log, count: 3}]
        total: 5
        next_offset: 3
  - call: summarize_logs
    args: {level: trace}
    expect:
      result: {count: 20, next_offset: 20}
  - call: search_logs
    args: {query: so-1042, context_lines: 0, max_results: 9}
    expect:
      contains: [Most hits repeat one message]
  - call: summarize_logs
    args: {query: so-1042}
    expect:
      result: {items: [{level: error, count: 83}, {level: info, count: 1}], total: 5, warnings: []}
  - call: summarize_logs
    args: {query: 'attempt \d$', regex: true}
    expect:
      result: {items: [{count: 9, search: {regex: true}}], total: 1}
  # With a window, the files are merged by time.
  - call: read_recent_logs
    args: {since: 15m, until: now, count: 12}
    expect:
      result:
        since: "2026-08-24T11:45:00"
        items: [{file: ApplicationService/application.log, level: error}, {file: IIS/W3SVC1/u_ex260824.log, level: info}]
  - call: read_recent_logs
    args: {file: application.2026-08-23.log.gz, since: yesterday 16:40, until: yesterday, count: 2}
    expect:
      result: {items: [{level: warning}, {level: info}], total: 2, until: "2026-08-23T23:59:59.999999"}
  - call: read_recent_logs
    args: {file: "demo:json", since: 1h, until: 2 days ago}
    expect:
      error: invalid_argument
      contains: [Swap them]
  - call: search_logs
    args: {query: so-1042, since: 2026-09-01}
    expect:
      result: {total: 0}
      contains: [outside the window]
  - call: read_recent_logs
    args: {since: 2026-08-24, until: 2026-08-23}
    expect:
      error: invalid_argument
      contains: [Swap them]
  # One call shows which error began after a deployment. It is here because each cassette holds a copy of the logs.
  # The first line of the new error is like that of the old one. Its exception sets it apart.
  - call: summarize_logs
    args: {since: today, baseline_until: today 10:30}
    expect:
      result:
        items:
          - {trend: new, count: 11, baseline_count: 0, exception: System.NullReferenceException, search: {group: "570932813d"}}
          - {trend: stable, count: 23, baseline_count: 60}
          - {trend: gone, count: 0, baseline_count: 9}
        warnings: []
  - call: search_logs
    args: {query: NullReferenceException, group: "570932813d", max_results: 2}
    expect:
      result: {items: [{time: "2026-08-24T11:47:30.840000", level: error}], total: 11}
  - call: search_logs
    args: {file: "demo:json", query: failed, group: the new one}
    expect:
      error: invalid_argument
  - call: summarize_logs
    args: {baseline_until: 2026-08-01, limit: 1}
    expect:
      result: {items: [{trend: null}]}
      contains: [nothing before baseline_until]
  - call: summarize_logs
    args: {baseline_until: now, limit: 1}
    expect:
      result: {items: [{trend: null, count: 0}]}
      contains: [nothing after baseline_until]
  - call: summarize_logs
    args: {baseline_until: yesterday, limit: 2}
    expect:
      contains: [These logs start after baseline_until]
  - call: summarize_logs
    args: {limit: 5}
    expect:
      result: {count: 5, next_offset: 5}
