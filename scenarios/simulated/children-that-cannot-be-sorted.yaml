title: An order that the database refuses is told only where it would have chosen the rows
steps:
  - call: trace_code
    args: {code: FULL, entity_type: Pallet, depth: 1, profile: simulated}
    expect: {result: {count: 26, total: 26}, not_contains: [sort]}
  - call: trace_code
    args: {code: OVER, entity_type: Pallet, depth: 1}
    expect: {result: {count: 26, truncated: true}, contains: [sort]}
