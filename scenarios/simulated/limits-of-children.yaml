title: A trace takes 25 children of a row, and says so if there is one more
steps:
  - call: trace_code
    args: {code: FULL, entity_type: Pallet, depth: 1, profile: simulated}
    expect: {result: {count: 26, truncated: false}}
  - call: trace_code
    args: {code: OVER, entity_type: Pallet, depth: 1}
    expect: {result: {count: 26, truncated: true}, contains: [Over 25 rows of Task]}
  - call: trace_code
    note: Three tasks may have 75 steps, but five only 100.
    args: {code: THREE, entity_type: Pallet, depth: 2}
    expect: {result: {count: 79, truncated: false}}
  - call: trace_code
    args: {code: FIVE, entity_type: Pallet, depth: 2}
    expect: {result: {count: 106}, contains: [Over 100 rows of Step]}
  - call: trace_code
    args: {code: TWIN, entity_type: Bin, depth: 0}
    expect: {result: {count: 25, truncated: false}, contains: [and 20 more]}
  - call: trace_code
    args: {code: MANY, entity_type: Bin, depth: 0}
    expect: {result: {count: 25}, contains: [Over 25 rows of Bin have the code]}
  - call: trace_code
    args: {code: MANY, entity_type: Bin, depth: 0, filters: [{field: Aisle, value: A51}]}
    expect: {result: {items: [{row: {Id: 51}}], count: 1, truncated: false}}
