title: A value too large for the budget is cut at a marker, and keeps what was searched for
steps:
  # One row with three lists of 100 containers: items are dropped, as they are too short to cut.
  - call: call_query_api
    args:
      expression: >-
        Context.Alias.Take(1).Select(a => new { Rows = Context.Alias.Take(10).Select(b => Context.Containers.Take(10)) })
      select_expression: x => new { A = x.Rows, B = x.Rows, C = x.Rows }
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
