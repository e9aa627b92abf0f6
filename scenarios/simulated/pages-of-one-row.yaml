title: Pages of one row cannot overlap, so a table is read until two readings agree
steps:
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: A, profile: simulated}
    expect: {result: {counts: {rows of A: {equal: 3}}, not_compared: []}}
  - call: compare_profiles
    note: It loses a row during the first reading.
    args: {other: simulated-copy, entity_type: B}
    expect: {result: {counts: {rows of B: {equal: 3}}, not_compared: []}}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Scan}
    expect: {result: {counts: {rows of Scan: {equal: 3}}, not_compared: []}}
