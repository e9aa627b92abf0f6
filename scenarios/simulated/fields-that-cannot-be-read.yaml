title: Entities whose metadata fails are named, and it is not asked for without end
steps:
  - call: trace_code
    args: {code: ROW-1, entity_type: List01, depth: 1, profile: simulated}
    expect: {result: {count: 1, searched: 38, truncated: true}, contains: [List39 is locked, Its fields are not known]}
