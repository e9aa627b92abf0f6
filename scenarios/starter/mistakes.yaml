title: A mistaken call gets an error that says what to do, and never reaches the tenant
steps:
  - call: read_recent_logs
    args: {lines: 60}
    expect:
      error: unknown_parameter
      result: {error: {suggestions: [count]}}
      requests: 0
  - call: call_query_api
    args: {expression: Context.SaveChanges()}
    expect:
      error: unsafe_expression
      requests: 0
