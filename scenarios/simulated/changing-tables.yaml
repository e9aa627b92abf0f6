title: A table that changes while it is read loses no lasting row, or is not called complete
steps:
  - call: compare_profiles
    note: It gains three rows with each request.
    args: {other: simulated-copy, entity_type: Growing, query: kept, profile: simulated}
    expect: {result: {counts: {rows of Growing: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: The row that it loses was read already.
    args: {other: simulated-copy, entity_type: Shrinking, query: kept}
    expect: {result: {counts: {rows of Shrinking: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: It is read by offset, and loses rows.
    args: {other: simulated-copy, entity_type: Token, query: kept}
    expect: {result: {counts: {rows of Token: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    note: It loses more rows than the pages overlap by.
    args: {other: simulated-copy, entity_type: Purged, query: kept}
    expect: {result: {counts: {rows of Purged: {equal: 9}}, not_compared: [], total: 0}}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Scan}
    expect: {result: {truncated: true}, contains: "It has no unique key, and it changed"}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Fixed}
    expect: {result: {truncated: true, total: 0}, contains: kept giving the same rows}
