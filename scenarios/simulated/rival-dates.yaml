title: Of two dates with unfamiliar names, the values show which says when a row happened
steps:
  - call: trace_code
    note: Rows share the other's values.
    args: {code: P-Shared, entity_type: Pallet, depth: 1, profile: simulated}
    expect: {contains: the latest by Good}
  - call: trace_code
    note: Most rows lack the other.
    args: {code: P-Sparse, entity_type: Pallet, depth: 1}
    expect: {result: {items: [{entity: Sparse, row: {Id: 28}}, {entity: Sparse, row: {Id: 9}}]}}
  - call: trace_code
    note: A few rows lack the other.
    args: {code: P-Gappy, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Good}
  - call: trace_code
    note: The other has no seconds.
    args: {code: P-Round, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Good}
  - call: trace_code
    note: The other is always the end of a day.
    args: {code: P-Nightly, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Good}
  - call: trace_code
    args: {code: P-Named, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by GoodPosted}
  - call: trace_code
    note: The other is the lot's.
    args: {code: P-Copied, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Good}
