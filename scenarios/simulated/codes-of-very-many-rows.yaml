title: A link to a code that over 500 rows share is left out, and namesakes in a trace are told apart
steps:
  - call: trace_code
    args: {code: TRUCK-1, entity_type: Truck, depth: 1, profile: simulated}
    expect: {contains: [points to 500 rows]}
  - call: trace_code
    args: {code: TRUCK-2, entity_type: Truck, depth: 1}
    expect: {contains: [Over 500 rows of Dock]}
  - call: trace_code
    args: {code: TRUCK-3, entity_type: Truck, depth: 1}
    expect: {result: {count: 3}, contains: ['Seal SEAL-1 [']}
