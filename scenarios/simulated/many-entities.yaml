title: Among many entities, the likeliest are asked first, and the answer names those that were not
steps:
  - call: trace_code
    note: Its name means nothing here, but another entity points to it.
    args: {code: ZUG-1, depth: 0, profile: simulated}
    expect: {result: {items: [{entity: Zug, row: {Code: ZUG-1}}]}}
  - call: trace_code
    args: {code: lost, depth: 0}
    expect: {result: {items: [{entity: InboundOrder, row: {Code: ORD-1}}], truncated: true}}
