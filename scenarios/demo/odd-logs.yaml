title: Other encodings, long lines and files that cannot be read
steps:
  # UTF-16 without a byte order mark.
  - call: search_logs
    args: {file: scale.log, query: GEPRÜFT, profile: demo}
    expect:
      result: {items: [{line: 2, before: ["2026-08-21 08:00:30.000 +02:00 [INF] Waage bereit"], after: []}], total: 1}
  # UTF-8 with a byte order mark, and no newline at the end.
  - call: read_recent_logs
    args: {file: RF/gateway.log, level: info}
    expect:
      result: {total: 2}
  # One line is cp1252, and the other UTF-8.
  - call: search_logs
    args: {file: labels.log, query: étiquette, context_lines: 0}
    expect:
      result: {items: [{line: 40}, {line: 1}], total: 2, truncated: false}
      contains: ["coût 0,02 €", après la mise à jour]
  - call: search_logs
    args: {file: labels.log, query: ruban, context_lines: 1}
    expect:
      result: {total: 1, truncated: true}
      contains: [Ruban épuisé, "[… 2515 characters cut]"]
  # A long line is cut around its match.
  - call: search_logs
    args: {file: labels.log, query: Ligne 090, context_lines: 0}
    expect:
      contains: [Ligne 090, "[… 1750 characters cut]"]
  - call: search_logs
    args: {file: labels.log, query: ^XZ, context_lines: 0}
    expect:
      contains: [Ligne 180^FS^XZ, "[… 2515 characters cut]"]
  - call: summarize_logs
    args: {file: labels.log, level: debug}
    expect:
      result: {items: [{level: warning, line: 3}], total: 5, truncated: true}
  - call: search_logs
    args: {file: labels.log, query: 'ÉPUIS. sur', regex: true, context_lines: 0}
    expect:
      result: {items: [{line: 3}], total: 1}
  - call: read_recent_logs
    args: {file: gateway.log}
    expect:
      error: unknown_file
      result: {error: {suggestions: [Conveyor/gateway.log, RF/gateway.log]}}
  - call: read_recent_logs
    args: {file: 'C:\logs\lables.log'}
    expect:
      error: unknown_file
      contains: ["Unknown log file 'lables.log'"]
  - call: read_recent_logs
    args: {file: "demo:binary"}
    expect:
      error: unknown_file
      contains: [is binary]
  # The demo tenant has these files only when they are asked for.
  - call: read_recent_logs
    args: {file: "demo:offline"}
    expect:
      error: logs_unavailable
      contains: [The network path was not found]
  - call: search_logs
    args: {file: "demo:dropped", query: RF-03}
    expect:
      result: {total: 1, truncated: true}
      contains: [The log folder could not be fully read]
  - call: read_recent_logs
    args: {file: "demo:denied"}
    expect:
      result: {count: 2, truncated: true}
      contains: [Site10 and 2 more.]
  - call: read_recent_logs
    args: {file: "demo:link"}
    expect:
      result: {total: 2, truncated: false}
      contains: ["Links are not followed: Current."]
  - call: read_recent_logs
    args: {file: "demo:locked"}
    expect:
      result: {items: [], total: null, truncated: true}
      contains: ["Could not be read (The file is being used by another process): demo:locked."]
  - call: search_logs
    args: {file: "demo:damaged", query: connected, context_lines: 0}
    expect:
      result: {total: 2, truncated: true}
      contains: [the gzip data is damaged]
  - call: search_logs
    args: {file: "demo:unknown-layout", query: error}
    expect:
      result: {items: [{line: 3}], truncated: false}
  - call: search_logs
    args: {file: "demo:unknown-layout", query: error, level: error}
    expect:
      result: {items: [], truncated: true}
      contains: [no known layout]
  - call: read_recent_logs
    args: {file: "demo:unknown-layout", since: 2026-08-01}
    expect:
      result: {items: [], truncated: true}
      contains: [no known layout]
  - call: summarize_logs
    args: {file: "demo:unknown-layout"}
    expect:
      result: {items: [], truncated: true}
      contains: [no known layout]
  # Its last line is longer than what is read at a time, and belongs to the error above it.
  - call: read_recent_logs
    args: {file: "demo:long-line", level: error}
    expect:
      result: {count: 3, truncated: true}
      contains: ["[… 262011 characters cut]"]
  - call: read_recent_logs
    args: {file: "demo:long-line", until: "2026-08-23T02:00:01"}
    expect:
      result: {total: 2}
  - call: search_logs
    args: {file: "demo:long-line", query: P-04000}
    expect:
      result: {items: [{line: 5}], total: 1}
      contains: [P-04000, The message was rejected]
  - call: search_logs
    args: {file: "demo:long-line", query: P-08000, level: error, context_lines: 0}
    expect:
      result: {items: [{line: 5}], total: 1}
      contains: [P-08000]
  - call: search_logs
    args: {file: "demo:long-line", query: XmlException}
    expect:
      result: {items: [{line: 4}], total: 1}
      contains: [<Items>]
  - call: search_logs
    args: {file: "demo:no-mark", query: Terminal}
    note: UTF-16 without a byte order mark is not guessed at, and the answer says that it is not whole.
    expect:
      result: {truncated: true}
      contains: [Could not be read]
