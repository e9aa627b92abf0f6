title: Log filters are inclusive, and pages of a log fit together
steps:
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, count: 1, profile: demo}
    expect:
      result: {items: [{text: "2026-08-22 00:00:00.0000|INFO|Plc|Rearme"}], total: null, next_offset: 1}
  - call: read_recent_logs
    args: {file: 'conveyor\GATEWAY.log', count: 9, offset: 1}
    expect:
      result: {count: 9, total: 10, next_offset: null}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, offset: 10}
    expect:
      result: {items: [], total: null}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, level: WARNING}
    expect:
      result: {total: 4}
      contains: [El autómata cerró la conexión]
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, level: debug, until: 2026-08-21}
    expect:
      result: {total: 8}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, since: "2026-08-21T08:00", until: "2026-08-21T08:00"}
    expect:
      result: {total: 3}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, since: "2026-08-21T07:59:59", until: "2026-08-21T08:00:00"}
    expect:
      result: {total: 3}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, since: "2026-08-21T08:00:00.5", until: "2026-08-21T08:00:00.5"}
    expect:
      result: {total: 1}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, until: "2026-08-21T08:00:00.4"}
    expect:
      result: {total: 4}
  - call: read_recent_logs
    args: {file: Conveyor/gateway.log, since: 2026-08-23}
    expect:
      result: {items: [], total: 0, truncated: false}
  - call: summarize_logs
    args: {file: Conveyor/gateway.log}
    expect:
      result:
        items:
          - {pattern: Plc|Fotocélula <*> tapada <*> s, count: 2, first: "2026-08-21T08:00:00.000000", line: 6}
          - {level: fatal, line: 8}
        total: 2
  # IIS: the columns change halfway, and the level comes from the status.
  - call: read_recent_logs
    args: {file: u_ex260819.log, level: warning}
    expect:
      result:
        items: [{text: "2026-08-19 05:00:02 GET /favicon.ico 404"}, {text: "09:30:01 503 GET /SmartUI/"}]
        total: 2
  - call: read_recent_logs
    args: {file: u_ex260819.log, since: "2026-08-19T05:00:03"}
    expect:
      result: {total: 4}
  - call: search_logs
    args: {file: u_ex260819.log, query: smartui, level: error}
    expect:
      result: {items: [{line: 9}], total: 1}
  - call: summarize_logs
    args: {file: u_ex260819.log, level: info}
    expect:
      result:
        items: [{pattern: GET /SmartUI/ 200, count: 2}, {level: error}, {level: warning}, {level: info}]
        total: 5
  # Entries out of order: the example is the latest by its time, and a search keeps the file's order.
  - call: summarize_logs
    args: {file: "demo:clock-change"}
    expect:
      result:
        items: [{count: 3, first: "2025-10-26T02:01:00.000000", last: "2025-10-26T02:59:00.123456", line: 4}]
        total: 1
      contains: [Job 2]
  - call: search_logs
    args: {file: "demo:clock-change", query: timed out, context_lines: 1}
    expect:
      result: {items: [{line: 6}, {line: 4, before: [""]}, {line: 1, before: []}]}
  - call: search_logs
    args: {file: "demo:clock-change", query: ^$, regex: true}
    expect:
      result: {items: [{line: 8}, {line: 3}], total: 2}
  - call: search_logs
    args: {file: "demo:clock-change", query: (, max_results: 1, level: error}
    expect:
      result: {items: [{line: 7}], total: 3}
  # An entry without a level has a time all the same.
  - call: search_logs
    args: {file: "demo:clock-change", query: Main, until: "2025-10-26T02:02"}
    expect:
      result: {items: [{line: 10}], total: 1}
  - call: read_recent_logs
    args: {file: "demo:clock-change", since: "2025-10-26T02:02", until: "2025-10-26T02:03"}
    expect:
      result: {total: 3}
  - call: read_recent_logs
    args: {file: "demo:clock-change", level: trace}
    expect:
      result: {count: 9, truncated: true}
      contains: [no known layout]
  - call: search_logs
    args: {file: u_ex260819.log, query: events, since: "2026-08-19T09:30:02"}
    expect:
      result: {items: [{line: 10}], total: 1}
  - call: search_logs
    args: {file: u_ex260819.log, query: "#", since: 2026-08-19}
    expect:
      result: {total: 0, truncated: false}
  - call: search_logs
    args: {file: Conveyor/gateway.log, query: nothing, level: info}
    expect:
      result: {total: 0, truncated: false}
  - call: search_logs
    args: {file: Conveyor/gateway.log, query: IOException, level: fatal}
    expect:
      result: {items: [{line: 9}], total: 1}
  - call: search_logs
    args: {file: Conveyor/gateway.log, query: e, max_results: 1, offset: 7}
    expect:
      result: {items: [{line: 2}], total: 9, next_offset: 8}
