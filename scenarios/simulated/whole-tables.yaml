title: A table that comes four rows at a time is read whole, and so equals its copy
steps:
  - call: compare_profiles
    note: Each page follows the last key.
    args: {other: simulated-copy, entity_type: Pallet, profile: simulated}
    expect: {result: {counts: {rows of Pallet: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: Its key has two columns.
    args: {other: simulated-copy, entity_type: Line}
    expect: {result: {counts: {rows of Line: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: NHibernate cannot compare GUIDs.
    args: {other: simulated-copy, entity_type: Token}
    expect: {result: {counts: {rows of Token: {equal: 9}}, not_compared: [], total: 0}, contains: was read by offset}
  - call: compare_profiles
    note: It has no key, and rows that are alike.
    args: {other: simulated-copy, entity_type: Scan}
    expect: {result: {counts: {rows of Scan: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: Its Id repeats.
    args: {other: simulated-copy, entity_type: Twin}
    expect: {result: {counts: {rows of Twin: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: Its Id repeats only where a page ends.
    args: {other: simulated-copy, entity_type: Seam}
    expect: {result: {counts: {rows of Seam: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Uncounted}
    expect: {result: {counts: {rows of Uncounted: {equal: 9}}, not_compared: [], total: 0}}
