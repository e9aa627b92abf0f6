title: "A12: select_expression is applied to the rows, and Select is never sent"
report: reports/field-report.md
steps:
  - call: call_query_api
    args: {expression: Context.Parameter, select_expression: "x => new { x.Id, Label = x.Code }", limit: 3}
  - call: call_query_api
    args: {expression: Context.Parameter, select_expression: x => x.Code, limit: 3}
  - call: call_query_api
    args: {expression: Context.Containers, select_expression: x => x, limit: 3}
    expect:
      result: {table_name: Containers}
  - call: call_query_api
    args: {expression: Context.Containers, select_expression: x => x.Code.ToUpper()}
    expect:
      error: invalid_argument
      contains: [is not a plain field]
      requests: 0
