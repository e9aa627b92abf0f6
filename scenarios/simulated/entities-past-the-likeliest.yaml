title: The search index says which unlikely entities to ask, and a whole match in it goes first
steps:
  - call: trace_code
    args: {code: ROW-48, depth: 0, profile: simulated}
    expect: {result: {items: [{entity: List48}], searched: 46, not_searched: [{names: [List46, List47]}]}}
  - call: trace_code
    note: The six that the index names lack it, so the rest are asked.
    args: {code: ROW-47, depth: 0}
    expect: {result: {items: [{entity: List47}], searched: 48}}
