title: The relations setting adds links and takes inferred ones away
steps:
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, profile: simulated}
    expect: {contains: "its RefNo with RefType points to Pallet PAL-1 (configured)", not_contains: WRAP-1}
  - call: trace_code
    args: {code: ORD-1, entity_type: Order, depth: 1}
    expect: {contains: [WRAP-1, AUD-1], not_contains: [DROP-1, EV-2]}
  - call: trace_code
    args: {code: DROP-1, entity_type: Drop, depth: 1}
    expect: {result: {items: [{entity: Stop, row: {Id: 52}}], total: 2}}
