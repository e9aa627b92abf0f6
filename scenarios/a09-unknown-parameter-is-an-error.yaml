title: "A9: an unknown parameter is an error that points to the right one"
report: reports/field-report.md
steps:
  - call: read_recent_logs
    args: {lines: 60}
    expect:
      error: unknown_parameter
      contains: [lines]
      result: {error: {suggestions: [count]}}
  - call: read_recent_logs
    args: {count: 60}
