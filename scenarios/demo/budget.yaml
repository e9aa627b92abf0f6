title: A value too large for the budget is cut at a marker, and keeps what was searched for
steps:
  # One row with ten lists of containers: members are dropped, as they are too short to cut.
  - call: call_query_api
    args:
      expression: Context.Containers.GroupBy(c => 1).Select(g => new { R = g.OrderBy(c => c.Code).Take(10) })
      select_expression: >-
        x => new { A = x.R, B = x.R, C = x.R, D = x.R, E = x.R, F = x.R, G = x.R, H = x.R, I = x.R, J = x.R }
      profile: demo
    expect:
      result: {count: 1, truncated: true, next_offset: null}
      contains: [more cut, Values too large for the budget were cut]
  # Each hit with its context is over the budget, and must leave room for the next.
  - call: search_logs
    args: {file: "demo:wide-lines", query: result=, context_lines: 14}
    expect:
      result: {items: [{line: 14}, {line: 13}, {line: 12}, {line: 11}], total: 14, truncated: true}
      contains: [result=13, result=00, characters cut]
  - call: search_logs
    args: {file: "demo:wide-lines", query: result=06, context_lines: 14}
    expect:
      result: {items: [{line: 7}], total: 1, truncated: true, next_offset: null}
      contains: [result=06, characters cut]
  - call: search_logs
    args: {file: "demo:wide-lines", query: 'result=0[56]', regex: true, context_lines: 14}
    expect:
      result: {count: 2, truncated: true, next_offset: null}
  # A line of 2,000 characters is whole, and one of 2,001 is not.
  - call: read_recent_logs
    args: {file: "demo:wide-lines", count: 1}
    expect:
      contains: ["[… 1 characters cut]"]
  - call: search_logs
    args: {file: "demo:wide-lines", query: result=12, context_lines: 0}
    expect:
      result: {total: 1, truncated: false}
  # A page that the budget ends goes on where it stopped.
  - call: read_recent_logs
    args: {file: "demo:wide-lines"}
    expect:
      result: {count: 11, next_offset: 11}
      contains: [result=13, result=03]
  - call: read_recent_logs
    args: {file: "demo:wide-lines", offset: 11}
    expect:
      result: {count: 3, next_offset: null}
      contains: [result=02, result=00]
