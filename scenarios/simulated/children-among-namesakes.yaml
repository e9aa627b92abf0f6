title: The children of another row with the same code do not take the room of the right ones
steps:
  - call: trace_code
    args: {code: FEW, entity_type: Pallet, depth: 1, filters: [{field: WarehouseId, value: 1}], profile: simulated}
    expect: {result: {count: 4, truncated: false}}
  - call: trace_code
    args: {code: ALL, entity_type: Pallet, depth: 1, filters: [{field: WarehouseId, value: 1}]}
    expect: {result: {count: 27, truncated: false}}
  - call: trace_code
    args: {code: OVER, entity_type: Pallet, depth: 1, filters: [{field: WarehouseId, value: 1}]}
    expect: {result: {count: 27, truncated: true}}
  - call: trace_code
    args: {code: TRUCK-5, entity_type: Truck, depth: 1}
    expect: {result: {count: 1}, contains: [points to 5 rows], not_contains: [more.]}
  - call: trace_code
    args: {code: TRUCK-6, entity_type: Truck, depth: 1}
    expect: {contains: [points to 6 rows, and 1 more]}
  - call: trace_code
    args: {code: FIVE, entity_type: Dock, depth: 1, filters: [{field: Gate, value: G1}]}
    expect: {result: {count: 1}, contains: [nothing says whether they point to this Dock]}
  - call: trace_code
    args: {code: FIVE, entity_type: Dock, depth: 1, filters: [{field: Gate, value: G9}]}
    expect: {result: {count: 0}, contains: [passes the filters]}
  - call: trace_code
    args: {code: FIVE, entity_type: Dock, depth: 1, filters: [{field: Colour, value: red}]}
    expect: {error: unknown_field}
