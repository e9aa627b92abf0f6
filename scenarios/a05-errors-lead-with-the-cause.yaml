title: "A5: a failed request shows its cause, not just status 500"
report: reports/field-report.md
steps:
  - call: call_query_api
    args:
      expression: Context.Containers.Where(x => x.Cdoe != null)
    expect:
      error: compile_error
      contains: [Compile Error, System.AggregateException]
      result: {error: {http: {status: 500, method: POST}}}
